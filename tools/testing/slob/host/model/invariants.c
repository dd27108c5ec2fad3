// SPDX-License-Identifier: GPL-2.0
/*
 * What holds between any two calls. The walk starts from the pages that the
 * page allocator has given out, so a slab that fell off its list is found.
 */

#include "runner.h"
#include "shadow.h"

#define MAX_CACHES	100
#define NODES		ARRAY_SIZE(nodes)

struct tally {
	unsigned int slabs, empty, listed, slots, live;
	bool holds_spare;
};

struct census {
	unsigned int nr_caches;
	struct kmem_cache *caches[MAX_CACHES];
	struct tally tallies[MAX_CACHES][NODES];
	unsigned int empty[NODES];
	long bytes[NODES][NR_NODE_STATS];
};

/* A slab that waits for a grace period no longer belongs to its cache. */
static bool in_service(struct page *page)
{
	return page->page_type == PAGE_TYPE_SLAB && !host_rcu_pending(&folio_slab(page)->rcu_head);
}

unsigned int count_live(const struct kmem_cache *s)
{
	unsigned int live = 0;
	struct page *page;

	list_for_each_entry(page, &held_blocks, link)
		if (shadow_of(page)->cache == s)
			live += page->shadow->nr_live;
	return live;
}

/* NULL stands for all caches, and NUMA_NO_NODE for all nodes. */
unsigned int count_empty_slabs(const struct kmem_cache *s, int nid)
{
	unsigned int empty = 0;
	struct page *page;

	list_for_each_entry(page, &held_blocks, link)
		empty += !shadow_of(page)->nr_live && in_service(page) &&
			 (!s || page->shadow->cache == s) &&
			 (nid == NUMA_NO_NODE || page->zone->nid == nid);
	return empty;
}

/* Live, freed and fresh slots make up the slab. A loop in the list breaks the sum. */
static void check_slab(struct slab *slab, const struct shadow *shadow)
{
	struct kmem_cache *s = shadow->cache;
	unsigned int slots = slab->inuse + slab->fresh;

	CHECK(slab->slab_cache == s);
	CHECK_EQ(slab->inuse, shadow->nr_live);
	CHECK_EQ(!!slab_test_pfmemalloc(slab), slab_page(slab)->from_reserves);
	for (void *object = slab->freelist; object; object = slob_get_link(s, object)) {
		const struct slot *slot = slot_of(object);

		CHECK(slot->shadow == shadow && !slot->live);
		CHECK(!s->ctor || slot->contents);
		CHECK(++slots <= shadow->nr_slots);
	}
	CHECK_EQ(slots, shadow->nr_slots);
	CHECK_EQ(shadow->nr_seen + slab->fresh, shadow->nr_slots);
}

static void count_slab(struct census *census, struct slab *slab, const struct shadow *shadow)
{
	int nid = slab_nid(slab), i = 0;
	struct tally *tally;
	bool is_spare;

	while (census->caches[i] != shadow->cache)
		CHECK(++i < census->nr_caches);
	tally = &census->tallies[i][nid];
	is_spare = slab == shadow->cache->node[nid].spare;

	tally->slabs++;
	tally->slots += shadow->nr_slots;
	tally->live += shadow->nr_live;
	tally->listed += shadow->nr_live < shadow->nr_slots;
	tally->holds_spare |= is_spare;
	if (!shadow->nr_live) {
		CHECK(is_spare && !slab_page(slab)->from_reserves);
		CHECK(slab_size(slab) <= KMALLOC_MAX_CACHE_SIZE);
		CHECK(++census->empty[nid] <= SLOB_SPARES);
		tally->empty++;
	}
}

static void count_block(struct census *census, struct page *page)
{
	const struct shadow *shadow = shadow_of(page);
	bool reclaimable = shadow->flags & SLAB_RECLAIM_ACCOUNT;
	int item = reclaimable ? NR_SLAB_RECLAIMABLE_B : NR_SLAB_UNRECLAIMABLE_B;

	census->bytes[page->zone->nid][item] += PAGE_SIZE << page->order;
	if (in_service(page)) {
		check_slab(folio_slab(page), shadow);
		count_slab(census, folio_slab(page), shadow);
	} else if (shadow->cache) {
		CHECK(!shadow->nr_live && (shadow->flags & SLAB_TYPESAFE_BY_RCU));
	} else {
		CHECK_EQ(shadow->nr_live, 1);
	}
}

static unsigned int check_list(struct list_head *list, struct kmem_cache *s, int nid, bool reserve)
{
	unsigned int length = 0;
	struct slab *slab;

	list_for_each_entry(slab, list, slab_list) {
		const struct shadow *shadow = slab_page(slab)->shadow;

		CHECK(shadow && shadow->cache == s && shadow->nr_live < shadow->nr_slots);
		CHECK(slab_nid(slab) == nid && slab_page(slab)->from_reserves == reserve);
		CHECK(++length <= s->node[nid].nr_slabs);
	}
	return length;
}

static void check_slabinfo(struct kmem_cache *s, const struct tally *tallies)
{
#ifdef CONFIG_SLOB_SLABINFO
	struct slabinfo got, want = {};

	for (int nid = 0; nid < nr_node_ids; nid++) {
		want.active_objs += tallies[nid].live;
		want.num_objs += tallies[nid].slots;
		want.active_slabs += tallies[nid].slabs - tallies[nid].empty;
		want.num_slabs += tallies[nid].slabs;
	}
	memset(&got, 0xff, sizeof(got));
	get_slabinfo(s, &got);
	CHECK_EQ(got.active_objs, want.active_objs);
	CHECK_EQ(got.num_objs, want.num_objs);
	CHECK_EQ(got.active_slabs, want.active_slabs);
	CHECK_EQ(got.num_slabs, want.num_slabs);
	CHECK_EQ(got.objects_per_slab, slots_per_slab(s));
	CHECK_EQ(got.cache_order, s->order);
#endif
}

static void check_cache(struct kmem_cache *s, const struct tally *tallies)
{
	for (int nid = 0; nid < nr_node_ids; nid++) {
		struct slob_node *n = &s->node[nid];

		CHECK_EQ(n->nr_slabs, tallies[nid].slabs);
		CHECK_EQ(!!n->spare, tallies[nid].holds_spare);
		CHECK_EQ(check_list(&n->partial, s, nid, false) +
			 check_list(&n->reserve, s, nid, true), tallies[nid].listed);
	}
	check_slabinfo(s, tallies);
}

void model_check(void)
{
	struct census census = {};
	struct kmem_cache *s;
	struct page *page;
	struct slot *slot;

	CHECK(host_no_lock_held());
	list_for_each_entry(s, &slab_caches, list) {
		CHECK(census.nr_caches < MAX_CACHES);
		census.caches[census.nr_caches++] = s;
	}
	list_for_each_entry(page, &held_blocks, link)
		count_block(&census, page);
	for (int i = 0; i < census.nr_caches; i++)
		check_cache(census.caches[i], census.tallies[i]);
	for (int nid = 0; nid < NODES; nid++)
		for (int item = 0; item < NR_NODE_STATS; item++)
			CHECK_EQ(nodes[nid].stat[item], census.bytes[nid][item]);
	list_for_each_entry(slot, &live_slots, link)
		shadow_check_edges(slot);
	next_step();
}
