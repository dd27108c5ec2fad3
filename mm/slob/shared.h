/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: where a slab lies, given that it may be a small one in a shared
 * page. slob.h includes this, and has the simpler forms for a kernel that does not share.
 */
#ifndef MM_SLOB_SHARED_H
#define MM_SLOB_SHARED_H

#define SLOB_MIN_GRANULES	2

#ifdef CONFIG_MEMCG
/* What the first charge in a shared page takes for its obj_exts. */
#define SLOB_SHARED_VECTOR_BYTES	(SLOB_GRANULES * SLOB_OBJ_EXT_BYTES)
#else
#define SLOB_SHARED_VECTOR_BYTES	0
#endif

/*
 * The lengths grow evenly, which keeps the descriptors of a cache about as
 * large as its unused slots. Near the length of a page, sharing stops paying.
 */
#define SLOB_GROWTH		3
#define SLOB_SPARSE_SLABS	((SLOB_GRANULES - SLOB_MIN_GRANULES) / SLOB_GROWTH)

#define SLOB_NR_CLASSES		((PAGE_SHIFT - SLOB_FINEST_SHIFT - SLOB_STEPS_SHIFT + 1) << \
				 SLOB_STEPS_SHIFT)

/* Each kind has SLOB_NR_CLASSES entries in slob_class_table. */
enum slob_class_kind {
	SLOB_NORMAL,
	SLOB_RECLAIMABLE,
	SLOB_DMA,
	SLOB_CGROUP = SLOB_DMA + IS_ENABLED(CONFIG_ZONE_DMA),
	SLOB_NR_KINDS = SLOB_CGROUP + IS_ENABLED(CONFIG_MEMCG),
};

#define SLOB_CLASS_TABLE_LENGTH	(SLOB_NR_KINDS * SLOB_NR_CLASSES)

struct kmem_obj_info;

/* size_classes.c */
void slob_create_finer_classes(void);

/* quota.c */
void slob_apply_quota(struct kmem_cache *s, int nid);
void slob_count_shared_pages(long change);
bool slob_may_start_shared_page(const struct kmem_cache *s, unsigned int granules);

/* cache.c */
struct kmem_cache *slob_create_boot_cache(const char *name, unsigned int size, slab_flags_t flags);
void slob_create_shared_cache(void);

/* shared.c */
void slob_init_sharing(struct kmem_cache *s);
struct slob_desc *slob_carve(struct kmem_cache *s, unsigned int granules, int nid);
struct slob_desc *slob_carve_new(struct kmem_cache *s, unsigned int granules, struct slab *slab);
struct slab *slob_uncarve(struct slob_desc *desc);
struct slab *slob_desc_slab(const struct slob_desc *desc);
unsigned long slob_bytes(const struct slob_desc *desc);
void *slob_first_slot(const struct slob_desc *desc);
unsigned int slob_slots(const struct slob_desc *desc);
struct slob_desc *slob_small_at(const struct slab *slab, const void *object);
void *slob_small_object(const struct slab *slab, const void *address, struct kmem_cache **s);
void slob_small_info(struct kmem_obj_info *info, struct slab *slab);

/* The cache that a kmalloc() of class @s takes its block from. */
static __always_inline struct kmem_cache *slob_serving_class(struct kmem_cache *s)
{
	/* Lockless: either cache holds the block, and both stay for good. */
	return READ_ONCE(s->served_by);
}

/*
 * Without MEMCG, reclaimable blocks use the normal finer classes. One that is diverted has
 * to join the other reclaimable blocks, or drifting sizes would pin slabs in two caches.
 * Constant sizes do not drift, so kmalloc.c spares their entry points this test.
 */
static inline struct kmem_cache *slob_class_for_kind(struct kmem_cache *s, gfp_t gfp)
{
	struct kmem_cache *server;

	if (IS_ENABLED(CONFIG_MEMCG) || !(gfp & __GFP_RECLAIMABLE) || !s)
		return s;
	server = slob_serving_class(s);
	return server == s ? s : slob_kmalloc_cache(server->object_size, gfp);
}

