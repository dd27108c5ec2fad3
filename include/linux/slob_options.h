/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Options that need help from the slab allocator, which the segregated SLOB
 * does not give. A Kconfig dependency would switch them off without a word,
 * and nobody should lose hardening or accounting that way.
 */
#ifndef _LINUX_SLOB_OPTIONS_H
#define _LINUX_SLOB_OPTIONS_H

#ifdef CONFIG_SLOB_SEGREGATED

#ifdef CONFIG_MEMCG
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_MEMCG: turn one of them off"
#endif
#ifdef CONFIG_MEM_ALLOC_PROFILING
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_MEM_ALLOC_PROFILING: turn one of them off"
#endif
#ifdef CONFIG_SLAB_FREELIST_HARDENED
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_SLAB_FREELIST_HARDENED: turn one of them off"
#endif
#ifdef CONFIG_SLAB_FREELIST_RANDOM
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_SLAB_FREELIST_RANDOM: turn one of them off"
#endif
#ifdef CONFIG_SLAB_BUCKETS
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_SLAB_BUCKETS: turn one of them off"
#endif
#ifdef CONFIG_RANDOM_KMALLOC_CACHES
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_RANDOM_KMALLOC_CACHES: turn one of them off"
#endif
#ifdef CONFIG_HARDENED_USERCOPY
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_HARDENED_USERCOPY: turn one of them off"
#endif
#ifdef CONFIG_KASAN
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_KASAN: turn one of them off"
#endif
#ifdef CONFIG_KCSAN
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_KCSAN: turn one of them off"
#endif
#ifdef CONFIG_KFENCE
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_KFENCE: turn one of them off"
#endif
#ifdef CONFIG_KMSAN
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_KMSAN: turn one of them off"
#endif
#ifdef CONFIG_DEBUG_KMEMLEAK
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_DEBUG_KMEMLEAK: turn one of them off"
#endif
#ifdef CONFIG_DEBUG_OBJECTS
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_DEBUG_OBJECTS: turn one of them off"
#endif
#ifdef CONFIG_FAILSLAB
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_FAILSLAB: turn one of them off"
#endif
#ifdef CONFIG_SLUB_DEBUG_ON
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_SLUB_DEBUG_ON: turn one of them off"
#endif
#ifdef CONFIG_DEBUG_SLAB
#error "CONFIG_SLOB_SEGREGATED does not support CONFIG_DEBUG_SLAB: turn one of them off"
#endif

#endif /* CONFIG_SLOB_SEGREGATED */

#endif /* _LINUX_SLOB_OPTIONS_H */
