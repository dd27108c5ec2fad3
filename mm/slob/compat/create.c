// SPDX-License-Identifier: GPL-2.0
/* Segregated SLOB: the forms in which different kernels ask for a new cache. */

#include "../hooks.h"

#ifdef SLAB_CACHE_FLAGS_TAKE_SIZE
slab_flags_t kmem_cache_flags(unsigned int object_size, slab_flags_t flags, const char *name)
#else
slab_flags_t kmem_cache_flags(slab_flags_t flags, const char *name)
#endif
{
	return slob_cache_flags(flags, name);
}

#ifdef SLAB_CREATE_LACKS_ARGS
int __kmem_cache_create(struct kmem_cache *s, slab_flags_t flags)
{
	slob_drop_unchecked_window(s);
	return slob_init_cache(s, flags, SLOB_LINK_ANYWHERE);
}
#else
int do_kmem_cache_create(struct kmem_cache *s, const char *name, unsigned int size,
			 struct kmem_cache_args *args, slab_flags_t flags)
{
	int link_offset = args->use_freeptr_offset ? args->freeptr_offset : SLOB_LINK_ANYWHERE;

	s->name = name;
	s->object_size = size;
	s->align = args->align;
	s->ctor = args->ctor;
	slob_set_user_window(s, args->useroffset, args->usersize);
	return slob_init_cache(s, flags, link_offset);
}
#endif
