// SPDX-License-Identifier: GPL-2.0
/*
 * SLOB with segregated freelists: the core, which takes a slot, gives one back
 * and grows a cache. The rest is in mm/slob/. The idea of a list for each size is
 * Hyeonggon Yoo's; Documentation/mm/slob-design.rst has the design.
 *
 * Terms:
 *   slot	the room for one object. A fresh slot has never been handed out.
 *   link	the word in a free object that points to the next free one
 *   slab	a row of slots of one cache. It has pages to itself, or is a small
 *		slab in a shared page, which holds slabs of several caches.
 *   desc	a slab's descriptor, struct slob_desc. It lies in the struct slab of
 *		the slab's pages, or at the end of a small slab.
 *   node	struct slob_node: the slabs of one cache on one NUMA node
 *   spare	the one slab of a node that may stay when it is empty
 *   front	a few bins on each CPU. A bin borrows one slab, which is then lent.
 *   retired	a slab that has left its cache, and is about to be released
 *
 * One allocation. kmem_cache_alloc() and kmalloc() both lead to slob_alloc_inline().
 * If this CPU has a bin for the cache, the object comes from there. Otherwise
 * slob_take_from() locks the node and looks at the first slab on its partial list.
 * It takes the head of that slab's freelist, or else counts off a fresh slot, so
 * nothing is ever searched. A slab that is now full leaves the list. If the list was
 * empty, slob_grow() adds a slab, which costs no loop as all its slots are fresh. With
 * the lock dropped, a fresh object is constructed, and the hooks zero and account it.
 *
 * One free. slob_free() goes from the address to the descriptor and runs the hooks.
 * If this CPU has borrowed the slab, the object goes to the bin. Otherwise slob_put()
 * makes it the head of the slab's freelist, under the node's lock. A slab that was full
 * rejoins the partial list. One that is now empty stays as the spare, or else is retired
 * under the lock and released after it.
 *
 * Lock order:
 *   slab_mutex
 *     slob_spares.lock	which caches may keep a spare, or
 *     slob_front.lock	the bins of one CPU; never both
 *       slob_node.lock	never two at once
 *
 * Bounds: every loop under one of our locks has a constant limit. The page allocator,
 * constructors and zeroing run with none held. That allows raw spinlocks on PREEMPT_RT.
 *
 * Calls go one way: entry points -> this file -> spare.c -> percpu.c -> page.c ->
 * shared.c. The options are reached through slob/hooks.h alone. A few of them call
 * back into this file: numa.c takes from other nodes and grows there, KASAN and a
 * refused cgroup charge free an object, and releasing a slab frees its obj_exts.
 */

#include <linux/export.h>
#include <linux/nodemask.h>
#include <linux/spinlock.h>
#include <linux/topology.h>

#include "slob/node.h"
#include "slob/percpu.h"

#include <trace/events/kmem.h>

static __always_inline struct slob_slot slob_take_from(struct kmem_cache *s, struct slob_node *n,
						       struct list_head *list)
{
	struct slob_slot slot;
	unsigned long flags;

	slob_lock(n, flags);
	slot = slob_take_first(s, n, list);
	slob_unlock(n, flags);

	return slot;
}

static noinline void *slob_take_slowly(struct kmem_cache *s, struct slob_node *n,
				       struct list_head *list)
{
	return slob_finish_slot(s, slob_take_from(s, n, list));
}

/**
 * slob_take() - take a slot from a slab that a cache already has on a node
 * @s: the cache
 * @gfp: decides whether slabs from the reserves may be used
 * @nid: the node
 *
 * Context: Any, with no allocator lock held.
 * Return: A constructed object that has not been through the hooks, or NULL.
 */
void *slob_take(struct kmem_cache *s, gfp_t gfp, int nid)
{
	struct slob_node *n = slob_node(s, nid);
	void *object = NULL;

	if (slob_may_have_slabs(&n->partial))
		object = slob_take_slowly(s, n, &n->partial);
	if (!object && slob_may_have_slabs(&n->reserve) && gfp_pfmemalloc_allowed(gfp))
		object = slob_take_slowly(s, n, &n->reserve);
	return object;
}

/**
 * slob_grow() - add a slab to a cache, and take its first slot
 * @s: the cache
 * @gfp: flags for the page allocator
 * @node: the preferred node, or NUMA_NO_NODE
 *
 * Context: No allocator lock held. Sleeps if @gfp allows it.
 * Return: As slob_take().
 */
