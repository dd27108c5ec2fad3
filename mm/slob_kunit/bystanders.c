// SPDX-License-Identifier: GPL-2.0
/*
 * The rest of the system, which allocates, frees and reclaims while a case runs.
 */

#include <linux/async.h>
#include <linux/initrd.h>
#include <linux/kernel_stat.h>
#include <linux/kthread.h>
#include <linux/mmzone.h>
#include <linux/nodemask.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include "slabtest.h"

/*
 * The suites start while the initramfs is still being unpacked, and an earlier
 * case may have woken kswapd, which takes spares and lent slabs away.
 */
void slabtest_wait_for_bystanders(void)
{
	int nid;

	wait_for_initramfs();
	async_synchronize_full();
	for_each_node_state(nid, N_MEMORY)
		while (!wq_has_sleeper(&NODE_DATA(nid)->kswapd_wait))
			schedule_timeout_uninterruptible(1);
}

/* Rises whenever another task or a soft interrupt starts to run, on any CPU. */
static u64 count_activity(void)
{
	u64 count = nr_context_switches();
	int cpu;

	for_each_online_cpu(cpu)
		for (int kind = 0; kind < NR_SOFTIRQS; kind++)
			count += kstat_softirqs_cpu(kind, cpu);
	return count;
}

static void note_if_busy(void *busy)
{
	if (!is_idle_task(current) || in_serving_softirq())
		WRITE_ONCE(*(bool *)busy, true);
}

struct slabtest_attempt slabtest_begin_attempt(void)
{
	struct slabtest_attempt attempt = { .activity = count_activity() };

	/* The count misses whatever had started to run already. */
	smp_call_function(note_if_busy, &attempt.others_busy, true);
	return attempt;
}

/*
 * Whether a bystander may be to blame for the failure of @attempt. A case repeats
 * such an attempt, until one succeeds, one fails undisturbed, or KUnit times out.
 */
bool slabtest_was_disturbed(struct slabtest_attempt attempt)
{
	return (attempt.others_busy || count_activity() != attempt.activity) &&
	       !kthread_should_stop();
}
