// SPDX-License-Identifier: GPL-2.0
/*
 * The slabs that CPUs borrow, and the ways in which they come back.
 */

#include <linux/cpu.h>
#include <linux/nodemask.h>
#include <linux/sched.h>
#include <linux/topology.h>

#include "../slob/percpu.h"
#include "slabtest.h"

#define SLOTS	8
#define SIZE	(PAGE_SIZE / SLOTS)
/* Far more bids than it takes to outlast every bin. */
#define PATIENCE	(64 * SLOB_BINS * SLOB_MISSES_PER_BID)

static unsigned long lent_slots(struct kmem_cache *cache)
{
	return slob_front_count(cache, NUMA_NO_NODE);
}

/* Allocate and free until this CPU has borrowed the slab of the one object in @batch. */
static bool heat(struct slabtest_batch *batch)
{
	for (int i = 0; i < PATIENCE; i++) {
		void *object;

		if (lent_slots(batch->cache))
			return true;
		object = kmem_cache_alloc(batch->cache, SLABTEST_GFP_TRY);
		if (object)
			kmem_cache_free(batch->cache, object);
	}
	return false;
}

/* One object of a new cache, in a slab that this CPU has borrowed. */
static struct slabtest_batch *hot_object(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_plain_cache(test, SIZE, 0);
	struct slabtest_batch *batch = slabtest_objects(test, cache, 1);

	KUNIT_ASSERT_TRUE(test, heat(batch));
	return batch;
}

/* A CPU on a node without memory may have nothing to borrow from. */
static int other_borrower(struct kunit *test)
{
	int cpu;

	for_each_online_cpu(cpu)
		if (cpu != raw_smp_processor_id() && node_state(cpu_to_node(cpu), N_NORMAL_MEMORY))
			return cpu;
	kunit_skip(test, "needs a second CPU on a node with memory");
}

static void move_to_cpu(struct kunit *test, int cpu)
{
	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(cpu)), 0);
}

/* Leaves an empty slab with @cpu, and returns to the CPU that it was called on. */
static struct slabtest_pins *leave_slab_with(struct kunit *test, int cpu, struct kmem_cache **cache)
{
	int home = raw_smp_processor_id();
	struct slabtest_batch *batch;
	struct slabtest_pins *pins;

	move_to_cpu(test, cpu);
	batch = hot_object(test);
	pins = slabtest_pin(test, batch);
	slabtest_free(batch);
	move_to_cpu(test, home);
	*cache = batch->cache;
	return pins;
}

static void slabinfo_counts_lent_slots_as_free(struct kunit *test)
{
	struct kmem_cache *cache = hot_object(test)->cache;
	struct slabinfo info;

	if (!IS_ENABLED(CONFIG_SLOB_SLABINFO))
		kunit_skip(test, "needs CONFIG_SLOB_SLABINFO");

	slabtest_objects(test, cache, 2);
	get_slabinfo(cache, &info);
	KUNIT_EXPECT_EQ(test, info.active_objs, 3);
	KUNIT_EXPECT_EQ(test, info.num_objs, SLOTS);
}

static void a_cpu_collects_what_others_freed(struct kunit *test)
{
	int home = raw_smp_processor_id(), other = slabtest_other_cpu(test);
	struct slabtest_batch *first = hot_object(test);
	struct slabtest_batch *rest = slabtest_objects(test, first->cache, SLOTS - 1);

	move_to_cpu(test, other);
	slabtest_free(rest);
	move_to_cpu(test, home);
	slabtest_fill(test, rest, GFP_KERNEL, NUMA_NO_NODE);
	for (unsigned int i = 0; i < rest->count; i++)
		KUNIT_ASSERT_PTR_EQ(test, virt_to_folio(rest->object[i]),
				    virt_to_folio(first->object[0]));
}

