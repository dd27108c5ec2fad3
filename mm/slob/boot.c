// SPDX-License-Identifier: GPL-2.0
/* Segregated SLOB: the first caches. */

#define pr_fmt(fmt) "SLOB: " fmt

#include <linux/init.h>
#include <linux/nodemask.h>
#include <linux/printk.h>

#include "hooks.h"
#include "version.h"

#define SLOB_FEW_CPUS	8

#ifndef CONFIG_SLOB_DEBUG
/* Whoever boots with slab_debug believes that the heap is being checked. */
static int __init slob_refuse_debug(char *options)
{
	pr_warn("slab_debug needs CONFIG_SLOB_DEBUG: the heap is not checked\n");
	return 1;
}
__setup_param("slab_debug", slab_debug, slob_refuse_debug, 0);
__setup_param("slub_debug", slub_debug, slob_refuse_debug, 0);
#endif

void __init kmem_cache_init(void)
{
	unsigned int size = slob_cache_bytes() +
			    IS_ENABLED(CONFIG_NUMA) * nr_node_ids * sizeof(struct slob_node);
	/* Enough for a few CPUs, without NUMA. On x86, GCC would align it further than it needs. */
	static char small_cache[sizeof(struct kmem_cache) + SLOB_FEW_CPUS * sizeof(void *)]
		__aligned(__alignof__(struct kmem_cache));
	bool merging;

	/* The cache of caches cannot come from itself. NR_CPUS and MAX_NUMNODES can be huge. */
	if (size > sizeof(small_cache))
		kmem_cache = alloc_pages_exact(size, GFP_NOWAIT | __GFP_ZERO);
	else
		kmem_cache = (struct kmem_cache *)small_cache;
	if (!kmem_cache)
		panic("SLOB: no memory for the first cache\n");

	/* While the cache is blank, only slab_nomerge can make it unmergeable. */
	merging = !slab_unmergeable(kmem_cache);
	/* Not by create_boot_cache(), which aligns for DMA. */
	kmem_cache->name = "kmem_cache";
	kmem_cache->object_size = size;
	kmem_cache->align = ALIGN(__alignof__(struct slob_node), sizeof(void *));
	kmem_cache->align = max_t(unsigned int, kmem_cache->align, arch_slab_minalign());
	kmem_cache->refcount = -1;
	if (slob_init_cache(kmem_cache, 0, SLOB_LINK_ANYWHERE))
		panic("SLOB: the first cache is too large\n");
	list_add(&kmem_cache->list, &slab_caches);

	slob_tags_init();
	slob_usage_init();
	/* Whoever turns merging off wants the objects of different caches kept apart. */
	if (merging)
		slob_create_shared_cache();
	setup_kmalloc_cache_index_table();
	create_kmalloc_caches();
	slob_create_unpadded_classes();
	/* Without shared pages, each finer class would end in a part-filled page of its own. */
	if (merging)
		slob_create_finer_classes();

	pr_info("segregated freelists, nodes=%u, shared pages=%s, version=" SLOB_VERSION "\n",
		nr_node_ids, slob_shared ? "on" : "off");
}

void __init kmem_cache_init_late(void)
{
	slab_state = FULL;
}
