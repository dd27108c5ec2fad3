/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: the sanity checks that SLAB_FREELIST_HARDENED turns on for
 * every cache, and slab_debug for the caches that it names.
 */
#ifndef MM_SLOB_CHECK_H
#define MM_SLOB_CHECK_H

#include "slob.h"
#include "debug.h"

void slob_describe(const struct kmem_cache *s, void *object, const char *problem);
void slob_raise_alarm(void);
void slob_report(const struct kmem_cache *s, void *object, const char *problem);
void slob_report_cache(const struct kmem_cache *s, struct slab *page, void *object);
bool slob_links_to_a_slot(const struct kmem_cache *s, void *object, void *next);
bool slob_may_free(struct kmem_cache *s, struct slab *page, void *object);

/* Whether slob_check.c is built. */
#define SLOB_CHECKS (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) || IS_ENABLED(CONFIG_SLOB_DEBUG))

static __always_inline bool slob_is_checked(const struct kmem_cache *s)
{
	return IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) || slob_is_debugged(s);
}

/* Slabs of several slots are aligned to their size. Checked caches have no small ones. */
static __always_inline bool slob_link_is_sane(const struct kmem_cache *s, void *object, void *next)
{
	if (next && slob_is_debugged(s))
		return slob_links_to_a_slot(s, object, next);
	return !next || !(((unsigned long)next ^ (unsigned long)object) >> PAGE_SHIFT >> s->order);
}

/* The slots behind a damaged link are lost until their slab is empty, or in a bin for good. */
static __always_inline void *slob_follow_link(const struct kmem_cache *s, void *object,
					      bool *damaged)
{
	void *next = slob_get_link(s, object);

	if (slob_is_checked(s) && unlikely(!slob_link_is_sane(s, object, next))) {
		*damaged = true;
		return NULL;
	}
	return next;
}

/* @page is NULL if @object is not in a slab. Returns whether to free it. */
static __always_inline bool slob_check_cache(struct kmem_cache *s, struct slab *page, void *object)
{
	if (!IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) && !(s && slob_is_debugged(s)))
		return true;
	if (likely(page && page->slab_cache == s))
		return true;
	slob_report_cache(s, page, object);
	return page;
}

/* Returns whether to free @object. KASAN and KFENCE have better checks of their own. */
static __always_inline bool slob_check_free(struct kmem_cache *s, struct slab *page, void *object)
{
	if (!slob_is_checked(s) || is_kfence_address(object))
		return true;
	if (IS_ENABLED(CONFIG_KASAN) && slob_kasan_checks_frees(s))
		return true;
	return slob_may_free(s, page, object);
}

#endif /* MM_SLOB_CHECK_H */
