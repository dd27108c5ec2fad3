/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: for kernels that charge a memory cgroup before the object is allocated. */
#ifndef MM_SLOB_COMPAT_PRECHARGE_H
#define MM_SLOB_COMPAT_PRECHARGE_H

static __always_inline bool slob_charge_before(struct kmem_cache *s, struct list_lru *lru,
					       gfp_t gfp, struct obj_cgroup **objcg)
{
	return memcg_slab_pre_alloc_hook(s, lru, objcg, 1, gfp);
}

/* Records the charge for @object, or refunds it if @object is NULL. */
static __always_inline bool slob_charge_after(struct kmem_cache *s, struct list_lru *lru,
					      gfp_t gfp, unsigned int alloc_flags,
					      struct obj_cgroup *objcg, void *object)
{
	memcg_slab_post_alloc_hook(s, objcg, gfp, 1, &object);
	return true;
}

static __always_inline void slob_uncharge(struct kmem_cache *s, struct slab *slab, void *object)
{
	memcg_slab_free_hook(s, slab, &object, 1);
}

#endif /* MM_SLOB_COMPAT_PRECHARGE_H */