void *slob_grow(struct kmem_cache *s, gfp_t gfp, int node)
{
	struct slob_desc *desc = slob_new_slab(s, gfp, node);
	struct slob_node *n;
	unsigned long flags;
	void *object;

	if (!desc)
		return NULL;

	object = slob_start_slab(s, desc);

	/* The page need not be from the node that we asked for. */
	n = slob_node(s, slab_nid(slob_desc_slab(desc)));
	slob_lock(n, flags);
	slob_add_slab(n, desc);
	slob_unlock(n, flags);

	return slob_first_use(s, object);
}

/**
 * slob_alloc_slow() - get a slot when the wanted node has no partial slab
 * @s: the cache
 * @gfp: the caller's flags
 * @node: the wanted node, or NUMA_NO_NODE
 *
 * Context: No allocator lock held. Sleeps if @gfp allows it.
 * Return: As slob_take().
 */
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

	/* Some drivers pass on whatever node number a user gave them. */
	if (IS_ENABLED(CONFIG_NUMA) && ((unsigned int)node >= nr_node_ids || !node_possible(node)))
		node = NUMA_NO_NODE;
	n = slob_node(s, node == NUMA_NO_NODE ? numa_mem_id() : node);

	slob_front_missed(s);
	object = slob_finish_slot(s, slob_take_from(s, n, &n->partial));
	if (unlikely(!object)) {
		object = slob_alloc_slow(s, gfp, node);
		if (!object)
			return NULL;
	}
	return slob_slot_hook(s, object, gfp);
}

#ifdef CONFIG_SLOB_PERCPU
/* Allocate when @bin has no constructed slot. Unlocks @front. */
static noinline void *slob_alloc_from_dry_bin(struct kmem_cache *s, gfp_t gfp, int node,
					      struct slob_front *front, struct slob_bin *bin)
	__releases(&front->lock)
{
	struct slob_slot slot = {};
	void *object;

	if (bin->fresh || (slob_bin_may_refill(s, bin) && slob_front_refill(bin)))
		slot = slob_bin_take(s, bin);
	slob_front_unlock(front);

	object = slob_finish_slot(s, slot) ?: slob_alloc_slow(s, gfp, node);
	return object ? slob_slot_hook(s, object, gfp) : NULL;
}

static __always_inline void *slob_alloc_slot(struct kmem_cache *s, gfp_t gfp, int node)
{
	struct slob_front *front = slob_this_front();
	struct slob_slot slot;
	struct slob_bin *bin;

	if (unlikely(!slob_front_lock_bin(front, s, node, &bin)))
		return slob_alloc_from_node(s, gfp, node);
	if (unlikely(!bin->freelist) && (!bin->fresh || s->ctor))
		return slob_alloc_from_dry_bin(s, gfp, node, front, bin);
	slot = slob_bin_take(s, bin);
	/* A fresh slot gets here only without a constructor. Saying so saves a stack frame. */
	slot.unconstructed = false;
	slob_front_unlock(front);
	return slob_slot_hook(s, slob_finish_slot(s, slot), gfp);
}
#else
static __always_inline void *slob_alloc_slot(struct kmem_cache *s, gfp_t gfp, int node)
{
	return slob_alloc_from_node(s, gfp, node);
}
#endif

static __always_inline void *slob_alloc_inline(struct kmem_cache *s, gfp_t gfp, int node,
					       struct slob_call call)
{
	struct obj_cgroup *objcg = NULL;
	void *object;

	/* kmalloc() has no caches early in boot, and then fails as it does under SLUB. */
	if (unlikely(!s || !slob_pre_alloc_hook(s, gfp, call, &objcg)))
		return NULL;
	object = slob_kfence_hook(s, gfp, call) ?: slob_alloc_slot(s, gfp, node);
	return slob_post_alloc_hook(s, object, gfp, call, objcg);
}

/**
 * slob_alloc() - allocate an object, with all the hooks but without a tracepoint
 * @s: the cache
 * @gfp: the caller's flags
 * @node: the wanted node, or NUMA_NO_NODE
 * @call: from slob_call()
 *
 * Context: Wherever the page allocator may be called with @gfp.
 * Return: The object, or NULL.
 */
void *slob_alloc(struct kmem_cache *s, gfp_t gfp, int node, struct slob_call call)
{
	return slob_alloc_inline(s, gfp, node, call);
}

static bool slob_fit_for_spare(const struct slob_desc *desc)
{
	/* Give reserves back at once. Type-safe slabs would only pile up waiting for RCU. */
	if (slob_is_reserve(desc) && !(desc->slab_cache->flags & SLAB_TYPESAFE_BY_RCU))
		return false;
	return slob_bytes(desc) <= KMALLOC_MAX_CACHE_SIZE;
}

