// SPDX-License-Identifier: GPL-2.0
/*
 * kvmalloc(), krealloc() and kvfree_rcu(), in kernels that leave them to the allocator.
 */

#include <linux/delay.h>
#include <linux/highmem.h>
#include <linux/rcupdate.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "slabtest.h"

#ifdef SLABTEST_HAS_EXTENDED_API
/* More than the page allocator has in one piece. */
#define HUGE_SIZE	(KMALLOC_MAX_SIZE + PAGE_SIZE)

static void need_vmalloc(struct kunit *test)
{
	if (!IS_ENABLED(CONFIG_MMU))
		kunit_skip(test, "needs CONFIG_MMU");
}

static struct slabtest_batch *dirty_blocks(struct kunit *test, size_t size, unsigned int count)
{
	struct slabtest_batch *batch = slabtest_batch(test, NULL, count);

	slabtest_fill_with_size(test, batch, size);
	slabtest_paint(batch, SLABTEST_DIRT);
	return batch;
}

static void reallocate(struct kunit *test, struct slabtest_batch *batch, size_t size,
		       unsigned long align, gfp_t gfp, int node)
{
	for (unsigned int i = 0; i < batch->count; i++) {
		void *block = krealloc_node_align(batch->object[i], size, align, gfp, node);

		KUNIT_ASSERT_NOT_NULL(test, block);
		batch->object[i] = block;
	}
	batch->size = min(batch->size, size);
	KUNIT_EXPECT_TRUE(test, slabtest_painted(batch, SLABTEST_DIRT));
}

static void krealloc_moves_a_misaligned_block(struct kunit *test)
{
	/* Large enough to stay, and at every other multiple of 32 or 64. */
	struct slabtest_batch *batch = dirty_blocks(test, 192, 64);

	reallocate(test, batch, 128, 128, GFP_KERNEL, NUMA_NO_NODE);
	KUNIT_EXPECT_TRUE(test, slabtest_aligned(batch, 128));
}

static void krealloc_changes_the_node_only_for_thisnode(struct kunit *test)
{
	int remote = slabtest_remote_node(test);
	struct slabtest_batch *batch = dirty_blocks(test, 192, 64);
	unsigned int before = slabtest_count_on_node(batch, remote);

	reallocate(test, batch, 192, 1, GFP_KERNEL, remote);
	KUNIT_EXPECT_EQ(test, slabtest_count_on_node(batch, remote), before);
	reallocate(test, batch, 192, 1, GFP_KERNEL | __GFP_THISNODE, remote);
	KUNIT_EXPECT_EQ(test, slabtest_count_on_node(batch, remote), batch->count);
}

static void krealloc_zeroes_what_it_shrank_away(struct kunit *test)
{
	struct slabtest_batch *batch = dirty_blocks(test, 256, 8);

	reallocate(test, batch, 100, 1, GFP_KERNEL | __GFP_ZERO, NUMA_NO_NODE);
	reallocate(test, batch, 256, 1, GFP_KERNEL | __GFP_ZERO, NUMA_NO_NODE);
	for (unsigned int i = 0; i < batch->count; i++)
		KUNIT_EXPECT_NULL(test, memchr_inv(batch->object[i] + 100, 0, 156));
}

static void a_failed_reallocation_keeps_the_block(struct kunit *test)
{
	struct slabtest_batch *batch = dirty_blocks(test, 100, 1);
	gfp_t gfp = GFP_KERNEL | __GFP_NOWARN;
	size_t absurd = (size_t)INT_MAX + 1;

	OPTIMIZER_HIDE_VAR(absurd);
	KUNIT_EXPECT_NULL(test, krealloc(batch->object[0], HUGE_SIZE, gfp));
	KUNIT_EXPECT_NULL(test, kvrealloc(batch->object[0], absurd, gfp));
	KUNIT_EXPECT_TRUE(test, slabtest_painted(batch, SLABTEST_DIRT));
}

