// SPDX-License-Identifier: GPL-2.0
/* Segregated SLOB: allocating and freeing one object of a cache. mm/slob.c walks through both. */

#include <linux/export.h>

#include "alloc.h"

#include <trace/events/kmem.h>

/**
 * slob_init_object() - zero a new object as far as the caller and the options ask
 * @s: the cache
 * @object: the object
 * @gfp: the caller's flags
 *
 * Context: The slot hook.
 * Return: @object.
 */
noinline void *slob_init_object(struct kmem_cache *s, void *object, gfp_t gfp)
{
	if (!(gfp & __GFP_ZERO) && !want_init_on_alloc(0)) {
		/* With init_on_free, only the link was written since the object was wiped. */
		memset(object + s->link_offset, 0, sizeof(void *));
		return object;
	}
	/* __GFP_ZERO undoes what the constructor did. */
	WARN_ON_ONCE(s->ctor);
	/* A merge may be raising object_size. Either value covers the object and fits. */
	return memset(object, 0, s->object_size);
}

/**
 * slob_alloc_missed() - the rest of slob_alloc_slot(), when slob_pop() has failed
 * @s: the cache
 * @gfp: the caller's flags
 * @node: the wanted node, or NUMA_NO_NODE
 *
 * Context: No allocator lock held. Sleeps if @gfp allows it.
 * Return: An object that has been through the slot hook, or NULL.
 */
noinline void *slob_alloc_missed(struct kmem_cache *s, gfp_t gfp, int node)
{
	void *object = slob_pop_slow(s, gfp, node);

	if (!object)
		return NULL;
	slob_watch_quota(s, slob_nid_of(object));
	return slob_slot_hook(s, object, gfp);
}

/**
 * slob_alloc() - allocate an object, with all the hooks but without a tracepoint
 * @s: the cache
 * @gfp: the caller's flags
 * @node: the wanted node, or NUMA_NO_NODE
 * @call: from slob_call()
 *
 * Context: Wherever the page allocator may be called with @gfp.
 * Return: The object, or NULL.
 */
void *slob_alloc(struct kmem_cache *s, gfp_t gfp, int node, struct slob_call call)
{
	return slob_alloc_inline(s, gfp, node, call);
}

/**
 * slob_free() - free an object, with all the hooks but without a tracepoint
 * @slab: virt_to_slab() of @object
 * @object: the object
 *
 * Context: Wherever the page allocator may be called. Does not sleep.
 */
noinline void slob_free(struct slab *slab, void *object)
{
	slob_free_inline(slob_cache_of(slab, object), slab, object, true);
}

#if defined(CONFIG_MEMCG) || defined(CONFIG_SLAB_OBJ_EXT)
/**
 * slob_free_vector() - free the obj_exts of a slab
 * @vector: an object. At two words for a slot of one or more, it fits a kmalloc cache.
 *
 * It passes the stacks by. Making room there could release more slabs, and so recurse.
 *
 * Context: As slob_free().
 */
void slob_free_vector(void *vector)
{
	struct slab *slab = slob_slab_of(vector);

	trace_kfree(_RET_IP_, vector);
	if (slob_free_hook(slab_cache_of(slab, vector), slab, vector, true))
		slob_give_back(vector);
}
#endif

static __always_inline void *slob_traced(struct kmem_cache *s, void *object, gfp_t gfp, int node,
					 unsigned long caller)
{
	slob_record_alloc(s, object, 0);
	trace_kmem_cache_alloc(caller, object, s, gfp, node);
	return object;
}

void *kmem_cache_alloc_noprof(struct kmem_cache *s, gfp_t gfp)
{
	void *object = slob_alloc_fast(s, gfp, NUMA_NO_NODE, slob_call(s->object_size, NULL));

	return slob_traced(s, object, gfp, NUMA_NO_NODE, _RET_IP_);
}
EXPORT_SYMBOL(kmem_cache_alloc_noprof);

void *kmem_cache_alloc_lru_noprof(struct kmem_cache *s, struct list_lru *lru, gfp_t gfp)
{
	void *object = slob_alloc(s, gfp, NUMA_NO_NODE, slob_call(s->object_size, lru));

	return slob_traced(s, object, gfp, NUMA_NO_NODE, _RET_IP_);
}
EXPORT_SYMBOL(kmem_cache_alloc_lru_noprof);

void *kmem_cache_alloc_node_noprof(struct kmem_cache *s, gfp_t gfp, int node)
{
	void *object = slob_alloc_fast(s, gfp, node, slob_call(s->object_size, NULL));

	return slob_traced(s, object, gfp, node, _RET_IP_);
}
EXPORT_SYMBOL(kmem_cache_alloc_node_noprof);

void kmem_cache_free(struct kmem_cache *s, void *object)
{
	struct kmem_cache *named = s;
	struct slab *slab = NULL;

	if (!slob_check_cache(s, object, &slab))
		return;
	trace_kmem_cache_free(_RET_IP_, object, s);

	/*
	 * Some callers name the wrong cache, so it has to be looked up. Going on with the
	 * caller's pointer, if that is right, lets the processor run ahead of the lookup.
	 */
	OPTIMIZER_HIDE_VAR(named);
	if (SLOB_COPIES_HITS && likely(slob_cache_of(slab, object) == named))
		slob_free_inline(s, slab, object, false);
	else
		slob_free(slab, object);
}
EXPORT_SYMBOL(kmem_cache_free);
