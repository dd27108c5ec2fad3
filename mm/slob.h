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

/* The width of slob_slab.fresh. */
#define SLOB_MAX_SLOTS	S16_MAX

/* A shared page is handed out in granules, one for each bit of its map. */
#define SLOB_GRANULES	64
#define SLOB_GRANULE	(PAGE_SIZE / SLOB_GRANULES)

/* The last bytes of a small slab. */
struct slob_small {
	u16 slots;
	u16 granules;
	struct slob_slab slab;
};

/* slob.c */
void *slob_alloc(struct kmem_cache *s, gfp_t gfp, int node);
void slob_free(struct slab *page, void *object);
void *slob_take(struct kmem_cache *s, gfp_t gfp, int nid);
void *slob_grow(struct kmem_cache *s, gfp_t gfp, int node);
struct slob_slab *slob_drop_spare(struct slob_node *n);

/* slob_cache.c */
slab_flags_t slob_cache_flags(slab_flags_t flags, const char *name);
int slob_init_cache(struct kmem_cache *s, slab_flags_t flags, int link_offset);
struct kmem_cache *slob_create_boot_cache(const char *name, unsigned int size,
					  slab_flags_t flags);

/* slob_page.c */
struct page *slob_alloc_pages(gfp_t gfp, unsigned int order, int node);
struct slob_slab *slob_new_slab(struct kmem_cache *s, gfp_t gfp, int node);
void slob_release_slab(struct slob_slab *slab);

/* slob_shared.c */
extern struct kmem_cache *slob_shared;	/* owns the shared pages; NULL if sharing is off */
void slob_shared_init(void);
bool slob_may_share(const struct kmem_cache *s);
unsigned int slob_next_granules(struct kmem_cache *s, int nid);
struct slob_slab *slob_carve(struct kmem_cache *s, unsigned int granules, int nid);
struct slob_slab *slob_carve_new(struct kmem_cache *s, unsigned int granules, struct slab *page);
struct slab *slob_uncarve(struct slob_slab *slab);
struct slob_slab *slob_small_at(struct slab *page, const void *object);
void slob_small_info(struct kmem_obj_info *info, struct slab *page);

/* slob_kmalloc.c */
void slob_create_finer_classes(void);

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

/* One page would leave over 1/16 unused, and two hold more slots together than apart. */
static inline bool slob_wants_two_pages(unsigned int size)
{
	unsigned int tail = PAGE_SIZE % size;

	return tail > PAGE_SIZE / 16 && 2 * tail >= size;
}

static inline unsigned int slob_slots_in(const struct kmem_cache *s, unsigned long bytes)
{
	return min_t(unsigned long, bytes / s->size, SLOB_MAX_SLOTS);
}

/*
 * slab->small shares its word with a counter. So the next five need the slab's
 * lock, unless the slab is new or retired.
 */
static __always_inline struct slob_small *slob_as_small(const struct slob_slab *slab)
{
	return container_of(slab, struct slob_small, slab);
}

/* The pages that a slab owns or lies in. */
static __always_inline struct slab *slob_page(const struct slob_slab *slab)
{
	return slab->small ? virt_to_slab(slab) : container_of(slab, struct slab, own);
}

static __always_inline unsigned long slob_bytes(const struct slob_slab *slab)
{
	if (slab->small)
		return slob_as_small(slab)->granules * SLOB_GRANULE;
	return slab_size(slob_page(slab));
}

static __always_inline void *slob_first_slot(const struct slob_slab *slab)
{
	if (slab->small)
		return (void *)(slob_as_small(slab) + 1) - slob_bytes(slab);
	return slab_address(slob_page(slab));
}

static inline unsigned int slob_slots(const struct slob_slab *slab)
{
	if (slab->small)
		return slob_as_small(slab)->slots;
	return slob_slots_in(slab->slab_cache, slob_bytes(slab));
}

/* The one of @slots slots from @first that @address points into, or NULL. */
static inline void *slob_slot_around(const struct kmem_cache *s, void *first, unsigned int slots,
				     const void *address)
{
	unsigned long slot = (unsigned long)(address - first) / s->size;

	return slot < slots ? first + slot * s->size : NULL;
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
 * Seam 1: from an object, and virt_to_slab() of it, to its slab and so to its
 * cache.
 */
static __always_inline struct slob_slab *slob_slab_of(struct slab *page, const void *object)
{
	return unlikely(page->slab_cache == slob_shared) ? slob_small_at(page, object) : &page->own;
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
					     const struct slob_slab *slab, unsigned int left)
{
	return slob_first_slot(slab) + left * s->size;
}

/* Seam 4, the allocate and free hooks, is in slob_hooks.h. */

/* Free whatever kfree() accepts. */
static __always_inline void slob_free_any(void *object)
{
	struct slab *page;

	if (unlikely(ZERO_OR_NULL_PTR(object)))
		return;

	page = virt_to_slab(object);
	if (likely(page))
		slob_free(page, object);
	else
		slob_free_large(object);
}

#endif /* MM_SLOB_H */
