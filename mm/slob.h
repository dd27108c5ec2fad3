/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of the segregated SLOB share. mm/slob.c has the overview.
 */
#ifndef MM_SLOB_H
#define MM_SLOB_H

#include <linux/mm.h>
#include <linux/slab.h>

#include "slab.h"
#include "slob_compat.h"

/* Empty slabs that a node may hold, over all caches. */
#define SLOB_SPARES	4

/* slob.c */
void *slob_alloc(struct kmem_cache *s, gfp_t gfp, int node);
void slob_free(struct slab *slab, void *object);
void *slob_take(struct kmem_cache *s, gfp_t gfp, int nid);
void *slob_grow(struct kmem_cache *s, gfp_t gfp, int node);
struct slab *slob_drop_spare(struct slob_node *n);

/* slob_cache.c */
int slob_init_cache(struct kmem_cache *s, slab_flags_t flags, int link_offset);

/* slob_page.c */
struct page *slob_alloc_pages(gfp_t gfp, unsigned int order, int node);
struct slab *slob_new_slab(struct kmem_cache *s, gfp_t gfp, int node);
void slob_release_slab(struct slab *slab);

/* slob_spare.c */
int slob_spares_init(void);
void slob_spare_admit(struct slob_node *n, int nid);
void slob_spare_forget(struct slob_node *n, int nid);

/* slob_numa.c */
void *slob_alloc_numa(struct kmem_cache *s, gfp_t gfp, int node);

/* Passed to slob_init_cache() when the cache's user names no place. */
#define SLOB_LINK_ANYWHERE	(-1)

static inline struct slob_node *slob_node(struct kmem_cache *s, int nid)
{
	return &s->node[IS_ENABLED(CONFIG_NUMA) ? nid : 0];
}

/* Capped by the width of the counters in struct slab. */
static inline unsigned int slob_slots(const struct kmem_cache *s, unsigned int order)
{
	return min_t(unsigned long, (PAGE_SIZE << order) / s->size, U16_MAX);
}

/* The cache, never the caller, decides on the zone and the migrate type. */
static inline gfp_t slob_cache_gfp(const struct kmem_cache *s)
{
	gfp_t gfp = __GFP_COMP;

	if (s->flags & SLAB_CACHE_DMA)
		gfp |= GFP_DMA;
	if (s->flags & SLAB_CACHE_DMA32)
		gfp |= GFP_DMA32;
	if (s->flags & SLAB_RECLAIM_ACCOUNT)
		gfp |= __GFP_RECLAIMABLE;
	return gfp;
}

/* For an attempt that has a fallback: no reclaim, no reserves, no noise. */
static inline gfp_t slob_optional_gfp(gfp_t gfp)
{
	return (gfp & (__GFP_HARDWALL | __GFP_THISNODE)) | __GFP_NOWARN | __GFP_NOMEMALLOC;
}

/*
 * The core knows the layout of a slab only through the four seams below.
 *
 * Seam 1: from an address to its slab, and so to its cache. Returns NULL for
 * a kmalloc block that came straight from the page allocator.
 */
static __always_inline struct slab *slob_slab_of(const void *object)
{
	return virt_to_slab(object);
}

/* Seam 2: the link that chains free slots. */
static __always_inline void *slob_get_link(const struct kmem_cache *s, void *object)
{
	return *(void **)(object + s->link_offset);
}

static __always_inline void slob_set_link(const struct kmem_cache *s, void *object, void *next)
{
	*(void **)(object + s->link_offset) = next;
}

/*
 * Seam 3: the order of fresh slots. @left counts down to 0 over the life of
 * a slab, and each value has to give another slot.
 */
static __always_inline void *slob_fresh_slot(const struct kmem_cache *s,
					     const struct slab *slab, unsigned int left)
{
	return slab_address(slab) + left * s->size;
}

/* Seam 4, the allocate and free hooks, is in slob_hooks.h. */

/* Free whatever kfree() accepts. */
static __always_inline void slob_free_any(void *object)
{
	struct slab *slab;

	if (unlikely(ZERO_OR_NULL_PTR(object)))
		return;

	slab = slob_slab_of(object);
	if (likely(slab))
		slob_free(slab, object);
	else
		slob_free_large(object);
}

#endif /* MM_SLOB_H */
