// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/slob_usage. The other cases sample it too, through model_check().
 */

#include "runner.h"

static void usage_follows_every_kind_of_block(void)
{
	static const gfp_t kinds[] = { 0, GFP_DMA, __GFP_RECLAIMABLE };

	must_alloc(new_cache(.size = 100, .align = 64));
	must_alloc(new_cache(.size = 100, .ctor = true));
	must_alloc(new_unshared_cache(.size = PAGE_SIZE * 3 / 8));
	for (size_t size = 1; size < KMALLOC_MAX_SIZE / 2; size = 2 * size + 1) {
		for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
			gfp_t gfp = GFP_KERNEL | kinds[i];

			CHECK(model_kmalloc(size + 2, gfp, NUMA_NO_NODE));
			/* The rounding of a freed block must not stick to its slot. */
			model_kfree(model_kmalloc(size, gfp, NUMA_NO_NODE));
			model_check_usage();
			CHECK(model_kmalloc(size + 1, gfp, NUMA_NO_NODE));
			model_check_usage();
		}
	}
	model_free_all(NULL);
	model_check_usage();
}
CASE(usage_follows_every_kind_of_block)
