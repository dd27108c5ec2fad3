// SPDX-License-Identifier: GPL-2.0
/*
 * Which slabs go into shared pages, and where.
 */

#include "runner.h"

#define SPARSE_CACHES	24

/* Returns the pages that one object in each of many caches takes. */
static unsigned long cost_of_sparse_caches(slab_flags_t flags)
{
	struct kmem_cache *caches[SPARSE_CACHES];
	unsigned long pages;

	for (int i = 0; i < SPARSE_CACHES; i++)
		caches[i] = new_cache(.size = 8 + 8 * (i % 8), .flags = flags, .ctor = i % 2);
	model_plug_gaps();
	pages = page_log.held;
	for (int i = 0; i < SPARSE_CACHES; i++)
		must_alloc(caches[i]);
	pages = page_log.held - pages;
	model_clean_up();
	return pages;
}

static void sparse_caches_share_a_page(void)
{
	CHECK_EQ(cost_of_sparse_caches(0), 1);
	CHECK_EQ(cost_of_sparse_caches(SLAB_TYPESAFE_BY_RCU), 1);
}
CASE(sparse_caches_share_a_page)

static void special_caches_never_share(void)
{
	CHECK_EQ(cost_of_sparse_caches(SLAB_CACHE_DMA), SPARSE_CACHES);
	CHECK_EQ(cost_of_sparse_caches(SLAB_CACHE_DMA32), SPARSE_CACHES);
	CHECK_EQ(cost_of_sparse_caches(SLAB_RECLAIM_ACCOUNT), SPARSE_CACHES);
	CHECK_EQ(cost_of_sparse_caches(SLAB_NO_MERGE), SPARSE_CACHES);
}
CASE(special_caches_never_share)

static void nomerge_turns_sharing_off(void)
{
	CHECK(!slob_shared);
	CHECK_EQ(cost_of_sparse_caches(0), SPARSE_CACHES);
}
CASE(nomerge_turns_sharing_off, .nomerge = true)

static void largest_small_slab_fills_its_page(void)
{
	CHECK(is_shared(must_alloc(new_cache(.size = PAGE_SIZE - SLOB_GRANULE))));
	CHECK(!is_shared(must_alloc(new_cache(.size = PAGE_SIZE - SLOB_GRANULE + 8))));
}
CASE(largest_small_slab_fills_its_page)

/* Returns the first object that has a page of its cache's own. */
static void *grow_until_dense(struct kmem_cache *s)
{
	unsigned long bytes = 0;
	void *object;

	while (is_shared(object = must_alloc(s))) {
		bytes += s->size;
		CHECK(bytes < SLOB_GRANULES * PAGE_SIZE);
	}
	CHECK(bytes > PAGE_SIZE);
	return object;
}

static void dense_cache_fills_gaps_and_then_takes_own_pages(void)
{
	struct kmem_cache *s = new_cache(.size = SLOB_GRANULE);
	struct kmem_cache *other = new_cache(.size = PAGE_SIZE / 2);
	struct list_head *with_slots = &s->node[0].partial;
	unsigned long calls;
	struct page *page;

	grow_until_dense(s);
	CHECK(list_empty(&slob_shared->node[0].partial));
	page = page_of(must_alloc(other));
	while (!list_empty(with_slots))
		must_alloc(s);

	/* The other slab has half the page and a granule, and our descriptor one more. */
	calls = page_log.calls;
	for (int i = 0; i < SLOB_GRANULES / 2 - 2; i++)
		CHECK(page_of(must_alloc(s)) == page);
	CHECK_EQ(page_log.calls, calls);
	CHECK(!is_shared(must_alloc(s)));
	model_check();

	/* Being dense is not for ever. */
	model_free_all(s);
	model_shrink(s);
	model_plug_gaps();
	CHECK(is_shared(must_alloc(s)));
}
CASE(dense_cache_fills_gaps_and_then_takes_own_pages)

static void only_a_dense_cache_takes_two_pages(void)
{
	struct kmem_cache *s = new_cache(.size = PAGE_SIZE * 3 / 8);

	while (slob_node(s, 0)->nr_slabs < SLOB_SPARSE_SLABS)
		CHECK(is_shared(must_alloc(s)));
	system_state = SYSTEM_RUNNING;
	model_plug_gaps();
	while (slob_may_have_slabs(&slob_node(s, 0)->partial))
		must_alloc(s);
	CHECK_EQ(page_of(must_alloc(s))->order, 1);
}
CASE(only_a_dense_cache_takes_two_pages)

