/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: the lists and counters of a slob_node. All of these need its
 * lock.
 */
#ifndef MM_SLOB_NODE_H
#define MM_SLOB_NODE_H

#include <linux/list.h>

#include "slob.h"

/* Set in slob_slab.inuse while a CPU has the slab, which thus never seems empty. */
#define SLOB_LENT	(SLOB_MAX_SLOTS + 1)

static __always_inline bool slob_is_lent(const struct slob_slab *slab)
{
	return IS_ENABLED(CONFIG_SLOB_PERCPU) && (slab->inuse & SLOB_LENT);
}

static __always_inline bool slob_is_full(const struct slob_slab *slab)
{
	return !slab->freelist && !slab->fresh;
}

static __always_inline bool slob_is_reserve(const struct slob_slab *slab)
{
	return !slob_is_small(slab) && slab_test_pfmemalloc(slob_page(slab));
}

/* At the head: a slab that was just full is the best one to fill again. */
static __always_inline void slob_list_slab(struct slob_node *n, struct slob_slab *slab)
{
	list_add(&slab->slab_list, slob_is_reserve(slab) ? &n->reserve : &n->partial);
}

/* @change slots have left @slab, or have come back if it is negative. */
static __always_inline void slob_count_taken(struct slob_node *n, struct slob_slab *slab,
					     long change)
{
	slab->inuse += change;
#ifdef CONFIG_SLOB_SLABINFO
	n->nr_live += change;
#endif
}

/* Give back @count slots that are linked from @first to @last. */
static __always_inline void slob_put(struct kmem_cache *s, struct slob_node *n,
				     struct slob_slab *slab, void *first, void *last, long count)
{
	if (unlikely(slob_is_full(slab)) && !slob_is_lent(slab))
		slob_list_slab(n, slab);
	slob_set_link(s, last, slab->freelist);
	slab->freelist = first;
	slob_count_taken(n, slab, -count);
}

void slob_retire(struct slob_node *n, struct slob_slab *slab);

#endif /* MM_SLOB_NODE_H */