/* @s has just served a call that missed its stack, from node @nid. */
static __always_inline void slob_watch_quota(struct kmem_cache *s, int nid)
{
	if (s->next_class && !slob_may_have_slabs(&slob_node(s, nid)->partial))
		slob_apply_quota(s, nid);
}

/*
 * @s has just grown on node @nid. A finer class has then used room that the others
 * count on too. If the new slab is full already, slob_watch_quota() follows.
 */
static __always_inline void slob_watch_growth(struct kmem_cache *s, int nid)
{
	if (s->next_class && !s->finer_shift && slob_may_have_slabs(&slob_node(s, nid)->partial))
		slob_apply_quota(s, nid);
}

/* The descriptor of the small slab around @object, which has to keep that slab alive. */
static __always_inline struct slob_desc *slob_small_at_inline(const struct slab *slab,
							      const void *object)
{
	unsigned long granule = (unsigned long)object / SLOB_GRANULE;
	/*
	 * Lockless: only other slabs' bits can be stale or torn, and the search ends
	 * before them. READ_ONCE() would assume that the map is aligned to 64 bits.
	 */
	u64 ends = ~data_race(slab->granule_map);

	if (BITS_PER_LONG == 64) {
		granule += __ffs(ends >> granule % SLOB_GRANULES);
	} else {
		/* Halves are cheaper than a shift of 64 bits. */
		u32 half = (granule & 32 ? (u32)(ends >> 32) : (u32)ends) >> granule % 32;

		granule = likely(half) ? granule + __ffs(half) :
					 (granule | 31) + 1 + __ffs((u32)(ends >> 32));
	}
	return &((struct slob_small *)((granule + 1) * SLOB_GRANULE) - 1)->desc;
}

/* The descriptor of the slab that holds @object, for which virt_to_slab() gave @slab. */
static __always_inline struct slob_desc *slob_desc_of(struct slab *slab, const void *object)
{
	return unlikely(slob_is_shared(slab)) ? slob_small_at(slab, object) : &slab->desc;
}

/* slob_desc_of() without a call, for the fast path of a free. */
static __always_inline struct slob_desc *slob_desc_of_inline(struct slab *slab, const void *object)
{
	return slob_is_shared(slab) ? slob_small_at_inline(slab, object) : &slab->desc;
}

/*
 * desc->small shares its word with a counter. So slob_is_small(), and the helpers
 * that call it, need the node's lock unless the slab is new or retired.
 */
static __always_inline bool slob_is_small(const struct slob_desc *desc)
{
	return desc->small;
}

/* The length for the next slab of a cache that has @nr_slabs; a whole page once they are many. */
static inline unsigned int slob_next_granules(unsigned int nr_slabs)
{
	return nr_slabs < SLOB_SPARSE_SLABS ? SLOB_MIN_GRANULES + nr_slabs * SLOB_GROWTH :
					      SLOB_GRANULES;
}

/* Whether, with one slab fewer on the locked node @n, the next slab of @s would be small. */
static inline bool slob_is_sparse(const struct kmem_cache *s, const struct slob_node *n)
{
	lockdep_assert_held(&n->lock);
	return s->may_share && slob_may_start_shared_page(s, slob_next_granules(n->nr_slabs - 1));
}

/*
 * Try to carve the next slab of @s from a gap in a shared page. If that fails and
 * @s should start a new shared page, set *@granules to the length of its slab there.
 */
static __always_inline struct slob_desc *slob_try_gap(struct kmem_cache *s, gfp_t gfp, int node,
						      unsigned int *granules)
{
	int nid = nr_node_ids > 1 ? node : 0;
	struct slob_desc *desc = NULL;
	unsigned int wanted;

	/* If a new page could come from another node, each small slab would take a new page. */
	if (!s->may_share || (nr_node_ids != 1 && !(gfp & __GFP_THISNODE)))
		return NULL;

	/* Lockless: a stale count only makes the slab a little longer or shorter. */
	wanted = slob_next_granules(data_race(slob_node(s, nid)->nr_slabs));
	if (slob_may_have_slabs(&slob_node(slob_shared, nid)->partial))
		desc = slob_carve(s, wanted, nid);
	if (slob_may_start_shared_page(s, wanted))
		*granules = wanted;
	return desc;
}

#endif /* MM_SLOB_SHARED_H */
