/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: one allocation and one free, for the entry points to build on. */
#ifndef MM_SLOB_ALLOC_H
#define MM_SLOB_ALLOC_H

#include "node.h"
#include "percpu.h"

void *slob_alloc_missed(struct kmem_cache *s, gfp_t gfp, int node);

/* Get a constructed object that has not been through the hooks, or NULL. */
static __always_inline void *slob_get_slot(struct kmem_cache *s, gfp_t gfp, int node)
{
	void *object = NULL;

	return likely(slob_pop(s, node, &object)) ? object : slob_pop_slow(s, gfp, node);
}

/* slob_get_slot() and the slot hook. A miss is a tail call, which saves a hit a stack frame. */
static __always_inline void *slob_alloc_slot(struct kmem_cache *s, gfp_t gfp, int node)
{
	void *object = NULL;

	if (likely(slob_pop(s, node, &object)))
		return slob_slot_hook(s, object, gfp);
	return slob_alloc_missed(s, gfp, node);
}

/* Free an object that is past the free hook, or has not been through the allocation hooks. */
static __always_inline void slob_put_slot(struct kmem_cache *s, struct slab *slab, void *object)
{
	/* In a stack, the reserves would serve callers with no right to them. */
	if (likely(!slob_from_reserves(slab))) {
		if (likely(slob_push(s, slab_nid(slab), object)))
			return;
		if (slob_needs_slow_push(s, slab_nid(slab)))
			return slob_push_slow(s, slab_nid(slab), object);
	}
	slob_give_back(object);
}

static __always_inline void *slob_alloc_inline(struct kmem_cache *s, gfp_t gfp, int node,
					       struct slob_call call)
{
	struct obj_cgroup *objcg = NULL;
	void *object;

	if (unlikely(!slob_pre_alloc_hook(s, gfp, call, &objcg)))
		return NULL;
	object = slob_kfence_hook(s, gfp, call) ?: slob_alloc_slot(s, gfp, node);
	return slob_post_alloc_hook(s, object, gfp, call, objcg);
}

static __always_inline struct kmem_cache *slob_cache_of(struct slab *slab, void *object)
{
	return slob_desc_of_inline(slab, object)->slab_cache;
}

static __always_inline void slob_free_inline(struct kmem_cache *s, struct slab *slab, void *object,
					     bool may_wipe)
{
	/* Wiping makes a call, for which every free would otherwise need a stack frame. */
	if (!may_wipe && unlikely(s->inits_objects) && want_init_on_free())
		slob_free(slab, object);
	else if (slob_free_hook(s, slab, object, may_wipe))
		slob_put_slot(s, slab, object);
}

/* The most common calls have their own copy of the hit, unless the code is to be small. */
#define SLOB_COPIES_HITS \
	(IS_ENABLED(CONFIG_SLOB_PERCPU) && !IS_ENABLED(CONFIG_CC_OPTIMIZE_FOR_SIZE))

static __always_inline void *slob_alloc_fast(struct kmem_cache *s, gfp_t gfp, int node,
					     struct slob_call call)
{
	if (SLOB_COPIES_HITS)
		return slob_alloc_inline(s, gfp, node, call);
	return slob_alloc(s, gfp, node, call);
}

static __always_inline void slob_free_fast(struct slab *slab, void *object)
{
	if (SLOB_COPIES_HITS)
		slob_free_inline(slob_cache_of(slab, object), slab, object, false);
	else
		slob_free(slab, object);
}

/* Free whatever kfree() accepts. */
static __always_inline void slob_free_any(void *object)
{
	struct slab *slab;

	if (unlikely(ZERO_OR_NULL_PTR(object)))
		return;

	slab = slob_slab_of(object);
	if (unlikely(!folio_test_slab((struct folio *)slab)))
		slob_free_large(object);
	else
		slob_free_fast(slab, object);
}

#endif /* MM_SLOB_ALLOC_H */
