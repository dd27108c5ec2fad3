#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Trace timers, work items and IPIs while the CPU $ISOLATED uses the allocator, and after it.

stay_on_one_cpu
# isolcpus alone leaves RCU's thread where it started, and every grace period wakes it there.
taskset -p 1 "$(pidof rcu_preempt)" > /dev/null
cd /sys/kernel/debug/tracing || exit
echo 0 > tracing_on
# The default clock does not order the events of different CPUs.
echo mono > trace_clock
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
echo 1 > tracing_on

# After each drain, the first CPU to keep something sets the timer, and this shell's CPU
# does so whenever it starts a program. So the shell only waits, while the isolated CPU
# works through as many drains as it takes to be first twice.
# shellcheck disable=SC2016
taskset $((1 << ISOLATED)) sh -ec 'for _ in $(seq 100); do
	hackbench -g 1 -f 2 -l 1000 > /dev/null
	[ "$(grep -c "timer_start.*slob_drain" "$0")" -lt 2 ] || break
done' "per_cpu/cpu$ISOLATED/trace"

# A CPU that never leaves user space must not hold a drain up, or be called on for it.
drains() { grep -c 'execute_end.*slob_drain' trace; }
mkfifo /tmp/spinning
taskset $((1 << ISOLATED)) sh -ec 'exec 3> /tmp/spinning
	hackbench -g 1 -f 2 -l 1000 > /dev/null
	echo >&3
	while :; do :; done' &
read -r _ < /tmp/spinning
# The first drain to end may have begun before the spin.
before=$(drains)
for _ in $(seq 60); do
	ended=$(($(drains) - before))
	[ $ended -lt 2 ] || break
	# This CPU's stacks give the next drain a grace period to wait for.
	hackbench -g 1 -f 2 -l 50 > /dev/null
	sleep 0.5
done
kill $!

echo 0 > tracing_on
section 'drains during the spin' echo "$ended"
section trace grep -E 'slob_drain|ipi_send|contention_|sched_waking' trace