static void kvmalloc_aligns_on_either_side(struct kunit *test)
{
	static const size_t sizes[] = { 64, 384, 3 * PAGE_SIZE, HUGE_SIZE };

	need_vmalloc(test);
	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		unsigned long align = sizes[i] & -sizes[i];
		void *block = kvmalloc_node_align(sizes[i], align, GFP_KERNEL, NUMA_NO_NODE);

		KUNIT_ASSERT_NOT_NULL(test, block);
		KUNIT_EXPECT_TRUE(test, IS_ALIGNED((unsigned long)block, align));
		KUNIT_EXPECT_EQ(test, is_vmalloc_addr(block), sizes[i] == HUGE_SIZE);
		kvfree(block);
	}
}

static void kvmalloc_does_without_contiguous_pages(struct kunit *test)
{
	/* An eighth of memory: more than comes back meanwhile, and far less than the hoard. */
	unsigned long tries = totalram_pages() / 8 / 16;
	void *block, *held = NULL;
	bool mapped;

	need_vmalloc(test);
	slabtest_fragment_memory(test);
	/* Reclaim or KASAN's quarantine may yet free a few runs of pages. Use those up. */
	do {
		block = kvmalloc(16 * PAGE_SIZE, GFP_KERNEL | __GFP_NOFAIL);
		mapped = is_vmalloc_addr(block);
		*(void **)block = held;
		held = block;
	} while (!mapped && --tries);
	slabtest_return_memory(test);

	KUNIT_EXPECT_TRUE(test, mapped);
	while (held) {
		block = held;
		held = *(void **)block;
		kvfree(block);
	}
}

static void kvmalloc_falls_back_without_sleeping_if_vmalloc_can(struct kunit *test)
{
	void *block;

	need_vmalloc(test);
	block = kvmalloc(HUGE_SIZE, GFP_NOWAIT);
	KUNIT_EXPECT_EQ(test, !block, __is_defined(SLAB_VMALLOC_ALWAYS_BLOCKS));
	kvfree(block);
}

static void kvrealloc_keeps_the_contents_at_every_size(struct kunit *test)
{
	static const size_t sizes[] = { 100, 3 * PAGE_SIZE, HUGE_SIZE, HUGE_SIZE + PAGE_SIZE, 50 };
	size_t before = 0;
	void *block = NULL;

	need_vmalloc(test);
	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		block = kvrealloc(block, sizes[i], GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, block);
		KUNIT_EXPECT_NULL(test, memchr_inv(block, i, min(before, sizes[i])));
		memset(block, i + 1, sizes[i]);
		before = sizes[i];
	}
	kvfree(block);
}

/* A block from vmalloc(), with a reference to its first page. */
static void *watched_block(struct kunit *test, struct page **page)
{
	void *block;

	need_vmalloc(test);
	block = vmalloc(PAGE_SIZE);
	KUNIT_ASSERT_NOT_NULL(test, block);
	memset(block, SLABTEST_DIRT, PAGE_SIZE);
	*page = vmalloc_to_page(block);
	get_page(*page);
	return block;
}

/* Some frees go through a workqueue. */
static void expect_freed(struct kunit *test, struct page *page)
{
	for (int tries = 0; tries < 1000 && page_count(page) > 1; tries++)
		msleep(20);
	KUNIT_EXPECT_EQ(test, page_count(page), 1);
	put_page(page);
}

static void kvfree_sensitive_wipes_first(struct kunit *test)
{
	struct page *page;
	char copy[64];

	kvfree_sensitive(watched_block(test, &page), PAGE_SIZE);
	memcpy_from_page(copy, page, PAGE_SIZE - sizeof(copy), sizeof(copy));
	KUNIT_EXPECT_NULL(test, memchr_inv(copy, 0, sizeof(copy)));
	expect_freed(test, page);
}

