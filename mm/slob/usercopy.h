/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: setting the window that HARDENED_USERCOPY allows in each object of a cache. */
#ifndef MM_SLOB_USERCOPY_H
#define MM_SLOB_USERCOPY_H

static inline void slob_set_user_window(struct kmem_cache *s, unsigned int offset,
					unsigned int size)
{
	s->useroffset = offset;
	s->usersize = size;
}

/* Laying out a kmalloc cache can raise its object_size, and all of that may be copied. */
static inline void slob_usercopy_init_cache(struct kmem_cache *s)
{
	if (s->flags & SLAB_KMALLOC)
		s->usersize = s->object_size;
}

#endif /* MM_SLOB_USERCOPY_H */
