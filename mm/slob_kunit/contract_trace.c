// SPDX-License-Identifier: GPL-2.0
/*
 * The four tracepoints for objects: one event for each call, and none for bulk.
 */

#include <linux/preempt.h>
#include <linux/sched.h>

#include "slabtest.h"

#include <trace/events/kmem.h>

enum event_type { KMALLOC, KFREE, CACHE_ALLOC, CACHE_FREE };

struct event {
	enum event_type type;
	const void *object;
	const struct kmem_cache *cache;
	size_t requested;
	size_t allocated;
	gfp_t gfp;
	int node;
};

/* Static, so that a probe still running on another CPU has nothing to outlive. */
static struct task_struct *traced;
static struct event latest[64];
static unsigned int events;

/* These allocate records of their own in the middle of a call. */
#define CALLS_NEST	(IS_ENABLED(CONFIG_DEBUG_KMEMLEAK) || IS_ENABLED(CONFIG_DEBUG_OBJECTS) || \
			 IS_ENABLED(CONFIG_MEM_ALLOC_PROFILING) || IS_ENABLED(CONFIG_MEMCG))

static void record(struct event event)
{
	if (current == traced && in_task())
		latest[events++ % ARRAY_SIZE(latest)] = event;
}

/* Returns how many of the latest events are about @object, and one of them in @found. */
static unsigned int events_about(const void *object, struct event *found)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < min_t(unsigned int, events, ARRAY_SIZE(latest)); i++) {
		if (!CALLS_NEST || latest[i].object == object) {
			*found = latest[i];
			count++;
		}
	}
	return count;
}

static void on_kmalloc(void *unused, unsigned long caller, const void *object, size_t requested,
		       size_t allocated, gfp_t gfp, int node)
{
	record((struct event) { KMALLOC, object, NULL, requested, allocated, gfp, node });
}

static void on_kfree(void *unused, unsigned long caller, const void *object)
{
	record((struct event) { KFREE, object });
}

static void on_cache_alloc(void *unused, unsigned long caller, const void *object,
			   struct kmem_cache *cache, gfp_t gfp, int node)
{
	record((struct event) { CACHE_ALLOC, object, cache, .gfp = gfp, .node = node });
}

static void on_cache_free(void *unused, unsigned long caller, const void *object,
			  const struct kmem_cache *cache)
{
	record((struct event) { CACHE_FREE, object, cache });
}

static void stop_tracing(void *unused)
{
	unregister_trace_kmalloc(on_kmalloc, NULL);
	unregister_trace_kfree(on_kfree, NULL);
	unregister_trace_kmem_cache_alloc(on_cache_alloc, NULL);
	unregister_trace_kmem_cache_free(on_cache_free, NULL);
}

static void start_tracing(struct kunit *test)
{
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		kunit_skip(test, "needs CONFIG_TRACEPOINTS");

	traced = current;
	KUNIT_EXPECT_EQ(test, register_trace_kmalloc(on_kmalloc, NULL), 0);
	KUNIT_EXPECT_EQ(test, register_trace_kfree(on_kfree, NULL), 0);
	KUNIT_EXPECT_EQ(test, register_trace_kmem_cache_alloc(on_cache_alloc, NULL), 0);
	KUNIT_EXPECT_EQ(test, register_trace_kmem_cache_free(on_cache_free, NULL), 0);
	slabtest_defer(test, stop_tracing, NULL);
	events = 0;
}

