/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that differs between the kernel lines is here and in slob_compat.c. The
 * rest of the segregated SLOB is written against 6.12.
 */
#ifndef MM_SLOB_COMPAT_H
#define MM_SLOB_COMPAT_H

#include <linux/shrinker.h>
#include <linux/slab.h>
#include <linux/swap.h>

#include "slab.h"

/* Allocation profiling renamed the entry points, and tells the lines apart. */
#ifdef alloc_hooks

#define SLOB_LINUX_6_12

void slob_free_large(void *object);

static inline void slob_credit_reclaim(unsigned long pages)
{
	mm_account_reclaimed_pages(pages);
}

static inline void slob_create_kmalloc_caches(void)
{
	create_kmalloc_caches();
}

/* The DMA API takes blocks of a few cache lines to be aligned, whatever kmalloc() promises. */
#define SLOB_CLASS_ALIGN	ARCH_DMA_MINALIGN
#define SLOB_KEEP_APART		SLAB_NO_MERGE

static inline struct kmem_cache *slob_kmalloc_cache(size_t size, gfp_t gfp)
{
	return kmalloc_slab(size, NULL, gfp, 0);
}

#define slob_shrinker_alloc	shrinker_alloc
#define slob_shrinker_register	shrinker_register

#else /* Linux 6.1 */

#define kmem_cache_alloc_noprof		kmem_cache_alloc
#define kmem_cache_alloc_lru_noprof	kmem_cache_alloc_lru
#define kmem_cache_alloc_node_noprof	kmem_cache_alloc_node
#define kmem_cache_alloc_bulk_noprof	kmem_cache_alloc_bulk

static inline void slob_free_large(void *object)
{
	free_large_kmalloc(virt_to_folio(object), object);
}

static inline void slob_credit_reclaim(unsigned long pages)
{
	if (current->reclaim_state)
		current->reclaim_state->reclaimed_slab += pages;
}

static inline void slob_create_kmalloc_caches(void)
{
	create_kmalloc_caches(0);
}

#define SLOB_CLASS_ALIGN	ARCH_KMALLOC_MINALIGN
/* There is no SLAB_NO_MERGE, and this is the flag that has its effect. */
#define SLOB_KEEP_APART		SLAB_NOLEAKTRACE

static inline struct kmem_cache *slob_kmalloc_cache(size_t size, gfp_t gfp)
{
	return kmalloc_slab(size, gfp);
}

struct shrinker *slob_shrinker_alloc(unsigned int flags, const char *name);
#define slob_shrinker_register	register_shrinker_prepared

#endif

#endif /* MM_SLOB_COMPAT_H */
