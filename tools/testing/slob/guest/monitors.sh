#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Show /proc/slabinfo as it is, and as procps reads it.

echo '@@ slabinfo'
cat /proc/slabinfo
echo '@@ slabtop'
slabtop -o
echo '@@ vmstat'
vmstat -m
