#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Put in front of every job in this folder.

busybox --install -s /bin
mount -t debugfs none /sys/kernel/debug
mount -t cgroup2 none /sys/fs/cgroup
echo +memory > /sys/fs/cgroup/cgroup.subtree_control
mkdir /tmp
mount -t tmpfs none /tmp

# Run a command that may draw reports. harness/guest/console.py files them under the name $1.
provoke()
{
	echo "<4>provoking: $1" > /dev/kmsg
	shift
	echo 0 > /proc/sys/kernel/panic_on_oops
	# An oops ends the process.
	("$@") || echo "<4>provoked status $?" > /dev/kmsg
	echo 1 > /proc/sys/kernel/panic_on_oops
	echo '<4>provoking ends' > /dev/kmsg
}

load() { module=$1 && shift && insmod "/files/$module.ko" "$@"; }
plant() { echo "$*" > /sys/module/slab_plant/parameters/run; }
probe() { echo "$*" > /sys/module/slab_probe/parameters/run; }

# For a job whose result depends on the CPU or the node that its commands happen to run on.
stay_on_one_cpu() { taskset -p 1 $$ > /dev/null; }

# Report what a command prints as the section $1.
section()
{
	echo "@@ $1"
	shift
	"$@"
}

# Touch memory until the OOM killer ends this process.
hog()
{
	echo 0 > /proc/sys/vm/panic_on_oom
	echo 1 > /proc/sys/vm/overcommit_memory
	sh -c 'echo 1000 > /proc/self/oom_score_adj
		exec dd if=/dev/zero of=/dev/null bs=2000M count=1'
}

# Find the memory module of tests/helpers/checks.py, which starts offline.
memory_module()
{
	grep -l offline /sys/devices/system/memory/memory*/state
}
