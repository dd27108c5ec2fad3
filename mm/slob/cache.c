// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: laying out, describing and ending a cache, and the first
 * caches at boot. The common slab code decides which caches merge.
 */

#define pr_fmt(fmt) "SLOB: " fmt

#include <linux/init.h>
#include <linux/nodemask.h>
#include <linux/printk.h>
#include <linux/random.h>
#include <linux/spinlock.h>
#include <linux/string.h>

#include "slob.h"
#include "percpu.h"
#include "hooks.h"

/*
 * Slabs have no header, and slot n is at n * size. So every slot is aligned to
 * the largest power of two that divides the size, which both kmalloc() and
 * cache merging rely on.
 */
static void slob_lay_out_slot(struct kmem_cache *s, int link_offset)
{
	unsigned int end = ALIGN(s->object_size, sizeof(void *));
	bool type_safe = s->flags & SLAB_TYPESAFE_BY_RCU;
	bool debugged = slob_is_debugged(s);

	if (s->ctor || (type_safe && link_offset == SLOB_LINK_ANYWHERE) ||
	    (debugged && !IS_ENABLED(CONFIG_KASAN))) {
		/* The contents have to outlive a free, so the link goes behind them. */
		s->inuse = end;
		if (slob_left_pad(s))
			end += sizeof(void *);	/* the red zone on the right */
		link_offset = end;
		end += sizeof(void *);
	} else {
		/* Merging can raise object_size up to the size, and ksize() must not move. */
		s->inuse = ALIGN(end, s->align);
		/*
		 * The middle is furthest from a neighbour that overruns or underruns.
		 * KASAN needs all but the first word to say who freed the object.
		 */
		if (link_offset == SLOB_LINK_ANYWHERE)
			link_offset = IS_ENABLED(CONFIG_KASAN) ? 0 :
				      ALIGN_DOWN(end / 2, sizeof(void *));
	}
	s->link_offset = link_offset;

	kasan_cache_create(s, &end, &s->flags);
	if (debugged)
		end = slob_debug_lay_out(s, end);
	s->size = slob_left_pad(s) + ALIGN(end, s->align);

	/* The padding is watched, and so is not the user's. */
	if (debugged || IS_ENABLED(CONFIG_KASAN))
		s->inuse = s->object_size;
	/* Linux 6.1 has kmalloc caches below the least alignment. Their padding is usable. */
	if (s->flags & SLAB_KMALLOC)
		s->object_size = s->inuse;
}

/* What the options keep for each cache, once its size is known. */
static void slob_init_options(struct kmem_cache *s)
{
#ifdef SLOB_DIVIDES_OFTEN
	s->reciprocal_size = reciprocal_value(s->size);
#endif
#ifdef CONFIG_HARDENED_USERCOPY
	if (s->flags & SLAB_KMALLOC)
		s->usersize = s->object_size;
#endif
#ifdef CONFIG_SLAB_FREELIST_HARDENED
	s->link_secret = get_random_long();
#endif
#ifdef CONFIG_SLAB_FREELIST_RANDOM
	s->order_secret = get_random_u64();
#endif
}

/*
 * The smallest order that holds a slot, or 1 against a large tail. Not for
 * kmalloc, whose users may count on a small block lying within one page.
 */
static unsigned int slob_choose_order(const struct kmem_cache *s)
{
	if (s->size > PAGE_SIZE || (s->flags & SLAB_KMALLOC))
		return get_order(s->size);
	return slob_wants_two_pages(s->size);
}

/*
 * The vmap areas of dead tasks' stacks are purged long after the tasks' other
 * objects are freed, and would pin every slab of a cache that they merged with.
 */
slab_flags_t slob_cache_flags(slab_flags_t flags, const char *name)
{
	if (IS_ENABLED(CONFIG_VMAP_STACK) && name && !strcmp(name, "vmap_area"))
		flags |= SLOB_KEEP_APART;
	return IS_ENABLED(CONFIG_SLOB_DEBUG) ? slob_debug_flags(flags, name) : flags;
}

