// SPDX-License-Identifier: GPL-2.0
/*
 * SLOB with segregated freelists: allocating and freeing objects.
 *
 * A slab holds slots of one size. Each cache keeps, for each NUMA node, a list
 * of the slabs that have a free slot, so an allocation takes the first slot of
 * the first slab and nothing is ever searched. The idea is Hyeonggon Yoo's; see
 * Documentation/mm/slob.rst.
 *
 * A slab has pages of its own, or is a small slab in a page that caches share
 * (slob_shared.c). This file treats both alike.
 *
 * Bounds: every loop under a lock has a constant limit. The page allocator,
 * constructors and zeroing run with no lock held. That is what allows raw
 * spinlocks on PREEMPT_RT.
 *
 * Lock order:
 *   slab_mutex
 *     slob_spares.lock	which caches may keep an empty slab (slob_spare.c), or
 *     slob_front.lock	the slabs that one CPU has borrowed (slob_front.c)
 *       slob_node.lock	one cache's slabs on one node; never two at once
 *
 * Borrowed from struct page (slob_types.h):
 *   lru		list of partial slabs or shared pages, bin, or RCU head
 *   mapping		the cache
 *   index, private	the freelist and the counts of live and of fresh slots,
 *			or the map of a shared page
 *   memcg_data		the vector of slob_extension.h
 *   PG_active		the page came from the pfmemalloc reserves
 */

#include <linux/export.h>
#include <linux/list.h>
#include <linux/nodemask.h>
#include <linux/spinlock.h>
#include <linux/topology.h>

#include "internal.h"
#include "slob/slob.h"
#include "slob/percpu.h"
#include "slob/hooks.h"
#include "slob/node.h"

#include <trace/events/kmem.h>

/* @change is 1 or -1. */
static void slob_count_slab(struct slob_node *n, const struct slob_slab *slab, unsigned int slots,
			    long change)
{
	n->nr_slabs += change;
#ifdef CONFIG_SLOB_SLABINFO
	n->nr_slots += change * slots;
	if (!slob_is_small(slab))
		n->nr_pages += change * (slob_bytes(slab) >> PAGE_SHIFT);
#endif
#ifdef CONFIG_SLOB_USAGE
	if (slob_is_small(slab)) {
		n->nr_small += change;
		n->small_bytes += change * slob_bytes(slab);
	}
#endif
}

static __always_inline struct slob_slot slob_take_from(struct kmem_cache *s, struct slob_node *n,
						       struct list_head *list)
{
	struct slob_slot slot = {};
	struct slob_slab *slab;
	unsigned long flags;

	raw_spin_lock_irqsave(&n->lock, flags);
	if (likely(!list_empty(list))) {
		slab = list_first_entry(list, struct slob_slab, slab_list);
		slot.object = slab->freelist;
		slot.unconstructed = !slot.object;
		if (unlikely(slot.unconstructed))
			slot.object = slob_fresh_slot(s, slab, --slab->fresh);
		else
			slab->freelist = slob_follow_link(s, slot.object, &slot.damaged);
		slob_count_taken(n, slab, 1);
		if (unlikely(slob_is_full(slab)))
			list_del(&slab->slab_list);
	}
	raw_spin_unlock_irqrestore(&n->lock, flags);

	return slot;
}

/* What taking a slot leaves to do once the lock is dropped. */
static __always_inline void *slob_unwrap(struct kmem_cache *s, struct slob_slot slot)
{
	if (SLOB_CHECKS && unlikely(slot.damaged))
		slob_report(s, slot.object, "damaged free link");
	return unlikely(slot.unconstructed) ? slob_first_use(s, slot.object) : slot.object;
}

static noinline void *slob_take_slowly(struct kmem_cache *s, struct slob_node *n,
				       struct list_head *list)
{
	return slob_unwrap(s, slob_take_from(s, n, list));
}

