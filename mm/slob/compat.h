/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that differs between the kernel lines is here and in slob_compat.c. The
 * rest of the segregated SLOB is written against 6.12.
 */
#ifndef MM_SLOB_COMPAT_H
#define MM_SLOB_COMPAT_H

#include <linux/kasan.h>
#include <linux/memcontrol.h>
#include <linux/shrinker.h>
#include <linux/slab.h>
#include <linux/stackdepot.h>
#include <linux/swap.h>

#include "../slab.h"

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
#define slob_request_stack_depot	stack_depot_request_early_init
#define slob_alloc_pages(...)	alloc_hooks(slob_alloc_pages_noprof(__VA_ARGS__))

static inline bool slob_kasan_checks_frees(const struct kmem_cache *s)
{
	return true;
}

static inline bool slob_kasan_refuses(struct kmem_cache *s, void *object)
{
	return kasan_slab_pre_free(s, object);
}

static inline bool slob_kasan_quarantine(struct kmem_cache *s, void *object, bool has_readers)
{
	return kasan_slab_free(s, object, false, has_readers);
}

#define SLOB_EXTENSION_BYTES	sizeof(struct slabobj_ext)

/* Without MEMCG, the page allocator leaves this word as it finds it. */
static inline void slob_clear_vector(struct slab *page)
{
#ifdef CONFIG_SLAB_OBJ_EXT
	page->obj_exts = 0;
#endif
}

static inline void slob_free_vector(struct slab *page)
{
	struct slabobj_ext *vector = slab_obj_exts(page);

	if (vector) {
		slob_clear_vector(page);
		kfree(vector);
	}
}

#ifdef CONFIG_MEMCG
static inline bool slob_charge_before(struct kmem_cache *s, struct list_lru *lru, gfp_t gfp,
				      struct obj_cgroup **cgroup)
{
	return true;
}

/* Returns false if @object, which may be NULL, is over the limit and has to be freed. */
static __always_inline bool slob_charge_after(struct kmem_cache *s, struct list_lru *lru,
					      gfp_t gfp, struct obj_cgroup *cgroup, void *object)
{
	if (!memcg_kmem_online() || !((gfp & __GFP_ACCOUNT) || (s->flags & SLAB_ACCOUNT)))
		return true;
	return __memcg_slab_post_alloc_hook(s, lru, gfp, 1, &object);
}

static __always_inline void slob_uncharge(struct kmem_cache *s, struct slab *page, void *object)
{
	struct slabobj_ext *vector = memcg_kmem_online() ? slab_obj_exts(page) : NULL;

	if (vector)
		__memcg_slab_free_hook(s, page, &object, 1, vector);
}
#endif

#else /* Linux 6.1 */

#define kmem_cache_alloc_noprof		kmem_cache_alloc
#define kmem_cache_alloc_lru_noprof	kmem_cache_alloc_lru
#define kmem_cache_alloc_node_noprof	kmem_cache_alloc_node
#define kmem_cache_alloc_bulk_noprof	kmem_cache_alloc_bulk
#define alloc_pages_noprof		alloc_pages
#define alloc_pages_node_noprof		alloc_pages_node
#define slob_alloc_pages		slob_alloc_pages_noprof
#define kasan_unpoison_new_object	kasan_unpoison_object_data
#define kasan_poison_new_object		kasan_poison_object_data
#define slob_request_stack_depot	stack_depot_want_early_init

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

#ifdef ARCH_DMA_MINALIGN
#define SLOB_CLASS_ALIGN	ARCH_DMA_MINALIGN
#else
#define SLOB_CLASS_ALIGN	ARCH_KMALLOC_MINALIGN
#endif
/* There is no SLAB_NO_MERGE. This flag bars merging, and we give it no other effect. */
#define SLOB_KEEP_APART		SLAB_TRACE

static inline struct kmem_cache *slob_kmalloc_cache(size_t size, gfp_t gfp)
{
	return kmalloc_slab(size, gfp);
}

struct shrinker *slob_shrinker_alloc(unsigned int flags, const char *name);
#define slob_shrinker_register	register_shrinker_prepared

static inline bool slob_kasan_checks_frees(const struct kmem_cache *s)
{
	return !(s->flags & SLAB_TYPESAFE_BY_RCU);
}

/* kasan_slab_free() does the checking too. */
static inline bool slob_kasan_refuses(struct kmem_cache *s, void *object)
{
	return false;
}

static inline bool slob_kasan_quarantine(struct kmem_cache *s, void *object, bool has_readers)
{
	return kasan_slab_free(s, object, false);
}

#define SLOB_EXTENSION_BYTES	sizeof(struct obj_cgroup *)

static inline void slob_clear_vector(struct slab *page)
{
}

static inline void slob_free_vector(struct slab *page)
{
	if (slab_objcgs(page))
		memcg_free_slab_cgroups(page);
}

static __always_inline bool slob_charge_before(struct kmem_cache *s, struct list_lru *lru,
					       gfp_t gfp, struct obj_cgroup **cgroup)
{
	return memcg_slab_pre_alloc_hook(s, lru, cgroup, 1, gfp);
}

static __always_inline bool slob_charge_after(struct kmem_cache *s, struct list_lru *lru,
					      gfp_t gfp, struct obj_cgroup *cgroup, void *object)
{
	memcg_slab_post_alloc_hook(s, cgroup, gfp, 1, &object);
	return true;
}

static __always_inline void slob_uncharge(struct kmem_cache *s, struct slab *page, void *object)
{
	memcg_slab_free_hook(s, page, &object, 1);
}

#endif

#endif /* MM_SLOB_COMPAT_H */
