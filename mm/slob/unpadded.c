// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: small classes for blocks that no device writes to.
 *
 * Where DMA is not coherent, kmalloc() pads every block to a cache line, and so has no
 * classes below that. A string from kstrdup_const() or kvasprintf_const() may lie in the
 * kernel's read-only data, so nobody can give it to a device to write to. Those strings,
 * which name every kobject and kernfs node, get the missing classes back. So do the
 * allocator's own vectors. kfree() takes an object of any cache.
 */

#include <linux/init.h>
#include <linux/kernel.h>
#include <linux/slob_unpadded.h>
#include <linux/string.h>

#include "hooks.h"

/* The least size is also the alignment, since the pointer to a vector carries three flags. */
#define SLOB_UNPADDED_MIN	8
#define SLOB_UNPADDED_MAX	64

/* By size, in steps of SLOB_UNPADDED_MIN. NULL where kmalloc() wastes no more. */
static struct kmem_cache *slob_unpadded[SLOB_UNPADDED_MAX / SLOB_UNPADDED_MIN] __ro_after_init;

/**
 * slob_unpadded_class() - find a class for a block that is never used for DMA
 * @size: the size of the block
 * @gfp: the caller's flags
 *
 * Context: Any.
 * Return: The cache, or NULL if the block should come from kmalloc().
 */
struct kmem_cache *slob_unpadded_class(size_t size, gfp_t gfp)
{
	if (size - 1 >= SLOB_UNPADDED_MAX || (gfp & KMALLOC_NOT_NORMAL_BITS))
		return NULL;
	return slob_unpadded[(size - 1) / SLOB_UNPADDED_MIN];
}

/**
 * kstrdup_unpadded() - as kstrdup(), for a string that no device writes to
 * @s: the string, or NULL
 * @gfp: the caller's flags
 *
 * Context: As kmalloc().
 * Return: The copy, for kfree(); or NULL.
 */
const char *kstrdup_unpadded(const char *s, gfp_t gfp)
{
	size_t length = s ? strlen(s) : SLOB_UNPADDED_MAX;
	struct kmem_cache *class = slob_unpadded_class(length + 1, gfp);
	char *copy;

	if (!class)
		return kstrdup(s, gfp);

	copy = kmem_cache_alloc(class, gfp);
	if (copy) {
		memcpy(copy, s, length);
		/* Not copied, since @s may have grown meanwhile. */
		copy[length] = '\0';
	}
	return copy;
}

/**
 * kvasprintf_unpadded() - as kvasprintf(), for a string that no device writes to
 * @gfp: the caller's flags
 * @fmt: the format
 * @ap: its arguments
 *
 * Context: As kmalloc().
 * Return: The string, for kfree(); or NULL.
 */
const char *kvasprintf_unpadded(gfp_t gfp, const char *fmt, va_list ap)
{
	char text[SLOB_UNPADDED_MAX];
	va_list trial;
	size_t length;

	if (!slob_unpadded_class(1, gfp))
		return kvasprintf(gfp, fmt, ap);

	va_copy(trial, ap);
	length = vsnprintf(text, sizeof(text), fmt, trial);
	va_end(trial);

	/* A format can put a NUL in the middle, where kstrdup_unpadded() would stop. */
	if (length == strlen(text))
		return kstrdup_unpadded(text, gfp);
	return kvasprintf(gfp, fmt, ap);
}

/**
 * slob_create_unpadded_classes() - create the powers of two that kmalloc() lacks
 *
 * Context: Early boot, once the usual kmalloc caches exist.
 */
void __init slob_create_unpadded_classes(void)
{
	unsigned int align = max_t(unsigned int, SLOB_UNPADDED_MIN, arch_slab_minalign());
	struct kmem_cache *padded = slob_kmalloc_cache(1, GFP_KERNEL);
	unsigned int size, first = 0;

	/* What slab_debug asks of that cache, such as red zones, has to cover strings too. */
	if (slob_is_debugged(padded) || (padded->flags & SLAB_FAILSLAB))
		return;

	for (size = align; size < padded->object_size && size <= SLOB_UNPADDED_MAX; size *= 2) {
		struct kmem_cache *class;
		char name[sizeof("slob-unpadded-4294967295")];

		snprintf(name, sizeof(name), "slob-unpadded-%u", size);
		/* As with kmalloc(), all of a block may be copied to a user. */
		class = kmem_cache_create_usercopy(name, size, align, SLAB_PANIC, 0, size, NULL);
		/* Whatever turns sharing off also wants users' strings apart from named caches. */
		if (!slob_shared)
			class->refcount = -1;
		while (first < size / SLOB_UNPADDED_MIN)
			slob_unpadded[first++] = class;
	}
}
