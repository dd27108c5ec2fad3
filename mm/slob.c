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
 *   spare	an empty slab that stays with its node until the next drain
 *   stack	the free objects that one CPU keeps of one cache, in magazines
 *   front	the budget and the guard that the stacks of one CPU share
 *   depot	full magazines on a node, on their way from one CPU to another
 *   drain	gives all stacks, depots and spares back, within two seconds of their use
 *   retired	a slab that has left its cache, and is about to be released
 *
 * One allocation. kmem_cache_alloc() and kmalloc() both lead to slob_alloc_inline().
 * If this CPU has a stack for the cache, the object comes from there. Otherwise
 * slob_take_or_grow() locks the node and looks at the first slab on its partial list.
 * It takes the head of that slab's freelist, or else counts off a fresh slot, so
 * nothing is ever searched. A slab that is now full leaves the list. If the list was
 * empty, slob_grow() adds a slab, which costs no loop as all its slots are fresh. With
 * the lock dropped, a fresh object is constructed, and the hooks zero and account it.
 *
 * One free. slob_free() goes from the address to the cache and runs the hooks. If this
 * CPU has a stack with room, the object goes there, unless emptying.h keeps it out.
 * Otherwise slob_give_back() makes it the head of its slab's freelist, under the node's
 * lock. A slab that was full rejoins the partial list. One that is now empty stays as a
 * spare, or else is retired under the lock and released after it.
 *
 * Lock order:
 *   slab_mutex, or reclaim
 *     slob_drain_mutex
 *       slob_front.busy	the guard of one CPU's stacks; nobody waits for it
 *         slob_node.lock	never two at once
 *           slob_idle.lock	the nodes and stacks that the next drain has to visit
 *
 * Bounds: every loop under the last three has a constant limit. The page allocator,
 * constructors and zeroing run with none of them held. That allows raw spinlocks on
 * PREEMPT_RT.
 *
 * Calls go one way: entry points -> drain.c -> the stacks -> this file -> idle.c and
 * page.c -> shared.c. The options are reached through slob/hooks.h alone. A few of them
 * call back: numa.c takes from other nodes and grows there, KASAN and a refused cgroup
 * charge free an object, the search for a double free gives a slot back, and releasing a
 * slab frees its obj_exts.
 */

#include <linux/irqflags.h>
#include <linux/nodemask.h>
#include <linux/spinlock.h>
#include <linux/topology.h>

#include "slob/node.h"

static noinline void *slob_take_from(struct kmem_cache *s, struct slob_node *n,
				     struct list_head *list)
{
	struct slob_slot slot;
	unsigned long flags;

	slob_lock(n, flags);
	slot = slob_take_first(s, n, list);
	slob_unlock(n, flags);

	return slob_finish_slot(s, slot);
}

static __always_inline void *slob_take_inline(struct kmem_cache *s, gfp_t gfp, int nid)
{
	struct slob_node *n = slob_node(s, nid);
	void *object = NULL;

	if (slob_may_have_slabs(&n->partial))
		object = slob_take_from(s, n, &n->partial);
	if (!object && slob_may_have_slabs(&n->reserve) && gfp_pfmemalloc_allowed(gfp))
		object = slob_take_from(s, n, &n->reserve);
	return object;
}

#ifdef CONFIG_NUMA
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
	return slob_take_inline(s, gfp, nid);
}
#endif

/**
 * slob_grow() - add a slab to a cache, and take its first slot
 * @s: the cache
 * @gfp: flags for the page allocator
 * @node: the preferred node, or NUMA_NO_NODE
 *
 * Context: No allocator lock held. Sleeps if @gfp allows it.
 * Return: A constructed object that has not been through the hooks, or NULL.
 */
void *slob_grow(struct kmem_cache *s, gfp_t gfp, int node)
{
	struct slob_desc *desc = slob_new_slab(s, gfp, node);
	struct slob_node *n;
	unsigned long flags;
	void *object;
	int nid;

	if (!desc)
		return NULL;

	object = slob_start_slab(s, desc);

	/* The page need not be from the node that we asked for. */
	nid = slab_nid(slob_desc_slab(desc));
	n = slob_node(s, nid);
	slob_lock(n, flags);
	slob_add_slab(n, desc);
	slob_unlock(n, flags);

	slob_watch_growth(s, nid);

	return slob_first_use(s, object);
}

/**
 * slob_take_or_grow() - get a slot from the slabs of a cache
 * @s: the cache
 * @gfp: the caller's flags
 * @node: the wanted node, or NUMA_NO_NODE
 *
 * Context: No allocator lock held. Sleeps if @gfp allows it.
 * Return: As slob_grow().
 */
void *slob_take_or_grow(struct kmem_cache *s, gfp_t gfp, int node)
{
	void *object;

	/* Some drivers pass on whatever node number a user gave them. */
	if (IS_ENABLED(CONFIG_NUMA) && ((unsigned int)node >= nr_node_ids || !node_possible(node)))
		node = NUMA_NO_NODE;

	object = slob_take_inline(s, gfp, node == NUMA_NO_NODE ? numa_mem_id() : node);
	if (likely(object))
		return object;

	if (unlikely(gfp & GFP_SLAB_BUG_MASK))
		gfp = kmalloc_fix_flags(gfp);
	if (IS_ENABLED(CONFIG_NUMA) && nr_node_ids > 1)
		return slob_alloc_numa(s, gfp, node);
	return slob_grow(s, gfp, NUMA_NO_NODE);
}

