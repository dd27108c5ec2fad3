// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads on one cache. Each signs the objects it gets and checks them
 * before it frees them, so an address handed out twice shows.
 */

#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/kthread.h>
#include <linux/sched.h>

#include "slabtest.h"

#define SIZE		512
#define OBJECTS		24
#define BURSTS		8
#define HOTPLUG_CYCLES	2

struct racer {
	struct slabtest_batch *batch;
	/* A racer with no burst does one round at a time, and wakes often. */
	unsigned long burst_jiffies;
	unsigned int bursts;
	unsigned int faults;
};

static void race_one_round(struct racer *racer)
{
	struct slabtest_batch *batch = racer->batch;

	if (IS_ENABLED(CONFIG_SLOB_SEGREGATED))
		slabtest_seem_busy();
	if (slabtest_try_fill(batch, GFP_KERNEL, NUMA_NO_NODE)) {
		/* The address of its place is a signature that no other object has. */
		for (int i = 0; i < OBJECTS; i++)
			WRITE_ONCE(*(void **)batch->object[i], &batch->object[i]);
		cond_resched();
		for (int i = 0; i < OBJECTS; i++)
			racer->faults += READ_ONCE(*(void **)batch->object[i]) != &batch->object[i];
	} else {
		racer->faults++;
	}
	slabtest_free(batch);
}

static int race(void *arg)
{
	struct racer *racer = arg;

	while (!kthread_should_stop()) {
		unsigned long end = jiffies + racer->burst_jiffies;

		do {
			race_one_round(racer);
		} while (time_before(jiffies, end));
		WRITE_ONCE(racer->bursts, racer->bursts + 1);

		/* FIFO threads that never rested would starve the case itself. */
		if (racer->burst_jiffies)
			schedule_timeout_uninterruptible(racer->burst_jiffies);
		else
			usleep_range(1000, 1100);
	}
	return 0;
}

static void stop_racer(void *task)
{
	kthread_stop(task);
}

static struct racer *start_racer(struct kunit *test, struct kmem_cache *cache, int cpu,
				 unsigned long burst_jiffies)
{
	struct racer *racer = kunit_kzalloc(test, sizeof(*racer), GFP_KERNEL);
	struct task_struct *task;

	KUNIT_ASSERT_NOT_NULL(test, racer);
	racer->batch = slabtest_batch(test, cache, OBJECTS);
	racer->burst_jiffies = burst_jiffies;

	task = kthread_create(race, racer, "slabtest_racer");
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, task);
	slabtest_defer(test, stop_racer, task);
	kthread_bind(task, cpu);
	/* The one that wakes often preempts the other in the middle of its calls. */
	if (burst_jiffies)
		sched_set_fifo_low(task);
	else
		sched_set_fifo(task);
	wake_up_process(task);
	return racer;
}

static void expect_clean_race(struct kunit *test, struct racer *a, struct racer *b)
{
	while (READ_ONCE(a->bursts) < BURSTS || READ_ONCE(b->bursts) < BURSTS)
		schedule_timeout_uninterruptible(1);

	KUNIT_EXPECT_EQ(test, READ_ONCE(a->faults), 0);
	KUNIT_EXPECT_EQ(test, READ_ONCE(b->faults), 0);
}

static void one_thread_preempts_another(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, SIZE, 0);
	struct racer *low = start_racer(test, cache, raw_smp_processor_id(), 2);
	struct racer *high = start_racer(test, cache, raw_smp_processor_id(), 0);

	expect_clean_race(test, low, high);
}

static void two_cpus_run_side_by_side(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, SIZE, 0);
	struct racer *there = start_racer(test, cache, slabtest_other_cpu(test), 3);
	struct racer *here = start_racer(test, cache, raw_smp_processor_id(), 2);

	expect_clean_race(test, here, there);
}

static void preemption_while_another_cpu_goes_off_and_on_line(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_cache(test, SIZE, 0);
	int cpu = slabtest_other_cpu(test);
	struct racer *low, *high;

	if (!IS_ENABLED(CONFIG_HOTPLUG_CPU) || !cpu_is_hotpluggable(cpu))
		kunit_skip(test, "CPU %d cannot go offline", cpu);

	low = start_racer(test, cache, raw_smp_processor_id(), 2);
	high = start_racer(test, cache, raw_smp_processor_id(), 0);
	for (int i = 0; i < HOTPLUG_CYCLES; i++) {
		KUNIT_ASSERT_EQ(test, remove_cpu(cpu), 0);
		KUNIT_ASSERT_EQ(test, add_cpu(cpu), 0);
	}
	expect_clean_race(test, low, high);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(one_thread_preempts_another),
	KUNIT_CASE(two_cpus_run_side_by_side),
	KUNIT_CASE(preemption_while_another_cpu_goes_off_and_on_line),
	{}
};

SLABTEST_SUITE(slab_contract_race, cases);
