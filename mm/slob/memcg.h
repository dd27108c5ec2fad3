/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: charging objects to memory cgroups. */
#ifndef MM_SLOB_MEMCG_H
#define MM_SLOB_MEMCG_H

#include <linux/memcontrol.h>

static __always_inline void slob_call_set_lru(struct slob_call *call, struct list_lru *lru)
{
	call->lru = lru;
}

/* Accounted requests go to other kmalloc caches, so the normal ones never need a vector. */
static inline bool slob_is_never_charged(const struct kmem_cache *s)
{
	slab_flags_t kinds = SLAB_KMALLOC | SLAB_ACCOUNT | SLAB_RECLAIM_ACCOUNT | SLAB_CACHE_DMA;

	return (s->flags & kinds) == SLAB_KMALLOC;
}

#ifdef SLAB_MEMCG_CHARGES_FIRST
#include "compat/precharge.h"
#else
static inline bool slob_charge_before(struct kmem_cache *s, struct list_lru *lru, gfp_t gfp,
				      struct obj_cgroup **objcg)
{
	return true;
}

/* Returns false if @object, which may be NULL, is over the limit and has to be freed. */
static __always_inline bool slob_charge_after(struct kmem_cache *s, struct list_lru *lru,
					      gfp_t gfp, unsigned int alloc_flags,
					      struct obj_cgroup *objcg, void *object)
{
	if (!memcg_kmem_online() || !((gfp & __GFP_ACCOUNT) || (s->flags & SLAB_ACCOUNT)))
		return true;
	return __memcg_slab_post_alloc_hook(s, lru, gfp, alloc_flags, 1, &object);
}

static __always_inline void slob_uncharge(struct kmem_cache *s, struct slab *slab, void *object)
{
	if (memcg_kmem_online() && slab_obj_exts(slab) && slab_needs_objcg(slab))
		__memcg_slab_free_hook(s, slab, &object, 1, slab_obj_exts(slab));
}
#endif

#endif /* MM_SLOB_MEMCG_H */
