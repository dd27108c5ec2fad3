// SPDX-License-Identifier: GPL-2.0
/*
 * Nodes and their zonelists.
 */

unsigned int nr_node_ids;
struct pglist_data nodes[CPU_ONLY_NODE + 1];
_Thread_local int cpu_node;
int policy_node = NUMA_NO_NODE;

struct zone zones[HOST_ZONES] = {
	{ 0, ZONE_NORMAL }, { 0, ZONE_DMA32 }, { 0, ZONE_DMA },
	{ 1, ZONE_NORMAL },
	{ CPU_ONLY_NODE, ZONE_NORMAL },
};

/* The nodes form a ring: each is nearest to the one with the next number. */
static void build_zonelist(int from)
{
	struct zoneref *ref = nodes[from].zonelist.nearest_first;

	for (int hops = 0; hops < nr_node_ids; hops++) {
		int nid = (from + hops) % nr_node_ids;

		for (int i = 0; i < HOST_ZONES; i++)
			if (zones[i].nid == nid && nodes[nid].has_memory)
				(ref++)->zone = &zones[i];
	}
}

void host_add_memory(int nid)
{
	nodes[nid].has_memory = true;
	for_each_node(nid)
		build_zonelist(nid);
}
