/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: the forms that KASAN's hooks for a free have in different kernels. */
#ifndef MM_SLOB_COMPAT_KASAN_H
#define MM_SLOB_COMPAT_KASAN_H

#include <linux/kasan.h>

/* Returns true if KASAN has reported the free of @object as invalid. */
#ifdef SLAB_KASAN_LACKS_PRE_FREE
static inline bool slob_kasan_refuses(struct kmem_cache *s, void *object)
{
	return false;	/* kasan_slab_free() does the checking too */
}
#else
static inline bool slob_kasan_refuses(struct kmem_cache *s, void *object)
{
	return kasan_slab_pre_free(s, object);
}
#endif

#ifdef SLAB_KASAN_SKIPS_RCU_CACHES
static inline bool slob_kasan_checks_frees(const struct kmem_cache *s)
{
	return !(s->flags & SLAB_TYPESAFE_BY_RCU);
}

static inline bool slob_kasan_quarantine(struct kmem_cache *s, void *object, bool has_readers)
{
	return kasan_slab_free(s, object, false);
}
#else
static inline bool slob_kasan_checks_frees(const struct kmem_cache *s)
{
	return true;
}

static inline bool slob_kasan_quarantine(struct kmem_cache *s, void *object, bool has_readers)
{
	return kasan_slab_free(s, object, false, has_readers);
}
#endif

#endif /* MM_SLOB_COMPAT_KASAN_H */
