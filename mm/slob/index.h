/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: how cgroups, allocation profiling and KASAN find their way
 * around a slab. mm/slab.h includes this once it has defined slab_address().
 *
 * They keep one vector for each page, so the objects of a shared page are
 * numbered by the granule in which they start.
 */
#ifndef MM_SLOB_INDEX_H
#define MM_SLOB_INDEX_H

#include <linux/kfence.h>

extern struct kmem_cache *slob_shared;	/* owns the shared pages; NULL if sharing is off */

unsigned int slob_shared_index(const struct slab *page, const void *object);

static __always_inline bool slob_is_shared(const struct slab *page)
{
	return SLOB_SHARING && page->slab_cache == slob_shared;
}

static __always_inline unsigned int slob_slot_number(const struct kmem_cache *s, u32 offset)
{
#ifdef SLOB_DIVIDES_OFTEN
	return reciprocal_divide(offset, s->reciprocal_size);
#else
	return offset / s->size;
#endif
}

/* From the start of a slot to its object. */
static __always_inline unsigned int slob_left_pad(const struct kmem_cache *s)
{
	return IS_ENABLED(CONFIG_SLOB_DEBUG) && (s->flags & SLAB_RED_ZONE) ? s->align : 0;
}

/* @object may point into the middle of one. */
static inline unsigned int obj_to_index(const struct kmem_cache *s, const struct slab *page,
					const void *object)
{
	if (is_kfence_address(object))
		return 0;
	if (IS_ENABLED(CONFIG_MEMCG) && slob_is_shared(page))
		return slob_shared_index(page, object);
	return slob_slot_number(s, object - slab_address(page));
}

static inline int objs_per_slab(const struct kmem_cache *s, const struct slab *page)
{
	if (is_kfence_address(slab_address(page)))
		return 1;
	return slab_size(page) / (slob_is_shared(page) ? SLOB_GRANULE : s->size);
}

/* For KASAN, which turns sharing off. */
static inline void *nearest_obj(struct kmem_cache *s, const struct slab *page, const void *address)
{
	unsigned int slot = min_t(unsigned int, obj_to_index(s, page, address),
				  objs_per_slab(s, page) - 1);

	return slab_address(page) + slot * s->size;
}

#endif /* MM_SLOB_INDEX_H */
