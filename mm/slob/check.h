/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: the sanity checks that SLAB_FREELIST_HARDENED turns on for
 * every cache, and slab_debug for the caches that it names.
 */
#ifndef MM_SLOB_CHECK_H
#define MM_SLOB_CHECK_H

#ifdef CONFIG_KASAN
#include "compat/kasan.h"
#else
static inline bool slob_kasan_checks_frees(const struct kmem_cache *s) { return false; }
#endif

#ifndef CONFIG_SLOB_DEBUG
static inline void slob_debug_print_users(const struct kmem_cache *s, void *object) {}
#endif

void slob_describe(const struct kmem_cache *s, void *object, const char *problem);
void slob_raise_alarm(void);
void slob_report(const struct kmem_cache *s, void *object, const char *problem);
void slob_report_cache(const struct kmem_cache *s, struct slab *slab, void *object);
bool slob_links_to_a_slot(const struct kmem_cache *s, void *object, void *next);
bool slob_may_free(struct kmem_cache *s, struct slab *slab, void *object);

static __always_inline bool slob_is_checked(const struct kmem_cache *s)
{
	return IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) || slob_is_debugged(s);
}

/*
 * Whether @next can be in the same slab as @object. A slab of several slots is aligned
 * to its size, and a checked cache has no small slabs.
 */
static __always_inline bool slob_link_is_sane(const struct kmem_cache *s, void *object, void *next)
{
	if (next && slob_is_debugged(s))
		return slob_links_to_a_slot(s, object, next);
	return !next || !(((unsigned long)next ^ (unsigned long)object) >> PAGE_SHIFT >> s->order);
}

/*
 * Check that @object belongs to @s. @slab is NULL if @object is in no slab.
 * Returns whether to free @object.
 */
static __always_inline bool slob_check_cache(struct kmem_cache *s, struct slab *slab, void *object)
{
	if (!IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) && !(s && slob_is_debugged(s)))
		return true;
	if (likely(slab && slab->slab_cache == s))
		return true;
	slob_report_cache(s, slab, object);
	return slab;
}

/* Returns whether to free @object. KASAN and KFENCE have better checks of their own. */
static __always_inline bool slob_check_free(struct kmem_cache *s, struct slab *slab, void *object)
{
	if (!slob_is_checked(s) || is_kfence_address(object))
		return true;
	if (slob_kasan_checks_frees(s))
		return true;
	return slob_may_free(s, slab, object);
}

#endif /* MM_SLOB_CHECK_H */
