// SPDX-License-Identifier: GPL-2.0
/*
 * Uses the allocator correctly, in ways that show an option at work.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>

#include "command.h"

#define HELD_SIZE 2000
/* Enough for dozens of slabs, each with a random order of its own */
#define SAMPLES 4096

static struct kmem_cache *held_cache;
/* Each held object starts with the address of the one before */
static void **held;
static int node = NUMA_NO_NODE;
module_param(node, int, 0600);
MODULE_PARM_DESC(node, "where to hold objects");

/* A cache with a constructor is never merged */
static void construct(void *object)
{
}

static int hold(const char *name, unsigned int count)
{
	if (!held_cache)
		held_cache = kmem_cache_create(name, HELD_SIZE, 0, SLAB_ACCOUNT, construct);
	if (!held_cache)
		return -ENOMEM;

	while (count--) {
		void **object = kmem_cache_alloc_node(held_cache, GFP_KERNEL, node);

		if (!object)
			return -ENOMEM;
		*object = held;
		held = object;
		cond_resched();
	}
	return 0;
}

static void free_held(void)
{
	while (held) {
		void **object = held;

		held = *object;
		kmem_cache_free(held_cache, object);
		cond_resched();
	}
}

static int release(const char *name, unsigned int unused)
{
	free_held();
	kmem_cache_destroy(held_cache);
	held_cache = NULL;
	return 0;
}

/* Push all other objects out of KASAN's quarantine, where they would count as Slab */
static int flush_quarantine(const char *name, unsigned int unused)
{
	unsigned long bytes = IS_ENABLED(CONFIG_KASAN) ? totalram_pages() * PAGE_SIZE / 16 : 0;
	unsigned long rounds = bytes / HELD_SIZE;

	while (rounds-- && !hold(name, 1))
		free_held();
	return release(name, 0);
}

static int wait_for_rcu(const char *name, unsigned int unused)
{
	rcu_barrier();
	return 0;
}

static int try_each_call(const char *name, unsigned int may_fail)
{
	struct kmem_cache *cache = held_cache;
	gfp_t gfp = GFP_KERNEL | __GFP_NOWARN;
	void *block, *object, *bulk[2];
	int got;

	if (!cache)
		return -EINVAL;

	current->make_it_fail = may_fail;
	block = kmalloc(OBJECT_SIZE, gfp);
	object = kmem_cache_alloc(cache, gfp);
	got = kmem_cache_alloc_bulk(cache, gfp, ARRAY_SIZE(bulk), bulk) ? ARRAY_SIZE(bulk) : 0;
	current->make_it_fail = 0;
	pr_info("kmalloc %d, cache %d, bulk %d\n", !!block, !!object, got);

	kfree(block);
	if (object)
		kmem_cache_free(cache, object);
	if (got)
		kmem_cache_free_bulk(cache, got, bulk);
	return 0;
}

static noinline int probe_dumps(const char *name, unsigned int offset)
{
	struct kmem_cache *cache = kmem_cache_create(name, OBJECT_SIZE, 0, 0, construct);
	void *object = cache ? kmem_cache_alloc(cache, GFP_KERNEL) : NULL;

	if (object) {
		pr_info("object %p:", object);
		mem_dump_obj(object + offset);
		kmem_cache_free(cache, object);
	}
	kmem_cache_destroy(cache);
	return object ? 0 : -ENOMEM;
}

/* How many objects of a new cache lie above the one before, if that is in the same slab */
static int show_order(const char *name, unsigned int unused)
{
	static void *objects[SAMPLES];
	int count, steps = 0, rising = 0;
	struct kmem_cache *cache;

	/* A reclaimable cache shares no pages, so the page tells the slab */
	cache = kmem_cache_create(name, OBJECT_SIZE, 0, SLAB_RECLAIM_ACCOUNT, construct);
	if (!cache)
		return -ENOMEM;

	for (count = 0; count < SAMPLES; count++) {
		objects[count] = kmem_cache_alloc(cache, GFP_KERNEL);
		if (!objects[count])
			break;
		if (count && virt_to_folio(objects[count]) == virt_to_folio(objects[count - 1])) {
			steps++;
			rising += objects[count] > objects[count - 1];
		}
	}
	pr_info("%d of %d rising\n", rising, steps);

	while (count--)
		kmem_cache_free(cache, objects[count]);
	kmem_cache_destroy(cache);
	return 0;
}

static struct command commands[] = {
	{ "hold", hold },
	{ "release", release },
	{ "flush-quarantine", flush_quarantine },
	{ "wait-for-rcu", wait_for_rcu },
	{ "try", try_each_call },
	{ "dump", probe_dumps },
	{ "order", show_order },
	{}
};
module_param_cb(run, &command_ops, commands, 0200);

static void __exit probe_exit(void)
{
	release(NULL, 0);
}
module_exit(probe_exit);

MODULE_DESCRIPTION("Shows the slab allocator's options at work");
MODULE_LICENSE("GPL");
