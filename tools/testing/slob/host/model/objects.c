// SPDX-License-Identifier: GPL-2.0
/*
 * Allocating and freeing: what a caller may expect of each answer.
 */

#include "runner.h"
#include "shadow.h"

#define GFP_INHERITED	(GFP_RECLAIM_MASK | GFP_CONSTRAINT_MASK)
#define GFP_CAUTIOUS	(__GFP_NOWARN | __GFP_NOMEMALLOC | __GFP_THISNODE)

struct request {
	struct kmem_cache *cache;
	size_t size;
	gfp_t gfp;
	int nid;
	bool has_slot;			/* on that node, before the call */
	unsigned long page_calls;	/* likewise */
	unsigned long refusals;		/* by the cgroup, likewise */
};

static enum zone_type highest_zone(const struct kmem_cache *s)
{
	if (s->flags & SLAB_CACHE_DMA)
		return ZONE_DMA;
	return s->flags & SLAB_CACHE_DMA32 ? ZONE_DMA32 : ZONE_NORMAL;
}

static bool has_slot_for(struct kmem_cache *s, gfp_t gfp, int nid)
{
	return !list_empty(&s->node[nid].partial) ||
	       (!list_empty(&s->node[nid].reserve) && gfp_pfmemalloc_allowed(gfp));
}

static struct request ask(struct kmem_cache *s, size_t size, gfp_t gfp, int node)
{
	int nid = node == NUMA_NO_NODE ? numa_mem_id() : node;
	bool has_slot = has_slot_for(s, gfp, nid);

#ifdef CONFIG_SLOB_PERCPU
	has_slot |= count_stacked(own_stack(s)) && nid == own_stack(s)->nid;
#endif
	return (struct request) { s, size, gfp, nid, has_slot, page_log.calls, count_refusals() };
}

static void accept_object(struct kmem_cache *s, size_t size, gfp_t gfp, void *object)
{
	struct page *page = page_of(object);

	CHECK(slot_of(object)->shadow->cache == s);
	model_check_address(object);
	model_check_address(object - slot_of(object)->shadow->pad + s->size - 1);
	CHECK_EQ((uintptr_t)object % s->align, 0);
	/* Cache merging takes the alignment of the stride for granted. */
	if (!(s->flags & SLAB_RED_ZONE))
		CHECK_EQ((uintptr_t)object % (s->size & -s->size), 0);
	CHECK_EQ(gfp_zone(page->gfp), highest_zone(s));
	CHECK_EQ(!(page->gfp & __GFP_RECLAIMABLE), !(s->flags & SLAB_RECLAIM_ACCOUNT));
	CHECK(!page->from_reserves || gfp_pfmemalloc_allowed(gfp));
	/* A larger slab than needed is not worth direct reclaim, reserves or a warning. */
	if (page->order > get_order(s->size))
		CHECK_EQ(page->gfp & GFP_RECLAIM_MASK & ~__GFP_KSWAPD_RECLAIM,
			 __GFP_NOWARN | __GFP_NOMEMALLOC);
	shadow_take(object, size, gfp);
	accept_charge(object, gfp);
}

static bool is_bound(const struct request *req)
{
	return (req->gfp & __GFP_THISNODE) && nodes[req->nid].has_memory;
}

/* Giving up takes a refusal of the smallest slab, asked for with the caller's flags. */
static void accept_failure(const struct request *req)
{
	gfp_t gfp = req->gfp;
	int nid;

	if (!nodes[req->nid].has_memory)
		gfp &= ~__GFP_THISNODE;
	CHECK(page_log.calls > req->page_calls && page_log.last_failed);
	CHECK_EQ(page_log.last_order, get_order(req->cache->size));
	CHECK_EQ(page_log.last_gfp & GFP_INHERITED, gfp & GFP_INHERITED & gfp_allowed_mask);
	for_each_node(nid)
		if (!is_bound(req) && !nodes[nid].outside_cpuset)
			CHECK(!has_slot_for(req->cache, req->gfp, nid));
}

static bool node_must_serve(const struct request *req)
{
	const struct pglist_data *node = &nodes[req->nid];

	if (req->has_slot || is_bound(req))
		return true;
	return node->has_memory && !node->full &&
	       !node->outside_cpuset && !node->only_in_parent_cpuset &&
	       policy_node == NUMA_NO_NODE && highest_zone(req->cache) == ZONE_NORMAL &&
	       !page_faults.call && !page_faults.fragmented && !page_faults.only_reserves;
}

static void *judge(const struct request *req, void *object)
{
	if (req->has_slot)
		CHECK_EQ(page_log.calls, req->page_calls);
	if (page_log.calls > req->page_calls)
		CHECK_EQ(page_log.last_gfp & GFP_INHERITED & ~GFP_CAUTIOUS & ~req->gfp, 0);

	if (count_refusals() > req->refusals) {
		CHECK(!object);
		return NULL;
	}
	if (!object) {
		accept_failure(req);
		return NULL;
	}
	if (node_must_serve(req))
		CHECK_EQ(node_of(object), req->nid);
	accept_object(req->cache, req->size, req->gfp, object);
	return object;
}

