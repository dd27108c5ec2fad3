#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# For boots that only have to reach user space.

true
