// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: kmalloc size classes between the powers of two.
 *
 * The common code and the inlined kmalloc() still choose one of the usual
 * caches. For requests of up to a page, that choice is refined here.
 *
 * Each octave is cut into equal steps. A request that is a multiple of its step
 * is therefore a class itself, so every block keeps the alignment that kmalloc()
 * promises for its size.
 *
 * kmalloc_size_roundup() is not told the flags, so each kind of request needs
 * the same sizes. Between the usual sizes, reclaimable blocks use the normal
 * classes, which spares a small system the descriptors and pages of another set.
 * With MEMCG they cannot: they may be charged, which a normal class never is.
 */

#include <linux/bitops.h>
#include <linux/init.h>
#include <linux/kernel.h>

#include "hooks.h"

struct kmem_cache *slob_class_table[SLOB_CLASS_TABLE_LENGTH] __ro_after_init;

/* The index that a size of one step of 2^@shift bytes would have. */
static unsigned int __init slob_first_class(enum slob_class_kind kind, unsigned int shift)
{
	return kind * SLOB_NR_CLASSES + slob_first_step(shift);
}

static struct kmem_cache ** __init slob_class(enum slob_class_kind kind, unsigned int size)
{
	unsigned int shift = slob_step_shift(size);

	return &slob_class_table[slob_first_class(kind, shift) + ((size - 1) >> shift)];
}

/* Create a class of @size bytes, of the same kind as @usual and named like it. */
static struct kmem_cache * __init slob_new_class(enum slob_class_kind kind,
						 struct kmem_cache *usual, unsigned int size)
{
	slab_flags_t kept = SLAB_KMALLOC | SLAB_CACHE_DMA | SLAB_ACCOUNT | SLAB_MAY_ACCOUNT |
			    SLAB_RECLAIM_ACCOUNT;
	int prefix = strrchr(usual->name, '-') - usual->name;
	struct kmem_cache *s;
	char name[32];

	if (kind == SLOB_RECLAIMABLE && !IS_ENABLED(CONFIG_MEMCG)) {
		/* @usual stands in for that class too, and so has its quota looked at. */
		usual->next_class = usual->next_class ?:
				    slob_class(SLOB_NORMAL, size) - slob_class_table;
		return *slob_class(SLOB_NORMAL, size);
	}

	snprintf(name, sizeof(name), "%.*s-%u", prefix, usual->name, size);
	s = slob_create_boot_cache(kstrdup_const(name, GFP_NOWAIT), size, usual->flags & kept);
	s->next_class = usual->next_class ?: slob_class(kind, usual->size) - slob_class_table;
	usual->next_class = slob_class(kind, size) - slob_class_table;
	/*
	 * Named caches merge into one kind only: the accounted classes with MEMCG, and
	 * otherwise the normal ones. Leave out the sizes at which a named cache gets
	 * two-page slabs, since it would lose them.
	 */
	if (kind == (IS_ENABLED(CONFIG_MEMCG) ? SLOB_CGROUP : SLOB_NORMAL) &&
	    !slob_wants_two_pages(size))
		s->refcount = 1;
	return s;
}

static void __init slob_refine(enum slob_class_kind kind, gfp_t gfp)
{
	unsigned int align = max_t(unsigned int, SLOB_CLASS_ALIGN, arch_slab_minalign());
	struct kmem_cache *class = NULL, *last = NULL;
	unsigned int size, shift = 0;

	/* Largest first, so that a size that cannot be a class gets the next larger one. */
	for (size = PAGE_SIZE; ; size -= 1U << slob_step_shift(size)) {
		struct kmem_cache *usual = size ? slob_kmalloc_cache(size, gfp) : NULL;

		if (usual != last) {
			/* This changes what the lookup returns for the sizes that are done. */
			if (last) {
				last->finer_classes = slob_first_class(kind, shift);
				last->finer_shift = shift;
			}
			if (!usual)
				break;
			/* Bar merging, or a reclaimable cache would lose its known name. */
			if (kind == SLOB_RECLAIMABLE)
				usual->refcount = -1;
			/* All its sizes have this step, or else they have one class. */
			shift = slob_step_shift(size);
			last = usual;
			class = usual;
		}
		if (size < class->object_size && IS_ALIGNED(size, align))
			class = slob_new_class(kind, usual, size);
		*slob_class(kind, size) = class;
	}
}

#ifdef CONFIG_SLOB_DEBUG
static bool __init slob_debug_needs_usual_classes(void)
{
	struct kmem_cache *s;

	/* slab_debug=Z,kmalloc-512 has to cover every request that SLUB would put there. */
	list_for_each_entry(s, &slab_caches, list)
		if ((s->flags & SLAB_KMALLOC) && (s->flags & (SLOB_DEBUG_FLAGS | SLAB_FAILSLAB)))
			return true;

	/* Debugging SLOB_GETS_FOREIGN_FREES would report the finer blocks freed to it. */
	return slob_cache_flags(0, SLOB_GETS_FOREIGN_FREES) & SLOB_DEBUG_FLAGS;
}
#else
static bool __init slob_debug_needs_usual_classes(void) { return false; }
#endif

/**
 * slob_create_finer_classes() - create the classes, and make kmalloc() use them
 *
 * Context: Early boot, once the usual kmalloc caches exist.
 */
void __init slob_create_finer_classes(void)
{
	if (slob_debug_needs_usual_classes())
		return;

	slob_refine(SLOB_NORMAL, GFP_KERNEL);
	slob_refine(SLOB_RECLAIMABLE, GFP_KERNEL | __GFP_RECLAIMABLE);
	if (IS_ENABLED(CONFIG_ZONE_DMA))
		slob_refine(SLOB_DMA, GFP_KERNEL | GFP_DMA);
	/* Without kernel memory accounting, accounted requests get the normal caches. */
	if (IS_ENABLED(CONFIG_MEMCG) && !mem_cgroup_kmem_disabled())
		slob_refine(SLOB_CGROUP, GFP_KERNEL_ACCOUNT);
}
