// SPDX-License-Identifier: GPL-2.0
/*
 * The quotas on finer classes and on shared pages, which hold once the kernel has booted.
 */

#include "model/shadow.h"
#include "runner.h"

/* Sizes of one usual cache that have classes of their own, whatever the DMA alignment. */
#define USUAL		(PAGE_SIZE / 8)
#define FINER		(USUAL * 3 / 4)
#define BLOCKS		600

static void *must_kmalloc(size_t size)
{
	void *block = model_kmalloc(size, GFP_KERNEL, NUMA_NO_NODE);

	CHECK(block);
	return block;
}

/* Returns how many of @count new blocks of @size came from their own class. */
static unsigned int served_finely(size_t size, unsigned int count)
{
	unsigned int fine = 0;

	while (count--) {
		struct kmem_cache *s = cache_of(must_kmalloc(size));

		CHECK(s->size == size || s->size == USUAL);
		fine += s->size == size;
	}
	return fine;
}

static void classes_have_no_quota_during_the_boot(void)
{
	CHECK_EQ(served_finely(FINER, BLOCKS), BLOCKS);
}
CASE(classes_have_no_quota_during_the_boot, .one_node = true)

static void a_class_holds_about_a_quarter_of_the_plain_layout(void)
{
	unsigned long bytes;

	system_state = SYSTEM_RUNNING;
	bytes = served_finely(FINER, BLOCKS) * FINER;
	CHECK(bytes <= BLOCKS * USUAL / 4 + 2 * PAGE_SIZE);
	CHECK(bytes >= BLOCKS * USUAL / 6);
}
CASE(a_class_holds_about_a_quarter_of_the_plain_layout, .one_node = true)

/* The class is far over its quota, with slots that no other size could use. */
static void a_class_over_its_quota_still_fills_its_slabs(void)
{
	static void *blocks[BLOCKS];
	unsigned int freed = 0;

	for (int i = 0; i < BLOCKS; i++)
		blocks[i] = must_kmalloc(FINER);
	for (int i = BLOCKS / 2; i < BLOCKS; i += 2, freed++)
		model_kfree(blocks[i]);

	system_state = SYSTEM_RUNNING;
	/* The usual cache runs dry, which has the quota looked at. */
	served_finely(USUAL, 2 * PAGE_SIZE / USUAL);
	CHECK_EQ(served_finely(FINER, freed), freed);
	served_finely(FINER, PAGE_SIZE / FINER);
	CHECK_EQ(served_finely(FINER, BLOCKS / 4), 0);
}
CASE(a_class_over_its_quota_still_fills_its_slabs, .one_node = true)

/* Whether any block of the sizes between @usual and half of it comes from a finer class. */
static bool is_refined(size_t usual)
{
	bool refined = false;

	for (size_t size = usual / 2 + 1; size < usual; size += usual / 16)
		refined |= cache_of(must_kmalloc(size))->size < usual;
	return refined;
}

static void a_class_that_the_boot_left_empty_takes_no_page_for_a_few_blocks(void)
{
	system_state = SYSTEM_RUNNING;
	/* A cache of one slot to a page runs dry at once, and that starts the quotas. */
	must_kmalloc(PAGE_SIZE);
	CHECK(!is_refined(USUAL));
	CHECK(!is_refined(2 * USUAL));
}
CASE(a_class_that_the_boot_left_empty_takes_no_page_for_a_few_blocks, .one_node = true)

static void a_diverted_reclaimable_block_joins_the_other_reclaimable_ones(void)
{
	gfp_t gfp = GFP_KERNEL | __GFP_RECLAIMABLE;
	struct kmem_cache *usual = cache_of(model_kmalloc(USUAL, gfp, NUMA_NO_NODE));
	void *block;

	system_state = SYSTEM_RUNNING;
	must_kmalloc(PAGE_SIZE);
	CHECK(cache_of(must_kmalloc(FINER)) == cache_of(must_kmalloc(USUAL)));
	block = __kmalloc_noprof(FINER, gfp);
	CHECK(slab_cache_of(virt_to_slab(block), block) == usual);
	kfree(block);
}
CASE(a_diverted_reclaimable_block_joins_the_other_reclaimable_ones, .one_node = true)

