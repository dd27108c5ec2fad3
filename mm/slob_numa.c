// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: choosing a node when the wanted one has no free slot.
 *
 * Asking the page allocator straight away is not enough. When the node has no
 * suitable memory, or is full, the page comes from elsewhere and is filed
 * there, and the next call would take yet another page.
 */

#include <linux/cpuset.h>
#include <linux/gfp.h>
#include <linux/mempolicy.h>
#include <linux/mmzone.h>

#include "slob.h"

void *slob_alloc_numa(struct kmem_cache *s, gfp_t gfp, int node)
{
	enum zone_type highest_zone = gfp_zone(slob_cache_gfp(s));
	int wanted = node, tried = NUMA_NO_NODE;
	struct zoneref *z;
	struct zone *zone;
	void *object;

	if (gfp & __GFP_THISNODE) {
		if (node == NUMA_NO_NODE)
			wanted = numa_mem_id();
		return slob_take(s, gfp, wanted) ?: slob_grow(s, gfp, wanted);
	}

	if (node == NUMA_NO_NODE)
		wanted = mempolicy_slab_node();

	/* Nearest first, and only nodes that have a zone for this cache. */
	for_each_zone_zonelist(zone, z, node_zonelist(wanted, gfp), highest_zone) {
		int nid = zone_to_nid(zone);

		if (nid == tried || !cpuset_zone_allowed(zone, gfp))
			continue;

		object = slob_take(s, gfp, nid);
		/* A free page on the nearest node beats a slot further away. */
		if (!object && tried == NUMA_NO_NODE)
			object = slob_grow(s, slob_optional_gfp(gfp) | __GFP_THISNODE, nid);
		if (object)
			return object;
		tried = nid;
	}

	return slob_grow(s, gfp, node);
}
