// SPDX-License-Identifier: GPL-2.0
/*
 * Which cache serves a kmalloc() of each size.
 */

#include "runner.h"

/* An eighth of the power of two below @size, unless alignment asks for more. */
static size_t step_for(size_t size)
{
	size_t step = ARCH_DMA_MINALIGN;

	while (16 * step < size)
		step *= 2;
	return step;
}

/* Allocates by every entry point, and returns the one cache that they all used. */
static struct kmem_cache *class_of(size_t size, gfp_t gfp)
{
	struct kmem_cache *usual = host_usual_kmalloc_cache(size, gfp);
	void *blocks[] = {
		__kmalloc_noprof(size, gfp),
		__kmalloc_node_noprof(size, gfp, 0),
		__kmalloc_node_track_caller_noprof(size, gfp, 0, 0),
		__kmalloc_cache_noprof(usual, gfp, size),
		__kmalloc_cache_node_noprof(usual, gfp, 0, size),
	};
	struct kmem_cache *s = kmalloc_slab(size, NULL, gfp, 0);

	for (int i = 0; i < ARRAY_SIZE(blocks); i++) {
		CHECK(blocks[i] && cache_of(blocks[i]) == s);
		CHECK_EQ((uintptr_t)blocks[i] % (size & -size), 0);
		/* Where the usual cache would be safe for DMA, so is the finer one. */
		if (usual->size % ARCH_DMA_MINALIGN == 0)
			CHECK_EQ((uintptr_t)blocks[i] % ARCH_DMA_MINALIGN, 0);
	}
	kmem_cache_free_bulk(NULL, ARRAY_SIZE(blocks), blocks);
	return s;
}

/* Every size in a small page. In a larger one, those around each possible class. */
static size_t next_size(size_t size)
{
	return size > 4096 && size % 256 == 1 ? size + 254 : size + 1;
}

static void every_size_gets_the_next_class(void)
{
	for (size_t size = 1; size <= PAGE_SIZE; size = next_size(size)) {
		struct kmem_cache *usual = host_usual_kmalloc_cache(size, GFP_KERNEL);
		struct kmem_cache *s = class_of(size, GFP_KERNEL);

		CHECK_EQ(s->size, min(ALIGN(size, step_for(size)), usual->size));
		CHECK_EQ(s->object_size, s->size);
		CHECK_EQ(s->flags, SLAB_KMALLOC);
		/* No size has two caches, and asking for all of ksize() changes nothing. */
		CHECK_EQ(s == usual, s->size == usual->size);
		CHECK(kmalloc_slab(s->size, NULL, GFP_KERNEL, 0) == s);
	}
}
CASE(every_size_gets_the_next_class)

static void check_usual_caches_serve(size_t from, gfp_t gfp)
{
	for (size_t size = from; size <= KMALLOC_MAX_CACHE_SIZE; size += 1 + size / 64)
		CHECK(class_of(size, gfp) == host_usual_kmalloc_cache(size, gfp));
}

static void large_requests_stay_in_the_usual_caches(void)
{
	check_usual_caches_serve(PAGE_SIZE + 1, GFP_KERNEL);
}
CASE(large_requests_stay_in_the_usual_caches)

/* kmalloc_size_roundup() is not told the flags. */
static struct kmem_cache *class_like_normal(size_t size, gfp_t kind)
{
	struct kmem_cache *s = class_of(size, GFP_KERNEL | kind);

	CHECK_EQ(s->size, kmalloc_slab(size, NULL, GFP_KERNEL, 0)->size);
	return s;
}

#ifdef CONFIG_ZONE_DMA
static void dma_requests_get_the_same_sizes_in_their_zone(void)
{
	for (size_t size = 1; size <= KMALLOC_MAX_CACHE_SIZE; size += 1 + size / 64)
		CHECK_EQ(class_like_normal(size, GFP_DMA)->flags, SLAB_KMALLOC | SLAB_CACHE_DMA);
}
CASE(dma_requests_get_the_same_sizes_in_their_zone)
#endif

static void reclaimable_requests_borrow_only_the_finer_classes(void)
{
	gfp_t gfp = GFP_KERNEL | __GFP_RECLAIMABLE;

	for (size_t size = 1; size <= KMALLOC_MAX_CACHE_SIZE; size += 1 + size / 64) {
		struct kmem_cache *usual = host_usual_kmalloc_cache(size, gfp);
		struct kmem_cache *normal = kmalloc_slab(size, NULL, GFP_KERNEL, 0);

		CHECK(class_like_normal(size, gfp) ==
		      (normal->size < usual->size ? normal : usual));
	}
}
CASE(reclaimable_requests_borrow_only_the_finer_classes)

static void nomerge_turns_finer_classes_off(void)
{
	struct kmem_cache *s;

	check_usual_caches_serve(1, GFP_KERNEL);
	check_usual_caches_serve(1, GFP_KERNEL | GFP_DMA);
	check_usual_caches_serve(1, GFP_KERNEL | __GFP_RECLAIMABLE);
	list_for_each_entry(s, &slab_caches, list)
		if (s->flags == SLAB_KMALLOC)
			CHECK(s == host_usual_kmalloc_cache(s->size, GFP_KERNEL));
}
CASE(nomerge_turns_finer_classes_off, .nomerge = true)
