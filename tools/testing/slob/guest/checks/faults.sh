#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Put each kind of fault on a loaded kernel for $PHASE_SECONDS, in $ROUNDS rounds or as
# many as fill $SECONDS_IN_ALL. Every round counts what it did, and reports Slab once it has
# cleaned up.

group=/sys/fs/cgroup/load
debug=/sys/kernel/debug
churn=/sys/module/slab_churn/parameters
state=$(memory_module)
many=1000000000

now() { cut -d . -f 1 /proc/uptime; }

# Run a command at least twice, and for $PHASE_SECONDS. Report how often as $1.
repeat()
{
	name=$1 count=0 end=$(($(now) + ${PHASE_SECONDS:?}))
	shift
	while [ $count -lt 2 ] || [ "$(now)" -lt $end ]; do
		"$@"
		count=$((count + 1))
	done
	echo "$name $count"
}

# Run the shell command $1 over and over. It may fail, hang or be killed.
keep_running()
{
	(
		echo 0 > $group/cgroup.procs
		echo 0 > /proc/self/oom_score_adj
		while :; do
			timeout -s KILL 10 sh -c "$1" || true
		done
	) > /dev/null 2>&1 &
}

start_load()
{
	mkdir $group
	mount -t tmpfs none /tmp
	# With the task filter on, only these tasks see injected faults.
	join='echo 1 > /proc/self/make-it-fail'
	keep_running "$join; hackbench -g 1 -f 3 -l 30; hackbench -p -T -g 1 -f 3 -l 30"
	keep_running "$join; cp -a /bin/[a-h]* /tmp; ls -lR /proc/self/ /tmp; rm -r /tmp/*"
	keep_running "$join; cat /proc/slabinfo; ping -c 3 -A -s 20000 127.0.0.1"
	load slab_churn
}

stop_load()
{
	echo "caches $(cat $churn/caches)"
	rmmod slab_churn
	echo 1 > $group/cgroup.kill
	wait
	until rmdir $group 2> /dev/null; do
		sleep 1
	done
	umount /tmp
}

# A task of the load may be in the middle of reporting a failed allocation. It freezes
# only on its way out of the kernel.
wait_for_reports()
{
	echo 1 > $group/cgroup.freeze
	until grep -q 'frozen 1' $group/cgroup.events; do
		sleep 0.1
	done
	echo 0 > $group/cgroup.freeze
}

inject()
{
	echo $many > "$debug/$1/times"
	echo "$2" > "$debug/$1/probability"
	echo Y > $churn/may_fail
	sleep "$PHASE_SECONDS"
	while [ "$(cat "$debug/$1/times")" = $many ]; do
		sleep 1
	done
	echo 0 > "$debug/$1/probability"
	wait_for_reports
	echo N > $churn/may_fail
	echo "$1 $((many - $(cat "$debug/$1/times")))"
}

hog_beside_load()
{
	hog || true
	wait_for_reports
}

out_of_memory()
{
	provoke oom hog_beside_load
}

cycle_cpus()
{
	for value in 0 1; do
		for cpu in /sys/devices/system/cpu/cpu[1-9]; do
			echo $value > "$cpu/online"
		done
	done
}

cycle_memory()
{
	echo online_movable > "$state"
	sleep 1
	# A child that ends would interrupt the write.
	(echo offline > "$state")
}

# LKDTM has caches of its own, with constructors and with a usercopy whitelist.
cycle_modules()
{
	load lkdtm
	load slab_probe
	probe hold probe-held 100
	rmmod lkdtm slab_probe
}

report_slab()
{
	load slab_probe
	# Each pass frees what the one before let go of, after a grace period.
	for _ in 1 2 3; do
		echo 3 > /proc/sys/vm/drop_caches
		sleep 2
		probe wait-for-rcu probe-rcu
	done
	probe flush-quarantine probe-flush
	rmmod slab_probe
	snapshot "$1"
}

# One hog can draw two OOM kills, and the second must not end this shell.
echo -1000 > /proc/self/oom_score_adj
ip link set lo up
for kind in failslab fail_page_alloc; do
	echo 0 > $debug/$kind/verbose
	echo N > $debug/$kind/ignore-gfp-wait
	echo Y > $debug/$kind/task-filter
done
echo N > $debug/fail_page_alloc/ignore-gfp-highmem
echo 0 > $debug/fail_page_alloc/min-order

report_slab boot
round=0 last=$(($(now) + ${SECONDS_IN_ALL:?}))
while [ $round -lt "${ROUNDS:?}" ] || [ "$(now)" -lt $last ]; do
	round=$((round + 1))
	echo "@@ round $round"
	start_load
	provoke injected inject failslab 2
	provoke injected inject fail_page_alloc 2
	repeat oom out_of_memory
	repeat cpus cycle_cpus
	repeat memory cycle_memory
	repeat modules cycle_modules
	stop_load
	report_slab $round
done
section lockdep cat /proc/lockdep_stats
