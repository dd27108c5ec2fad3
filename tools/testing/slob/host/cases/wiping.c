// SPDX-License-Identifier: GPL-2.0
/*
 * What a cache finds in granules that another cache has used.
 */

#include "runner.h"

#define OBJECT_SIZE	(15 * SLOB_GRANULE)

static void construct_nothing(void *object)
{
}

/* Leaves one gap, where objects, links and descriptors have been. Returns its page. */
static struct page *leave_used_gap(struct cache_spec spec)
{
	struct kmem_cache *anchor = new_cache(.size = 8), *s = model_create(spec);
	struct page *page;

	model_plug_gaps();
	page = page_of(must_alloc(anchor));
	while (page_of(must_alloc(s)) == page)
		;
	model_free_all(s);
	model_shrink(s);
	rcu_barrier();
	return page;
}

static void check_heir_finds_zeroes(struct kmem_cache_args args, slab_flags_t flags)
{
	static const struct cache_spec predecessors[] = {
		{ .size = 40 },
		{ .size = 40, .ctor = true },
		{ .size = 40, .flags = SLAB_TYPESAFE_BY_RCU },
	};

	for (int i = 0; i < ARRAY_SIZE(predecessors); i++) {
		struct kmem_cache *heir = host_create_cache(OBJECT_SIZE, args, flags);
		struct page *page = leave_used_gap(predecessors[i]);
		void *object = kmem_cache_alloc_noprof(heir, GFP_KERNEL);

		CHECK(page_of(object) == page);
		CHECK(is_zeroed(object, OBJECT_SIZE));
		kfree(object);
		CHECK_EQ(host_destroy_cache(heir), 0);
		model_clean_up();
	}
}

static void init_on_alloc_wipes_a_used_gap(void)
{
	check_heir_finds_zeroes((struct kmem_cache_args) {}, 0);
}
CASE(init_on_alloc_wipes_a_used_gap, .init_on_alloc = true)

/* No hook wipes their objects, so they count on a new slab being as clean as a new page. */
static void init_on_alloc_covers_constructed_and_type_safe_caches(void)
{
	check_heir_finds_zeroes((struct kmem_cache_args) { .ctor = construct_nothing }, 0);
	check_heir_finds_zeroes((struct kmem_cache_args) {}, SLAB_TYPESAFE_BY_RCU);
}
CASE(init_on_alloc_covers_constructed_and_type_safe_caches, .init_on_alloc = true)

static void init_on_free_wipes_a_used_gap(void)
{
	init_on_alloc_wipes_a_used_gap();
	init_on_alloc_covers_constructed_and_type_safe_caches();
}
CASE(init_on_free_wipes_a_used_gap, .init_on_free = true)
