// SPDX-License-Identifier: GPL-2.0
/*
 * Prefilled sheaves: the maple tree counts on allocations that cannot fail.
 */

#include <linux/string.h>

#include "slabtest.h"

#ifdef SLABTEST_HAS_EXTENDED_API
#define SIZE	256
/* Several slabs, and more than the cache's own sheaves hold. */
#define OBJECTS	(8 * PAGE_SIZE / SIZE)

static bool fill_from(struct slab_sheaf *sheaf, struct slabtest_batch *batch, gfp_t gfp)
{
	for (unsigned int i = 0; i < batch->count; i++) {
		batch->object[i] = kmem_cache_alloc_from_sheaf(batch->cache, gfp, sheaf);
		if (!batch->object[i])
			return false;
	}
	return true;
}

static struct slab_sheaf *prefill(struct kunit *test, struct kmem_cache *cache, unsigned int size)
{
	struct slab_sheaf *sheaf = kmem_cache_prefill_sheaf(cache, GFP_KERNEL, size);

	KUNIT_ASSERT_NOT_NULL(test, sheaf);
	KUNIT_EXPECT_GE(test, kmem_cache_sheaf_size(sheaf), size);
	return sheaf;
}

static void a_sheaf_serves_while_memory_is_out(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_sheaf_cache(test, SIZE, 0);
	struct slabtest_batch *batch = slabtest_batch(test, cache, OBJECTS);
	struct slab_sheaf *sheaf = prefill(test, cache, OBJECTS);
	unsigned int size = kmem_cache_sheaf_size(sheaf);
	bool served;

	slabtest_exhaust_memory(test, NUMA_NO_NODE);
	served = fill_from(sheaf, batch, SLABTEST_GFP_TRY);
	slabtest_return_memory(test);
	KUNIT_EXPECT_EQ(test, kmem_cache_sheaf_size(sheaf), size - OBJECTS);
	kmem_cache_return_sheaf(cache, GFP_KERNEL, sheaf);

	KUNIT_ASSERT_TRUE(test, served);
	for (unsigned int i = 0; i < OBJECTS; i++)
		memset(batch->object[i], i, SIZE);
	for (unsigned int i = 0; i < OBJECTS; i++)
		KUNIT_ASSERT_NULL(test, memchr_inv(batch->object[i], i, SIZE));
}

static void a_refill_tops_up_and_a_failed_one_loses_nothing(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_sheaf_cache(test, SIZE, 0);
	struct slabtest_batch *batch = slabtest_batch(test, cache, OBJECTS);
	struct slab_sheaf *sheaf = prefill(test, cache, 2);
	int error;

	KUNIT_EXPECT_EQ(test, kmem_cache_refill_sheaf(cache, GFP_KERNEL, &sheaf, OBJECTS), 0);
	slabtest_exhaust_memory(test, NUMA_NO_NODE);
	error = kmem_cache_refill_sheaf(cache, SLABTEST_GFP_TRY, &sheaf, 16 * OBJECTS);
	slabtest_return_memory(test);

	KUNIT_EXPECT_EQ(test, error, -ENOMEM);
	KUNIT_EXPECT_TRUE(test, fill_from(sheaf, batch, GFP_NOWAIT));
	kmem_cache_return_sheaf(cache, GFP_KERNEL, sheaf);
}

static void a_failed_prefill_keeps_no_object(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_sheaf_cache(test, SIZE, 0);
	struct slabtest_batch *batch = slabtest_objects(test, cache, OBJECTS);
	struct slab_sheaf *sheaf;

	/* The prefill gets these slots before it needs a page. */
	slabtest_free_every_other(batch);
	slabtest_settle(cache);
	slabtest_exhaust_memory(test, NUMA_NO_NODE);
	sheaf = kmem_cache_prefill_sheaf(cache, SLABTEST_GFP_TRY, 16 * OBJECTS);
	slabtest_return_memory(test);

	KUNIT_EXPECT_NULL(test, sheaf);
	slabtest_free(batch);
	KUNIT_EXPECT_EQ(test, kmem_cache_shrink(cache), 0);
}

static void a_returned_sheaf_keeps_no_object(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_sheaf_cache(test, SIZE, 0);
	struct slabtest_batch *batch = slabtest_batch(test, cache, 3);
	struct slab_sheaf *sheaf = prefill(test, cache, OBJECTS);

	KUNIT_EXPECT_TRUE(test, fill_from(sheaf, batch, GFP_NOWAIT));
	kmem_cache_return_sheaf(cache, GFP_NOWAIT, sheaf);
	slabtest_free(batch);
	KUNIT_EXPECT_EQ(test, kmem_cache_shrink(cache), 0);
}

static void an_object_is_zeroed_as_it_leaves_the_sheaf(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_sheaf_cache(test, SIZE, 0);
	struct slabtest_batch *dirty = slabtest_objects(test, cache, OBJECTS);
	struct slabtest_batch *batch = slabtest_batch(test, cache, OBJECTS / 2);
	struct slab_sheaf *sheaf;
	bool served;

	slabtest_paint(dirty, SLABTEST_DIRT);
	slabtest_free_every_other(dirty);
	slabtest_settle(cache);
	sheaf = prefill(test, cache, batch->count);
	served = fill_from(sheaf, batch, GFP_NOWAIT | __GFP_ZERO);
	kmem_cache_return_sheaf(cache, GFP_NOWAIT, sheaf);

	KUNIT_ASSERT_TRUE(test, served);
	KUNIT_EXPECT_TRUE(test, slabtest_painted(batch, 0));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_sheaf_serves_while_memory_is_out),
	KUNIT_CASE(a_refill_tops_up_and_a_failed_one_loses_nothing),
	KUNIT_CASE(a_failed_prefill_keeps_no_object),
	KUNIT_CASE(a_returned_sheaf_keeps_no_object),
	KUNIT_CASE(an_object_is_zeroed_as_it_leaves_the_sheaf),
	{}
};

SLABTEST_SUITE(slab_contract_sheaf, cases);
#endif
