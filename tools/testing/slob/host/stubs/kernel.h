/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Included ahead of every source file, in place of all the kernel's headers.
 */
#ifndef HOST_KERNEL_H
#define HOST_KERNEL_H

/* In a patched tree the real mm/slab.h and mm/internal.h lie beside the source. */
#define MM_SLAB_H
#define __MM_INTERNAL_H

#include "base.h"
#include "log.h"
#include "list.h"
#include "lock.h"
#include "gfp.h"
#include "node.h"
#include "cpu.h"
#include "page.h"
#include "callbacks.h"
#ifdef CONFIG_SLOB_USAGE
#include "usage.h"
#endif
#include "debuggers.h"
#include "common.h"
#include "memcg.h"
#ifdef CONFIG_SLOB_EXTENDED_API
#include "extended_api.h"
#endif

#endif
