#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Put in front of every job, since a file of its own would count as Slab.

# slob_usage adds up to Slab only if no process starts or ends between the two
# readings, so a kernel that has it sleeps and copies within the shell.
if [ -e /proc/slob_usage ]; then
	settle()
	{
		# shellcheck disable=SC3045 # busybox has it
		read -r -t 1 _ < /dev/console || true
	}
	copy()
	{
		while IFS= read -r line; do
			printf '%s\n' "$line"
		done < "$1"
	}
else
	settle() { sleep "${SETTLE_SECONDS:-0.5}"; }
	copy() { cat "$1"; }
fi

# Report the memory figures as those of the moment $1.
snapshot()
{
	# Let RCU finish freeing, and fold the per-CPU counters into the totals.
	settle
	[ ! -e /proc/sys/vm/stat_refresh ] || echo 1 > /proc/sys/vm/stat_refresh
	for file in meminfo slob_usage zoneinfo slabinfo; do
		[ -e /proc/$file ] || continue
		echo "@@ $1 $file"
		copy /proc/$file
	done
}
