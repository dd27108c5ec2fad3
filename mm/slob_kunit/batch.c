// SPDX-License-Identifier: GPL-2.0
/*
 * Allocating, checking and freeing many objects at a time. One object could be
 * aligned, zeroed or on the right node by luck.
 */

#include <linux/overflow.h>
#include <linux/string.h>

#include "slabtest.h"

static void free_batch(void *batch)
{
	slabtest_free(batch);
}

/* A batch with every place empty. */
struct slabtest_batch *slabtest_batch(struct kunit *test, struct kmem_cache *cache,
				      unsigned int count)
{
	struct slabtest_batch *batch;

	batch = kunit_kzalloc(test, struct_size(batch, object, count), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, batch);
	batch->cache = cache;
	batch->size = cache ? kmem_cache_size(cache) : 0;
	batch->count = count;
	slabtest_defer(test, free_batch, batch);
	return batch;
}

/* A batch with every place filled. */
struct slabtest_batch *slabtest_objects(struct kunit *test, struct kmem_cache *cache,
					unsigned int count)
{
	struct slabtest_batch *batch = slabtest_batch(test, cache, count);

	slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);
	return batch;
}

static void *alloc_one(const struct slabtest_batch *batch, gfp_t gfp, int node)
{
	if (node == NUMA_NO_NODE && batch->cache)
		return kmem_cache_alloc(batch->cache, gfp);
	if (node == NUMA_NO_NODE)
		return kmalloc(batch->size, gfp);
	if (batch->cache)
		return kmem_cache_alloc_node(batch->cache, gfp, node);
	return kmalloc_node(batch->size, gfp, node);
}

/* Fill the empty places. Returns false at the first failure. */
bool slabtest_try_fill(struct slabtest_batch *batch, gfp_t gfp, int node)
{
	for (unsigned int i = 0; i < batch->count; i++) {
		if (!batch->object[i])
			batch->object[i] = alloc_one(batch, gfp, node);
		if (!batch->object[i])
			return false;
	}
	return true;
}

void slabtest_fill(struct kunit *test, struct slabtest_batch *batch, gfp_t gfp, int node)
{
	KUNIT_ASSERT_TRUE_MSG(test, slabtest_try_fill(batch, gfp, node),
			      "size %zu, node %d", batch->size, node);
}

/* Fill an empty batch with one bulk call. Returns false unless that gave every object. */
bool slabtest_try_bulk(struct slabtest_batch *batch, gfp_t gfp)
{
	int result = kmem_cache_alloc_bulk(batch->cache, gfp, batch->count, batch->object);

	/* A failed call leaves stale pointers behind. */
	if (!result)
		memset(batch->object, 0, batch->count * sizeof(void *));
	return result == (__is_defined(SLAB_BULK_RETURNS_COUNT) ? batch->count : true);
}

/* Replace the contents of a kmalloc batch with blocks of @size. */
void slabtest_fill_with_size(struct kunit *test, struct slabtest_batch *batch, size_t size)
{
	slabtest_free(batch);
	batch->size = size;
	slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);
}

static void free_in_steps(struct slabtest_batch *batch, unsigned int step)
{
	for (unsigned int i = 0; i < batch->count; i += step) {
		if (!batch->cache)
			kfree(batch->object[i]);
		else if (batch->object[i])
			kmem_cache_free(batch->cache, batch->object[i]);
		batch->object[i] = NULL;
	}
}

void slabtest_free(struct slabtest_batch *batch)
{
	free_in_steps(batch, 1);
}

/* Empties the even places. The rest keep the slabs, so that a refill reuses slots. */
void slabtest_free_every_other(struct slabtest_batch *batch)
{
	free_in_steps(batch, 2);
}

/* The functions from here on need a full batch. */

void slabtest_free_bulk(struct slabtest_batch *batch)
{
	kmem_cache_free_bulk(batch->cache, batch->count, batch->object);
	memset(batch->object, 0, batch->count * sizeof(void *));
}

void slabtest_paint(struct slabtest_batch *batch, u8 value)
{
	for (unsigned int i = 0; i < batch->count; i++)
		memset(batch->object[i], value, batch->size);
}

bool slabtest_painted(const struct slabtest_batch *batch, u8 value)
{
	for (unsigned int i = 0; i < batch->count; i++)
		if (memchr_inv(batch->object[i], value, batch->size))
			return false;
	return true;
}

bool slabtest_aligned(const struct slabtest_batch *batch, size_t align)
{
	for (unsigned int i = 0; i < batch->count; i++)
		if (!IS_ALIGNED((unsigned long)batch->object[i], align))
			return false;
	return true;
}

unsigned int slabtest_count_on_node(const struct slabtest_batch *batch, int nid)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < batch->count; i++)
		count += folio_nid(virt_to_folio(batch->object[i])) == nid;
	return count;
}
