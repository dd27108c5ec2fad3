# SPDX-License-Identifier: GPL-2.0
#
# The segregated SLOB, apart from its core in mm/slob.c.

# The allocator touches free objects, and its coverage does not follow from a
# system call's input.
KASAN_SANITIZE := n
KCOV_INSTRUMENT := n

obj-y := bulk.o cache.o kmalloc.o page.o shared.o size_classes.o spare.o

obj-$(CONFIG_SLOB_PERCPU) += percpu.o
obj-$(CONFIG_NUMA) += numa.o
obj-$(CONFIG_SLAB_FREELIST_HARDENED) += check.o
obj-$(CONFIG_SLAB_FREELIST_RANDOM) += random.o
obj-$(CONFIG_HARDENED_USERCOPY) += usercopy.o
obj-$(CONFIG_SLOB_DEBUG) += check.o debug.o debug_setup.o
obj-$(CONFIG_SLAB_OBJ_EXT) += obj_ext.o
obj-$(CONFIG_KASAN) += kasan.o
obj-$(CONFIG_SLOB_USAGE) += usage.o
obj-$(CONFIG_SLOB_RECORD) += record.o
