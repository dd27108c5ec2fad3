// SPDX-License-Identifier: GPL-2.0
/*
 * The depots, the batches between a stack and the slabs, eviction, and the runs of bulk calls.
 */

#include "runner.h"

#define SIZE		(PAGE_SIZE / 64)
#define BUDGET_PAGES	64
#define PACKETS		(4 * SLOB_MAGAZINE_SLOTS)

#define DEPOT_CASE(fn)	CASE(fn, .percpu_kb = BUDGET_PAGES * PAGE_SIZE / 1024)

static void hand_over(struct kmem_cache *s)
{
	void *objects[PACKETS];

	cpu_sibling = false;
	CHECK(model_alloc_bulk(s, GFP_KERNEL, PACKETS, objects));
	cpu_sibling = true;
	model_free_bulk_to(s, PACKETS, objects);
}

static void producer_and_consumer_lock_once_for_a_magazine(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = SIZE);
	unsigned long pages;

	model_make_cpus_busy();
	for (int round = 0; round < 4; round++) {
		hand_over(s);
		model_check();
	}
	pages = page_log.held;
	raw_locks_taken = 0;
	for (int round = 0; round < 10; round++)
		hand_over(s);
	CHECK_EQ(raw_locks_taken, 10 * 2 * PACKETS / SLOB_MAGAZINE_SLOTS);
	CHECK_EQ(page_log.held, pages);
}
DEPOT_CASE(producer_and_consumer_lock_once_for_a_magazine)

static void each_depot_is_bounded(void)
{
	struct kmem_cache *caches[] = {
		new_unshared_cache(.size = SIZE), new_unshared_cache(.size = PAGE_SIZE),
	};

	for (int i = 0; i < ARRAY_SIZE(caches); i++) {
		cpu_sibling = false;
		model_heat(caches[i]);
		for (int j = 0; j < 2 * SLOB_DEPOT_MAGAZINES * SLOB_MAGAZINE_SLOTS; j++)
			must_alloc(caches[i]);
		cpu_sibling = true;
		model_free_all(caches[i]);
		CHECK_EQ(caches[i]->node[0].nr_full_magazines, SLOB_DEPOT_MAGAZINES);
		/* This compares the bytes with the budget. */
		model_check();
	}
}
DEPOT_CASE(each_depot_is_bounded)

/* Each object that another cache keeps moves the end of the budget by one slot of a magazine. */
static void batches_stay_large_wherever_the_budget_ends(void)
{
	struct kmem_cache *other = new_unshared_cache(.size = SIZE);
	struct kmem_cache *s = new_unshared_cache(.size = SIZE);
	unsigned int count = 3 * 64 * BUDGET_PAGES;

	for (int kept = 1; kept <= SLOB_MAGAZINE_SLOTS; kept++) {
		slob_drain(NULL, false);
		for (int i = 0; i < count; i++)
			must_alloc(s);
		for (int i = 0; i < kept; i++)
			must_alloc(other);
		model_make_cpus_busy();
		model_free_all(other);

		raw_locks_taken = 0;
		model_free_all(s);
		CHECK(raw_locks_taken < count / 8);
	}
}
DEPOT_CASE(batches_stay_large_wherever_the_budget_ends)

static void depot_takes_nothing_that_nobody_wants(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = SIZE);

	model_heat(s);
	for (int i = 0; i < PACKETS; i++)
		must_alloc(s);
	jiffies += HZ / 10;
	cpu_sibling = true;
	model_free_all(s);
	CHECK_EQ(s->node[0].nr_full_magazines, 0);
	CHECK(own_stack(s)->depth > 1);
}
DEPOT_CASE(depot_takes_nothing_that_nobody_wants)

/* Leaves this CPU's budget with caches that are no longer used. */
static void fill_budget_with_idle_objects(void)
{
	struct kmem_cache *hogs[8];

	for (int i = 0; i < ARRAY_SIZE(hogs); i++) {
		hogs[i] = new_cache(.size = SIZE, .flags = i % 2 ? SLAB_TYPESAFE_BY_RCU : 0);
		for (int j = 0; j < 16 * BUDGET_PAGES; j++)
			must_alloc(hogs[i]);
	}
	jiffies += HZ;
	model_make_cpus_busy();
	model_free_all(NULL);
	CHECK(slob_this_front()->room < 16 * SIZE);
}

