#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The guest's init: run /job and reboot, which ends QEMU. The job's standard
# output has a serial port to itself, where kernel messages cannot cut into it.

export PATH=/bin
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
# With one of its tasks killed, hackbench would wait for ever.
echo 1 > /proc/sys/vm/panic_on_oom

set -a
# shellcheck source=/dev/null
. /settings
{
	sh -e /job
	printf '@@ exit\n%s\n' $?
} > "/dev/${REPORT_PORT:?}"
reboot -f
