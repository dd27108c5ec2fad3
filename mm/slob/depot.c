// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: the depots, through which full magazines go from a CPU that
 * frees to one that allocates.
 *
 * Each node of a cache has one. A CPU trades an empty magazine for a full one or the
 * reverse, so it takes the node's lock once for many objects and touches none of them.
 */

#include <linux/jiffies.h>
#include <linux/spinlock.h>

#include "percpu.h"

/* A depot takes magazines for so long after a stack ran dry. Later ones would lie idle. */
#define SLOB_DEMAND_TIME	DIV_ROUND_UP(HZ, 50)

/**
 * slob_deposit() - move a full magazine from a stack to the depot, if it is wanted and fits
 * @stack: has a magazine below its top
 *
 * Context: The guard of @stack held.
 */
void slob_deposit(struct slob_stack *stack)
{
	struct slob_node *n = slob_node(stack->cache, stack->nid);
	struct slob_front *front = stack->front;
	unsigned long flags;

	slob_assert_guarded();
	/* Lockless: a stale count or time only sends one magazine the other way. */
	if (data_race(n->nr_full_magazines) == SLOB_DEPOT_MAGAZINES ||
	    (u32)jiffies - READ_ONCE(n->wanted_at) > SLOB_DEMAND_TIME)
		return;

	slob_lock(n, flags);
	if (n->nr_full_magazines < SLOB_DEPOT_MAGAZINES) {
		slob_list_idle(n, true);
		slob_push_magazine(&n->full_magazines, slob_pop_magazine(&stack->top->next));
		n->nr_full_magazines++;
		slob_stat_add(n, nr_live, -(long)stack->capacity);
		stack->depth--;
		front->room += stack->capacity * stack->cache->size;
		if (n->empty_magazines)
			slob_push_magazine(&front->empties, slob_pop_magazine(&n->empty_magazines));
		else
			front->room += sizeof(struct slob_magazine);
	}
	slob_unlock(n, flags);
}

/**
 * slob_withdraw() - trade the empty top of a stack for a full magazine, if the depot still has one
 * @stack: slob_ask_depot() has just said yes for it
 *
 * Context: The guard of @stack held.
 */
void slob_withdraw(struct slob_stack *stack)
{
	struct slob_node *n = slob_node(stack->cache, stack->nid);
	unsigned long flags;

	slob_assert_guarded();
	slob_lock(n, flags);
	if (n->full_magazines) {
		slob_push_magazine(&n->empty_magazines, slob_pop_magazine(&stack->top));
		slob_push_magazine(&stack->top, slob_pop_magazine(&n->full_magazines));
		slob_stat_add(n, nr_live, stack->capacity);
		n->nr_full_magazines--;
		stack->count = stack->capacity;
		stack->front->room -= stack->capacity * stack->cache->size;
	}
	slob_unlock(n, flags);
}

/**
 * slob_drain_depot() - give the objects and magazines of a depot back
 * @n: its node
 *
 * Context: slob_drain_mutex held. May sleep.
 */
void slob_drain_depot(struct slob_node *n)
{
	struct slob_magazine *full, *empty;
	struct kmem_cache *s = NULL;
	unsigned int capacity = 0;
	unsigned long flags;

	lockdep_assert_held(&slob_drain_mutex);
	slob_lock(n, flags);
	full = n->full_magazines;
	empty = n->empty_magazines;
	if (full) {
		s = slab_cache_of(slob_slab_of(full->object[0]), full->object[0]);
		capacity = slob_capacity(s);
		/* The slabs are about to count these objects out a second time. */
		slob_stat_add(n, nr_live, n->nr_full_magazines * capacity);
	}
	n->full_magazines = NULL;
	n->empty_magazines = NULL;
	n->nr_full_magazines = 0;
	slob_unlock(n, flags);

	slob_return_magazines(s, full, capacity, capacity);
	slob_return_magazines(NULL, empty, 0, 0);
}