void *model_alloc(struct kmem_cache *s, gfp_t gfp, int node)
{
	struct request req = ask(s, s->object_size, gfp, node);

	if (node != NUMA_NO_NODE || one_in(3))
		return judge(&req, kmem_cache_alloc_node_noprof(s, gfp, node));
	if (one_in(2))
		return judge(&req, kmem_cache_alloc_lru_noprof(s, NULL, gfp));
	return judge(&req, kmem_cache_alloc_noprof(s, gfp));
}

/* In the kernel, the entry point depends on what the compiler knows of the size. */
static void *call_kmalloc(size_t size, gfp_t gfp, int node)
{
	bool anywhere = node == NUMA_NO_NODE && one_in(2);
	struct kmem_cache *s;

	if (one_in(4))
		return __kmalloc_node_track_caller_noprof(size, gfp, node, 0);
	if (!size || one_in(2))
		return anywhere ? __kmalloc_noprof(size, gfp) :
				  __kmalloc_node_noprof(size, gfp, node);
	if (size > KMALLOC_MAX_CACHE_SIZE)
		return anywhere ? __kmalloc_large_noprof(size, gfp) :
				  __kmalloc_large_node_noprof(size, gfp, node);
	s = host_usual_kmalloc_cache(size, gfp);
	return anywhere ? __kmalloc_cache_noprof(s, gfp, size) :
			  __kmalloc_cache_node_noprof(s, gfp, node, size);
}

static void *kmalloc_large(size_t size, gfp_t gfp, int node)
{
	unsigned long calls = page_log.calls;
	void *block = call_kmalloc(size, gfp, node);

	CHECK_EQ(page_log.calls, calls + 1);
	CHECK_EQ(page_log.last_order, get_order(size));
	CHECK_EQ(page_log.last_gfp, (gfp & ~GFP_SLAB_BUG_MASK) | __GFP_COMP);
	CHECK_EQ(!block, page_log.last_failed);
	if (!block)
		return NULL;

	if (node != NUMA_NO_NODE && (gfp & __GFP_THISNODE))
		CHECK_EQ(node_of(block), node);
	shadow_add_large(block);
	shadow_take(block, size, gfp);
	return block;
}

void *model_kmalloc(size_t size, gfp_t gfp, int node)
{
	struct kmem_cache *class, *own_kind;
	struct request req;
	void *block;

	if (size > KMALLOC_MAX_CACHE_SIZE)
		return kmalloc_large(size, gfp, node);

	class = kmalloc_slab(size ?: 1, NULL, gfp, 0);
	own_kind = slob_class_for_kind(class, gfp);
	req = ask(slob_serving_class(own_kind), size, gfp, node);
	/* The entry points for constant sizes do not go back to a block's own kind. */
	block = own_kind == class ? call_kmalloc(size, gfp, node) :
				    __kmalloc_node_noprof(size, gfp, node);
	if (!size) {
		CHECK(block == ZERO_SIZE_PTR);
		return block;
	}
	CHECK_EQ((uintptr_t)block % (size & -size), 0);
	return judge(&req, block);
}

/* If a failed call kept an object, the next model_check() finds it. */
bool model_alloc_bulk(struct kmem_cache *s, gfp_t gfp, size_t count, void **objects)
{
	unsigned long refusals = count_refusals();
	int got = kmem_cache_alloc_bulk_noprof(s, gfp, count, objects);

	if (count && !got) {
		CHECK(page_log.last_failed || count_refusals() > refusals);
		return false;
	}
	CHECK_EQ(got, count);
	for (size_t i = 0; i < count; i++)
		accept_object(s, s->object_size, gfp, objects[i]);
	return true;
}

void model_free(void *object)
{
	shadow_give_back(object);
	kmem_cache_free(slot_of(object)->shadow->cache, object);
}

void model_kfree(void *object)
{
	if (!ZERO_OR_NULL_PTR(object))
		shadow_give_back(object);
	kfree(object);
}

void model_free_bulk_to(struct kmem_cache *s, size_t count, void **objects)
{
	for (size_t i = 0; i < count; i++)
		if (!ZERO_OR_NULL_PTR(objects[i]))
			shadow_give_back(objects[i]);
	kmem_cache_free_bulk(s, count, objects);
}

void model_free_all(struct kmem_cache *s)
{
	struct list_head *next = live_slots.next;

	while (next != &live_slots) {
		struct slot *slot = container_of(next, struct slot, link);

		next = next->next;
		if (!s || slot->shadow->cache == s)
			model_kfree(slot->object);
	}
}