static void shrink_takes_the_slab_from_another_cpu(struct kunit *test)
{
	struct kmem_cache *cache;
	struct slabtest_pins *pins = leave_slab_with(test, other_borrower(test), &cache);

	KUNIT_EXPECT_EQ(test, kmem_cache_shrink(cache), 0);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
}

static void destroy_takes_the_slab_from_another_cpu(struct kunit *test)
{
	struct kmem_cache *cache;
	struct slabtest_pins *pins = leave_slab_with(test, other_borrower(test), &cache);

	slabtest_undo_now(test, cache);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
}

static void a_cpu_that_goes_offline_gives_its_slab_back(struct kunit *test)
{
	int cpu = other_borrower(test);
	struct kmem_cache *cache;
	unsigned long lent;

	if (!IS_ENABLED(CONFIG_HOTPLUG_CPU) || !cpu_is_hotpluggable(cpu))
		kunit_skip(test, "CPU %d cannot go offline", cpu);

	leave_slab_with(test, cpu, &cache);
	KUNIT_ASSERT_EQ(test, remove_cpu(cpu), 0);
	lent = lent_slots(cache);
	KUNIT_ASSERT_EQ(test, add_cpu(cpu), 0);
	KUNIT_EXPECT_EQ(test, lent, 0);
}

static void reclaim_takes_a_lent_slab(struct kunit *test)
{
	struct slabtest_batch *batch = hot_object(test);
	struct slabtest_pins *pins = slabtest_pin(test, batch);
	unsigned int held;
	bool lent;

	slabtest_exhaust_memory(test, NUMA_NO_NODE);
	lent = heat(batch);
	slabtest_free(batch);
	slabtest_reclaim_once();
	held = slabtest_still_held(pins);
	slabtest_return_memory(test);

	KUNIT_EXPECT_TRUE(test, lent);
	KUNIT_EXPECT_EQ(test, held, 0);
}

static void a_request_for_another_node_passes_the_front(struct kunit *test)
{
	int remote = slabtest_remote_node(test);
	struct slabtest_batch *batch = slabtest_batch(test, hot_object(test)->cache, 4 * SLOTS);

	slabtest_fill(test, batch, GFP_KERNEL, remote);
	KUNIT_EXPECT_EQ(test, slabtest_count_on_node(batch, remote), batch->count);
	slabtest_free_every_other(batch);
	slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);
	KUNIT_EXPECT_EQ(test, slabtest_count_on_node(batch, remote), batch->count / 2);
}

/* As an interrupt finds it, in the middle of the owner's call. */
static void a_locked_front_is_not_waited_for(struct kunit *test)
{
	struct slob_front *front = slob_this_front();
	struct slabtest_batch *first, *second;
	unsigned long before, after;
	bool served;

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		kunit_skip(test, "PREEMPT_RT forbids this context");

	first = hot_object(test);
	second = slabtest_batch(test, first->cache, 1);
	bit_spin_lock(0, &front->lock);
	before = lent_slots(first->cache);
	served = slabtest_try_fill(second, GFP_ATOMIC, NUMA_NO_NODE);
	slabtest_free(first);
	after = lent_slots(first->cache);
	slob_front_unlock(front);

	KUNIT_EXPECT_TRUE(test, served);
	KUNIT_EXPECT_EQ(test, after, before);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(slabinfo_counts_lent_slots_as_free),
	KUNIT_CASE(a_cpu_collects_what_others_freed),
	KUNIT_CASE(shrink_takes_the_slab_from_another_cpu),
	KUNIT_CASE(destroy_takes_the_slab_from_another_cpu),
	KUNIT_CASE(a_cpu_that_goes_offline_gives_its_slab_back),
	KUNIT_CASE(reclaim_takes_a_lent_slab),
	KUNIT_CASE(a_request_for_another_node_passes_the_front),
	KUNIT_CASE(a_locked_front_is_not_waited_for),
	{}
};

SLABTEST_SUITE(slob_percpu, cases);
