#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Put in front of every job, since a file of its own would count as Slab.

# Report the memory figures as those of the moment $1.
snapshot()
{
	# Let RCU finish freeing, and fold the per-CPU counters into the totals.
	sleep "${SETTLE_SECONDS:-0.5}"
	[ ! -e /proc/sys/vm/stat_refresh ] || echo 1 > /proc/sys/vm/stat_refresh
	for file in meminfo zoneinfo slabinfo slob_usage; do
		[ -e /proc/$file ] || continue
		echo "@@ $1 $file"
		cat /proc/$file
	done
}
