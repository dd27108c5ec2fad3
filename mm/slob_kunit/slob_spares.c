// SPDX-License-Identifier: GPL-2.0
/*
 * The empty slabs that the segregated SLOB keeps, and those it gives back.
 */

#include <linux/cpu.h>
#include <linux/mutex.h>

#include "../slob/percpu.h"
#include "slabtest.h"

#define LOOPS	100

/* Any other task that empties a slab can evict the spare. */
static void expect_loop_takes_no_page(struct kunit *test, unsigned int size, slab_flags_t flags)
{
	struct kmem_cache *cache = slabtest_plain_cache(test, size, flags);
	struct slabtest_batch *batch = slabtest_objects(test, cache, 1);
	struct slabtest_attempt attempt = {};
	unsigned int moves;

	do {
		struct slabtest_pins *slab = slabtest_pin(test, batch);

		slabtest_begin_attempt(&attempt);
		moves = 0;
		for (int i = 0; i < LOOPS; i++) {
			slabtest_free(batch);
			slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);
			moves += virt_to_folio(batch->object[0]) != slab->folio[0] ||
				 !slabtest_still_held(slab);
		}
		slabtest_undo_now(test, slab);
	} while (moves && slabtest_may_retry(&attempt));

	KUNIT_EXPECT_EQ(test, moves, 0);
}

static void one_object_in_a_loop_takes_no_page(struct kunit *test)
{
	expect_loop_takes_no_page(test, 192, 0);
}

static void one_type_safe_object_in_a_loop_takes_no_page(struct kunit *test)
{
	expect_loop_takes_no_page(test, 192, SLAB_TYPESAFE_BY_RCU);
}

static void one_dma_object_in_a_loop_takes_no_page(struct kunit *test)
{
	slabtest_need_zone(test, GFP_DMA);
	expect_loop_takes_no_page(test, 192, SLAB_CACHE_DMA);
}

static void one_5000_byte_object_in_a_loop_takes_no_page(struct kunit *test)
{
	expect_loop_takes_no_page(test, 5000, 0);
}

/* Allocate and free @count objects of @cache, and return the slabs that they were in. */
static struct slabtest_pins *emptied_slabs(struct kunit *test, struct kmem_cache *cache,
					   unsigned int count)
{
	struct slabtest_batch *batch = slabtest_objects(test, cache, count);
	struct slabtest_pins *pins = slabtest_pin(test, batch);

	slabtest_free(batch);
	slabtest_settle(cache);
	slob_front_drain_cache(cache);
	return pins;
}

static void a_cache_keeps_at_most_one_empty_slab(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, PAGE_SIZE / 4, 0);

	KUNIT_EXPECT_LE(test, slabtest_still_held(emptied_slabs(test, cache, 64)), 1);
}

static void a_huge_empty_slab_is_not_kept(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, 2 * KMALLOC_MAX_CACHE_SIZE, 0);

	KUNIT_EXPECT_EQ(test, slabtest_still_held(emptied_slabs(test, cache, 1)), 0);
}

static void only_the_newest_caches_keep_a_spare(struct kunit *test)
{
	struct slabtest_batch *batches[2 * SLOB_SPARES];
	struct slabtest_pins *pins[ARRAY_SIZE(batches)];
	struct slabtest_attempt attempt = {};
	unsigned int older, newer;

	for (int i = 0; i < ARRAY_SIZE(batches); i++)
		batches[i] = slabtest_batch(test, slabtest_plain_cache(test, 192, 0), 1);

	/*
	 * Other tasks compete for the places. So may the first attempt itself: evicting
	 * another cache's spare can free its obj_exts, which empties a kmalloc slab.
	 */
	do {
		for (int i = 0; i < ARRAY_SIZE(batches); i++) {
			kmem_cache_shrink(batches[i]->cache);
			slabtest_fill(test, batches[i], GFP_KERNEL, NUMA_NO_NODE);
			pins[i] = slabtest_pin(test, batches[i]);
		}

		slabtest_begin_attempt(&attempt);
		for (int i = 0; i < ARRAY_SIZE(batches); i++)
			slabtest_free(batches[i]);
		older = 0;
		newer = 0;
		for (int i = 0; i < SLOB_SPARES; i++) {
			older += slabtest_still_held(pins[i]);
			newer += slabtest_still_held(pins[SLOB_SPARES + i]);
		}

		for (int i = 0; i < ARRAY_SIZE(pins); i++)
			slabtest_undo_now(test, pins[i]);
	} while ((older || newer < SLOB_SPARES) &&
		 (attempt.number == 1 || slabtest_may_retry(&attempt)));

	KUNIT_EXPECT_EQ(test, older, 0);
	KUNIT_EXPECT_EQ(test, newer, SLOB_SPARES);
}

