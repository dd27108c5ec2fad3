/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of the segregated SLOB share. mm/slob.c has the overview.
 */
#ifndef MM_SLOB_H
#define MM_SLOB_H

#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "../slab.h"
#include "compat.h"

/* Empty slabs that a node may hold, over all caches. */
#define SLOB_SPARES	4

/* The width of slob_slab.fresh. */
#define SLOB_MAX_SLOTS	S16_MAX

/* The last bytes of a small slab. */
struct slob_small {
	u16 slots;
	u16 granules;
	struct slob_slab slab;
};

/* A slot that was taken under a lock. */
struct slob_slot {
	void *object;	/* NULL if there was none */
	bool unconstructed;
	bool damaged;	/* its link was */
};

/* What only some options want to know of an allocation. Without them it is empty. */
struct slob_call {
#ifdef CONFIG_KFENCE
	size_t request;
#endif
#ifdef CONFIG_MEMCG
	struct list_lru *lru;
#endif
};

static __always_inline struct slob_call slob_call(size_t request, struct list_lru *lru)
{
	return (struct slob_call) {
#ifdef CONFIG_KFENCE
		.request = request,
#endif
#ifdef CONFIG_MEMCG
		.lru = lru,
#endif
	};
}

/* slob.c */
void *slob_alloc(struct kmem_cache *s, gfp_t gfp, int node, struct slob_call call);
void slob_free(struct slab *page, void *object);
void slob_free_run(struct slab *page, struct slob_slab *slab, void *first, void *last,
		   unsigned int count);
void *slob_alloc_slow(struct kmem_cache *s, gfp_t gfp, int node);
void *slob_take(struct kmem_cache *s, gfp_t gfp, int nid);
void *slob_grow(struct kmem_cache *s, gfp_t gfp, int node);
struct slob_slab *slob_drop_spare(struct slob_node *n);

/* slob_cache.c */
slab_flags_t slob_cache_flags(slab_flags_t flags, const char *name);
int slob_init_cache(struct kmem_cache *s, slab_flags_t flags, int link_offset);
bool slob_has_slabs(struct kmem_cache *s);
struct kmem_cache *slob_create_boot_cache(const char *name, unsigned int size,
					  slab_flags_t flags);

/* slob_page.c */
struct page *slob_alloc_pages_noprof(gfp_t gfp, unsigned int order, int node);
struct slob_slab *slob_new_slab(struct kmem_cache *s, gfp_t gfp, int node);
void slob_release_slab(struct slob_slab *slab);

/* slob_shared.c */
void slob_shared_init(void);
bool slob_may_share(const struct kmem_cache *s);
unsigned int slob_next_granules(struct kmem_cache *s, int nid);
struct slob_slab *slob_carve(struct kmem_cache *s, unsigned int granules, int nid);
struct slob_slab *slob_carve_new(struct kmem_cache *s, unsigned int granules, struct slab *page);
struct slab *slob_uncarve(struct slob_slab *slab);
struct slob_slab *slob_small_at(const struct slab *page, const void *object);
void *slob_small_object(const struct slab *page, const void *address, struct kmem_cache **s);
void slob_small_info(struct kmem_obj_info *info, struct slab *page);

/* slob_kmalloc.c */
void slob_create_finer_classes(void);

/* slob_spare.c */
int slob_spares_init(void);
void slob_spare_admit(struct slob_node *n, int nid);
void slob_spare_forget(struct slob_node *n, int nid);

/* slob_numa.c */
void *slob_alloc_numa(struct kmem_cache *s, gfp_t gfp, int node);

/* slob_random.c */
unsigned int slob_shuffle(const struct kmem_cache *s, const struct slob_slab *slab, unsigned int i);

/* slob_kasan.c */
void slob_kasan_new_slab(struct kmem_cache *s, struct slab *page);
bool slob_kasan_keeps(struct kmem_cache *s, void *object);

/* Passed to slob_init_cache() when the cache's user names no place. */
#define SLOB_LINK_ANYWHERE	(-1)

static inline struct slob_node *slob_node(struct kmem_cache *s, int nid)
{
	return &s->node[IS_ENABLED(CONFIG_NUMA) ? nid : 0];
}

static inline bool slob_seems_stocked(const struct list_head *list)
{
	/* Only saves taking the lock in vain. Under the lock we look again. */
	return !data_race(list_empty(list));
}

/* One page would leave over 1/16 unused, and two hold more slots together than apart. */
static inline bool slob_wants_two_pages(unsigned int size)
{
	unsigned int tail = PAGE_SIZE % size;

	return tail > PAGE_SIZE / 16 && 2 * tail >= size;
}

