// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: turning pages into slabs and back. No lock is held here.
 */

#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>

#include "internal.h"
#include "slob.h"

static void slob_account(struct slab *slab, slab_flags_t flags, long bytes)
{
	enum node_stat_item item = NR_SLAB_UNRECLAIMABLE_B;

	if (flags & SLAB_RECLAIM_ACCOUNT)
		item = NR_SLAB_RECLAIMABLE_B;
	mod_node_page_state(slab_pgdat(slab), item, bytes);
}

/* Without a node, the task's memory policy chooses one. */
struct page *slob_alloc_pages(gfp_t gfp, unsigned int order, int node)
{
	if (node == NUMA_NO_NODE)
		return alloc_pages(gfp, order);
	return alloc_pages_node(node, gfp, order);
}

struct slab *slob_new_slab(struct kmem_cache *s, gfp_t gfp, int node)
{
	unsigned int min_order = get_order(s->size);
	gfp_t cache_gfp = slob_cache_gfp(s);
	struct page *page = NULL;
	struct folio *folio;
	struct slab *slab;

	gfp &= (GFP_RECLAIM_MASK | GFP_CONSTRAINT_MASK) & gfp_allowed_mask;

	if (s->order > min_order)
		page = slob_alloc_pages(slob_optional_gfp(gfp) | cache_gfp, s->order, node);
	if (!page)
		page = slob_alloc_pages(gfp | cache_gfp, min_order, node);
	if (!page)
		return NULL;

	folio = page_folio(page);
	slab = folio_slab(folio);
	__folio_set_slab(folio);
	/* The page allocator left this mark in the word that slab_list takes. */
	if (page_is_pfmemalloc(page))
		slab_set_pfmemalloc(slab);
	slab->slab_cache = s;
	slob_account(slab, s->flags, slab_size(slab));
	return slab;
}

static void slob_free_pages(struct slab *slab)
{
	struct folio *folio = slab_folio(slab);
	unsigned int order = slab_order(slab);

	slob_account(slab, slab->cache_flags, -(long)slab_size(slab));
	slob_credit_reclaim(1UL << order);

	slab->slab_cache = NULL;
	slab->__page_private = 0;
	__slab_clear_pfmemalloc(slab);
	__folio_clear_slab(folio);
	__free_pages(folio_page(folio, 0), order);
}

static void slob_free_pages_rcu(struct rcu_head *head)
{
	slob_free_pages(container_of(head, struct slab, rcu_head));
}

/* @slab is retired. Its cache may be gone by now and must not be touched. */
void slob_release_slab(struct slab *slab)
{
	if (slab->cache_flags & SLAB_TYPESAFE_BY_RCU)
		call_rcu(&slab->rcu_head, slob_free_pages_rcu);
	else
		slob_free_pages(slab);
}
