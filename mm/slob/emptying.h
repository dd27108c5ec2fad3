/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: keeping the objects of emptying slabs out of the stacks.
 *
 * From a stack a slot is used again at once, so a fragmented cache would stay as it is
 * for as long as it is busy. The hit cannot afford to test for that. So in such a cache
 * it is made to fail, and slob_push_slow() tests each object. A run of a bulk call is
 * tested only where it overflows, and with SLAB_FREELIST_HARDENED, which marks it, never.
 */
#ifndef MM_SLOB_EMPTYING_H
#define MM_SLOB_EMPTYING_H

#include "percpu.h"

/* A stack stops testing its frees when so many objects in a row have passed. */
#define SLOB_CHECKED_FREES	32
/* An open stack starts to test its frees when it has not seen the cache dense for so long. */
#define SLOB_FRAGMENTED_TIME	(HZ / 16)

/* A balanced load never overflows a magazine, so a new stack has to look for itself. */
static inline void slob_init_checks(struct slob_stack *stack)
{
	stack->dense_at = jiffies;
	if (slob_is_fragmented(slob_node(stack->cache, numa_mem_id())))
		stack->checks_left = SLOB_CHECKED_FREES;
	else
		stack->limit = stack->capacity;
}

/* A burst of frees fragments a cache too, but those slabs are about to empty anyway. */
static inline bool slob_stays_fragmented(struct slob_stack *stack, struct slob_node *n)
{
	slob_assert_guarded();
	if (!slob_is_fragmented(n))
		stack->dense_at = jiffies;
	return (u32)jiffies - stack->dense_at > SLOB_FRAGMENTED_TIME;
}

/* Whether the slab of @object is at most half taken, and is not the one that is filled next. */
static inline bool slob_is_emptying(struct kmem_cache *s, struct slob_node *n, void *object)
{
	struct slab *slab = slob_slab_of(object);

	/* Lockless: after a stale count, one object goes the other way. */
	if (slob_is_shared(slab) || 2 * data_race(slab->inuse) * s->size > slab_size(slab))
		return false;
	/* Lockless: a stale place on the list also sends only one object the other way. */
	return !data_race(list_is_first(&slab->slab_list, &n->partial));
}

/* Whether @object has to go back to its slab. Also decides whether the next free is tested. */
static inline bool slob_keeps_out(struct slob_stack *stack, void *object)
{
	struct slob_node *n = slob_node(stack->cache, stack->nid);

	slob_assert_guarded();
	/* This may be a double free. Its slab has to stay until the other copy is noticed. */
	if (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) && slob_is_marked(stack->cache, object))
		return false;
	if ((stack->checks_left || slob_stays_fragmented(stack, n)) &&
	    slob_is_emptying(stack->cache, n, object)) {
		stack->checks_left = SLOB_CHECKED_FREES;
		stack->limit = 0;
		return true;
	}
	if (stack->checks_left && !--stack->checks_left)
		stack->limit = stack->capacity;
	return false;
}

#endif /* MM_SLOB_EMPTYING_H */