static void large_tails_serve_other_caches_during_the_boot(void)
{
	struct kmem_cache *large = new_cache(.size = PAGE_SIZE * 3 / 4);
	struct kmem_cache *small = new_cache(.size = PAGE_SIZE / 8 + 8);
	unsigned long pages;

	for (int i = 0; i < 4 * SLOB_SPARSE_SLABS; i++)
		must_alloc(large);
	pages = page_log.held;
	for (int i = 0; i < 4 * SLOB_SPARSE_SLABS; i++)
		must_alloc(small);
	CHECK_EQ(page_log.held, pages);

	system_state = SYSTEM_RUNNING;
	CHECK(!is_shared(must_alloc(large)));
}
CASE(large_tails_serve_other_caches_during_the_boot, .one_node = true)

static void neighbouring_gaps_join(void)
{
	struct kmem_cache *large = new_cache(.size = 33 * SLOB_GRANULE), *caches[4];
	void *objects[4];

	/* With its descriptor, each takes a quarter of the page. */
	for (int i = 0; i < 4; i++)
		caches[i] = new_cache(.size = 15 * SLOB_GRANULE);
	model_plug_gaps();
	for (int i = 0; i < 4; i++)
		objects[i] = must_alloc(caches[i]);
	for (int i = 1; i < 4; i++) {
		model_free(objects[i]);
		model_shrink(caches[i]);
		model_check();
	}
	CHECK(must_alloc(large) == objects[1]);
}
CASE(neighbouring_gaps_join)

static void searches_move_on_to_other_pages(void)
{
	struct kmem_cache *roomy = new_cache(.size = SLOB_GRANULE);
	struct kmem_cache *tight = new_cache(.size = PAGE_SIZE - 4 * SLOB_GRANULE);
	struct kmem_cache *s = new_cache(.size = PAGE_SIZE / 4);
	void *first, *objects[12], *found = NULL;

	model_plug_gaps();
	first = must_alloc(roomy);
	CHECK(model_alloc_bulk(tight, GFP_KERNEL, ARRAY_SIZE(objects), objects));

	/* One search may miss the one page with enough room, but not every search. */
	nodes[0].full = true;
	for (int i = 0; !found && i <= ARRAY_SIZE(objects); i++)
		found = model_alloc(s, GFP_KERNEL | __GFP_THISNODE, 0);
	CHECK(page_of(found) == page_of(first));
}
CASE(searches_move_on_to_other_pages)

static void type_safe_gap_opens_only_after_a_grace_period(void)
{
	struct kmem_cache *s = new_cache(.size = 64, .flags = SLAB_TYPESAFE_BY_RCU);
	struct kmem_cache *neighbour = new_cache(.size = 8), *next = new_cache(.size = 8);
	char seen[64];
	void *object;

	model_plug_gaps();
	object = must_alloc(s);
	must_alloc(neighbour);
	memcpy(seen, object, sizeof(seen));
	model_free(object);
	model_shrink(s);

	/* This takes whatever room there is. */
	model_plug_gaps();
	model_check();
	CHECK(!memcmp(seen, object, sizeof(seen)));

	rcu_barrier();
	CHECK(page_of(must_alloc(next)) == page_of(object));
}
CASE(type_safe_gap_opens_only_after_a_grace_period, .init_on_free = true)

static void every_address_in_a_shared_page_is_explained(void)
{
	struct kmem_cache *caches[] = {
		new_cache(.size = 24),
		new_cache(.size = 3 * SLOB_GRANULE),
		new_cache(.size = 200, .ctor = true),
		new_cache(.size = PAGE_SIZE / 4),
		new_cache(.size = 72, .flags = SLAB_TYPESAFE_BY_RCU),
	};
	struct page *page;

	model_plug_gaps();
	page = page_of(must_alloc(caches[0]));
	for (int i = 1; i < ARRAY_SIZE(caches); i++)
		CHECK(page_of(must_alloc(caches[i])) == page);
	/* Leave a gap between two slabs, and a slab that waits for RCU. */
	for (int i = 1; i < ARRAY_SIZE(caches); i += 3) {
		model_free_all(caches[i]);
		model_shrink(caches[i]);
	}
	for (size_t offset = 0; offset < PAGE_SIZE; offset++)
		model_check_address(page->address + offset);

	/* And again with a slab in the last granule. */
	model_plug_gaps();
	for (size_t offset = 0; offset < PAGE_SIZE; offset++)
		model_check_address(page->address + offset);
}
CASE(every_address_in_a_shared_page_is_explained)
