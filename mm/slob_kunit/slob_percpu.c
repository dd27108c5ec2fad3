// SPDX-License-Identifier: GPL-2.0
/*
 * The objects that CPUs keep in their stacks, and the ways in which they come back.
 */

#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/nodemask.h>
#include <linux/sched.h>
#include <linux/topology.h>

#include "../slob/percpu.h"
#include "slabtest.h"

#define SIZE	128
#define SLOTS	(PAGE_SIZE / SIZE)
/* Three magazines. */
#define OBJECTS	(3 * SLOB_MAGAZINE_SLOTS)
#define DRAINS	20

static unsigned long stacked(struct kmem_cache *cache)
{
	unsigned long count;

	mutex_lock(&slob_drain_mutex);
	count = slob_count_stacked(cache, NUMA_NO_NODE);
	mutex_unlock(&slob_drain_mutex);
	return count;
}

static struct kmem_cache *stacking_cache(struct kunit *test)
{
	struct kmem_cache *cache = slabtest_plain_cache(test, SIZE, 0);

	if (!slob_budget)
		kunit_skip(test, "slob_percpu_kb=0 turns the stacks off");
	slabtest_open_stacks();
	return cache;
}

/* A CPU on a node without memory may get no page for a stack. */
static int other_cpu_with_memory(struct kunit *test)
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

/* Leaves objects in the stack of @cpu, and returns their slabs. */
static struct slabtest_pins *leave_objects_with(struct kunit *test, int cpu,
						struct kmem_cache *cache)
{
	int home = raw_smp_processor_id();
	struct slabtest_batch *batch;
	struct slabtest_pins *pins;

	move_to_cpu(test, cpu);
	batch = slabtest_objects(test, cache, OBJECTS);
	pins = slabtest_pin(test, batch);
	slabtest_free(batch);
	move_to_cpu(test, home);
	KUNIT_ASSERT_GT(test, stacked(cache), 0);
	return pins;
}

static void the_budget_follows_ram_unless_it_is_given(struct kunit *test)
{
	const char *given = strstr(saved_command_line, "slob_percpu_kb=");
	long share = totalram_pages() * (PAGE_SIZE / 512);
	int kb = CONFIG_SLOB_PERCPU_KB;

	if (given)
		get_option((char *[]) { strchr(given, '=') + 1 }, &kb);
	if (IS_ENABLED(CONFIG_KASAN))
		kb = 0;
	if (kb >= 0) {
		KUNIT_EXPECT_EQ(test, slob_budget, (long)kb * SZ_1K);
		return;
	}
	/* The count of pages has risen a little since, by the initramfs. */
	KUNIT_EXPECT_LE(test, slob_budget, min_t(long, share, SZ_1M));
	KUNIT_EXPECT_GE(test, slob_budget, min_t(long, share / 2, SZ_1M));
}

static void slabinfo_counts_stacked_objects_as_free(struct kunit *test)
{
	struct kmem_cache *cache = stacking_cache(test);
	struct slabinfo info;

	if (!IS_ENABLED(CONFIG_SLOB_SLABINFO))
		kunit_skip(test, "needs CONFIG_SLOB_SLABINFO");

	leave_objects_with(test, raw_smp_processor_id(), cache);
	slabtest_objects(test, cache, 3);
	mutex_lock(&slab_mutex);
	get_slabinfo(cache, &info);
	mutex_unlock(&slab_mutex);
	KUNIT_EXPECT_EQ(test, info.active_objs, 3);
	KUNIT_EXPECT_EQ(test, info.num_objs, info.num_slabs * SLOTS);
}

static void the_timer_takes_idle_objects_back(struct kunit *test)
{
	struct kmem_cache *cache = stacking_cache(test);
	struct slabtest_pins *pins = leave_objects_with(test, raw_smp_processor_id(), cache);

	slobtest_restart_timer(test);
	for (int waits = 0; waits < 600 && slabtest_still_held(pins); waits++)
		msleep(100);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
}

