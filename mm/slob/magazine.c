// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: the memory that stacks are made of, and the ways between a magazine
 * and the slabs.
 *
 * These parts skip the hooks and never enter a stack themselves, so making one does not
 * recurse. They have pages to themselves, which a drain therefore frees whole.
 */

#include <linux/init.h>
#include <linux/irqflags.h>
#include <linux/sched.h>

#include "percpu.h"

struct kmem_cache *slob_stack_cache __ro_after_init;
struct kmem_cache *slob_magazine_cache __ro_after_init;

/**
 * slob_new_part() - allocate a stack or a magazine, if that is easy
 * @s: slob_stack_cache or slob_magazine_cache
 *
 * Context: No allocator lock held. Neither sleeps nor wakes kswapd. With interrupts off
 * it fails, so that a free does not lengthen such a section by taking a page.
 * Return: The part, for slob_give_back(); or NULL.
 */
void *slob_new_part(struct kmem_cache *s)
{
	if (irqs_disabled())
		return NULL;
	return slob_take_or_grow(s, slob_optional_gfp(__GFP_HARDWALL), NUMA_NO_NODE);
}

/**
 * slob_refill() - move free slots to a stack, if that needs no new slab
 * @stack: has no object
 * @damaged: set to an object whose free link has to be reported
 *
 * Context: The guard of @stack held.
 */
void slob_refill(struct slob_stack *stack, void **damaged)
{
	unsigned int most = min3(stack->misses, stack->capacity, (unsigned int)SLOB_BATCH), i;
	struct kmem_cache *s = stack->cache;

	slob_assert_guarded();
	if (most < 2 || !slob_may_have_slabs(&slob_node(s, stack->nid)->partial))
		return;
	stack->count = slob_take_many(s, stack->nid, stack->top->object, most, damaged);
	stack->front->room -= stack->count * s->size;
	for (i = 0; i < stack->count; i++)
		slob_mark(s, stack->top->object[i]);
}

/**
 * slob_return_objects() - give objects that have left a stack to their slabs
 * @s: their cache
 * @objects: the objects, all of one node; overwritten
 * @count: their number
 *
 * Context: No allocator lock held, but for slob_drain_mutex in a drain. Does not sleep.
 */
void slob_return_objects(struct kmem_cache *s, void **objects, unsigned int count)
{
	unsigned int i, batch;

	if (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED)) {
		for (i = count; i--;) {
			if (slob_check_mark(s, objects[i]))
				slob_set_link(s, objects[i], NULL);
			else
				objects[i] = objects[--count];
		}
	}

	for (; count; count -= batch, objects += batch) {
		batch = IS_ENABLED(CONFIG_SLOB_DEPOT) ? min_t(unsigned int, count, SLOB_BATCH) : 1;
		if (batch > 1)
			slob_give_back_many(s, objects, batch);
		else
			slob_give_back(*objects);
	}
}

/**
 * slob_return_magazines() - free a list of magazines, and give their objects to the slabs
 * @s: the cache of the objects, or NULL if there are none
 * @magazine: the first magazine, or NULL
 * @first_count: the number of objects in it
 * @count: the number of objects in each of the others
 *
 * Context: A drain. May sleep.
 */
void slob_return_magazines(struct kmem_cache *s, struct slob_magazine *magazine,
			   unsigned int first_count, unsigned int count)
{
	for (; magazine; first_count = count) {
		slob_return_objects(s, magazine->object, first_count);
		slob_give_back(slob_pop_magazine(&magazine));
		cond_resched();
	}
}

static struct kmem_cache * __init slob_create_part_cache(const char *name, unsigned int size)
{
	/* A part must share no cache line with one of another CPU. */
	slab_flags_t flags = IS_ENABLED(CONFIG_SMP) ? SLAB_HWCACHE_ALIGN : 0;

	return kmem_cache_create(name, size, 0, flags | SLAB_NOLEAKTRACE | SLAB_PANIC, NULL);
}

/**
 * slob_create_part_caches() - create the caches of the stacks and of the magazines
 *
 * Context: An initcall.
 */
void __init slob_create_part_caches(void)
{
	slob_stack_cache = slob_create_part_cache("slob-stack", sizeof(struct slob_stack));
	slob_magazine_cache = slob_create_part_cache("slob-magazine", sizeof(struct slob_magazine));
}
