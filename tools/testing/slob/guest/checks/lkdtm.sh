#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Run LKDTM's cases $CASES.

crash() { echo "$1" > /sys/kernel/debug/provoke-crash/DIRECT; }

# Several cases expect to get back the object that they have just freed.
stay_on_one_cpu
load lkdtm
for name in ${CASES:?}; do
	provoke "$name" crash "$name"
done