static void reclaimable_blocks_alone_reopen_a_class_with_free_slots(void)
{
	gfp_t gfp = GFP_KERNEL | __GFP_RECLAIMABLE;
	static void *blocks[BLOCKS];
	unsigned int fine = 0;

	for (int i = 0; i < BLOCKS; i++)
		blocks[i] = must_kmalloc(FINER);
	system_state = SYSTEM_RUNNING;
	while (served_finely(FINER, 1))
		;
	for (int i = 0; i < BLOCKS; i += 2)
		model_kfree(blocks[i]);

	for (int i = 0; i < BLOCKS / 2; i++)
		fine += cache_of(model_kmalloc(FINER, gfp, NUMA_NO_NODE))->size == FINER;
	CHECK(fine >= BLOCKS / 2 - 2 * PAGE_SIZE / USUAL);
}
CASE(reclaimable_blocks_alone_reopen_a_class_with_free_slots, .one_node = true)

static void two_classes_cannot_grow_into_the_same_room(void)
{
	model_plug_gaps();
	system_state = SYSTEM_RUNNING;
	/* Once the shared pages are at their quota, each slab is a page. */
	while (is_shared(must_alloc(new_cache(.size = PAGE_SIZE / 8))))
		;
	model_plug_gaps();

	/* A quarter of six pages has room for one, and not for two. */
	served_finely(USUAL, 6 * PAGE_SIZE / USUAL);
	CHECK_EQ(served_finely(FINER, 1), 1);
	CHECK_EQ(served_finely(USUAL * 7 / 8, 1), 0);
}
CASE(two_classes_cannot_grow_into_the_same_room, .one_node = true)

#ifdef CONFIG_NUMA
static void a_free_local_slot_does_not_lift_the_quota_of_another_node(void)
{
	unsigned int fine = 0;

	must_kmalloc(FINER);
	model_kfree(must_kmalloc(FINER));
	system_state = SYSTEM_RUNNING;
	for (int i = 0; i < BLOCKS; i++)
		fine += cache_of(model_kmalloc(FINER, GFP_KERNEL, 1))->size == FINER;
	CHECK(fine < BLOCKS / 2);
}
CASE(a_free_local_slot_does_not_lift_the_quota_of_another_node)
#endif

static unsigned int count_shared_pages(void)
{
	unsigned int pages = 0;
	struct page *page;

	list_for_each_entry(page, &held_blocks, link)
		pages += page->shadow->shared;
	return pages;
}

/* Gives new caches an object each, until one finds no room in a shared page. */
static void fill_shared_pages(unsigned int most_pages)
{
	while (is_shared(must_alloc(new_cache(.size = PAGE_SIZE / 8))))
		CHECK(count_shared_pages() <= most_pages);
}

static void shared_pages_grow_by_a_quarter_after_the_boot(void)
{
	unsigned int most;

	while (count_shared_pages() < 24)
		CHECK(is_shared(must_alloc(new_cache(.size = PAGE_SIZE / 2))));
	most = count_shared_pages() + count_shared_pages() / 4 + 2;

	system_state = SYSTEM_RUNNING;
	fill_shared_pages(most);
	CHECK_EQ(count_shared_pages(), most);

	/* A page that is freed makes room for another. */
	model_free_all(NULL);
	model_wait();
	CHECK(count_shared_pages() < most);
	fill_shared_pages(most);
	CHECK_EQ(count_shared_pages(), most);
}
CASE(shared_pages_grow_by_a_quarter_after_the_boot, .one_node = true)

static void large_objects_start_no_shared_page_after_the_boot(void)
{
	struct kmem_cache *large = new_cache(.size = PAGE_SIZE / 4);
	struct kmem_cache *small = new_cache(.size = PAGE_SIZE / 8);

	model_plug_gaps();
	system_state = SYSTEM_RUNNING;
	CHECK(!is_shared(must_alloc(large)));
	CHECK(is_shared(must_alloc(small)));
}
CASE(large_objects_start_no_shared_page_after_the_boot, .one_node = true)