static void shrink_takes_the_objects_of_another_cpu(struct kunit *test)
{
	struct kmem_cache *cache = stacking_cache(test);
	struct slabtest_pins *pins = leave_objects_with(test, other_cpu_with_memory(test), cache);

	KUNIT_EXPECT_EQ(test, kmem_cache_shrink(cache), 0);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
}

static void destroy_takes_the_objects_of_another_cpu(struct kunit *test)
{
	struct kmem_cache *cache = stacking_cache(test);
	struct slabtest_pins *pins = leave_objects_with(test, other_cpu_with_memory(test), cache);

	slabtest_undo_now(test, cache);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
}

static void a_cpu_that_goes_offline_gives_its_objects_back(struct kunit *test)
{
	struct kmem_cache *cache = stacking_cache(test);
	int cpu = other_cpu_with_memory(test);
	unsigned long left;

	if (!IS_ENABLED(CONFIG_HOTPLUG_CPU) || !cpu_is_hotpluggable(cpu))
		kunit_skip(test, "CPU %d cannot go offline", cpu);

	leave_objects_with(test, cpu, cache);
	KUNIT_ASSERT_EQ(test, remove_cpu(cpu), 0);
	left = stacked(cache);
	KUNIT_ASSERT_EQ(test, add_cpu(cpu), 0);
	KUNIT_EXPECT_EQ(test, left, 0);
}

static void reclaim_takes_the_objects_of_every_cpu(struct kunit *test)
{
	struct kmem_cache *cache = stacking_cache(test);
	struct slabtest_pins *pins = NULL;
	unsigned long left;
	unsigned int held;
	int cpu;

	for_each_online_cpu(cpu)
		if (node_state(cpu_to_node(cpu), N_NORMAL_MEMORY))
			pins = leave_objects_with(test, cpu, cache);
	slabtest_exhaust_memory(test, NUMA_NO_NODE);
	slabtest_reclaim_up_to_oom();
	left = stacked(cache);
	held = slabtest_still_held(pins);
	slabtest_return_memory(test);

	KUNIT_EXPECT_EQ(test, left, 0);
	KUNIT_EXPECT_EQ(test, held, 0);
}

static void a_request_for_another_node_passes_the_stack(struct kunit *test)
{
	struct kmem_cache *cache = stacking_cache(test);
	int remote = slabtest_remote_node(test);
	struct slabtest_batch *batch = slabtest_batch(test, cache, 4 * SLOTS);

	leave_objects_with(test, raw_smp_processor_id(), cache);
	slabtest_fill(test, batch, GFP_KERNEL, remote);
	KUNIT_EXPECT_EQ(test, slabtest_count_on_node(batch, remote), batch->count);
	slabtest_free_every_other(batch);
	slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);
	KUNIT_EXPECT_EQ(test, slabtest_count_on_node(batch, remote), batch->count / 2);
}

/* As an interrupt finds it, in the middle of the owner's call. */
static void a_guarded_stack_is_left_alone(struct kunit *test)
{
	struct kmem_cache *cache = stacking_cache(test);
	struct slabtest_batch *first, *second;
	unsigned int before, after;
	struct slob_front *front;
	struct slob_stack *stack;
	bool served;

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		kunit_skip(test, "PREEMPT_RT forbids this context");

	leave_objects_with(test, raw_smp_processor_id(), cache);
	first = slabtest_objects(test, cache, 1);
	second = slabtest_batch(test, cache, 2);
	KUNIT_ASSERT_TRUE(test, slob_enter(cache, &stack, &front));
	before = slob_height(stack);
	served = slabtest_try_fill(second, GFP_ATOMIC, NUMA_NO_NODE);
	slabtest_free(first);
	after = slob_height(stack);
	slob_leave(front);

	KUNIT_EXPECT_TRUE(test, served);
	KUNIT_EXPECT_EQ(test, after, before);
}

