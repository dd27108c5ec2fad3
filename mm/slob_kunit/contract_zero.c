// SPDX-License-Identifier: GPL-2.0
/*
 * Zeroing: on request, and by init_on_alloc and init_on_free. Each case dirties
 * the slots first, since fresh memory is often zero anyway.
 */

#include <linux/string.h>

#include "slabtest.h"

#define OBJECTS	32

/* Both small and large blocks, each with slack behind the request. */
static const size_t block_sizes[] = { 1, 70, 130, 1025, KMALLOC_MAX_CACHE_SIZE + 1 };

/* Dirty all usable bytes of a full batch, and replace the objects in its even places. */
static void recycle(struct kunit *test, struct slabtest_batch *batch, gfp_t gfp)
{
	for (unsigned int i = 0; i < batch->count; i++)
		memset(batch->object[i], SLABTEST_DIRT, slabtest_claim(batch->object[i]));
	slabtest_free_every_other(batch);
	if (batch->cache)
		slabtest_settle(batch->cache);
	slabtest_fill(test, batch, gfp, NUMA_NO_NODE);
}

static void expect_recycled_zero(struct kunit *test, struct slabtest_batch *batch, size_t bytes)
{
	for (unsigned int i = 0; i < batch->count; i += 2) {
		KUNIT_ASSERT_GE(test, slabtest_claim(batch->object[i]), bytes);
		KUNIT_ASSERT_NULL_MSG(test, memchr_inv(batch->object[i], 0, bytes),
				      "size %zu", batch->size);
	}
}

static void expect_allocations_zero(struct kunit *test, gfp_t gfp)
{
	struct kmem_cache *cache = slabtest_cache(test, 1001, 0);
	struct slabtest_batch *batch = slabtest_objects(test, cache, OBJECTS);

	recycle(test, batch, gfp);
	expect_recycled_zero(test, batch, batch->size);

	batch = slabtest_batch(test, NULL, OBJECTS);
	for (int i = 0; i < ARRAY_SIZE(block_sizes); i++) {
		slabtest_fill_with_size(test, batch, block_sizes[i]);
		recycle(test, batch, gfp);
		expect_recycled_zero(test, batch, kmalloc_size_roundup(block_sizes[i]));
	}
}

static void gfp_zero_covers_the_whole_class(struct kunit *test)
{
	expect_allocations_zero(test, GFP_KERNEL | __GFP_ZERO);
}

static void gfp_zero_works_on_a_type_safe_cache(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, 1001, SLAB_TYPESAFE_BY_RCU);
	struct slabtest_batch *batch = slabtest_objects(test, cache, OBJECTS);

	recycle(test, batch, GFP_KERNEL | __GFP_ZERO);
	expect_recycled_zero(test, batch, batch->size);
}

static void krealloc_with_gfp_zero_grows_into_zeroes(struct kunit *test)
{
	struct slabtest_batch *batch = slabtest_batch(test, NULL, OBJECTS);
	size_t usable = kmalloc_size_roundup(1025);
	gfp_t gfp = GFP_KERNEL | __GFP_ZERO;

	slabtest_fill_with_size(test, batch, 1025);
	recycle(test, batch, gfp);

	/* First in place, then into a new block. */
	for (size_t size = usable; size <= 2 * usable; size += usable) {
		for (int i = 0; i < OBJECTS; i += 2) {
			void *block = krealloc(batch->object[i], size, gfp);

			KUNIT_ASSERT_NOT_NULL(test, block);
			batch->object[i] = block;
		}
		expect_recycled_zero(test, batch, size);
	}
}

static void expect_zero_unasked(struct kunit *test)
{
	if (slabtest_kmalloc_is_debugged(test, SLAB_POISON))
		kunit_skip(test, "poison takes the place of zeroes");
	expect_allocations_zero(test, GFP_KERNEL);
}

static void init_on_alloc_zeroes_unasked(struct kunit *test)
{
	if (!want_init_on_alloc(GFP_KERNEL))
		kunit_skip(test, "needs init_on_alloc=1");
	expect_zero_unasked(test);
}

static void init_on_free_wipes_a_freed_object(struct kunit *test)
{
	struct slabtest_batch *batch;
	unsigned int nonzero = 0;
	unsigned long *freed;

	if (!want_init_on_free())
		kunit_skip(test, "needs init_on_free=1");

	/* The second object keeps the slab, so the first stays readable. */
	batch = slabtest_objects(test, slabtest_plain_cache(test, 256, 0), 2);
	freed = batch->object[0];
	slabtest_paint(batch, SLABTEST_DIRT);
	slabtest_free_every_other(batch);

	for (unsigned int i = 0; i < batch->size / sizeof(*freed); i++)
		nonzero += !!READ_ONCE_NOCHECK(freed[i]);
	KUNIT_EXPECT_LE_MSG(test, nonzero, 1, "only the free link may be left");
}

static void init_on_free_hands_out_no_link(struct kunit *test)
{
	if (!want_init_on_free())
		kunit_skip(test, "needs init_on_free=1");
	expect_zero_unasked(test);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(gfp_zero_covers_the_whole_class),
	KUNIT_CASE(gfp_zero_works_on_a_type_safe_cache),
	KUNIT_CASE(krealloc_with_gfp_zero_grows_into_zeroes),
	KUNIT_CASE(init_on_alloc_zeroes_unasked),
	KUNIT_CASE(init_on_free_wipes_a_freed_object),
	KUNIT_CASE(init_on_free_hands_out_no_link),
	{}
};

SLABTEST_SUITE(slab_contract_zero, cases);
