// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: kmalloc() and kfree(). A block of up to two pages is an object of
 * a kmalloc cache, and a larger one comes straight from the page allocator.
 */

#include <linux/export.h>

#include "alloc.h"

#include <trace/events/kmem.h>

#ifndef SLAB_COMMON_HAS_KMALLOC
#ifdef CONFIG_CC_OPTIMIZE_FOR_SIZE
#define __slob_shared_if_small	noinline
#else
#define __slob_shared_if_small	__always_inline
#endif

/* Without NUMA a constant, which frees the register of the argument. */
static __always_inline int slob_wanted_node(int node)
{
	return IS_ENABLED(CONFIG_NUMA) ? node : NUMA_NO_NODE;
}

static void slob_account_large(struct folio *folio, long bytes)
{
	lruvec_stat_mod_folio(folio, NR_SLAB_UNRECLAIMABLE_B, bytes);
}

static void *slob_kmalloc_large(size_t size, gfp_t gfp, int node, unsigned long caller)
{
	unsigned int order = get_order(size);
	void *block = NULL;
	struct page *page;

	if (unlikely(gfp & GFP_SLAB_BUG_MASK))
		gfp = kmalloc_fix_flags(gfp);

	page = __slob_alloc_pages(gfp | __GFP_COMP, order, slob_wanted_node(node));
	if (page) {
		slob_account_large(page_folio(page), PAGE_SIZE << order);
		__folio_set_large_kmalloc(page_folio(page));
		block = kasan_kmalloc_large(page_address(page), size, gfp);
		kmemleak_alloc(block, size, 1, gfp);
		slob_usage_alloc_large(block, size);
	}
	trace_kmalloc(caller, block, size, PAGE_SIZE << order, gfp, node);
	return block;
}

/**
 * slob_free_large() - free a kmalloc block that is in no slab
 * @object: the block
 *
 * Context: As kfree().
 */
void slob_free_large(void *object)
{
	struct folio *folio = virt_to_folio(object);

	kasan_kfree_large(object);
	/* Leak what kmalloc() cannot have returned; it belongs to someone else. */
	if (WARN_ON_ONCE(!folio_test_large_kmalloc(folio)))
		return;
	if (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) && !IS_ENABLED(CONFIG_KASAN) &&
	    WARN_ON_ONCE(object != folio_address(folio)))
		return;

	kmemleak_free(object);
	slob_usage_free_large(object);
	slob_account_large(folio, -(long)folio_size(folio));
	__folio_clear_large_kmalloc(folio);
	free_frozen_pages(folio_page(folio, 0), folio_order(folio));
}

static __always_inline void *slob_kmalloc_from(struct kmem_cache *s, size_t size, gfp_t gfp,
					       int node, unsigned long caller)
{
	void *object;

	/* There are no caches early in boot, and then kmalloc() fails as it does under SLUB. */
	if (unlikely(!s))
		return NULL;
	s = slob_serving_class(s);
	object = slob_alloc_fast(s, gfp, slob_wanted_node(node), slob_call(size, NULL));
	object = kasan_kmalloc(s, object, size, gfp);
	slob_kmalloc_hook(s, object, size);
	trace_kmalloc(caller, object, size, s->size, gfp, node);
	return object;
}

static __slob_shared_if_small void *slob_kmalloc(size_t size, kmem_buckets *buckets,
						 kmalloc_token_t token, gfp_t gfp,
						 unsigned int alloc_flags, int node,
						 unsigned long caller)
{
	struct kmem_cache *s;

	if (unlikely(!size))
		return ZERO_SIZE_PTR;
	if (unlikely(size > KMALLOC_MAX_CACHE_SIZE))
		return slob_kmalloc_large(size, gfp, node, caller);
	s = slob_kmalloc_slab(size, buckets, gfp, token, alloc_flags, caller);
	return slob_kmalloc_from(slob_class_for_kind(s, gfp), size, gfp, node, caller);
}

void *__kmalloc_noprof(DECL_TOKEN_PARAMS(size, token), gfp_t gfp)
{
	struct kmem_cache *s = gfp & SLOB_GFP_OTHER_CLASSES ? NULL : slob_normal_class(size);

	/* One lookup in place of two, and no branch that depends on the size. */
	if (likely(s))
		return slob_kmalloc_from(s, size, gfp, NUMA_NO_NODE, _RET_IP_);
	return slob_kmalloc(size, NULL, PASS_TOKEN_PARAM(token), gfp, SLAB_ALLOC_DEFAULT,
			    NUMA_NO_NODE, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_noprof);

void *__kmalloc_node_noprof(DECL_KMALLOC_PARAMS(size, buckets, token), gfp_t gfp, int node)
{
	return slob_kmalloc(size, PASS_BUCKET_PARAM(buckets), PASS_TOKEN_PARAM(token), gfp,
			    SLAB_ALLOC_DEFAULT, node, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_node_noprof);

void *__kmalloc_node_track_caller_noprof(DECL_KMALLOC_PARAMS(size, buckets, token), gfp_t gfp,
					 int node, unsigned long caller)
{
	return slob_kmalloc(size, PASS_BUCKET_PARAM(buckets), PASS_TOKEN_PARAM(token), gfp,
			    SLAB_ALLOC_DEFAULT, node, caller);
}
EXPORT_SYMBOL(__kmalloc_node_track_caller_noprof);

#if defined(CONFIG_SLAB_OBJ_EXT) && !defined(SLAB_LACKS_ALLOC_FLAGS)
void *__kmalloc_flags_noprof(DECL_TOKEN_PARAMS(size, token), gfp_t gfp, unsigned int alloc_flags,
			     int node)
{
	if (alloc_flags & SLAB_ALLOC_NOLOCK)
		return slob_kmalloc_nolock(size, PASS_TOKEN_PARAM(token), gfp, alloc_flags, node,
					   _RET_IP_);
	return slob_kmalloc(size, NULL, PASS_TOKEN_PARAM(token), gfp, alloc_flags, node, _RET_IP_);
}
#endif

static __slob_shared_if_small void *slob_kmalloc_class(struct kmem_cache *usual, size_t size,
						       gfp_t gfp, int node, unsigned long caller)
{
	return slob_kmalloc_from(kmalloc_finer_class(usual, size), size, gfp, node, caller);
}

void *__kmalloc_cache_noprof(struct kmem_cache *s, gfp_t gfp, size_t size)
{
	return slob_kmalloc_class(s, size, gfp, NUMA_NO_NODE, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_cache_noprof);

void *__kmalloc_cache_node_noprof(struct kmem_cache *s, gfp_t gfp, int node, size_t size)
{
	return slob_kmalloc_class(s, size, gfp, node, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_cache_node_noprof);

void *__kmalloc_large_noprof(size_t size, gfp_t gfp)
{
	return slob_kmalloc_large(size, gfp, NUMA_NO_NODE, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_large_noprof);

void *__kmalloc_large_node_noprof(size_t size, gfp_t gfp, int node)
{
	return slob_kmalloc_large(size, gfp, node, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_large_node_noprof);

void kfree(const void *object)
{
	trace_kfree(_RET_IP_, object);
	slob_free_any((void *)object);
}
EXPORT_SYMBOL(kfree);
#endif