/* The name, object_size, align and ctor of @s are set. */
int slob_init_cache(struct kmem_cache *s, slab_flags_t flags, int link_offset)
{
	int nid;

	if (!s->object_size || s->object_size > KMALLOC_MAX_SIZE ||
	    s->align > KMALLOC_MAX_SIZE)
		return -EINVAL;

	s->flags = slob_cache_flags(flags, s->name);
	/* Debugging can treble a slot, which has to fit the largest block of pages. */
	if (slob_is_debugged(s) && max(s->object_size, s->align) > KMALLOC_MAX_SIZE / 4) {
		pr_warn("slab_debug: the objects of %s are too large to check\n", s->name);
		s->flags &= ~SLOB_DEBUG_FLAGS;
	}
	slob_lay_out_slot(s, link_offset);
	if (s->size > KMALLOC_MAX_SIZE)
		return -EINVAL;
	s->order = slob_choose_order(s);
	s->may_share = slob_may_share(s);
	slob_init_options(s);
	slob_record_cache(s);

	/* Offline nodes too, so that memory hotplug has nothing to set up. */
	for (nid = 0; nid < nr_node_ids; nid++) {
		struct slob_node *n = slob_node(s, nid);

		raw_spin_lock_init(&n->lock);
		INIT_LIST_HEAD(&n->partial);
		INIT_LIST_HEAD(&n->reserve);
	}
	return 0;
}

bool slob_has_slabs(struct kmem_cache *s)
{
	bool found = false;
	int nid;

	for (nid = 0; nid < nr_node_ids; nid++) {
		struct slob_node *n = slob_node(s, nid);
		unsigned long flags;

		/* Also waits for whoever retired the last slab to let go of the lock. */
		raw_spin_lock_irqsave(&n->lock, flags);
		found |= n->nr_slabs > 0;
		raw_spin_unlock_irqrestore(&n->lock, flags);
	}
	return found;
}

/* Returns non-zero if slabs remain, which means that objects are live. */
int __kmem_cache_shrink(struct kmem_cache *s)
{
	int nid;

	slob_front_drain_cache(s);
	for (nid = 0; nid < nr_node_ids; nid++)
		slob_spare_forget(slob_node(s, nid), nid);
	return slob_has_slabs(s);
}

/* A cache that is still busy stays whole, so that late frees work. */
int __kmem_cache_shutdown(struct kmem_cache *s)
{
	int busy = __kmem_cache_shrink(s);

	/* A late free that ended during that pass may have taken a place for a spare. */
	if (!busy)
		return __kmem_cache_shrink(s);
	if (slob_is_debugged(s))
		slob_debug_list_live(s);
	return busy;
}

/* A cache owns nothing outside its descriptor. */
void __kmem_cache_release(struct kmem_cache *s)
{
}

#ifdef CONFIG_SLOB_SLABINFO
/* Slabs here are those with pages of their own, so a shared page is counted once. */
void get_slabinfo(struct kmem_cache *s, struct slabinfo *info)
{
	unsigned long pages = 0, idle_pages = 0;
	unsigned int order = s->order;
	int nid;

	*info = (struct slabinfo) {};

	for (nid = 0; nid < nr_node_ids; nid++) {
		struct slob_node *n = slob_node(s, nid);
		unsigned long flags;

		raw_spin_lock_irqsave(&n->lock, flags);
		info->active_objs += n->nr_live;
		info->num_objs += n->nr_slots;
		pages += n->nr_pages;
		if (n->spare && !n->spare->inuse && !slob_is_small(n->spare))
			idle_pages += slob_bytes(n->spare) >> PAGE_SHIFT;
		raw_spin_unlock_irqrestore(&n->lock, flags);
	}
	info->active_objs -= min(info->active_objs, slob_front_count(s, NUMA_NO_NODE));

	/* Tools multiply slabs by pages, which has to work when some slabs fell back. */
	if (!IS_ALIGNED(pages | idle_pages, 1UL << order))
		order = 0;
	info->cache_order = order;
	info->objects_per_slab = slob_slots_in(s, PAGE_SIZE << order);
	info->num_slabs = pages >> order;
	info->active_slabs = (pages - idle_pages) >> order;
}
#endif