static void kvfree_atomic_does_not_sleep(struct kunit *test)
{
#ifdef SLAB_LACKS_KVFREE_ATOMIC
	kunit_skip(test, "this kernel has no kvfree_atomic()");
#else
	struct page *page;
	void *block = watched_block(test, &page);

	rcu_read_lock();
	kvfree_atomic(block);
	rcu_read_unlock();
	expect_freed(test, page);
#endif
}

static void large_blocks_and_slabs_are_frozen(struct kunit *test)
{
	struct folio *large = virt_to_folio(dirty_blocks(test, 3 * PAGE_SIZE, 1)->object[0]);
	struct folio *slab = virt_to_folio(dirty_blocks(test, 100, 1)->object[0]);

	KUNIT_EXPECT_TRUE(test, folio_test_large_kmalloc(large));
	KUNIT_EXPECT_EQ(test, folio_ref_count(large), 0);
	KUNIT_EXPECT_EQ(test, folio_ref_count(slab), 0);
}

struct late_head {
	char before[104];
	struct rcu_head rcu;
};

/* Had the head been freed in place of its object, the next one would overlap a neighbour. */
static void expect_kfree_rcu_frees_the_object(struct kunit *test, struct slabtest_batch *batch)
{
	slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);
	slabtest_paint(batch, SLABTEST_DIRT);
	for (unsigned int i = 0; i < batch->count; i += 2) {
		struct late_head *object = batch->object[i];

		batch->object[i] = NULL;
		kfree_rcu(object, rcu);
	}
	kvfree_rcu_barrier();

	slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);
	for (unsigned int i = 0; i < batch->count; i += 2)
		memset(batch->object[i], 0, batch->size);
	for (unsigned int i = 1; i < batch->count; i += 2)
		KUNIT_ASSERT_NULL(test, memchr_inv(batch->object[i], SLABTEST_DIRT, batch->size));
	slabtest_free(batch);
}

static void kfree_rcu_finds_the_object_around_its_head(struct kunit *test)
{
	/* With a constructor it does not merge, and so starts in shared pages if there are any. */
	struct kmem_cache *cache = slabtest_create(test, sizeof(struct late_head), 0, 0,
						   slabtest_construct_nothing);
	struct slabtest_batch *blocks = slabtest_batch(test, NULL, 16);
	size_t size;

	expect_kfree_rcu_frees_the_object(test, slabtest_batch(test, cache, 256));
	KUNIT_EXPECT_EQ(test, kmem_cache_shrink(cache), 0);
	for (size = sizeof(struct late_head); size < 8 * PAGE_SIZE; size *= 3) {
		blocks->size = size;
		expect_kfree_rcu_frees_the_object(test, blocks);
	}
}

static void kvfree_rcu_finds_a_vmalloc_block(struct kunit *test)
{
	struct page *page;
	struct late_head *block = watched_block(test, &page);

	kvfree_rcu(block, rcu);
	kvfree_rcu_barrier();
	expect_freed(test, page);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(krealloc_moves_a_misaligned_block),
	KUNIT_CASE(krealloc_changes_the_node_only_for_thisnode),
	KUNIT_CASE(krealloc_zeroes_what_it_shrank_away),
	KUNIT_CASE(a_failed_reallocation_keeps_the_block),
	KUNIT_CASE(kvmalloc_aligns_on_either_side),
	KUNIT_CASE(kvmalloc_does_without_contiguous_pages),
	KUNIT_CASE(kvmalloc_falls_back_without_sleeping_if_vmalloc_can),
	KUNIT_CASE(kvrealloc_keeps_the_contents_at_every_size),
	KUNIT_CASE(kvfree_sensitive_wipes_first),
	KUNIT_CASE(kvfree_atomic_does_not_sleep),
	KUNIT_CASE(large_blocks_and_slabs_are_frozen),
	KUNIT_CASE(kfree_rcu_finds_the_object_around_its_head),
	KUNIT_CASE(kvfree_rcu_finds_a_vmalloc_block),
	{}
};

SLABTEST_SUITE(slab_contract_realloc, cases);
#endif
