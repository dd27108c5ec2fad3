// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: what a call that cannot wait for a lock leaves for later.
 *
 * It goes on lock-free lists of the calling CPU, and an irq_work empties them.
 * That runs with none of our locks held, and on PREEMPT_RT in a thread.
 */

#include <linux/atomic.h>
#include <linux/irq_work.h>
#include <linux/jiffies.h>
#include <linux/llist.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>

#include "node.h"

/**
 * struct slob_deferred - the work that is left on one CPU
 * @objects: objects that are past the free hook, of any caches. Their links join them.
 * @slabs: new slabs that never joined a node
 * @rcu_heads: objects that still have to be handed to kvfree_call_rcu()
 * @starved: a cache that could not get a page, or NULL
 * @failed_at: the value of jiffies when @work last failed to grow a cache
 * @work: does all that is left
 *
 * Context: The first four change by atomic operations, so any context may add to them.
 */
struct slob_deferred {
	void *objects;
	struct llist_head slabs;
	struct llist_head rcu_heads;
	struct kmem_cache *starved;
	unsigned long failed_at;
	struct irq_work work;
};

#ifdef SLAB_LACKS_KFREE_RCU_NOLOCK
static void slob_start_grace_periods(struct llist_head *heads) {}
#else
static void slob_start_grace_periods(struct llist_head *heads)
{
	struct llist_node *head, *next;

	llist_for_each_safe(head, next, llist_del_all(heads))
		kvfree_call_rcu((struct kvfree_rcu_head *)head, kvmalloc_obj_start_addr(head));
}
#endif

/* Give @object back. If its slab is then empty, no drain is told, so it waits for a rare caller. */
static void slob_leave_slot(struct kmem_cache *s, void *object)
{
	struct slab *slab = slob_slab_of(object);
	struct slob_node *n = slob_node(s, slab_nid(slab));
	struct slob_desc *desc = slob_desc_of(slab, object);
	unsigned long flags;

	slob_lock(n, flags);
	slob_put(s, n, desc, object);
	if (!desc->inuse) {
		slob_count_emptied(n, desc);
		list_move_tail(&desc->slab_list, &n->partial);
	}
	slob_unlock(n, flags);
}

static void slob_feed_starved(struct slob_deferred *deferred)
{
	/* Lockless: whoever sets this later queues the work again. */
	struct kmem_cache *s = READ_ONCE(deferred->starved);
	void *object;

	if (!s)
		return;
	object = slob_take_or_grow(s, GFP_NOWAIT | __GFP_NOWARN | __GFP_NOMEMALLOC, NUMA_NO_NODE);
	if (object)
		slob_leave_slot(s, object);
	else
		WRITE_ONCE(deferred->failed_at, jiffies);
	WRITE_ONCE(deferred->starved, NULL);
}

static void slob_run_deferred(struct irq_work *work)
{
	struct slob_deferred *deferred = container_of(work, struct slob_deferred, work);
	void *object = xchg(&deferred->objects, NULL);
	struct llist_node *slab, *next;

	while (object) {
		void *after = slob_get_link(slab_cache_of(virt_to_slab(object), object), object);

		slob_give_back(object);
		object = after;
	}

	llist_for_each_safe(slab, next, llist_del_all(&deferred->slabs))
		slob_release_slab(container_of((void *)slab, struct slob_desc, rcu_head));

	slob_start_grace_periods(&deferred->rcu_heads);
	slob_feed_starved(deferred);
}

static DEFINE_PER_CPU(struct slob_deferred, slob_deferred) = {
	.work = IRQ_WORK_INIT(slob_run_deferred),
};

/* Ends what get_cpu_ptr() began. Each work runs on its own CPU, and so never twice at once. */
static void slob_queue_deferred(struct slob_deferred *deferred)
{
	irq_work_queue(&deferred->work);
	put_cpu_ptr(&slob_deferred);
}

/**
 * slob_defer_free() - give an object back to its slab soon
 * @s: its cache
 * @object: the object, past the free hook
 *
 * Context: Any.
 */
void slob_defer_free(struct kmem_cache *s, void *object)
{
	struct slob_deferred *deferred = get_cpu_ptr(&slob_deferred);
	/* Lockless: the cmpxchg catches a stale head. */
	void *head = READ_ONCE(deferred->objects);

	/* The free hook does not know an object on this list for a free one. */
	if (slob_is_checked(s) && unlikely(head == object)) {
		slob_report(s, object, "double free");
	} else {
		do {
			slob_set_link(s, object, head);
		} while (!try_cmpxchg(&deferred->objects, &head, object));
	}
	slob_queue_deferred(deferred);
}

/**
 * slob_defer_release() - give the pages of a slab back soon
 * @desc: a slab from slob_new_slab_nolock() that has not joined a node
 *
 * Context: Any.
 */
void slob_defer_release(struct slob_desc *desc)
{
	struct slob_deferred *deferred = get_cpu_ptr(&slob_deferred);

	desc->cache_flags = desc->slab_cache->flags;
	llist_add((struct llist_node *)&desc->rcu_head, &deferred->slabs);
	slob_queue_deferred(deferred);
}

/**
 * slob_defer_growth() - give a cache a free slot soon
 * @s: a kmalloc cache, which is never destroyed
 *
 * An NMI gets no page without SMP, nor does any interrupt on PREEMPT_RT. They would
 * go on failing until an ordinary allocation happened to grow the cache.
 *
 * Context: Any.
 */
void slob_defer_growth(struct kmem_cache *s)
{
	struct slob_deferred *deferred;

	/* The interrupt that an irq_work raises may not be set up yet. */
	if (system_state == SYSTEM_BOOTING)
		return;
	deferred = get_cpu_ptr(&slob_deferred);
	/*
	 * A probe on the work's own path may come here. So ask for one cache at a time, and
	 * while memory is out only once in a tick, or the work would queue itself for ever.
	 * Lockless: a stale time of failure only lets one more request through.
	 */
	if (jiffies - READ_ONCE(deferred->failed_at) > 0 && !cmpxchg(&deferred->starved, NULL, s))
		irq_work_queue(&deferred->work);
	put_cpu_ptr(&slob_deferred);
}

#ifndef SLAB_LACKS_KFREE_RCU_NOLOCK
void defer_kfree_rcu(struct kvfree_rcu_head *head)
{
	struct slob_deferred *deferred = get_cpu_ptr(&slob_deferred);

	llist_add((struct llist_node *)head, &deferred->rcu_heads);
	slob_queue_deferred(deferred);
}
#endif

void deferred_work_barrier(void)
{
	/* An irq_work that is waited for by sleeping wakes only one waiter. */
	static DEFINE_MUTEX(one_waiter);
	unsigned int cpu;

	mutex_lock(&one_waiter);
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(&slob_deferred, cpu)->work);
	mutex_unlock(&one_waiter);
}
