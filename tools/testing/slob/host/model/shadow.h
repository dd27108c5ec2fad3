/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The model's record: a shadow for each block of pages, a slot for each object.
 */
#ifndef HOST_SHADOW_H
#define HOST_SHADOW_H

#include "model.h"

struct slot {
	struct list_head link;		/* in live_slots, if the model owns it */
	void *object;
	struct shadow *shadow;
	const char *contents;		/* NULL until it is first filled */
	bool live;
};

struct shadow {
	struct kmem_cache *cache;	/* NULL for a large kmalloc block */
	slab_flags_t flags;
	unsigned int stride, usable;
	unsigned int nr_slots, nr_live, nr_seen;
	struct slot slots[];
};

extern struct list_head live_slots;

void shadow_init(void);
struct shadow *shadow_of(struct page *page);
struct slot *slot_of(const void *object);

/* The caller of the allocator, and not the model, fills these objects. */
void shadow_pin(void *object);
void shadow_unpin(void *object);

void shadow_construct(void *object);
void shadow_take(void *object, gfp_t gfp);
void shadow_give_back(void *object);
void shadow_check_edges(const struct slot *slot);

/* invariants.c */
unsigned int count_live(const struct kmem_cache *s);
unsigned int count_empty_slabs(const struct kmem_cache *s, int nid);

#endif
