// SPDX-License-Identifier: GPL-2.0
/*
 * Requests for a node that cannot, or may not, serve them.
 */

#include "runner.h"

#define OBJECTS		1024
#define OBJECT_SIZE	64

/* Falling back must not cost a page for each object. */
static void check_dense_fallback(struct kmem_cache *s, int asked, int serving)
{
	unsigned long pages = page_log.held;

	for (int i = 0; i < OBJECTS; i++)
		CHECK_EQ(node_of(model_alloc(s, GFP_KERNEL, asked)), serving);
	/* Small slabs add their descriptors, and need not end where a page does. */
	CHECK(page_log.held - pages <= DIV_ROUND_UP(OBJECTS * OBJECT_SIZE, PAGE_SIZE) + 2);
	/* Insisting on a node without any memory counts as a mere wish. */
	CHECK_EQ(!model_alloc(s, GFP_KERNEL | __GFP_THISNODE, asked), nodes[asked].has_memory);
	model_check();

	/* Leave a free slot there, for the caller to resist. */
	CHECK_EQ(node_of(model_alloc(s, GFP_KERNEL, asked)), serving);
}

static void node_without_memory_borrows_until_it_gets_some(void)
{
	struct kmem_cache *s = new_cache(.size = OBJECT_SIZE);

	check_dense_fallback(s, CPU_ONLY_NODE, 0);
	host_add_memory(CPU_ONLY_NODE);
	CHECK_EQ(node_of(model_alloc(s, GFP_KERNEL, CPU_ONLY_NODE)), CPU_ONLY_NODE);
	cpu_node = CPU_ONLY_NODE;
	CHECK_EQ(node_of(must_alloc(s)), CPU_ONLY_NODE);
}
CASE(node_without_memory_borrows_until_it_gets_some)

static void impossible_node_means_any(void)
{
	struct kmem_cache *s = new_cache(.size = OBJECT_SIZE);

	cpu_node = 1;
	for (int nid = nr_node_ids; nid <= 2 * MAX_NUMNODES; nid++) {
		void *object = kmem_cache_alloc_node_noprof(s, GFP_KERNEL, nid);

		CHECK_EQ(node_of(object), 1);
		kmem_cache_free(s, object);
	}
}
CASE(impossible_node_means_any)

static void full_node_borrows_until_it_has_room(void)
{
	struct kmem_cache *s = new_cache(.size = OBJECT_SIZE);

	nodes[1].full = true;
	check_dense_fallback(s, 1, 0);
	nodes[1].full = false;
	CHECK_EQ(node_of(model_alloc(s, GFP_KERNEL, 1)), 1);
}
CASE(full_node_borrows_until_it_has_room)

static void node_without_a_dma_zone_borrows(void)
{
	check_dense_fallback(new_cache(.size = OBJECT_SIZE, .flags = SLAB_CACHE_DMA), 1, 0);
}
CASE(node_without_a_dma_zone_borrows)

static void memory_policy_places_new_slabs(void)
{
	struct kmem_cache *s = new_cache(.size = OBJECT_SIZE);

	policy_node = 1;
	CHECK_EQ(node_of(must_alloc(s)), 1);
	CHECK(page_of(must_alloc(s)) == page_of(must_alloc(s)));
	CHECK_EQ(node_of(model_kmalloc(4 * PAGE_SIZE, GFP_KERNEL, NUMA_NO_NODE)), 1);
	CHECK_EQ(node_of(model_alloc(s, GFP_KERNEL, 0)), 0);
}
CASE(memory_policy_places_new_slabs)

static void cpuset_fences_off_remote_slabs(void)
{
	struct kmem_cache *s = new_cache(.size = OBJECT_SIZE);

	CHECK_EQ(node_of(model_alloc(s, GFP_KERNEL, 1)), 1);
	model_plug_gaps();
	nodes[0].full = true;
	nodes[1].outside_cpuset = true;
	CHECK(!model_alloc(s, GFP_KERNEL, NUMA_NO_NODE));
	nodes[1].outside_cpuset = false;
	CHECK_EQ(node_of(must_alloc(s)), 1);
}
CASE(cpuset_fences_off_remote_slabs)

static void check_that_slabs_beyond_the_cpuset_fill(gfp_t gfp)
{
	struct kmem_cache *s = new_cache(.size = OBJECT_SIZE);
	void *first;

	model_plug_gaps();
	nodes[0].full = true;
	nodes[1].outside_cpuset = true;
	first = model_alloc(s, gfp, NUMA_NO_NODE);
	CHECK_EQ(node_of(first), 1);
	CHECK(page_of(model_alloc(s, gfp, NUMA_NO_NODE)) == page_of(first));
}

static void atomic_requests_fill_the_slabs_that_they_make_beyond_the_cpuset(void)
{
	check_that_slabs_beyond_the_cpuset_fill(GFP_ATOMIC);
}
CASE(atomic_requests_fill_the_slabs_that_they_make_beyond_the_cpuset)

static void users_of_the_reserves_fill_the_slabs_that_they_make_beyond_the_cpuset(void)
{
	check_that_slabs_beyond_the_cpuset_fill(GFP_KERNEL | __GFP_MEMALLOC);
}
CASE(users_of_the_reserves_fill_the_slabs_that_they_make_beyond_the_cpuset)

static void own_cpuset_places_new_slabs(void)
{
	nodes[0].only_in_parent_cpuset = true;
	CHECK_EQ(node_of(must_alloc(new_cache(.size = OBJECT_SIZE))), 1);
}
CASE(own_cpuset_places_new_slabs)

static void growing_on_the_local_node_wakes_kswapd(void)
{
	struct kmem_cache *s = new_cache(.size = OBJECT_SIZE);

	model_plug_gaps();
	CHECK(page_of(must_alloc(s))->gfp & __GFP_KSWAPD_RECLAIM);
}
CASE(growing_on_the_local_node_wakes_kswapd)

static void each_node_has_its_own_shared_pages(void)
{
	struct kmem_cache *caches[8];
	unsigned long pages;

	for (int i = 0; i < ARRAY_SIZE(caches); i++)
		caches[i] = new_cache(.size = OBJECT_SIZE);
	model_plug_gaps();
	pages = page_log.held;
	for (int i = 0; i < ARRAY_SIZE(caches); i++) {
		CHECK_EQ(node_of(model_alloc(caches[i], GFP_KERNEL, 1)), 1);
		CHECK_EQ(node_of(model_alloc(caches[i], GFP_KERNEL, CPU_ONLY_NODE)), 0);
	}
	CHECK_EQ(page_log.held - pages, 2);
}
CASE(each_node_has_its_own_shared_pages)

static void full_node_still_offers_its_gaps(void)
{
	struct kmem_cache *first = new_cache(.size = OBJECT_SIZE);
	struct kmem_cache *second = new_cache(.size = OBJECT_SIZE);
	struct page *page = page_of(model_alloc(first, GFP_KERNEL, 1));

	nodes[1].full = true;
	CHECK(page_of(model_alloc(second, GFP_KERNEL, 1)) == page);
}
CASE(full_node_still_offers_its_gaps)