/* Take a slot from a slab that @s already has on @nid, if @gfp allows one. */
void *slob_take(struct kmem_cache *s, gfp_t gfp, int nid)
{
	struct slob_node *n = slob_node(s, nid);
	void *object = NULL;

	if (slob_seems_stocked(&n->partial))
		object = slob_take_slowly(s, n, &n->partial);
	if (!object && slob_seems_stocked(&n->reserve) && gfp_pfmemalloc_allowed(gfp))
		object = slob_take_slowly(s, n, &n->reserve);
	return object;
}

/* Add a slab to @s and take its first slot. */
void *slob_grow(struct kmem_cache *s, gfp_t gfp, int node)
{
	struct slob_slab *slab = slob_new_slab(s, gfp, node);
	struct slob_node *n;
	unsigned long flags;
	void *object;

	if (!slab)
		return NULL;

	slab->freelist = NULL;
	slab->inuse = 0;
	slab->fresh = slob_slots(slab) - 1;
	object = slob_fresh_slot(s, slab, slab->fresh);

	/* The page need not be from the node that we asked for. */
	n = slob_node(s, slab_nid(slob_page(slab)));
	raw_spin_lock_irqsave(&n->lock, flags);
	slob_count_slab(n, slab, slab->fresh + 1, 1);
	slob_count_taken(n, slab, 1);
	if (!slob_is_full(slab))
		slob_list_slab(n, slab);
	raw_spin_unlock_irqrestore(&n->lock, flags);

	return slob_first_use(s, object);
}

/* The wanted node has no partial slab. */
noinline void *slob_alloc_slow(struct kmem_cache *s, gfp_t gfp, int node)
{
	if (unlikely(gfp & GFP_SLAB_BUG_MASK))
		gfp = kmalloc_fix_flags(gfp);

	if (IS_ENABLED(CONFIG_NUMA) && nr_node_ids > 1)
		return slob_alloc_numa(s, gfp, node);

	return slob_take(s, gfp, 0) ?: slob_grow(s, gfp, NUMA_NO_NODE);
}

static __slob_behind_front void *slob_alloc_from_node(struct kmem_cache *s, gfp_t gfp, int node)
{
	struct slob_node *n;
	void *object;

	/* Some drivers pass on whatever number a user gave them. */
	if (IS_ENABLED(CONFIG_NUMA) && ((unsigned int)node >= nr_node_ids || !node_possible(node)))
		node = NUMA_NO_NODE;
	n = slob_node(s, node == NUMA_NO_NODE ? numa_mem_id() : node);

	slob_front_missed(s);
	object = slob_unwrap(s, slob_take_from(s, n, &n->partial));
	if (unlikely(!object)) {
		object = slob_alloc_slow(s, gfp, node);
		if (!object)
			return NULL;
	}
	return slob_slot_hook(s, object, gfp);
}

/* @bin has no slot that is ready for use. Unlocks @front. */
static noinline void *slob_alloc_from_dry_bin(struct kmem_cache *s, gfp_t gfp, int node,
					      struct slob_front *front, struct slob_bin *bin)
	__releases(&front->lock)
{
	struct slob_slot slot = {};
	void *object;

	if (bin->fresh || (slob_bin_may_refill(s, bin) && slob_front_refill(bin)))
		slot = slob_bin_take(s, bin);
	slob_front_unlock(front);

	object = slob_unwrap(s, slot) ?: slob_alloc_slow(s, gfp, node);
	return object ? slob_slot_hook(s, object, gfp) : NULL;
}

static __always_inline void *slob_alloc_slot(struct kmem_cache *s, gfp_t gfp, int node)
{
	struct slob_front *front;
	struct slob_slot slot;
	struct slob_bin *bin;

	if (!IS_ENABLED(CONFIG_SLOB_PERCPU))
		return slob_alloc_from_node(s, gfp, node);

	front = slob_this_front();
	if (unlikely(!slob_front_lock_bin(front, s, node, &bin)))
		return slob_alloc_from_node(s, gfp, node);
	if (unlikely(!bin->freelist) && (!bin->fresh || s->ctor))
		return slob_alloc_from_dry_bin(s, gfp, node, front, bin);
	slot = slob_bin_take(s, bin);
	slot.unconstructed = false;	/* as just tested; it spares this path a stack frame */
	slob_front_unlock(front);
	return slob_slot_hook(s, slob_unwrap(s, slot), gfp);
}

