// SPDX-License-Identifier: GPL-2.0
/*
 * Allocating when memory is fragmented or gone.
 */

#include "slabtest.h"

/* More than the slabs that a kmalloc class has lying around. */
#define PAGES_PER_SIZE	64

/* Returns the first size that failed, or 0. */
static size_t try_sizes_up_to_a_page(struct slabtest_batch *batch)
{
	unsigned int places = batch->count;

	for (batch->size = 16; batch->size <= PAGE_SIZE; batch->size *= 2) {
		bool filled;

		batch->count = min_t(size_t, places, PAGES_PER_SIZE * PAGE_SIZE / batch->size);
		filled = slabtest_try_fill(batch, SLABTEST_GFP_TRY, NUMA_NO_NODE);
		slabtest_free(batch);
		if (!filled)
			return batch->size;
	}
	return 0;
}

static void single_pages_serve_all_sizes_up_to_a_page(struct kunit *test)
{
	struct slabtest_batch *blocks = slabtest_batch(test, NULL, 1024);
	struct slabtest_batch *objects[8];
	size_t failed_size;

	slabtest_need_plain_kmalloc(test);
	/* Most of these leave a large tail in one page, and tempt to a higher order. */
	for (int i = 0; i < ARRAY_SIZE(objects); i++) {
		struct kmem_cache *cache = slabtest_cache(test, (i + 1) * PAGE_SIZE / 8, 0);

		objects[i] = slabtest_batch(test, cache, 32);
	}

	slabtest_fragment_memory(test);
	failed_size = try_sizes_up_to_a_page(blocks);
	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		if (!slabtest_try_fill(objects[i], SLABTEST_GFP_TRY, NUMA_NO_NODE))
			failed_size = objects[i]->size;
	slabtest_return_memory(test);

	KUNIT_EXPECT_EQ(test, failed_size, 0);
}

static void reserve_slabs_are_for_memalloc_callers(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, 64, 0);
	struct slabtest_batch *ordinary = slabtest_batch(test, cache, 1);
	struct slabtest_batch *privileged = slabtest_batch(test, cache, 1);
	gfp_t memalloc = SLABTEST_GFP_TRY | SLABTEST_GFP_RESERVES;
	bool ordinary_served, privileged_served;
	struct slabtest_pins *reserve;

	slabtest_exhaust_memory(test, NUMA_NO_NODE);
	ordinary_served = slabtest_try_fill(ordinary, SLABTEST_GFP_TRY, NUMA_NO_NODE);
	privileged_served = slabtest_try_fill(privileged, memalloc, NUMA_NO_NODE);
	slabtest_return_memory(test);
	KUNIT_ASSERT_FALSE(test, ordinary_served);
	KUNIT_ASSERT_TRUE(test, privileged_served);

	reserve = slabtest_pin(test, privileged);
	KUNIT_EXPECT_TRUE(test, slabtest_from_reserves(privileged->object[0]));

	/* SLUB's fast path serves anyone from the CPU's own slab, so flush that. */
	kmem_cache_shrink(cache);
	slabtest_fill(test, ordinary, GFP_KERNEL, NUMA_NO_NODE);
	KUNIT_EXPECT_PTR_NE(test, virt_to_folio(ordinary->object[0]), reserve->folio[0]);

	slabtest_free(privileged);
	kmem_cache_shrink(cache);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(reserve), 0);
}

static void nofail_insists_only_on_the_smallest_slab(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, 3 * PAGE_SIZE / 8, 0);
	struct slabtest_batch *batch = slabtest_batch(test, cache, 1);
	struct slabtest_page_log log;
	bool served;

	slabtest_watch_pages(test);
	slabtest_exhaust_memory(test, NUMA_NO_NODE);
	slabtest_take_page_log();
	/* If reclaim finds nothing, the hoard gives way. */
	served = slabtest_try_fill(batch, GFP_KERNEL | __GFP_NOFAIL, NUMA_NO_NODE);
	log = slabtest_take_page_log();
	slabtest_return_memory(test);

	KUNIT_EXPECT_TRUE(test, served);
	KUNIT_EXPECT_TRUE(test, log.order0_gfp & __GFP_NOFAIL);
	KUNIT_EXPECT_FALSE(test, log.high_order_gfp & (__GFP_NOFAIL | __GFP_DIRECT_RECLAIM));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(single_pages_serve_all_sizes_up_to_a_page),
	KUNIT_CASE(reserve_slabs_are_for_memalloc_callers),
	KUNIT_CASE(nofail_insists_only_on_the_smallest_slab),
	{}
};

SLABTEST_SUITE(slab_contract_pressure, cases);
