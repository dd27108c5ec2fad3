// SPDX-License-Identifier: GPL-2.0
/*
 * What holds between any two calls. The walks start from the model's slabs and
 * the page allocator's blocks, so a slab that fell off its list is found.
 */

#include "runner.h"
#include "shadow.h"

#define NODES		ARRAY_SIZE(nodes)

struct node_tally {
	unsigned int slabs, listed;
	bool holds_spare;
};

struct census {
	unsigned int empty[NODES];
	unsigned long pages_in_slabinfo;
};

static unsigned int check_freelist(const struct shadow *shadow, void *object)
{
	unsigned int length = 0;

	for (; object; object = slob_get_link(shadow->cache, object)) {
		const struct slot *slot = slot_of(object);

		CHECK(slot->shadow == shadow && !slot->live);
		CHECK(!shadow->cache->ctor || slot->contents);
		CHECK(++length <= shadow->nr_slots);
	}
	return length;
}

/* Live, freed and fresh slots make up the slab, whether it or a CPU has them. */
static void check_slab(const struct shadow *shadow)
{
	struct slob_desc *desc = shadow->descriptor;
	const struct slob_bin *bin = bin_with(desc);
	unsigned int freed = check_freelist(shadow, desc->freelist), fresh = desc->fresh;

	CHECK(desc->slab_cache == shadow->cache);
	CHECK_EQ(desc->small, shadow->small);
	CHECK_EQ(slob_slots(desc), shadow->nr_slots);
	CHECK(slob_first_slot(desc) == shadow->first);
	CHECK_EQ(desc->inuse, shadow->nr_live + (bin ? SLOB_LENT + bin->count : 0));
	CHECK_EQ(!!slob_from_reserves(page_slab(shadow->page)), shadow->page->from_reserves);
	if (bin) {
		CHECK_EQ(fresh, 0);
		CHECK_EQ(bin->count, check_freelist(shadow, bin->freelist) + bin->fresh);
		freed += bin->count - bin->fresh;
		fresh = bin->fresh;
	}
	CHECK_EQ(shadow->nr_live + freed + fresh, shadow->nr_slots);
	CHECK_EQ(shadow->nr_seen + fresh, shadow->nr_slots);
}

static void count_slab(struct census *census, struct tally *tally, struct node_tally *per_node,
		       const struct shadow *shadow)
{
	unsigned int pages = shadow->small ? 0 : shadow->bytes / PAGE_SIZE;
	int nid = shadow->page->zone->nid;
	bool is_spare = shadow->descriptor == shadow->cache->node[nid].spare;
	bool is_lent = bin_with(shadow->descriptor);

	tally->slots += shadow->nr_slots;
	tally->live += shadow->nr_live;
	tally->pages += pages;
	per_node[nid].slabs++;
	per_node[nid].listed += !is_lent && shadow->nr_live < shadow->nr_slots;
	per_node[nid].holds_spare |= is_spare;
	if (!shadow->nr_live && !is_lent) {
		CHECK(is_spare);
		CHECK(!shadow->page->from_reserves ||
		      (shadow->cache->flags & SLAB_TYPESAFE_BY_RCU));
		CHECK(shadow->bytes <= KMALLOC_MAX_CACHE_SIZE);
		CHECK(++census->empty[nid] <= SLOB_SPARES);
		tally->idle_pages += pages;
	}
}

static unsigned int check_list(struct list_head *list, struct kmem_cache *s, int nid, bool reserve)
{
	unsigned int length = 0;
	struct slob_desc *desc;

	list_for_each_entry(desc, list, slab_list) {
		const struct shadow *shadow = shadow_at(slob_first_slot(desc));

		CHECK(shadow && shadow->descriptor == desc && !shadow->retired);
		CHECK(shadow->cache == s && shadow->nr_live < shadow->nr_slots && !bin_with(desc));
		CHECK(shadow->page->zone->nid == nid && shadow->page->from_reserves == reserve);
		CHECK(++length <= s->node[nid].nr_slabs);
	}
	return length;
}