static __always_inline void *slob_alloc_inline(struct kmem_cache *s, gfp_t gfp, int node,
					       struct slob_call call)
{
	struct obj_cgroup *cgroup = NULL;
	void *object;

	/* kmalloc() has no caches early in boot, and then fails as it does under SLUB. */
	if (unlikely(!s || !slob_pre_alloc_hook(s, gfp, call, &cgroup)))
		return NULL;
	object = slob_kfence_hook(s, gfp, call) ?: slob_alloc_slot(s, gfp, node);
	return slob_post_alloc_hook(s, object, gfp, call, cgroup);
}

void *slob_alloc(struct kmem_cache *s, gfp_t gfp, int node, struct slob_call call)
{
	return slob_alloc_inline(s, gfp, node, call);
}

/*
 * Take an empty slab out of its cache, which may be destroyed as soon as the
 * lock is dropped. So leave in the slab what slob_release_slab() has to know.
 */
void slob_retire(struct slob_node *n, struct slob_slab *slab)
{
	list_del(&slab->slab_list);
	slob_count_slab(n, slab, slob_slots(slab), -1);
	slab->cache_flags = slab->slab_cache->flags;
}

/* End the privilege of @n's spare. If it is empty, return it for release. */
struct slob_slab *slob_drop_spare(struct slob_node *n)
{
	struct slob_slab *slab;
	unsigned long flags;

	raw_spin_lock_irqsave(&n->lock, flags);
	slab = n->spare;
	n->spare = NULL;
	if (slab && !slab->inuse)
		slob_retire(n, slab);
	else
		slab = NULL;
	raw_spin_unlock_irqrestore(&n->lock, flags);

	return slab;
}

static bool slob_fit_for_spare(const struct slob_slab *slab)
{
	/* Reserves go back at once, if they can. Type-safe ones would pile up waiting. */
	if (slob_is_reserve(slab) && !(slab->slab_cache->flags & SLAB_TYPESAFE_BY_RCU))
		return false;
	return slob_bytes(slab) <= KMALLOC_MAX_CACHE_SIZE;
}

/* Free the only object of @slab, and then keep it as the spare or release it. */
static noinline void slob_free_last(struct slob_node *n, struct slob_slab *slab, void *object,
				    unsigned long flags)
	__releases(&n->lock)
{
	struct slob_slab *spare = n->spare;
	bool release;

	if ((!spare || spare->inuse) && slob_fit_for_spare(slab)) {
		n->spare = slab;
		if (!spare) {
			/* @object is still live, so slab and cache outlast the gap. */
			raw_spin_unlock_irqrestore(&n->lock, flags);
			slob_spare_admit(n, slab_nid(virt_to_slab(object)));
			raw_spin_lock_irqsave(&n->lock, flags);
		}
	}

	slob_put(slab->slab_cache, n, slab, object, object, 1);
	release = !slab->inuse && slab != n->spare;
	if (release)
		slob_retire(n, slab);
	else if (!slab->inuse && !slob_is_reserve(slab))	/* let the others fill up first */
		list_move_tail(&slab->slab_list, &n->partial);
	raw_spin_unlock_irqrestore(&n->lock, flags);

	if (release)
		slob_release_slab(slab);
}

/* Free @object, and drop the lock of @n. */
static __always_inline void slob_free_locked(struct slob_node *n, struct slob_slab *slab,
					     void *object, unsigned long flags)
	__releases(&n->lock)
{
	if (unlikely(slab->inuse == 1)) {
		slob_free_last(n, slab, object, flags);
		return;
	}
	slob_put(slab->slab_cache, n, slab, object, object, 1);
	raw_spin_unlock_irqrestore(&n->lock, flags);
}

static __slob_behind_front void slob_free_to_node(struct slob_slab *slab, void *object,
						  struct slob_node *n)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&n->lock, flags);
	slob_free_locked(n, slab, object, flags);
}

