// SPDX-License-Identifier: GPL-2.0
/*
 * kmem_cache_alloc_bulk() and kmem_cache_free_bulk().
 */

#include <linux/string.h>

#include "slabtest.h"

#define SIZE	1000
/* More than one slab of any order holds. */
#define OBJECTS	(16 * PAGE_SIZE / SIZE)

static void objects_are_distinct_and_all_come_back(struct kunit *test)
{
	struct slabtest_batch *batch = slabtest_batch(test, slabtest_cache(test, SIZE, 0), OBJECTS);
	struct slabtest_pins *pins;

	KUNIT_ASSERT_TRUE(test, slabtest_try_bulk(batch, GFP_KERNEL));
	for (unsigned int i = 0; i < OBJECTS; i++)
		memset32(batch->object[i], i, SIZE / sizeof(u32));
	for (unsigned int i = 0; i < OBJECTS; i++)
		KUNIT_ASSERT_EQ(test, *(u32 *)batch->object[i], i);

	pins = slabtest_pin(test, batch);
	slabtest_free_bulk(batch);
	kmem_cache_shrink(batch->cache);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
}

static void gfp_zero_reaches_every_object(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, SIZE, 0);
	struct slabtest_batch *dirty = slabtest_objects(test, cache, 2 * OBJECTS);
	struct slabtest_batch *batch = slabtest_batch(test, cache, OBJECTS);

	slabtest_paint(dirty, SLABTEST_DIRT);
	slabtest_free_every_other(dirty);
	KUNIT_ASSERT_TRUE(test, slabtest_try_bulk(batch, GFP_KERNEL | __GFP_ZERO));
	KUNIT_EXPECT_TRUE(test, slabtest_painted(batch, 0));
}

static void free_without_a_cache_takes_a_mixture(struct kunit *test)
{
	struct kmem_cache *small = slabtest_cache(test, 24, 0);
	struct kmem_cache *big = slabtest_cache(test, 5000, 0);
	struct slabtest_batch *batch = slabtest_batch(test, NULL, 30);
	struct slabtest_pins *pins;

	for (unsigned int i = 0; i < batch->count; i += 3) {
		batch->object[i] = kmem_cache_alloc(small, GFP_KERNEL);
		batch->object[i + 1] = kmem_cache_alloc(big, GFP_KERNEL);
	}
	/* Every third place is left for a large block. */
	batch->size = KMALLOC_MAX_CACHE_SIZE + 1;
	slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);

	pins = slabtest_pin(test, batch);
	slabtest_free_bulk(batch);
	kmem_cache_shrink(small);
	kmem_cache_shrink(big);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
}

static void a_failure_gives_and_keeps_nothing(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, SIZE, 0);
	/* This object's slab has room for the start of the bulk. */
	struct slabtest_batch *first = slabtest_objects(test, cache, 1);
	struct slabtest_batch *bulk = slabtest_batch(test, cache, OBJECTS);
	struct slabtest_pins *pins = slabtest_pin(test, first);
	bool filled;

	slabtest_exhaust_memory(test, NUMA_NO_NODE);
	filled = slabtest_try_bulk(bulk, SLABTEST_GFP_TRY);
	slabtest_return_memory(test);

	KUNIT_ASSERT_FALSE(test, filled);
	KUNIT_ASSERT_NULL(test, bulk->object[0]);
	slabtest_free(first);
	kmem_cache_shrink(cache);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(objects_are_distinct_and_all_come_back),
	KUNIT_CASE(gfp_zero_reaches_every_object),
	KUNIT_CASE(free_without_a_cache_takes_a_mixture),
	KUNIT_CASE(a_failure_gives_and_keeps_nothing),
	{}
};

SLABTEST_SUITE(slab_contract_bulk, cases);