/* Exactly one event has come since the last call, and it is @expected. */
static void expect_event(struct kunit *test, struct event expected)
{
	/* Copied first, because reporting a failure allocates. */
	struct event seen = {};
	unsigned int count = events_about(expected.object, &seen);

	/* SLUB can report a large block twice, from nested entry points. */
	if (IS_ENABLED(CONFIG_SLUB) && expected.requested > KMALLOC_MAX_CACHE_SIZE && count == 2)
		count = 1;
	KUNIT_EXPECT_EQ(test, count, 1);
	KUNIT_EXPECT_EQ(test, (int)seen.type, (int)expected.type);
	KUNIT_EXPECT_PTR_EQ(test, seen.object, expected.object);
	KUNIT_EXPECT_PTR_EQ(test, seen.cache, expected.cache);
	KUNIT_EXPECT_EQ(test, seen.requested, expected.requested);
	KUNIT_EXPECT_GE(test, seen.allocated, expected.allocated);
	KUNIT_EXPECT_TRUE(test, seen.gfp == expected.gfp);
	KUNIT_EXPECT_EQ(test, seen.node, expected.node);
	events = 0;
}

/* Checks the allocation that returned @block, then frees it and checks that. */
static noinline_for_stack void expect_block_traced(struct kunit *test, void *block, size_t size,
						   int node)
{
	/* ksize() is more if a quota has diverted the block, and less if a debugger watches it. */
	size_t allocated = min(ksize(block), kmalloc_size_roundup(size));

	expect_event(test, (struct event) { KMALLOC, block, NULL, size, allocated, GFP_KERNEL,
					    node });
	kfree(block);
	expect_event(test, (struct event) { KFREE, block });
}

static void expect_object_traced(struct kunit *test, void *object, struct kmem_cache *cache,
				 int node)
{
	KUNIT_ASSERT_NOT_NULL(test, object);
	expect_event(test, (struct event) { CACHE_ALLOC, object, cache,
					    .gfp = GFP_KERNEL, .node = node });
	kmem_cache_free(cache, object);
	expect_event(test, (struct event) { CACHE_FREE, object, cache });
}

/* Inlined, so that a constant @size takes the entry points for constant sizes. */
static __always_inline void expect_size_traced(struct kunit *test, size_t size)
{
	int nid = numa_mem_id();

	expect_block_traced(test, kmalloc(size, GFP_KERNEL), size, NUMA_NO_NODE);
	expect_block_traced(test, kmalloc_node(size, GFP_KERNEL, nid), size, nid);
	expect_block_traced(test, kmalloc_track_caller(size, GFP_KERNEL), size, NUMA_NO_NODE);
}

static void kmalloc_and_kfree_are_traced(struct kunit *test)
{
	size_t small = 100, large = KMALLOC_MAX_CACHE_SIZE + 1;

	start_tracing(test);
	expect_size_traced(test, small);
	expect_size_traced(test, large);

	OPTIMIZER_HIDE_VAR(small);
	OPTIMIZER_HIDE_VAR(large);
	expect_size_traced(test, small);
	expect_size_traced(test, large);
}

static void cache_alloc_and_free_are_traced(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, 100, 0);
	int nid = numa_mem_id();

	start_tracing(test);
	expect_object_traced(test, kmem_cache_alloc(cache, GFP_KERNEL), cache, NUMA_NO_NODE);
	expect_object_traced(test, kmem_cache_alloc_node(cache, GFP_KERNEL, nid), cache, nid);
	expect_object_traced(test, kmem_cache_alloc_lru(cache, NULL, GFP_KERNEL), cache,
			     NUMA_NO_NODE);
}

static void bulk_calls_are_not_traced(struct kunit *test)
{
	struct slabtest_batch *batch = slabtest_batch(test, slabtest_cache(test, 100, 0), 8);
	struct event seen;
	void *objects[8];

	start_tracing(test);
	KUNIT_ASSERT_TRUE(test, slabtest_try_bulk(batch, GFP_KERNEL));
	memcpy(objects, batch->object, sizeof(objects));
	slabtest_free_bulk(batch);
	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		KUNIT_ASSERT_EQ(test, events_about(objects[i], &seen), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(kmalloc_and_kfree_are_traced),
	KUNIT_CASE(cache_alloc_and_free_are_traced),
	KUNIT_CASE(bulk_calls_are_not_traced),
	{}
};

SLABTEST_SUITE(slab_contract_trace, cases);