static __always_inline void slob_free_via_front(struct slab *page, void *object,
						struct slob_slab *slab, bool may_wipe)
{
	struct kmem_cache *s = slab->slab_cache;

	if (!slob_free_hook(s, page, object, may_wipe))
		return;
	/* A guess, since either way suits any slab. */
	if (!data_race(slob_is_lent(slab)) || !slob_front_put(s, slab, object))
		slob_free_to_node(slab, object, slob_node(s, slab_nid(page)));
}

static noinline void slob_free_with_calls(struct slab *page, void *object)
{
	slob_free_via_front(page, object, slob_slab_of(page, object), true);
}

void slob_free(struct slab *page, void *object)
{
	if (!IS_ENABLED(CONFIG_SLOB_PERCPU)) {
		struct slob_slab *slab = slob_slab_of(page, object);
		struct kmem_cache *s = slab->slab_cache;

		if (slob_free_hook(s, page, object, true))
			slob_free_to_node(slab, object, slob_node(s, slab_nid(page)));
	} else if (unlikely(slob_is_shared(page) || want_init_on_free())) {
		/* These would cost every free a stack frame. */
		slob_free_with_calls(page, object);
	} else {
		slob_free_via_front(page, object, &page->own, false);
	}
}

#if defined(CONFIG_SMP) || defined(CONFIG_KASAN)
/* Free @count objects of @slab that are past the hooks and linked from @first to @last. */
void slob_free_run(struct slab *page, struct slob_slab *slab, void *first, void *last,
		   unsigned int count)
{
	struct kmem_cache *s = slab->slab_cache;
	struct slob_node *n = slob_node(s, slab_nid(page));
	unsigned long flags;

	raw_spin_lock_irqsave(&n->lock, flags);
	/* Only the one that goes back last can leave the slab empty. */
	if (count > 1)
		slob_put(s, n, slab, slob_get_link(s, first), last, count - 1);
	slob_free_locked(n, slab, first, flags);
}
#endif

static __always_inline void *slob_traced(struct kmem_cache *s, void *object, gfp_t gfp, int node,
					 unsigned long caller)
{
	slob_record_alloc(s, object, 0);
	trace_kmem_cache_alloc(caller, object, s, gfp, node);
	return object;
}

void *kmem_cache_alloc_noprof(struct kmem_cache *s, gfp_t gfp)
{
	struct slob_call call = slob_call(s->object_size, NULL);
	void *object;

	/* The front's path is short, and worth a copy in the most common call. */
	if (IS_ENABLED(CONFIG_SLOB_PERCPU))
		object = slob_alloc_inline(s, gfp, NUMA_NO_NODE, call);
	else
		object = slob_alloc(s, gfp, NUMA_NO_NODE, call);
	return slob_traced(s, object, gfp, NUMA_NO_NODE, _RET_IP_);
}
EXPORT_SYMBOL(kmem_cache_alloc_noprof);

void *kmem_cache_alloc_lru_noprof(struct kmem_cache *s, struct list_lru *lru, gfp_t gfp)
{
	void *object = slob_alloc(s, gfp, NUMA_NO_NODE, slob_call(s->object_size, lru));

	return slob_traced(s, object, gfp, NUMA_NO_NODE, _RET_IP_);
}
EXPORT_SYMBOL(kmem_cache_alloc_lru_noprof);

void *kmem_cache_alloc_node_noprof(struct kmem_cache *s, gfp_t gfp, int node)
{
	void *object = slob_alloc(s, gfp, node, slob_call(s->object_size, NULL));

	return slob_traced(s, object, gfp, node, _RET_IP_);
}
EXPORT_SYMBOL(kmem_cache_alloc_node_noprof);

void kmem_cache_free(struct kmem_cache *s, void *object)
{
	struct slab *page = virt_to_slab(object);

	if (!slob_check_cache(s, page, object))
		return;
	trace_kmem_cache_free(_RET_IP_, object, s);
	slob_free(page, object);
}
EXPORT_SYMBOL(kmem_cache_free);
