// SPDX-License-Identifier: GPL-2.0
/*
 * The segregated SLOB's timer and stacks, which would make a verdict depend on the
 * time and on what ran before.
 */

#include <linux/sched.h>
#include <linux/timer.h>

#include "../slob/percpu.h"
#include "slabtest.h"

/* Until the next drain, every call that misses opens a stack. */
void slabtest_open_stacks(void)
{
#ifdef CONFIG_SLOB_PERCPU
	unsigned int cpu;

	/* This ends the pause after reclaim. */
	slob_drain(NULL, false);
	for_each_possible_cpu(cpu)
		for (int i = 0; i < ARRAY_SIZE(slob_fronts); i++)
			WRITE_ONCE(per_cpu(slob_fronts[i], cpu).misses, SLOB_BUSY_MISSES);
#endif
}

/* As if this CPU had missed often since the last drain. During the boot it would not count. */
void slabtest_seem_busy(void)
{
#ifdef CONFIG_SLOB_PERCPU
	WRITE_ONCE(slob_this_front()->misses, SLOB_BUSY_MISSES);
#endif
}

static void restart_timer(void *unused)
{
	clear_bit(0, &slob_idle.drain_due);
	slob_schedule_drain();
}

/* Let the timer run again before the case ends. */
void slobtest_restart_timer(struct kunit *test)
{
	slabtest_undo_now(test, &slob_idle);
}

/* Start a case with nothing kept for later, no stacks, and no drain but those it causes. */
int slobtest_init(struct kunit *test)
{
	int error = slabtest_init(test);

	/* Whoever sets this bit is expected to set the timer, and we do not. */
	while (test_and_set_bit(0, &slob_idle.drain_due)) {
		mod_timer_pending(&slob_idle.timer, jiffies);
		schedule_timeout_uninterruptible(1);
	}
	slabtest_defer(test, restart_timer, &slob_idle);
	slob_drain(NULL, true);
	return error;
}
