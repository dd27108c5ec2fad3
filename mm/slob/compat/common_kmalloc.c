// SPDX-License-Identifier: GPL-2.0
/* Segregated SLOB: in place of kmalloc.c, for kernels whose common code has kmalloc(). */

#include "../alloc.h"

#ifdef SLAB_COMMON_HAS_KMALLOC
void *__kmem_cache_alloc_node(struct kmem_cache *s, gfp_t gfp, int node, size_t size,
			      unsigned long caller)
{
	void *object;

	/* There are no caches early in boot, and then kmalloc() fails as it does under SLUB. */
	if (unlikely(!s))
		return NULL;
	s = slob_serving_class(slob_class_for_kind(s, gfp));
	object = slob_alloc_fast(s, gfp, node, slob_call(size, NULL));
	slob_kmalloc_hook(s, object, size);
	return object;
}

void __kmem_cache_free(struct kmem_cache *s, void *object, unsigned long caller)
{
	slob_free_fast(slob_slab_of(object), object);
}
#endif
