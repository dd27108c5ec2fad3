/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: the vector in which memory cgroups and allocation profiling
 * keep a record for each object of a page. It is made at its first use.
 */
#ifndef MM_SLOB_EXTENSION_H
#define MM_SLOB_EXTENSION_H

#include "slob.h"

#ifdef CONFIG_MEM_ALLOC_PROFILING
void slob_tag_alloc(struct kmem_cache *s, void *object, gfp_t gfp);
void slob_tag_free(struct kmem_cache *s, struct slab *page, void *object);
#else
static inline void slob_tag_alloc(struct kmem_cache *s, void *object, gfp_t gfp) {}
static inline void slob_tag_free(struct kmem_cache *s, struct slab *page, void *object) {}
#endif

/* Accounted requests go to other kmalloc caches, so these never need a vector. */
static inline bool slob_is_never_charged(const struct kmem_cache *s)
{
	slab_flags_t kinds = SLAB_KMALLOC | SLAB_ACCOUNT | SLAB_RECLAIM_ACCOUNT | SLAB_CACHE_DMA;

	return (s->flags & kinds) == SLAB_KMALLOC;
}

/* Whether small slabs of @s go together with the vector of a shared page. */
static inline bool slob_suits_shared_vector(const struct kmem_cache *s)
{
	if (!IS_ENABLED(CONFIG_MEMCG))
		return true;
	/* A vector that lay in a shared page could keep that very page alive. */
	if (slob_is_never_charged(s))
		return s->object_size != SLOB_GRANULES * SLOB_EXTENSION_BYTES;
	/* There is one record for each granule. */
	return s->size >= SLOB_GRANULE;
}

#endif /* MM_SLOB_EXTENSION_H */
