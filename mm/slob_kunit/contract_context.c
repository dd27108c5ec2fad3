// SPDX-License-Identifier: GPL-2.0
/*
 * The contexts that may allocate and free. Each case takes and gives back
 * several slabs, so that lockdep sees the slow paths too.
 */

#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/irqflags.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>
#include <linux/timer.h>

#include "slabtest.h"

#define OBJECTS		32
#define GFP_NO_SLEEP	(GFP_ATOMIC | __GFP_NOWARN)

static struct slabtest_batch *batch_of_pages(struct kunit *test)
{
	return slabtest_batch(test, slabtest_cache(test, PAGE_SIZE, 0), OBJECTS);
}

static bool fill_and_free(struct slabtest_batch *batch)
{
	bool filled = slabtest_try_fill(batch, GFP_NO_SLEEP, NUMA_NO_NODE);

	slabtest_free(batch);
	return filled;
}

static void need_non_rt(struct kunit *test)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		kunit_skip(test, "PREEMPT_RT forbids this context");
}

static void under_a_spinlock_and_rcu(struct kunit *test)
{
	struct slabtest_batch *batch = batch_of_pages(test);
	static DEFINE_SPINLOCK(lock);
	bool served;

	rcu_read_lock();
	spin_lock(&lock);
	served = fill_and_free(batch);
	spin_unlock(&lock);
	rcu_read_unlock();

	KUNIT_EXPECT_TRUE(test, served);
}

/* Early boot counts on this, and on the same for bulk calls. */
static void disabled_interrupts_stay_disabled(struct kunit *test)
{
	struct slabtest_batch *batch = batch_of_pages(test);
	bool served, stayed_off;
	unsigned long flags;

	need_non_rt(test);
	local_irq_save(flags);
	served = fill_and_free(batch);
	stayed_off = irqs_disabled();
	local_irq_restore(flags);

	KUNIT_EXPECT_TRUE(test, served);
	KUNIT_EXPECT_TRUE(test, stayed_off);
}

static void bulk_calls_leave_interrupts_disabled(struct kunit *test)
{
	struct slabtest_batch *batch = batch_of_pages(test);
	bool served, stayed_off;
	unsigned long flags;

	need_non_rt(test);
	if (!SLABTEST_BULK_SAVES_IRQS)
		kunit_skip(test, "bulk calls need interrupts enabled in this kernel");

	local_irq_save(flags);
	served = slabtest_try_bulk(batch, GFP_NO_SLEEP);
	if (served)
		slabtest_free_bulk(batch);
	stayed_off = irqs_disabled();
	local_irq_restore(flags);

	KUNIT_EXPECT_TRUE(test, served);
	KUNIT_EXPECT_TRUE(test, stayed_off);
}

struct interrupt_job {
	struct timer_list soft;
	struct hrtimer hard;
	struct slabtest_batch *batch;
	struct completion done;
	bool served;
};

static void run_in_softirq(struct timer_list *timer)
{
	struct interrupt_job *job = container_of(timer, struct interrupt_job, soft);

	job->served = in_serving_softirq() && fill_and_free(job->batch);
	complete(&job->done);
}

static void in_a_soft_interrupt(struct kunit *test)
{
	struct interrupt_job job = { .batch = batch_of_pages(test) };

	init_completion(&job.done);
	timer_setup_on_stack(&job.soft, run_in_softirq, 0);
	mod_timer(&job.soft, jiffies);
	wait_for_completion(&job.done);
	timer_delete_sync(&job.soft);
	timer_destroy_on_stack(&job.soft);

	KUNIT_EXPECT_TRUE(test, job.served);
}

static enum hrtimer_restart run_in_hardirq(struct hrtimer *timer)
{
	struct interrupt_job *job = container_of(timer, struct interrupt_job, hard);

	job->served = in_hardirq() && fill_and_free(job->batch);
	complete(&job->done);
	return HRTIMER_NORESTART;
}

static void in_a_hard_interrupt(struct kunit *test)
{
	struct interrupt_job job = { .batch = batch_of_pages(test) };

	need_non_rt(test);
	init_completion(&job.done);
	/* Not HRTIMER_MODE_HARD, which tells lockdep that it would be hard on RT too. */
	hrtimer_setup_on_stack(&job.hard, run_in_hardirq, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	hrtimer_start(&job.hard, NSEC_PER_MSEC, HRTIMER_MODE_REL);
	wait_for_completion(&job.done);
	hrtimer_cancel(&job.hard);
	destroy_hrtimer_on_stack(&job.hard);

	KUNIT_EXPECT_TRUE(test, job.served);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(under_a_spinlock_and_rcu),
	KUNIT_CASE(disabled_interrupts_stay_disabled),
	KUNIT_CASE(bulk_calls_leave_interrupts_disabled),
	KUNIT_CASE(in_a_soft_interrupt),
	KUNIT_CASE(in_a_hard_interrupt),
	{}
};

SLABTEST_SUITE(slab_contract_context, cases);
