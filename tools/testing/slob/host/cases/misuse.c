// SPDX-License-Identifier: GPL-2.0
/*
 * Callers' mistakes that the allocator has to survive.
 */

#include "runner.h"

static void impossible_sizes_are_refused(void)
{
	struct kmem_cache_args plain = {}, aligned = { .align = 2 * KMALLOC_MAX_SIZE };

	CHECK(!host_create_cache(0, plain, 0));
	CHECK(!host_create_cache(KMALLOC_MAX_SIZE + 1, plain, 0));
	CHECK(!host_create_cache(~0U, plain, 0));
	CHECK(!host_create_cache(8, aligned, 0));
	/* The object fits, but its link does not. */
	CHECK(!host_create_cache(KMALLOC_MAX_SIZE, plain, SLAB_TYPESAFE_BY_RCU));
	CHECK(!model_kmalloc(KMALLOC_MAX_SIZE + 1, GFP_KERNEL, NUMA_NO_NODE));
	CHECK(!model_kmalloc(SIZE_MAX, GFP_KERNEL, NUMA_NO_NODE));

	must_alloc(new_cache(.size = KMALLOC_MAX_SIZE));
	CHECK(model_kmalloc(KMALLOC_MAX_SIZE, GFP_KERNEL, NUMA_NO_NODE));
}
CASE(impossible_sizes_are_refused)

static void wrong_zone_flags_warn_and_are_dropped(void)
{
	static const gfp_t wrong[] = { __GFP_HIGHMEM, GFP_DMA32 };

	for (int i = 0; i < ARRAY_SIZE(wrong); i++) {
		warnings_due = 2;
		CHECK(model_kmalloc(PAGE_SIZE, GFP_KERNEL | wrong[i], NUMA_NO_NODE));
		CHECK(model_kmalloc(4 * PAGE_SIZE, GFP_KERNEL | wrong[i], NUMA_NO_NODE));
		CHECK_EQ(warnings_due, 0);
	}
}
CASE(wrong_zone_flags_warn_and_are_dropped)

static void zeroing_a_constructed_object_warns(void)
{
	struct kmem_cache *s = new_cache(.size = 64, .ctor = true);

	warnings_due = 1;
	CHECK(model_alloc(s, GFP_KERNEL | __GFP_ZERO, NUMA_NO_NODE));
	CHECK_EQ(warnings_due, 0);
}
CASE(zeroing_a_constructed_object_warns)

static void kfree_leaves_a_foreign_page_alone(void)
{
	struct page *page = alloc_pages(GFP_KERNEL | __GFP_COMP, 0);

	warnings_due = 1;
	kfree(page_address(page));
	CHECK_EQ(page->_refcount, 1);
	__free_pages(page, 0);
}
CASE(kfree_leaves_a_foreign_page_alone)

static void busy_cache_survives_destroy(void)
{
	struct kmem_cache *s = new_cache(.size = 64);
	void *object = model_alloc(s, GFP_KERNEL, nr_node_ids > 1);

	CHECK(!model_destroy(s));
	model_check();
	model_free(object);
	CHECK(model_destroy(s));
}
CASE(busy_cache_survives_destroy)