static void an_evicted_spare_in_use_keeps_its_objects(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_plain_cache(test, 192, 0);
	struct slabtest_batch *batch = slabtest_objects(test, cache, 1);
	struct slabtest_pins *pins;

	slabtest_free(batch);
	slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);
	pins = slabtest_pin(test, batch);
	/* Enough newcomers to fill every free place and then evict every holder. */
	for (int i = 0; i < 2 * SLOB_SPARES; i++)
		emptied_slabs(test, slabtest_cache(test, 192, 0), 1);

	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 1);
}

static void shrink_returns_the_spare(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, 192, 0);
	struct slabtest_pins *spare = emptied_slabs(test, cache, 1);

	KUNIT_EXPECT_EQ(test, kmem_cache_shrink(cache), 0);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(spare), 0);
}

static void reclaim_takes_the_spare(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_plain_cache(test, 192, 0);
	struct slabtest_batch *batch = slabtest_objects(test, cache, 1);
	struct slabtest_pins *spare = slabtest_pin(test, batch);
	unsigned int held;

	slabtest_exhaust_memory(test, NUMA_NO_NODE);
	slabtest_free(batch);
	slabtest_reclaim_once();
	held = slabtest_still_held(spare);
	slabtest_return_memory(test);

	KUNIT_EXPECT_EQ(test, held, 0);
}

/* The step of kmem_cache_destroy() that is ours; the rest would warn about a busy cache. */
static int shut_down(struct kmem_cache *cache)
{
	int busy;

	cpus_read_lock();
	mutex_lock(&slab_mutex);
	busy = __kmem_cache_shutdown(cache);
	mutex_unlock(&slab_mutex);
	cpus_read_unlock();
	return busy;
}

static void a_busy_cache_refuses_shutdown_and_takes_late_frees(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_plain_cache(test, PAGE_SIZE / 4, 0);
	struct slabtest_batch *batch = slabtest_objects(test, cache, 16);
	struct slabtest_pins *pins = slabtest_pin(test, batch);

	/* Full slabs are on no list, and have to count all the same. */
	KUNIT_EXPECT_NE(test, shut_down(cache), 0);
	slabtest_free_every_other(batch);
	KUNIT_EXPECT_NE(test, shut_down(cache), 0);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), pins->count);

	slabtest_free(batch);
	KUNIT_EXPECT_EQ(test, shut_down(cache), 0);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(one_object_in_a_loop_takes_no_page),
	KUNIT_CASE(one_type_safe_object_in_a_loop_takes_no_page),
	KUNIT_CASE(one_dma_object_in_a_loop_takes_no_page),
	KUNIT_CASE(one_5000_byte_object_in_a_loop_takes_no_page),
	KUNIT_CASE(a_cache_keeps_at_most_one_empty_slab),
	KUNIT_CASE(a_huge_empty_slab_is_not_kept),
	KUNIT_CASE(only_the_newest_caches_keep_a_spare),
	KUNIT_CASE(an_evicted_spare_in_use_keeps_its_objects),
	KUNIT_CASE(shrink_returns_the_spare),
	KUNIT_CASE(reclaim_takes_the_spare),
	KUNIT_CASE(a_busy_cache_refuses_shutdown_and_takes_late_frees),
	{}
};

SLABTEST_SUITE(slob_spares, cases);
