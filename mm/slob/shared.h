/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: where a slab lies, given that it may be a small one in a shared
 * page. slob.h includes this, and has the simpler forms for a kernel that does not share.
 */
#ifndef MM_SLOB_SHARED_H
#define MM_SLOB_SHARED_H

struct kmem_obj_info;

/* size_classes.c */
void slob_create_finer_classes(void);

/* cache.c */
struct kmem_cache *slob_create_boot_cache(const char *name, unsigned int size, slab_flags_t flags);
void slob_create_shared_cache(void);

/* shared.c */
void slob_init_sharing(struct kmem_cache *s);
unsigned int slob_next_granules(struct kmem_cache *s, int nid);
struct slob_desc *slob_carve(struct kmem_cache *s, unsigned int granules, int nid);
struct slob_desc *slob_carve_new(struct kmem_cache *s, unsigned int granules, struct slab *slab);
struct slab *slob_uncarve(struct slob_desc *desc);
struct slob_desc *slob_small_at(const struct slab *slab, const void *object);
void *slob_small_object(const struct slab *slab, const void *address, struct kmem_cache **s);
void slob_small_info(struct kmem_obj_info *info, struct slab *slab);

/* The descriptor of the slab that holds @object, for which virt_to_slab() gave @slab. */
static __always_inline struct slob_desc *slob_desc_of(struct slab *slab, const void *object)
{
	return unlikely(slob_is_shared(slab)) ? slob_small_at(slab, object) : &slab->desc;
}

/*
 * desc->small shares its word with a counter. So slob_is_small(), and the helpers
 * that call it, need the node's lock unless the slab is new or retired.
 */
static __always_inline bool slob_is_small(const struct slob_desc *desc)
{
	return desc->small;
}

/* The struct slab of the pages that a slab has to itself, or of the shared page it lies in. */
static __always_inline struct slab *slob_desc_slab(const struct slob_desc *desc)
{
	return slob_is_small(desc) ? virt_to_slab(desc) : container_of(desc, struct slab, desc);
}

static __always_inline unsigned long slob_bytes(const struct slob_desc *desc)
{
	if (slob_is_small(desc))
		return slob_as_small(desc)->granules * SLOB_GRANULE;
	return slab_size(slob_desc_slab(desc));
}

static __always_inline void *slob_first_slot(const struct slob_desc *desc)
{
	if (slob_is_small(desc))
		return (void *)(slob_as_small(desc) + 1) - slob_bytes(desc);
	return slab_address(slob_desc_slab(desc));
}

static inline unsigned int slob_slots(const struct slob_desc *desc)
{
	if (slob_is_small(desc))
		return slob_as_small(desc)->slots;
	return slob_slots_in(desc->slab_cache, slob_bytes(desc));
}

/* The addresses that a small slab covers. They are constant, so this needs no lock. */
static __always_inline void slob_small_span(struct slob_desc *desc, unsigned long *start,
					    size_t *bytes)
{
	*bytes = slob_as_small(desc)->granules * SLOB_GRANULE;
	*start = (unsigned long)(slob_as_small(desc) + 1) - *bytes;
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

	wanted = slob_next_granules(s, nid);
	if (slob_may_have_slabs(&slob_node(slob_shared, nid)->partial))
		desc = slob_carve(s, wanted, nid);
	if (wanted < SLOB_GRANULES)
		*granules = wanted;
	return desc;
}

#endif /* MM_SLOB_SHARED_H */