/* Keep an empty slab as a spare or release it, and unlock @n. */
static noinline void slob_slab_emptied(struct slob_node *n, struct slob_desc *desc,
				       unsigned long flags)
	__releases(&n->lock)
{
	bool may_schedule = !irqs_disabled_flags(flags);
	bool keep = slob_keep_spare(n, desc, may_schedule);

	slob_count_emptied(n, desc);
	if (!keep)
		slob_retire(n, desc);
	slob_unlock(n, flags);

	if (!keep)
		slob_release_slab(desc);
	else if (may_schedule)
		slob_schedule_drain();
}

/**
 * slob_give_back() - give an object back to its slab
 * @object: has not been through the allocation hooks, or is past the free hook
 *
 * Context: As kfree(), with no allocator lock held.
 */
void slob_give_back(void *object)
{
	struct slab *slab = slob_slab_of(object);
	struct slob_desc *desc = slob_desc_of(slab, object);
	struct kmem_cache *s = desc->slab_cache;
	struct slob_node *n = slob_node(s, slab_nid(slab));
	unsigned long flags;

	slob_lock(n, flags);
	slob_put(s, n, desc, object);
	if (unlikely(!desc->inuse))
		slob_slab_emptied(n, desc, flags);
	else
		slob_unlock(n, flags);
}

#ifdef CONFIG_SLOB_PERCPU
/**
 * slob_take_many() - take several slots that need no constructor
 * @s: the cache
 * @nid: the node
 * @slots: gets the objects. From its end, fresh ones come in their usual order.
 * @most: how many to take at most, from 1 to SLOB_BATCH
 * @damaged: set to an object whose free link has to be reported
 *
 * It uses up the first SLOB_BATCH_SLABS partial slabs, but stops at one with fresh slots.
 *
 * Context: No node's lock held. Does not sleep.
 * Return: How many it took.
 */
unsigned int slob_take_many(struct kmem_cache *s, int nid, void **slots, unsigned int most,
			    void **damaged)
{
	unsigned int slabs = SLOB_BATCH_SLABS, taken = 0, fresh = 0, left = 0;
	struct slob_node *n = slob_node(s, nid);
	struct slob_desc *desc = NULL;
	bool bad_link = false;
	unsigned long flags;
	void *first = NULL;

	slob_lock(n, flags);
	while (!list_empty(&n->partial)) {
		unsigned int before = taken;
		void *next;

		desc = list_first_entry(&n->partial, struct slob_desc, slab_list);
		next = desc->freelist;
		while (next && taken < most) {
			slots[taken++] = next;
			next = slob_follow_link(s, next, &bad_link);
		}
		desc->freelist = next;
		/* Fresh slots would lengthen the caller's section by a third. */
		if (!IS_ENABLED(CONFIG_PREEMPT_RT) && desc->fresh && !s->ctor) {
			fresh = min_t(unsigned int, desc->fresh, most - taken);
			left = desc->fresh - fresh;
			desc->fresh = left;
			first = slob_first_slot(desc);
		}
		if (taken + fresh > before)
			slob_count_taken(n, desc, taken + fresh - before);
		if (!slob_is_full(desc))
			break;
		list_del(&desc->slab_list);
		if (!--slabs || taken == most || fresh || bad_link)
			break;
	}
	slob_unlock(n, flags);

	if (unlikely(bad_link))
		*damaged = slots[taken - 1];
	while (fresh--)
		slots[taken++] = first + slob_fresh_offset(s, desc, left++);
	return taken;
}
#endif

#ifdef CONFIG_SLOB_DEPOT
/**
 * slob_give_back_many() - as slob_give_back(), under one hold of the lock
 * @s: the cache
 * @objects: the objects, all of one node; overwritten
 * @count: their number, from 1 to SLOB_BATCH
 *
 * Context: As slob_give_back().
 */
void slob_give_back_many(struct kmem_cache *s, void **objects, unsigned int count)
{
	struct slob_node *n = slob_node(s, slob_nid_of(objects[0]));
	struct slob_desc *descs[SLOB_BATCH];
	unsigned int i, left = 0;
	unsigned long flags;

	/* Each object keeps its slab, so this needs no lock. */
	for (i = 0; i < count; i++)
		descs[i] = slob_desc_of_inline(slob_slab_of(objects[i]), objects[i]);

	slob_lock(n, flags);
	for (i = 0; i < count; i++) {
		struct slob_desc *desc = descs[i];
		void *object = objects[i];

		/* The last object of a slab goes back alone, since the slab may go with it. */
		if (unlikely(desc->inuse == 1))
			objects[left++] = object;
		else
			slob_put(s, n, desc, object);
	}
	slob_unlock(n, flags);

	while (left)
		slob_give_back(objects[--left]);
}
#endif
