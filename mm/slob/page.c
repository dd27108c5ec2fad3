// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: turning pages into slabs and back. No lock is held here.
 */

#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>

#include "../internal.h"
#include "slob.h"
#include "hooks.h"

static void slob_account(struct slab *page, slab_flags_t flags, long bytes)
{
	enum node_stat_item item = NR_SLAB_UNRECLAIMABLE_B;

	if (flags & SLAB_RECLAIM_ACCOUNT)
		item = NR_SLAB_RECLAIMABLE_B;
	mod_node_page_state(slab_pgdat(page), item, bytes);
}

/* Without a node, the task's memory policy chooses one. */
struct page *slob_alloc_pages_noprof(gfp_t gfp, unsigned int order, int node)
{
	if (node == NUMA_NO_NODE)
		return alloc_pages_noprof(gfp, order);
	return alloc_pages_node_noprof(node, gfp, order);
}

static struct slab *slob_get_pages(struct kmem_cache *s, gfp_t gfp, unsigned int order, int node)
{
	unsigned int min_order = get_order(s->size);
	gfp_t cache_gfp = slob_cache_gfp(s);
	struct page *first = NULL;
	struct folio *folio;
	struct slab *page;

	gfp &= (GFP_RECLAIM_MASK | GFP_CONSTRAINT_MASK) & gfp_allowed_mask;

	if (order > min_order)
		first = slob_alloc_pages(slob_optional_gfp(gfp) | cache_gfp, order, node);
	if (!first)
		first = slob_alloc_pages(gfp | cache_gfp, min_order, node);
	if (!first)
		return NULL;

	folio = page_folio(first);
	page = folio_slab(folio);
	__folio_set_slab(folio);
	/* The page allocator left this mark in the word that slab_list takes. */
	if (page_is_pfmemalloc(first))
		slab_set_pfmemalloc(page);
	slob_clear_vector(page);
	slob_account(page, s->flags, slab_size(page));
	return page;
}

/* Returns a slab that has its cache and its kind set, and nothing else. */
struct slob_slab *slob_new_slab(struct kmem_cache *s, gfp_t gfp, int node)
{
	int nid = nr_node_ids > 1 ? node : 0;
	unsigned int granules = SLOB_GRANULES;
	struct slob_slab *slab;
	bool sparse = false;
	struct slab *page;

	/* If the page could come from elsewhere, each small slab would take a new one. */
	if (SLOB_SHARING && s->may_share && (nr_node_ids == 1 || (gfp & __GFP_THISNODE))) {
		granules = slob_next_granules(s, nid);
		if (slob_seems_stocked(&slob_node(slob_shared, nid)->partial)) {
			slab = slob_carve(s, granules, nid);
			if (slab)
				return slab;
		}
		sparse = granules < SLOB_GRANULES;
	}

	page = slob_get_pages(s, gfp, sparse ? 0 : s->order, node);
	if (!page)
		return NULL;
	/* In a shared page, the reserves would serve callers with no right to them. */
	if (sparse && !slab_test_pfmemalloc(page))
		return slob_carve_new(s, granules, page);

	page->slab_cache = s;
	page->small = false;
	slob_new_slab_hook(s, page);
	return &page->own;
}

static void slob_free_slab(struct slob_slab *slab)
{
	slab_flags_t flags = slab->cache_flags;
	struct slab *page = slob_is_small(slab) ? slob_uncarve(slab) : slob_page(slab);
	struct folio *folio;
	unsigned int order;

	if (!page)
		return;

	folio = slab_folio(page);
	order = slab_order(page);
	slob_account(page, flags, -(long)slab_size(page));
	slob_credit_reclaim(1UL << order);

	slob_free_vector(page);
	page->slab_cache = NULL;
	page->__page_index_and_private[1] = 0;
	__slab_clear_pfmemalloc(page);
	__folio_clear_slab(folio);
	__free_pages(folio_page(folio, 0), order);
}

static void slob_free_slab_rcu(struct rcu_head *head)
{
	slob_free_slab(container_of(head, struct slob_slab, rcu_head));
}

/* @slab is retired. Its cache may be gone by now and must not be touched. */
void slob_release_slab(struct slob_slab *slab)
{
	if (slab->cache_flags & SLAB_TYPESAFE_BY_RCU)
		call_rcu(&slab->rcu_head, slob_free_slab_rcu);
	else
		slob_free_slab(slab);
}
