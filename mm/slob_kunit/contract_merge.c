// SPDX-License-Identifier: GPL-2.0
/*
 * Which caches merge, and what their users keep when they do.
 */

#include <linux/string.h>

#include "slabtest.h"

/* Far from any kmalloc class, which Linux 6.12 would merge with. */
#define SIZE	1104

static struct kmem_cache *mergeable_cache(struct kunit *test, unsigned int size)
{
	struct kmem_cache *cache = slabtest_create(test, size, 0, 0, NULL);

	if (!slabtest_parameters(test).merging || (cache->flags & SLABTEST_DEBUG_FLAGS))
		kunit_skip(test, "merging is off");
	return cache;
}

static void like_caches_merge_and_outlive_each_other(struct kunit *test)
{
	struct kmem_cache *first = mergeable_cache(test, SIZE);
	struct kmem_cache *second = kmem_cache_create(slabtest_name(), SIZE, 0, 0, NULL);
	struct slabtest_batch *batch = slabtest_objects(test, first, 8);

	KUNIT_EXPECT_PTR_EQ(test, second, first);
	slabtest_paint(batch, SLABTEST_DIRT);
	kmem_cache_destroy(second);
	KUNIT_EXPECT_TRUE(test, slabtest_painted(batch, SLABTEST_DIRT));
	KUNIT_EXPECT_GT(test, first->refcount, 0);
}

static void slab_nomerge_keeps_like_caches_apart(struct kunit *test)
{
	struct kmem_cache *first, *second;

	if (slabtest_parameters(test).merging)
		kunit_skip(test, "needs slab_nomerge");

	first = slabtest_create(test, SIZE, 0, 0, NULL);
	second = slabtest_create(test, SIZE, 0, 0, NULL);
	KUNIT_EXPECT_PTR_NE(test, first, second);
	KUNIT_EXPECT_PTR_NE(test, virt_to_folio(slabtest_objects(test, first, 1)->object[0]),
			    virt_to_folio(slabtest_objects(test, second, 1)->object[0]));
}

static void unlike_caches_stay_apart(struct kunit *test)
{
	static const slab_flags_t flags[] = {
		SLAB_CACHE_DMA, SLAB_CACHE_DMA32, SLAB_RECLAIM_ACCOUNT, SLAB_TYPESAFE_BY_RCU,
		SLAB_NO_MERGE,
	};
	struct kmem_cache *special[ARRAY_SIZE(flags)], *constructed, *plain;

	/* The special ones come first: the flags that they kept decide. */
	for (int i = 0; i < ARRAY_SIZE(flags); i++)
		special[i] = slabtest_create(test, SIZE, 0, flags[i], NULL);
	constructed = slabtest_create(test, SIZE, 0, 0, slabtest_construct_nothing);
	plain = mergeable_cache(test, SIZE);

	KUNIT_EXPECT_PTR_NE(test, plain, constructed);
	for (int i = 0; i < ARRAY_SIZE(flags); i++)
		/* A configuration can define a flag as 0. */
		if (flags[i])
			KUNIT_EXPECT_PTR_NE_MSG(test, plain, special[i], "flag %d", i);
}

static void a_user_window_prevents_merging(struct kunit *test)
{
	struct kmem_cache *window;

	if (!SLABTEST_KEEPS_USER_WINDOW)
		kunit_skip(test, "needs CONFIG_HARDENED_USERCOPY");

	window = kmem_cache_create_usercopy(slabtest_name(), SIZE, 0, 0, 8, 16, NULL);
	slabtest_adopt(test, window);
	KUNIT_EXPECT_PTR_NE(test, mergeable_cache(test, SIZE), window);
}

/* The search for a cache to merge with looks at its size, not at its alignment. */
static void merging_keeps_a_stricter_alignment(struct kunit *test)
{
	struct kmem_cache *same_size, *smaller;

	slabtest_objects(test, slabtest_create(test, 256, 8, 0, NULL), 3);
	same_size = slabtest_create(test, 256, 256, 0, NULL);
	smaller = slabtest_create(test, 200, 256, 0, NULL);

	KUNIT_EXPECT_TRUE(test, slabtest_aligned(slabtest_objects(test, same_size, 100), 256));
	KUNIT_EXPECT_TRUE(test, slabtest_aligned(slabtest_objects(test, smaller, 100), 256));
}

static void a_larger_newcomer_is_zeroed_and_ksize_stays(struct kunit *test)
{
	struct slabtest_batch *batch = slabtest_objects(test, mergeable_cache(test, SIZE - 3), 32);
	size_t usable = ksize(batch->object[0]);

	KUNIT_ASSERT_PTR_EQ(test, mergeable_cache(test, SIZE), batch->cache);
	KUNIT_ASSERT_EQ(test, ksize(batch->object[0]), usable);
	KUNIT_ASSERT_GE(test, usable, SIZE);

	batch->size = SIZE;
	slabtest_paint(batch, SLABTEST_DIRT);
	slabtest_free_every_other(batch);
	slabtest_fill(test, batch, GFP_KERNEL | __GFP_ZERO, NUMA_NO_NODE);
	for (unsigned int i = 0; i < batch->count; i += 2)
		KUNIT_ASSERT_NULL(test, memchr_inv(batch->object[i], 0, SIZE));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(like_caches_merge_and_outlive_each_other),
	KUNIT_CASE(slab_nomerge_keeps_like_caches_apart),
	KUNIT_CASE(unlike_caches_stay_apart),
	KUNIT_CASE(a_user_window_prevents_merging),
	KUNIT_CASE(merging_keeps_a_stricter_alignment),
	KUNIT_CASE(a_larger_newcomer_is_zeroed_and_ksize_stays),
	{}
};

SLABTEST_SUITE(slab_contract_merge, cases);