static void check_slabinfo(struct census *census, struct kmem_cache *s, const struct tally *want)
{
#ifdef CONFIG_SLOB_SLABINFO
	bool whole_slabs = !(want->pages % BIT(s->order)) && !(want->idle_pages % BIT(s->order));
	struct slabinfo got;

	memset(&got, 0xff, sizeof(got));
	get_slabinfo(s, &got);
	CHECK_EQ(got.active_objs, want->live);
	CHECK_EQ(got.num_objs, want->slots);
	CHECK_EQ(got.cache_order, whole_slabs ? s->order : 0);
	CHECK_EQ(got.num_slabs << got.cache_order, want->pages);
	CHECK_EQ(got.active_slabs << got.cache_order, want->pages - want->idle_pages);
	CHECK_EQ(got.objects_per_slab, (PAGE_SIZE << got.cache_order) / s->size);
	census->pages_in_slabinfo += got.num_slabs << got.cache_order;
#endif
}

static void check_cache(struct census *census, struct kmem_cache *s)
{
	struct list_head *slabs = slabs_of(s);
	struct node_tally per_node[NODES] = {};
	struct tally tally = {};
	struct shadow *shadow;

	list_for_each_entry(shadow, slabs, link) {
		check_slab(shadow);
		count_slab(census, &tally, per_node, shadow);
	}
	for (int nid = 0; nid < nr_node_ids; nid++) {
		struct slob_node *n = &s->node[nid];

		CHECK_EQ(n->nr_slabs, per_node[nid].slabs);
		CHECK_EQ(!!n->spare, per_node[nid].holds_spare);
		if (s == slob_shared)
			check_shared_pages(nid, &tally);
		else
			CHECK_EQ(check_list(&n->partial, s, nid, false) +
				 check_list(&n->reserve, s, nid, true), per_node[nid].listed);
	}
	check_slabinfo(census, s, &tally);
}

/* Returns the pages that no cache has: large blocks, and slabs that wait for RCU. */
static unsigned long check_blocks(void)
{
	long bytes[NODES][NR_NODE_STATS] = {};
	unsigned long without_cache = 0;
	struct page *page;

	list_for_each_entry(page, &held_blocks, link) {
		int item = NR_SLAB_UNRECLAIMABLE_B;
		const struct shadow *own;

		CHECK(page->shadow);
		own = page->shadow->shared ? NULL : page->shadow->owner[0];
		if (own && (own->flags & SLAB_RECLAIM_ACCOUNT))
			item = NR_SLAB_RECLAIMABLE_B;
		bytes[page->zone->nid][item] += PAGE_SIZE << page->order;
		if (own && (own->retired || !own->cache)) {
			CHECK(own->retired ? host_rcu_pending(&own->descriptor->rcu_head) :
					     own->nr_live);
			without_cache += BIT(page->order);
		}
	}
	for (int nid = 0; nid < NODES; nid++)
		for (int item = 0; item < NR_NODE_STATS; item++)
			CHECK_EQ(nodes[nid].stat[item], bytes[nid][item]);
	return without_cache;
}

void model_check(void)
{
	unsigned long without_cache = check_blocks();
	struct census census = {};
	struct kmem_cache *s;
	struct slot *slot;

	CHECK(host_no_lock_held() && !model_paused);
	list_for_each_entry(s, &slab_caches, list)
		check_cache(&census, s);
	if (IS_ENABLED(CONFIG_SLOB_SLABINFO))
		CHECK_EQ(census.pages_in_slabinfo + without_cache, page_log.held);
	list_for_each_entry(slot, &live_slots, link)
		shadow_check_edges(slot);
	check_fronts();
	check_charges();
#ifdef CONFIG_SLOB_USAGE
	/* Printing and parsing every row is too slow for every step. */
	if (one_in(32))
		model_check_usage();
#endif
	next_step();
}