static inline unsigned int slob_slots_in(const struct kmem_cache *s, unsigned int bytes)
{
	/* Only the largest pages hold more. */
	if (PAGE_SIZE / sizeof(void *) <= SLOB_MAX_SLOTS)
		return bytes / s->size;
	return min_t(unsigned int, bytes / s->size, SLOB_MAX_SLOTS);
}

/*
 * slab->small shares its word with a counter. So the next six need the slab's
 * lock, unless the slab is new or retired.
 */
static __always_inline bool slob_is_small(const struct slob_slab *slab)
{
	return SLOB_SHARING && slab->small;
}

static __always_inline struct slob_small *slob_as_small(const struct slob_slab *slab)
{
	return container_of(slab, struct slob_small, slab);
}

/* The pages that a slab owns or lies in. */
static __always_inline struct slab *slob_page(const struct slob_slab *slab)
{
	return slob_is_small(slab) ? virt_to_slab(slab) : container_of(slab, struct slab, own);
}

static __always_inline unsigned long slob_bytes(const struct slob_slab *slab)
{
	if (slob_is_small(slab))
		return slob_as_small(slab)->granules * SLOB_GRANULE;
	return slab_size(slob_page(slab));
}

static __always_inline void *slob_first_slot(const struct slob_slab *slab)
{
	if (slob_is_small(slab))
		return (void *)(slob_as_small(slab) + 1) - slob_bytes(slab);
	return slab_address(slob_page(slab));
}

static inline unsigned int slob_slots(const struct slob_slab *slab)
{
	if (slob_is_small(slab))
		return slob_as_small(slab)->slots;
	return slob_slots_in(slab->slab_cache, slob_bytes(slab));
}

/* The object whose slot @address points into, of those in @bytes from @first; or NULL. */
static __always_inline void *slob_object_around(const struct kmem_cache *s, void *first,
						unsigned long bytes, const void *address)
{
	unsigned long offset = slob_slot_number(s, address - first) * s->size;

	return offset + s->size <= bytes ? first + offset + slob_left_pad(s) : NULL;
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
	return unlikely(slob_is_shared(page)) ? slob_small_at(page, object) : &page->own;
}

/*
 * Seam 2: the link that chains free slots.
 *
 * A hardened link is useless without the cache's secret and in any other place.
 * Decoding multiplies it, so that changing even its lowest bit leads far out of
 * the slab, which slob_link_is_sane() notices.
 */
#define SLOB_LINK_FACTOR	((unsigned long)(GOLDEN_RATIO_64 & ULONG_MAX))
#define SLOB_LINK_INVERSE	((unsigned long)(0x0e217c1e66c88cc3ULL & ULONG_MAX))

static __always_inline void *slob_get_link(const struct kmem_cache *s, void *object)
{
	unsigned long link = *(unsigned long *)(object + s->link_offset);

#ifdef CONFIG_SLAB_FREELIST_HARDENED
	link = (link ^ s->link_secret ^ (unsigned long)object) * SLOB_LINK_FACTOR;
#endif
	return (void *)link;
}

static __always_inline void slob_set_link(const struct kmem_cache *s, void *object, void *next)
{
	unsigned long link = (unsigned long)next;

#ifdef CONFIG_SLAB_FREELIST_HARDENED
	BUILD_BUG_ON(SLOB_LINK_FACTOR * SLOB_LINK_INVERSE != 1);
	link = (link * SLOB_LINK_INVERSE) ^ s->link_secret ^ (unsigned long)object;
#endif
	*(unsigned long *)(object + s->link_offset) = link;
}

/*
 * Seam 3: the order of fresh slots. @left counts down to 0 over the life of
 * a slab, and each value has to give another slot.
 */
static __always_inline unsigned int slob_fresh_offset(const struct kmem_cache *s,
						      const struct slob_slab *slab,
						      unsigned int left)
{
	if (IS_ENABLED(CONFIG_SLAB_FREELIST_RANDOM))
		left = slob_shuffle(s, slab, left);
	return left * s->size + slob_left_pad(s);
}

static __always_inline void *slob_fresh_slot(const struct kmem_cache *s,
					     const struct slob_slab *slab, unsigned int left)
{
	return slob_first_slot(slab) + slob_fresh_offset(s, slab, left);
}

/* Seam 4, the allocate and free hooks, is in slob_hooks.h. */

static inline void slob_free_unhooked(void *object)
{
	struct slab *page = virt_to_slab(object);

	slob_free_run(page, slob_slab_of(page, object), object, object, 1);
}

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
