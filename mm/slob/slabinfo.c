// SPDX-License-Identifier: GPL-2.0
/* Segregated SLOB: the counts of a cache, for /proc/slabinfo and the OOM killer's report. */

#include <linux/nodemask.h>
#include <linux/spinlock.h>

#include "slob.h"

/* Small slabs do not count as slabs here: a shared page counts once, in the row of slob_shared. */
void get_slabinfo(struct kmem_cache *s, struct slabinfo *info)
{
	unsigned long pages = 0, idle_pages = 0;
	unsigned int order = s->order;
	int nid;

	*info = (struct slabinfo) {};

	for (nid = 0; nid < nr_node_ids; nid++) {
		struct slob_node *n = slob_node(s, nid);
		unsigned long flags;

		slob_lock(n, flags);
		info->active_objs += n->nr_live;
		info->num_objs += n->nr_slots;
		pages += n->nr_pages;
		if (n->spare && !n->spare->inuse && !slob_is_small(n->spare))
			idle_pages += slob_bytes(n->spare) >> PAGE_SHIFT;
		slob_unlock(n, flags);
	}
	/* The nodes count the free slots in per-CPU bins as taken. */
	info->active_objs -= min(info->active_objs, slob_front_count(s, NUMA_NO_NODE));

	/* Tools multiply slabs by pages, which has to work when some slabs fell back to order 0. */
	if (!IS_ALIGNED(pages | idle_pages, 1UL << order))
		order = 0;
	info->cache_order = order;
	info->objects_per_slab = slob_slots_in(s, PAGE_SIZE << order);
	info->num_slabs = pages >> order;
	info->active_slabs = (pages - idle_pages) >> order;
}
