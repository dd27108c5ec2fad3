#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The guest's init: run /job and reboot, which ends QEMU. The job's standard
# output has a serial port to itself, where kernel messages cannot cut into it.

export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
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
