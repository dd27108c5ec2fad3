// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: a trace for tools/testing/slob/host/replay/, which describes
 * the format.
 *
 * The kmem tracepoints will not do. They start too late, miss new caches and
 * bulk calls, and ftrace's own objects would be a large part of the heap.
 */

#include <linux/io.h>
#include <linux/kernel.h>
#include <linux/spinlock.h>

#include "hooks.h"

#define QEMU_DEBUG_PORT	0xe9

static DEFINE_RAW_SPINLOCK(slob_record_lock);

static __printf(1, 2) void slob_record(const char *format, ...)
{
	unsigned long flags;
	char line[128];
	va_list args;
	int length;

	va_start(args, format);
	length = vscnprintf(line, sizeof(line), format, args);
	va_end(args);

	raw_spin_lock_irqsave(&slob_record_lock, flags);
	outsb(QEMU_DEBUG_PORT, line, length);
	raw_spin_unlock_irqrestore(&slob_record_lock, flags);
}

/**
 * slob_record_cache() - write the line for a new cache
 * @s: the cache, fully laid out
 *
 * Context: Any.
 */
void slob_record_cache(const struct kmem_cache *s)
{
	slob_record("C %lx %u %u -%s%s%s%s%s%s%s %.60s\n", (unsigned long)s, s->object_size,
		    s->align,
		    s->ctor ? "c" : "",
		    s->flags & (SLAB_CACHE_DMA | SLAB_CACHE_DMA32) ? "d" : "",
		    s->link_offset < s->inuse ? "i" : "",
		    s->flags & SLAB_KMALLOC ? "k" : "",
		    s->flags & SLOB_NO_MERGE ? "n" : "",
		    s->flags & SLAB_RECLAIM_ACCOUNT ? "r" : "",
		    s->flags & SLAB_TYPESAFE_BY_RCU ? "t" : "",
		    s->name);
}

/**
 * slob_record_alloc() - write the line for an allocation
 * @s: the cache
 * @object: the object, or NULL if the allocation failed
 * @request: the size that kmalloc() was asked for, or 0 for any other call
 *
 * Context: Any.
 */
void slob_record_alloc(const struct kmem_cache *s, void *object, size_t request)
{
	static bool running;

	/* Unlocked: two CPUs may both write this line, which does no harm. */
	if (!slob_is_booting() && !READ_ONCE(running)) {
		WRITE_ONCE(running, true);
		slob_record("R\n");
	}
	if (object)
		slob_record("A %lx %lx %zu\n", (unsigned long)object, (unsigned long)s, request);
}

/**
 * slob_record_free() - write the line for a free
 * @object: the object
 *
 * Context: Any, before the object can be allocated again.
 */
void slob_record_free(void *object)
{
	slob_record("F %lx\n", (unsigned long)object);
}
