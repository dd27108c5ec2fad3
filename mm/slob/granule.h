/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: the layout of a shared page. shared.c says how such pages are used. */
#ifndef MM_SLOB_GRANULE_H
#define MM_SLOB_GRANULE_H

/* A shared page is handed out in granules, one for each bit of its map. */
#define SLOB_GRANULES	64
#define SLOB_GRANULE	(PAGE_SIZE / SLOB_GRANULES)

/**
 * struct slob_small - the last bytes of a small slab
 * @slots: number of slots
 * @granules: length of the slab, including this structure
 * @desc: the slab's descriptor
 *
 * Context: @slots and @granules are constant while the slab exists.
 */
struct slob_small {
	u16 slots;
	u16 granules;
	struct slob_desc desc;
};

static __always_inline struct slob_small *slob_as_small(const struct slob_desc *desc)
{
	return container_of(desc, struct slob_small, desc);
}

#endif /* MM_SLOB_GRANULE_H */
