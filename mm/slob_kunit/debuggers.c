// SPDX-License-Identifier: GPL-2.0
/*
 * Living with the heap debuggers. KFENCE serves some requests from outside any
 * slab, KASAN holds freed objects back, and it and slab_debug lengthen the slots.
 */

#include <linux/kasan.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>

#include "slabtest.h"

/* Sets and clears flags in every kmalloc cache. Returns the flags that any of them has. */
static slab_flags_t change_kmalloc_flags(slab_flags_t set, slab_flags_t clear)
{
	struct kmem_cache *cache;
	slab_flags_t any = 0;

	mutex_lock(&slab_mutex);
	list_for_each_entry(cache, &slab_caches, list) {
		if (!(cache->flags & SLAB_KMALLOC))
			continue;
		if (set | clear)
			cache->flags = (cache->flags | set) & ~clear;
		any |= cache->flags;
	}
	mutex_unlock(&slab_mutex);
	return any;
}

static void readmit_kfence(void *unused)
{
	change_kmalloc_flags(0, SLAB_SKIP_KFENCE);
}

/* For kmalloc(). slabtest_adopt() does the same for a named cache. */
void slabtest_exclude_kfence(struct kunit *test)
{
	change_kmalloc_flags(SLAB_SKIP_KFENCE, 0);
	slabtest_defer(test, readmit_kfence, &slab_caches);
}

/* Whether a kmalloc cache has one of the debug @flags. Fails the case if nobody asked for that. */
bool slabtest_kmalloc_is_debugged(struct kunit *test, slab_flags_t flags)
{
	if (!(change_kmalloc_flags(0, 0) & flags))
		return false;
	KUNIT_ASSERT_TRUE(test, slabtest_parameters(test).debugging);
	return true;
}

void slabtest_need_plain_kmalloc(struct kunit *test)
{
	if (IS_ENABLED(CONFIG_KASAN) || slabtest_kmalloc_is_debugged(test, SLABTEST_DEBUG_FLAGS))
		kunit_skip(test, "a debugger lengthens the slots of kmalloc()");
}

/* As slabtest_cache(), and its slots are no longer than they must be, and are freed at once. */
struct kmem_cache *slabtest_plain_cache(struct kunit *test, unsigned int size, slab_flags_t flags)
{
	if (IS_ENABLED(CONFIG_KASAN))
		kunit_skip(test, "KASAN lengthens slots and delays frees");
	return slabtest_cache(test, size, flags | SLAB_NO_USER_FLAGS);
}

/* Let the frees so far reach the slabs of @cache, without shrinking it. May sleep. */
void slabtest_settle(struct kmem_cache *cache)
{
	if (IS_ENABLED(CONFIG_SLUB_RCU_DEBUG) && (cache->flags & SLAB_TYPESAFE_BY_RCU))
		rcu_barrier();
	kasan_cache_shrink(cache);
}

/* Returns ksize(), and tells KASAN that all of it is going to be used. */
size_t slabtest_claim(void *object)
{
	size_t usable = ksize(object);

	kasan_unpoison_range(object, usable);
	return usable;
}
