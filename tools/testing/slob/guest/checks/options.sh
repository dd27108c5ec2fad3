#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Show the options at work that draw no report.

group=/sys/fs/cgroup/holder
failslab=/sys/kernel/debug/failslab

accounts()
{
	# Reading memory.stat folds in the CPUs' counts only if they are large, and this always.
	cat $group/cpu.stat > /dev/null
	section "$1 memory.stat" cat $group/memory.stat
	section "$1 memory.current" cat $group/memory.current
	[ ! -e /proc/allocinfo ] || section "$1 allocinfo" grep slab_probe /proc/allocinfo
}

# Each CPU that charges the cgroup keeps a stock, which counts in memory.current.
stay_on_one_cpu
load slab_probe
section slabinfo cat /proc/slabinfo
provoke order probe order probe-order
provoke dump probe dump probe-dump 5

mkdir $group
accounts before
(echo 0 > $group/cgroup.procs && probe hold probe-held "${HELD:?}")
accounts held

echo -1 > $failslab/times
echo 0 > $failslab/verbose
echo N > $failslab/ignore-gfp-wait
echo Y > $failslab/task-filter
echo 100 > $failslab/probability
provoke spared probe try probe-held 0
provoke failed probe try probe-held 1
echo 0 > $failslab/probability

probe release probe-held
probe flush-quarantine probe-flush
accounts released
