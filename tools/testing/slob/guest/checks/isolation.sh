#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Trace timers, work items and IPIs while the CPU $ISOLATED uses the allocator, and after it.

stay_on_one_cpu
# isolcpus alone leaves RCU's thread where it started, and every grace period wakes it there.
taskset -p 1 "$(pidof rcu_preempt)" > /dev/null
cd /sys/kernel/debug/tracing || exit
# Only the waits of the isolated CPU for sleeping locks of PREEMPT_RT, whose flag is 8.
echo "flags & 8 && cpu == ${ISOLATED:?}" > events/lock/contention_begin/filter
echo "cpu == $ISOLATED" > events/lock/contention_end/filter
echo "target_cpu == $ISOLATED && cpu != $ISOLATED" > events/sched/sched_waking/filter
for event in timer/timer_start timer/timer_expire_entry workqueue/workqueue_execute_start \
	workqueue/workqueue_execute_end ipi/ipi_send_cpu ipi/ipi_send_cpumask \
	lock/contention_begin lock/contention_end sched/sched_waking; do
	echo 1 > "events/$event/enable"
done
echo 4096 > buffer_size_kb

for _ in 1 2; do
	taskset $((1 << ISOLATED)) hackbench -g 1 -f 2 -l 1000 > /dev/null
	sleep 2
done
# A CPU that never leaves user space must not hold a drain up, or be called on for it.
taskset $((1 << ISOLATED)) sh -c 'hackbench -g 1 -f 2 -l 1000 > /dev/null; while :; do :; done' &
sleep 4
kill $!

echo 0 > tracing_on
section trace grep -E 'slob_drain|ipi_send|contention_|sched_waking' trace
