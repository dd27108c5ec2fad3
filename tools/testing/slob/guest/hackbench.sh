#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Report memory, run hackbench, and report memory again.

# Sets $now to the clock in nanoseconds, without starting a process.
read_clock()
{
	while read -r word _ now _ && [ "$word" != now ]; do :; done < /proc/timer_list
}

snapshot boot

eval "set -- /bin/hackbench ${HACKBENCH_ARGUMENTS?}"
[ -z "$PERF_EVENTS" ] || set -- /bin/perf stat -x , -o /perf.csv -e "$PERF_EVENTS" "$@"
# It adds the sections of the peak to what hackbench prints.
[ ! -e /bin/watch ] || set -- /bin/watch "$@"

read_clock
start=$now
"$@" > /hackbench.txt || {
	cat /hackbench.txt >&2
	exit 1
}
read_clock

printf '@@ nanoseconds\n%s\n@@ hackbench\n' $((now - start))
cat /hackbench.txt
if [ -n "$PERF_EVENTS" ]; then
	echo '@@ perf'
	cat /perf.csv
fi

snapshot after