static void lockdep_sees_the_guard(struct kunit *test)
{
#ifdef CONFIG_LOCKDEP
	struct kmem_cache *cache = stacking_cache(test);
	struct slob_front *front;
	struct slob_stack *stack;
	int inside;

	leave_objects_with(test, raw_smp_processor_id(), cache);
	KUNIT_ASSERT_TRUE(test, slob_enter(cache, &stack, &front));
	inside = lock_is_held(&slob_guard_map);
	slob_leave(front);

	KUNIT_EXPECT_EQ(test, inside, LOCK_STATE_HELD);
	KUNIT_EXPECT_EQ(test, lock_is_held(&slob_guard_map), LOCK_STATE_NOT_HELD);
#else
	kunit_skip(test, "needs CONFIG_LOCKDEP");
#endif
}

/* Returns the number of bursts in which somebody else wrote to one of its objects. */
static int burst_until_stopped(void *arg)
{
	struct slabtest_batch *batch = arg;
	int spoilt = 0;

	for (u8 paint = 0; !kthread_should_stop(); paint++) {
		slabtest_seem_busy();
		if (slabtest_try_fill(batch, GFP_KERNEL, NUMA_NO_NODE)) {
			slabtest_paint(batch, paint);
			spoilt += !slabtest_painted(batch, paint);
		}
		slabtest_free(batch);
		cond_resched();
	}
	return spoilt;
}

static void drains_race_with_the_owner(struct kunit *test)
{
	struct kmem_cache *cache = stacking_cache(test);
	struct slabtest_batch *ours = slabtest_batch(test, cache, OBJECTS);
	struct task_struct *owner;
	bool intact = true;
	int met = 0;

	owner = kthread_run_on_cpu(burst_until_stopped, slabtest_batch(test, cache, OBJECTS),
				   cpumask_last(cpu_online_mask), "slabtest/%u");
	KUNIT_ASSERT_FALSE(test, IS_ERR(owner));
	for (int rounds = 0; met < DRAINS && rounds < 100 * DRAINS; rounds++) {
		schedule_timeout_uninterruptible(1);
		met += READ_ONCE(cache->stack[task_cpu(owner)]) != &slob_no_stack;
		slabtest_open_stacks();
		/* An object that both the owner and its slab have would turn up here too. */
		if (slabtest_try_fill(ours, GFP_KERNEL, cpu_to_mem(task_cpu(owner)))) {
			slabtest_paint(ours, 0xa5);
			schedule_timeout_uninterruptible(1);
			intact &= slabtest_painted(ours, 0xa5);
		}
		slabtest_free(ours);
	}

	KUNIT_EXPECT_EQ(test, kthread_stop(owner), 0);
	KUNIT_EXPECT_EQ(test, met, DRAINS);
	KUNIT_EXPECT_TRUE(test, intact);
	KUNIT_EXPECT_EQ(test, kmem_cache_shrink(cache), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_budget_follows_ram_unless_it_is_given),
	KUNIT_CASE(slabinfo_counts_stacked_objects_as_free),
	KUNIT_CASE(the_timer_takes_idle_objects_back),
	KUNIT_CASE(shrink_takes_the_objects_of_another_cpu),
	KUNIT_CASE(destroy_takes_the_objects_of_another_cpu),
	KUNIT_CASE(a_cpu_that_goes_offline_gives_its_objects_back),
	KUNIT_CASE(reclaim_takes_the_objects_of_every_cpu),
	KUNIT_CASE(a_request_for_another_node_passes_the_stack),
	KUNIT_CASE(a_guarded_stack_is_left_alone),
	KUNIT_CASE(lockdep_sees_the_guard),
	KUNIT_CASE(drains_race_with_the_owner),
	{}
};

SLOBTEST_SUITE(slob_percpu, cases);
