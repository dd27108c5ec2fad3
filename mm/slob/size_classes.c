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

#define SLOB_STEPS_SHIFT	3	/* steps in an octave */
#define SLOB_FINEST_SHIFT	3	/* bytes in the smallest step */
#define SLOB_NR_CLASSES		((PAGE_SHIFT - SLOB_FINEST_SHIFT - SLOB_STEPS_SHIFT + 1) << \
				 SLOB_STEPS_SHIFT)

/* The tables of classes. They count from 1, so that kmem_cache.finer_classes can say "none". */
enum slob_class_kind {
	SLOB_NORMAL = 1,
	SLOB_RECLAIMABLE,
	SLOB_DMA,
	SLOB_CGROUP = SLOB_DMA + IS_ENABLED(CONFIG_ZONE_DMA),
	SLOB_KINDS_END = SLOB_CGROUP + IS_ENABLED(CONFIG_MEMCG),
};

static struct kmem_cache *slob_classes[SLOB_KINDS_END - 1][SLOB_NR_CLASSES] __ro_after_init;

static __always_inline unsigned int slob_step_shift(unsigned long size)
{
	return __fls((size - 1) | BIT(SLOB_FINEST_SHIFT + SLOB_STEPS_SHIFT)) - SLOB_STEPS_SHIFT;
}

static __always_inline unsigned int slob_class_index(unsigned long size)
{
	unsigned int shift = slob_step_shift(size);

	return ((shift - SLOB_FINEST_SHIFT) << SLOB_STEPS_SHIFT) + ((size - 1) >> shift);
}

static __always_inline struct kmem_cache **slob_class(enum slob_class_kind kind, size_t size)
{
	return &slob_classes[kind - 1L][slob_class_index(size)];
}

/**
 * kmalloc_finer_class() - refine the common code's choice of a kmalloc cache
 * @s: the usual cache for @size, or NULL early in boot
 * @size: the size that was asked for, which is not 0
 *
 * Context: Any. The tables are constant after boot.
 * Return: The smallest class of the same kind as @s that holds @size, or else @s.
 */
struct kmem_cache *kmalloc_finer_class(struct kmem_cache *s, size_t size)
{
	if (!s || !s->finer_classes)
		return s;
	return *slob_class(s->finer_classes, size);
}

/* Create a class of @size bytes, of the same kind as @usual and named like it. */
static struct kmem_cache * __init slob_new_class(enum slob_class_kind kind,
						 struct kmem_cache *usual, unsigned int size)
{
	slab_flags_t kept = SLAB_KMALLOC | SLAB_CACHE_DMA | SLAB_ACCOUNT | SLAB_MAY_ACCOUNT |
			    SLAB_RECLAIM_ACCOUNT;
	int prefix = strrchr(usual->name, '-') - usual->name;
	struct kmem_cache *s;

	if (kind == SLOB_RECLAIMABLE && !IS_ENABLED(CONFIG_MEMCG))
		return *slob_class(SLOB_NORMAL, size);

	s = slob_create_boot_cache(kasprintf(GFP_NOWAIT, "%.*s-%u", prefix, usual->name, size),
				   size, usual->flags & kept);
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
	struct kmem_cache *class = NULL;
	unsigned int size;

	/* Largest first, so that a size that cannot be a class gets the next larger one. */
	for (size = PAGE_SIZE; size; size -= 1U << slob_step_shift(size)) {
		struct kmem_cache *usual = slob_kmalloc_cache(size, gfp);

		if (!class || usual->object_size < class->object_size)
			class = usual;
		if (size < class->object_size && IS_ALIGNED(size, align))
			class = slob_new_class(kind, usual, size);
		*slob_class(kind, size) = class;
	}

	/*
	 * Smallest first. Setting ->finer_classes changes what the lookup returns for
	 * this cache's sizes, so step past them before the next lookup.
	 */
	for (size = 1; size <= PAGE_SIZE; size = class->object_size + 1) {
		class = slob_kmalloc_cache(size, gfp);
		class->finer_classes = kind;
		/* Bar merging, or a reclaimable cache would lose the name that users know. */
		if (kind == SLOB_RECLAIMABLE)
			class->refcount = -1;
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