/* Free the last object of a slab, unlock @n, and keep the slab as the spare or release it. */
static noinline void slob_free_last(struct slob_node *n, struct slob_desc *desc, void *object,
				    unsigned long flags)
	__releases(&n->lock)
{
	struct slob_desc *spare = n->spare;
	bool release;

	lockdep_assert_held(&n->lock);
	if ((!spare || spare->inuse) && slob_fit_for_spare(desc)) {
		n->spare = desc;
		if (!spare) {
			/* @object is still live, so its slab and cache stay while we unlock. */
			slob_unlock(n, flags);
			slob_spare_admit(n, slab_nid(virt_to_slab(object)));
			slob_lock(n, flags);
		}
	}

	slob_put(desc->slab_cache, n, desc, object, object, 1);
	release = !desc->inuse && desc != n->spare;
	if (release)
		slob_retire(n, desc);
	else if (!desc->inuse && !slob_is_reserve(desc))	/* let other slabs fill up first */
		list_move_tail(&desc->slab_list, &n->partial);
	slob_unlock(n, flags);

	if (release)
		slob_release_slab(desc);
}

/* Give @object back to its slab, and unlock @n. */
static __always_inline void slob_free_locked(struct slob_node *n, struct slob_desc *desc,
					     void *object, unsigned long flags)
	__releases(&n->lock)
{
	if (unlikely(desc->inuse == 1)) {
		slob_free_last(n, desc, object, flags);
		return;
	}
	slob_put(desc->slab_cache, n, desc, object, object, 1);
	slob_unlock(n, flags);
}

static __slob_behind_front void slob_free_to_node(struct slob_desc *desc, void *object,
						  struct slob_node *n)
{
	unsigned long flags;

	slob_lock(n, flags);
	slob_free_locked(n, desc, object, flags);
}

#ifdef CONFIG_SLOB_PERCPU
static __always_inline void slob_free_via_front(struct slab *slab, void *object,
						struct slob_desc *desc, bool may_wipe)
{
	struct kmem_cache *s = desc->slab_cache;

	if (!slob_free_hook(s, slab, object, may_wipe))
		return;
	/*
	 * Lockless. If the slab wrongly looks lent, slob_front_put() checks again under
	 * the front's lock and fails. If it wrongly looks not lent, the object goes to
	 * the slab, and the borrower collects it later.
	 */
	if (!data_race(slob_is_lent(desc)) || !slob_front_put(s, desc, object))
		slob_free_to_node(desc, object, slob_node(s, slab_nid(slab)));
}

static noinline void slob_free_with_calls(struct slab *slab, void *object)
{
	slob_free_via_front(slab, object, slob_desc_of(slab, object), true);
}

static __always_inline void slob_free_slot(struct slab *slab, void *object)
{
	/* These two cases make calls, which inline would cost every free a stack frame. */
	if (unlikely(slob_is_shared(slab) || want_init_on_free()))
		slob_free_with_calls(slab, object);
	else
		slob_free_via_front(slab, object, &slab->desc, false);
}
#else
static __always_inline void slob_free_slot(struct slab *slab, void *object)
{
	struct slob_desc *desc = slob_desc_of(slab, object);
	struct kmem_cache *s = desc->slab_cache;

	if (slob_free_hook(s, slab, object, true))
		slob_free_to_node(desc, object, slob_node(s, slab_nid(slab)));
}
#endif

/**
 * slob_free() - free an object, with all the hooks but without a tracepoint
 * @slab: virt_to_slab() of @object
 * @object: the object
 *
 * Context: Wherever the page allocator may be called. Does not sleep.
 */
void slob_free(struct slab *slab, void *object)
{
	slob_free_slot(slab, object);
}

#if defined(CONFIG_SMP) || defined(CONFIG_KASAN) || defined(CONFIG_SLOB_EXTENDED_API)
/**
 * slob_free_run() - give a slab back a list of objects that are past the free hook
 * @slab: virt_to_slab() of the objects
 * @desc: the descriptor of their slab
 * @first: the first object
 * @last: the object that the links lead to from @first
 * @count: the number of objects
 *
 * Context: As slob_free().
 */
void slob_free_run(struct slab *slab, struct slob_desc *desc, void *first, void *last,
		   unsigned int count)
{
	struct kmem_cache *s = desc->slab_cache;
	struct slob_node *n = slob_node(s, slab_nid(slab));
	unsigned long flags;

	slob_lock(n, flags);
	/* @first goes back on its own and last, as only that step can empty the slab. */
	if (count > 1)
		slob_put(s, n, desc, slob_get_link(s, first), last, count - 1);
	slob_free_locked(n, desc, first, flags);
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

	/* The front's path is short, and worth a copy in this, the most common call. */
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
	struct slab *slab = virt_to_slab(object);

	if (!slob_check_cache(s, slab, object))
		return;
	trace_kmem_cache_free(_RET_IP_, object, s);
	slob_free(slab, object);
}
EXPORT_SYMBOL(kmem_cache_free);
