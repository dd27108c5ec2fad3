#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Plant the bugs $BUGS, one to a line, as guest/modules/slab_plant.c names them.

# A freed object comes back only on the CPU or the node that it went to.
stay_on_one_cpu
load slab_plant
echo "${BUGS:?}" | while read -r bug; do
	provoke "$bug" plant "$bug"
done