struct kmem_cache *slab_cache_of(struct slab *page, const void *object)
{
	return slob_slab_of(page, object)->slab_cache;
}

#ifdef CONFIG_PRINTK
/* @object may point anywhere in @page, and need not be live. */
void __kmem_obj_info(struct kmem_obj_info *info, void *object, struct slab *page)
{
	struct kmem_cache *s = READ_ONCE(page->slab_cache);

	info->kp_ptr = object;
	info->kp_slab = page;
	info->kp_slab_cache = s;
	/* A stale pointer can lead here while the page is being released. */
	if (!s)
		return;

	if (SLOB_SHARING && s == slob_shared) {
		slob_small_info(info, page);
		return;
	}

	info->kp_objp = slob_object_around(s, slab_address(page), slab_size(page), object);
	if (slob_is_debugged(s))
		slob_debug_info(info);
}
#endif

#ifndef CONFIG_SLOB_DEBUG
/* Whoever boots with these believes that the heap is being checked. */
static int __init slob_refuse_debug(char *options)
{
	pr_warn("slab_debug needs CONFIG_SLOB_DEBUG: the heap is not checked\n");
	return 1;
}
__setup_param("slab_debug", slab_debug, slob_refuse_debug, 0);
__setup_param("slub_debug", slub_debug, slob_refuse_debug, 0);
#endif

/* The cache is exempt from merging. */
struct kmem_cache * __init slob_create_boot_cache(const char *name, unsigned int size,
						  slab_flags_t flags)
{
	struct kmem_cache *s = kmem_cache_zalloc(kmem_cache, GFP_NOWAIT);

	if (!s || !name)
		panic("SLOB: no memory for a cache of %u bytes\n", size);
	create_boot_cache(s, name, size, flags, 0, size);
	list_add(&s->list, &slab_caches);
	return s;
}

void __init kmem_cache_init(void)
{
	unsigned int size = offsetof(struct kmem_cache, node) +
			    nr_node_ids * sizeof(struct slob_node);
	/* On x86, GCC would align it further than its type needs. */
	static struct kmem_cache single_node_cache __aligned(__alignof__(struct kmem_cache));
	bool merging;

	/* The cache of caches cannot come from itself. MAX_NUMNODES can be huge. */
	if (IS_ENABLED(CONFIG_NUMA))
		kmem_cache = alloc_pages_exact(size, GFP_NOWAIT | __GFP_ZERO);
	else
		kmem_cache = &single_node_cache;
	if (!kmem_cache)
		panic("SLOB: no memory for the first cache\n");

	/* While it is blank, only slab_nomerge can make it unmergeable. */
	merging = !slab_unmergeable(kmem_cache);
	create_boot_cache(kmem_cache, "kmem_cache", size,
			  IS_ENABLED(CONFIG_NUMA) ? SLAB_HWCACHE_ALIGN : 0, 0, 0);
	list_add(&kmem_cache->list, &slab_caches);

	slob_usage_init();
	/* Whoever turns merging off wants the objects of different caches kept apart. */
	if (SLOB_SHARING && merging)
		slob_shared_init();
	setup_kmalloc_cache_index_table();
	slob_create_kmalloc_caches();
	/* Each class would end in a part-filled page of its own. */
	if (SLOB_SHARING && merging)
		slob_create_finer_classes();
	if (slob_spares_init())
		panic("SLOB: no memory for the table of spare slabs\n");

	pr_info("segregated freelists, nodes=%u, spare slabs per node=%u, shared pages=%s\n",
		nr_node_ids, SLOB_SPARES, slob_shared ? "on" : "off");
}

void __init kmem_cache_init_late(void)
{
	slab_state = FULL;
}
