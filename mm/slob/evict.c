// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: making room when a CPU's budget is used up.
 *
 * Objects go back to their slabs in batches, so that the calls which follow take no
 * lock. A low or dry stack looks for an idle one to take them from. Otherwise they come
 * from the one that overflowed. So a cache that has freed much cannot keep the others
 * from hitting.
 */

#include <linux/irqflags.h>
#include <linux/rcupdate.h>

#include "percpu.h"

/**
 * slob_evict() - look at this CPU's next stack, and take a batch from it if it is idle
 *
 * A stack counts as idle if it is as high as at the last look, so a hit records nothing.
 *
 * Context: No allocator lock held. Does not sleep.
 * Return: Whether the CPU has gained room.
 */
noinline bool slob_evict(void)
{
	struct kmem_cache *s = NULL;
	void *objects[SLOB_BATCH];
	struct slob_front *front;
	struct slob_stack *stack;
	unsigned int count = 0;

	/* With interrupts off, another cache's empty slab might have to go to call_rcu(). */
	if (irqs_disabled())
		return false;

	/* Whoever destroys @s waits for a grace period, and so for the objects that we hold. */
	rcu_read_lock();
	preempt_disable();
	front = slob_this_front();
	if (slob_try_guard(front)) {
		stack = front->hand ?: front->stacks;
		if (stack) {
			if (slob_height(stack) == stack->last_height)
				count = slob_take_batch(stack, objects, SLOB_BATCH);
			stack->last_height = slob_height(stack);
			front->hand = count ? stack : stack->next;
			s = stack->cache;
		}
		slob_leave(front);
	}
	slob_return_objects(s, objects, count);
	rcu_read_unlock();
	return count;
}

/**
 * slob_flush() - give an object to its slab, together with a batch from this CPU's stack
 * @s: the cache
 * @nid: the object's node
 * @object: as for slob_push()
 *
 * Context: No allocator lock held. Does not sleep.
 */
noinline void slob_flush(struct kmem_cache *s, int nid, void *object)
{
	void *objects[SLOB_BATCH];
	struct slob_front *front;
	struct slob_stack *stack;
	unsigned int count = 0;

	if (slob_enter(s, &stack, &front)) {
		if (slob_stack_serves(stack, nid)) {
			count = slob_take_batch(stack, objects, SLOB_BATCH - 1);
			/* The budget may end low in a magazine, and would at every flush. */
			if (count < SLOB_BATCH / 2)
				count += slob_take_batch(stack, objects + count,
							 SLOB_BATCH - 1 - count);
		}
		slob_leave(front);
	}
	slob_mark(s, object);
	objects[count++] = object;
	slob_return_objects(s, objects, count);
}
