#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Ends every job in this folder, and is the whole job of a KUnit boot.

# PREEMPT_RT leaves the console to this thread, and a reboot drops what it has not printed yet.
# Detaching the console waits for it.
if busybox grep -qsx pr/legacy /proc/[0-9]*/comm; then
	read -r console < /sys/class/tty/console/active
	echo N > "/sys/class/tty/$console/console"
fi
