/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: the caches of other subsystems that the allocator has to know by name. */
#ifndef MM_SLOB_COMPAT_CACHE_NAMES_H
#define MM_SLOB_COMPAT_CACHE_NAMES_H

#include <linux/string.h>

/*
 * With VMAP_STACK, the vmap areas of dead tasks' stacks are purged long after the tasks'
 * other objects are freed. They would pin every slab of a cache that they merged with.
 */
static inline bool slob_must_not_merge(const char *name)
{
	return IS_ENABLED(CONFIG_VMAP_STACK) && name && !strcmp(name, "vmap_area");
}

#ifdef CONFIG_SLOB_DEBUG
/*
 * Early 6.12.y frees every skb head that has the size of this cache to this cache,
 * even one from kmalloc(). A block of a finer class can have that size.
 */
#define SLOB_GETS_FOREIGN_FREES	"skbuff_small_head"
#endif

#endif /* MM_SLOB_COMPAT_CACHE_NAMES_H */
