// SPDX-License-Identifier: GPL-2.0
/* Segregated SLOB: for kernels that leave it to the allocator to merge a new cache. */

#include "../slob.h"

#ifdef SLAB_ALLOCATOR_MAKES_ALIASES
struct kmem_cache *__kmem_cache_alias(const char *name, unsigned int size, unsigned int align,
				      slab_flags_t flags, void (*ctor)(void *))
{
	struct kmem_cache *s = find_mergeable(size, align, flags, name, ctor);

	lockdep_assert_held(&slab_mutex);
	if (!s)
		return NULL;

	/* Zeroing goes by object_size, which has to cover the new user's objects too. */
	if (size > s->object_size)
		s->object_size = size;
	s->refcount++;
	return s;
}
#endif
