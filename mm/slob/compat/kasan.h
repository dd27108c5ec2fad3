/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: the forms that KASAN's hooks for a free have in different kernels. */
#ifndef MM_SLOB_COMPAT_KASAN_H
#define MM_SLOB_COMPAT_KASAN_H

#include <linux/kasan.h>

/* Where kasan_slab_free() does the checking too, the check beforehand passes. */
#ifdef SLAB_KASAN_LACKS_PRE_FREE
#define kasan_slab_pre_free(...)		false
#else
#ifdef SLAB_KASAN_IGNORES_RCU_DELAY
#define kasan_slab_pre_free(s, object, ...)	kasan_slab_pre_free(s, object)
#endif
#endif

#ifdef SLAB_KASAN_SKIPS_RCU_CACHES
#define kasan_slab_free(s, object, init, ...)	kasan_slab_free(s, object, init)
#else
#ifdef SLAB_KASAN_ALWAYS_QUARANTINES
#define kasan_slab_free(s, object, init, has_readers, ...) \
	kasan_slab_free(s, object, init, has_readers)
#endif
#endif

#ifdef SLAB_KASAN_SAYS_NOALLOC
#define kasan_mark_rcu_free_pending		kasan_record_aux_stack_noalloc
#else
#ifdef SLAB_KASAN_IGNORES_RCU_DELAY
#define kasan_mark_rcu_free_pending		kasan_record_aux_stack
#endif
#endif

static inline bool slob_kasan_checks_frees(const struct kmem_cache *s)
{
#ifdef SLAB_KASAN_SKIPS_RCU_CACHES
	return !(s->flags & SLAB_TYPESAFE_BY_RCU);
#else
	return true;
#endif
}

#endif /* MM_SLOB_COMPAT_KASAN_H */