static void busy_cache_takes_the_budget_from_idle_ones(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = PAGE_SIZE / 4);

	fill_budget_with_idle_objects();
	for (int round = 0; round < 8; round++) {
		raw_locks_taken = 0;
		for (int i = 0; i < BUDGET_PAGES; i++)
			must_alloc(s);
		model_free_all(s);
	}
	CHECK_EQ(raw_locks_taken, 0);
}
DEPOT_CASE(busy_cache_takes_the_budget_from_idle_ones)

static void producer_takes_room_for_magazines_from_idle_stacks(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = PAGE_SIZE / 8);

	fill_budget_with_idle_objects();
	for (int round = 0; round < 8; round++) {
		raw_locks_taken = 0;
		hand_over(s);
	}
	CHECK_EQ(raw_locks_taken, 2 * PACKETS / SLOB_MAGAZINE_SLOTS);
}
DEPOT_CASE(producer_takes_room_for_magazines_from_idle_stacks)

static void bulk_calls_take_the_guard_once_for_a_run(void)
{
	struct kmem_cache *s = new_cache(.size = SIZE);
	void *objects[PACKETS];

	model_heat(s);
	for (int round = 0; round < 4; round++) {
		guards_taken = 0;
		CHECK(model_alloc_bulk(s, GFP_KERNEL | __GFP_ZERO, PACKETS, objects));
		model_free_bulk_to(s, PACKETS, objects);
	}
	CHECK(guards_taken < PACKETS / 2);
}
DEPOT_CASE(bulk_calls_take_the_guard_once_for_a_run)

/* The model finds each object that has gone to a stack of another cache or node. */
static void run_ends_at_an_object_that_is_unlike_the_others(void)
{
	struct kmem_cache *s = new_cache(.size = SIZE), *other = new_cache(.size = 3 * SIZE);
	void *unlike[] = {
		NULL, must_alloc(other), model_alloc(s, GFP_KERNEL, IS_ENABLED(CONFIG_NUMA)),
		model_kmalloc(4 * PAGE_SIZE, GFP_KERNEL, NUMA_NO_NODE),
	};

	model_heat(s);
	for (int i = 0; i < ARRAY_SIZE(unlike); i++) {
		void *objects[] = { must_alloc(s), unlike[i], must_alloc(s) };

		model_free_bulk_to(s, ARRAY_SIZE(objects), objects);
		model_check();
	}
}
DEPOT_CASE(run_ends_at_an_object_that_is_unlike_the_others)

/* Without sharing, the NULL in its struct page equals slob_shared. */
static void run_takes_no_large_block_for_a_shared_page(void)
{
	struct kmem_cache *s = new_cache(.size = SIZE), **block;

	model_heat(s);
	block = __kmalloc_large_noprof(4 * PAGE_SIZE, GFP_KERNEL);
	for (int i = 0; i < PAGE_SIZE / sizeof(*block); i++)
		block[i] = s;
	kmem_cache_free_bulk(s, 1, (void **)&block);
	model_check();
}
CASE(run_takes_no_large_block_for_a_shared_page, .percpu_kb = 256, .nomerge = true)

static void refill_draws_on_several_slabs(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = PAGE_SIZE / 4);
	void *objects[4 * (SLOB_BATCH_SLABS + 1)], *slots[SLOB_BATCH], *damaged = NULL;
	unsigned int taken;

	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		objects[i] = must_alloc(s);
	for (int i = 0; i < ARRAY_SIZE(objects); i += 2)
		model_free(objects[i]);

	taken = slob_take_many(s, 0, slots, SLOB_BATCH, &damaged);
	CHECK_EQ(taken, 2 * SLOB_BATCH_SLABS);
	slob_give_back_many(s, slots, taken);
	model_check();
}
CASE(refill_draws_on_several_slabs)
