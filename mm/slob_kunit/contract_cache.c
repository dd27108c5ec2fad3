// SPDX-License-Identifier: GPL-2.0
/*
 * The objects of a named cache: their alignment, and what the rest of the
 * kernel can do with nothing but their address.
 */

#include <linux/cache.h>
#include <linux/log2.h>
#include <linux/printk.h>

#include "slabtest.h"

#define OBJECTS	12

static void objects_have_the_alignment_asked_for(struct kunit *test)
{
	for (unsigned int align = 8; align <= 4 * PAGE_SIZE; align *= 2) {
		struct kmem_cache *cache = slabtest_create(test, 100, align, SLAB_NO_MERGE, NULL);
		struct slabtest_batch *batch = slabtest_objects(test, cache, OBJECTS);

		KUNIT_EXPECT_TRUE_MSG(test, slabtest_aligned(batch, align), "align %u", align);
	}
}

/* A link behind the object must not shift the next one. */
static void alignment_survives_an_outside_link(struct kunit *test)
{
	struct kmem_cache *constructed, *type_safe;

	constructed = slabtest_create(test, 128, 128, 0, slabtest_construct_nothing);
	type_safe = slabtest_create(test, 128, 128, SLAB_TYPESAFE_BY_RCU, NULL);
	KUNIT_EXPECT_TRUE(test, slabtest_aligned(slabtest_objects(test, constructed, 64), 128));
	KUNIT_EXPECT_TRUE(test, slabtest_aligned(slabtest_objects(test, type_safe, 64), 128));
}

static void hwcache_align_keeps_objects_within_lines(struct kunit *test)
{
	static const unsigned int sizes[] = { 8, 24, 40, 200 };

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct kmem_cache *cache = slabtest_cache(test, sizes[i], SLAB_HWCACHE_ALIGN);
		size_t align = min_t(size_t, cache_line_size(), roundup_pow_of_two(sizes[i]));
		struct slabtest_batch *batch = slabtest_objects(test, cache, OBJECTS);

		KUNIT_EXPECT_TRUE_MSG(test, slabtest_aligned(batch, align), "size %u", sizes[i]);
	}
}

static void a_small_object_reports_its_own_size(struct kunit *test)
{
	unsigned int size = max_t(unsigned int, 64, arch_slab_minalign());
	void *object = slabtest_objects(test, slabtest_cache(test, size, 0), 1)->object[0];

	KUNIT_EXPECT_EQ(test, ksize(object), size);
#ifndef CONFIG_MMU
	KUNIT_EXPECT_EQ(test, kobjsize(object), size);
#endif
}

static void every_byte_of_an_object_is_in_one_slab_folio(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, 2 * PAGE_SIZE + 8, 0);
	struct slabtest_batch *batch = slabtest_objects(test, cache, OBJECTS);

	for (int i = 0; i < OBJECTS; i++) {
		struct folio *folio = virt_to_folio(batch->object[i]);

		KUNIT_ASSERT_TRUE(test, folio_test_slab(folio));
		KUNIT_ASSERT_PTR_EQ(test, virt_to_folio(batch->object[i] + batch->size - 1), folio);
	}
}

static void kfree_takes_cache_objects(struct kunit *test)
{
	static const unsigned int sizes[] = { 24, 1000, 5000 };

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct kmem_cache *cache = slabtest_cache(test, sizes[i], 0);
		struct slabtest_batch *batch = slabtest_objects(test, cache, 100);
		struct slabtest_pins *pins = slabtest_pin(test, batch);

		/* A batch without a cache frees with kfree(). */
		batch->cache = NULL;
		slabtest_free(batch);
		KUNIT_EXPECT_EQ_MSG(test, kmem_cache_shrink(cache), 0, "size %u", sizes[i]);
		KUNIT_EXPECT_EQ_MSG(test, slabtest_still_held(pins), 0, "size %u", sizes[i]);
	}
}

static void destroy_gives_back_every_page(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, 1000, 0);
	struct slabtest_batch *batch = slabtest_objects(test, cache, 100);
	struct slabtest_pins *pins = slabtest_pin(test, batch);

	slabtest_free(batch);
	slabtest_undo_now(test, cache);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
}

static void dump_obj_finds_the_object_around_an_address(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, 1500, 0);
	struct slabtest_batch *batch = slabtest_objects(test, cache, OBJECTS);

	for (int i = 0; i < OBJECTS; i++) {
		void *object = batch->object[i];

		KUNIT_ASSERT_PTR_EQ(test, slabtest_object_start(test, object), object);
		KUNIT_ASSERT_PTR_EQ(test, slabtest_object_start(test, object + 1499), object);
	}

	/* kmem_dump_obj() continues a line. Make that line a KTAP comment. */
	pr_info("    # %s:", test->name);
	KUNIT_EXPECT_TRUE(test, kmem_dump_obj(batch->object[0] + 1));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(objects_have_the_alignment_asked_for),
	KUNIT_CASE(alignment_survives_an_outside_link),
	KUNIT_CASE(hwcache_align_keeps_objects_within_lines),
	KUNIT_CASE(a_small_object_reports_its_own_size),
	KUNIT_CASE(every_byte_of_an_object_is_in_one_slab_folio),
	KUNIT_CASE(kfree_takes_cache_objects),
	KUNIT_CASE(destroy_gives_back_every_page),
	KUNIT_CASE(dump_obj_finds_the_object_around_an_address),
	{}
};

SLABTEST_SUITE(slab_contract_cache, cases);
