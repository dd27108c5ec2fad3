/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: runs of up to SLOB_BATCH objects, which share one hold of a stack's guard. */
#ifndef MM_SLOB_BULK_H
#define MM_SLOB_BULK_H

#include <linux/topology.h>

#include "alloc.h"

/* KASAN and slab_debug leave a cache without stacks, so a run needs none of their hooks. */
static __always_inline bool slob_has_runs(const struct kmem_cache *s)
{
	return !IS_ENABLED(CONFIG_KASAN) && s && !slob_is_debugged(s);
}

/**
 * slob_alloc_run() - allocate objects that this CPU's stack has ready
 * @s: the cache
 * @gfp: the caller's flags
 * @call: from slob_call()
 * @most: the length of @objects
 * @objects: gets the objects
 *
 * Context: Follows a single allocation, which has checked the context and given failslab
 * and KFENCE their turn.
 * Return: The number of objects, which may be 0.
 */
static __always_inline size_t slob_alloc_run(struct kmem_cache *s, gfp_t gfp, struct slob_call call,
					     size_t most, void **objects)
{
	unsigned int taken, i;
	struct slob_front *front;
	struct slob_stack *stack;

	/* A cgroup may refuse any one object, and only a single allocation can fail. */
	if (IS_ENABLED(CONFIG_MEMCG) && ((gfp & __GFP_ACCOUNT) || (s->flags & SLAB_ACCOUNT)))
		return 0;
	if (!slob_has_runs(s) || !slob_enter(s, &stack, &front))
		return 0;
	taken = slob_take_batch(stack, objects, min_t(size_t, most, SLOB_BATCH));
	slob_leave(front);

	/* Without the options, the compiler drops the first and the last of these loops. */
	for (i = taken; i--;) {
		if (slob_check_mark(s, objects[i]))
			slob_clear_link(s, objects[i]);
		else
			objects[i] = objects[--taken];
	}
	if (slob_wants_init(s, gfp))
		for (i = 0; i < taken; i++)
			slob_init_object(s, objects[i], gfp);
	for (i = 0; i < taken; i++) {
		slob_post_alloc_hook(s, objects[i], gfp, call, NULL);
		slob_record_alloc(s, objects[i], 0);
	}
	return taken;
}

/* Find the slab of @object. Returns whether it is plainly live, of @s and of node @nid. */
static __always_inline bool slob_fit_for_run(struct kmem_cache *s, int nid, void *object,
					     struct slab **slab)
{
	if (unlikely(ZERO_OR_NULL_PTR(object) || is_kfence_address(object)))
		return false;
	*slab = slob_slab_of(object);
	/* Only a slab has a cache in this word. */
	if (unlikely((*slab)->slab_cache != s) &&
	    (!(*slab)->slab_cache || slob_cache_of(*slab, object) != s))
		return false;
	if (slob_from_reserves(*slab) || (IS_ENABLED(CONFIG_NUMA) && slab_nid(*slab) != nid))
		return false;
	/* An object that is in this run already bears the mark, and so ends the run. */
	return !slob_is_checked(s) || slob_is_plainly_live(s, *slab, object);
}

/* Put the last of @count marked objects on this CPU's stack, as many as its top magazine takes. */
static __always_inline unsigned int slob_push_batch(struct kmem_cache *s, int nid, void **objects,
						    unsigned int count)
{
	struct slob_front *front;
	struct slob_stack *stack;
	unsigned int i;
	void **free;

	if (!slob_enter(s, &stack, &front))
		return 0;
	objects += count;
	count = min(count, stack->capacity - stack->count);
	if (!slob_stack_serves(stack, nid) || front->room < (int)(count * s->size))
		count = 0;
	free = stack->top->object + stack->count;
	stack->count += count;
	front->room -= count * s->size;
	for (i = 0; i < count; i++)
		free[i] = *--objects;
	slob_leave(front);
	return count;
}

/**
 * slob_free_run() - free the last objects of an array, as far as they need no special care
 * @s: their cache, which has runs
 * @count: the length of @objects
 * @objects: the array, which is left as it is
 *
 * Context: As kmem_cache_free().
 * Return: The number of objects that are freed, which may be 0.
 */
static __always_inline size_t slob_free_run(struct kmem_cache *s, size_t count, void **objects)
{
	void **end = objects + count, **first = end;
	void **limit = end - min_t(size_t, count, SLOB_BATCH);
	int nid = numa_mem_id();
	bool hook_kept_one = false;
	unsigned int left;

	for (; first != limit; first--) {
		void *object = first[-1];
		struct slab *slab;

		if (unlikely(!slob_fit_for_run(s, nid, object, &slab)))
			break;
		hook_kept_one = !slob_free_hook(s, slab, object, true);
		if (unlikely(hook_kept_one))
			break;
		slob_mark(s, object);
	}

	/* The first object goes on top, where the search for a double free looks. */
	for (left = end - first; left;) {
		left -= slob_push_batch(s, nid, first, left);
		if (left)
			slob_push_slow(s, nid, first[--left]);
	}
	return end - first + hook_kept_one;
}

#endif /* MM_SLOB_BULK_H */
