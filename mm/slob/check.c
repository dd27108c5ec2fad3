// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: catching double and invalid frees, and reporting corruption.
 * No allocator lock is held here.
 */

#define pr_fmt(fmt) "SLOB: " fmt

#include <linux/bug.h>
#include <linux/printk.h>

#include "check.h"
#include "percpu.h"

void __cold slob_describe(const struct kmem_cache *s, void *object, const char *problem)
{
	pr_err("%s in cache %s, object %p of %u bytes\n", problem, s->name, object, s->object_size);
}

/* Warns, or stops the task with BUG_ON_DATA_CORRUPTION. */
void __cold slob_raise_alarm(void)
{
	if (CHECK_DATA_CORRUPTION(true, "SLOB: the heap was misused\n"))
		add_taint(TAINT_BAD_PAGE, LOCKDEP_STILL_OK);
}

/* @object is the start of an object, live or not. */
void __cold slob_report(const struct kmem_cache *s, void *object, const char *problem)
{
	slob_describe(s, object, problem);
	if (slob_is_debugged(s))
		slob_debug_print_users(s, object);
	slob_raise_alarm();
}

void __cold slob_report_cache(const struct kmem_cache *s, struct slab *page, void *object)
{
	pr_err("foreign free in cache %s, object %p belongs to %s\n", s ? s->name : "NULL", object,
	       page ? slab_cache_of(page, object)->name : "no cache");
	slob_raise_alarm();
}

static bool slob_starts_an_object(const struct kmem_cache *s, struct slab *page, void *object)
{
	return object == slob_object_around(s, slab_address(page), slab_size(page), object);
}

/* For links that are not encoded, where a small change leads to a near address. */
bool slob_links_to_a_slot(const struct kmem_cache *s, void *object, void *next)
{
	return slob_starts_an_object(s, virt_to_slab(object), next);
}

/*
 * Allocation clears the link, so one that decodes to a sane address marks a free
 * object. On 32 bits, a user's data would pass for that once in a million frees.
 */
static bool slob_seems_free(struct kmem_cache *s, struct slab *page, void *object)
{
	/* While @object is live, no race can make this true. */
	if (!data_race(page->inuse))
		return true;
	if (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) && BITS_PER_LONG == 64)
		return slob_link_is_sane(s, object, slob_get_link(s, object));
	/* Nor this. */
	return object == data_race(page->freelist) || slob_front_freed_last(&page->own, object);
}

bool slob_may_free(struct kmem_cache *s, struct slab *page, void *object)
{
	if (unlikely(!slob_starts_an_object(s, page, object))) {
		slob_describe(s, object, "invalid free");
		slob_raise_alarm();
		return false;
	}
	if (unlikely(slob_seems_free(s, page, object))) {
		slob_report(s, object, "double free");
		return false;
	}
	return true;
}
