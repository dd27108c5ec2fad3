// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: catching double and invalid frees, and reporting corruption.
 */

#define pr_fmt(fmt) "SLOB: " fmt

#include <linux/bug.h>
#include <linux/printk.h>
#include <linux/workqueue.h>

#include "node.h"
#include "percpu.h"

/**
 * slob_describe() - print the first line of a report
 * @s: the cache
 * @object: the object
 * @problem: what is wrong with it
 *
 * Context: As slob_raise_alarm().
 */
void __cold slob_describe(const struct kmem_cache *s, void *object, const char *problem)
{
	pr_err("%s in cache %s, object %p of %u bytes\n", problem, s->name, object, s->object_size);
}

static void __cold slob_alarm(struct work_struct *work)
{
	if (slob_data_corruption("SLOB: the heap was misused\n"))
		add_taint(TAINT_BAD_PAGE, LOCKDEP_STILL_OK);
}

/**
 * slob_raise_alarm() - end a report: warn, or with BUG_ON_DATA_CORRUPTION stop the task
 *
 * A drain leaves the BUG() to a worker. If it ended with slob_drain_mutex held, reclaim
 * would wait for that for ever.
 *
 * Context: No allocator lock held, but for slob_drain_mutex in a drain.
 */
void __cold slob_raise_alarm(void)
{
	static DECLARE_WORK(alarm_work, slob_alarm);

	if (IS_ENABLED(CONFIG_BUG_ON_DATA_CORRUPTION) && slob_is_draining())
		queue_work(system_dfl_wq, &alarm_work);
	else
		slob_alarm(NULL);
}

/**
 * slob_report() - report a problem with an object, and who used it if that is known
 * @s: the cache
 * @object: the start of an object, live or not
 * @problem: what is wrong with it
 *
 * Context: As slob_raise_alarm().
 */
void __cold slob_report(const struct kmem_cache *s, void *object, const char *problem)
{
	slob_describe(s, object, problem);
	if (slob_is_debugged(s))
		slob_debug_print_users(s, object);
	slob_raise_alarm();
}

/**
 * slob_report_cache() - report that an object was freed to a cache that is not its own
 * @s: the cache that the caller named, or NULL
 * @object: the object
 *
 * Context: No allocator lock held.
 * Return: Whether @object is in a slab, and so can go back to its own cache.
 */
bool __cold slob_report_cache(const struct kmem_cache *s, void *object)
{
	struct slab *slab = ZERO_OR_NULL_PTR(object) ? NULL : virt_to_slab(object);

	pr_err("foreign free in cache %s, object %p belongs to %s\n", s ? s->name : "NULL", object,
	       slab ? slab_cache_of(slab, object)->name : "no cache");
	slob_raise_alarm();
	return slab;
}

static bool slob_starts_an_object(const struct kmem_cache *s, struct slab *slab, void *object)
{
	return object == slob_object_around(s, slab_address(slab), slab_size(slab), object);
}

/**
 * slob_links_to_a_slot() - check a link exactly, as one that is not encoded has to be
 * @s: the cache
 * @object: a free object
 * @next: where its link leads
 *
 * Context: Any.
 * Return: Whether @next is an object of the same slab.
 */
bool slob_links_to_a_slot(const struct kmem_cache *s, void *object, void *next)
{
	return slob_starts_an_object(s, virt_to_slab(object), next);
}

/*
 * Search the freelist of @slab for @object, with no lock held. Meanwhile the slab is off its
 * list, so no slot leaves it, and the search holds its first free slot, so it is not released.
 */
static bool slob_is_on_freelist(struct kmem_cache *s, struct slab *slab, void *object)
{
	unsigned int left = slob_slots_in(s, slab_size(slab));
	struct slob_node *n = slob_node(s, slab_nid(slab));
	void *first, *next = NULL;
	unsigned long flags;
	bool damaged;

	/* A damaged link ends the search. The allocation that reaches it reports it. */
	slob_lock(n, flags);
	first = slab->inuse ? slab->freelist : NULL;
	/* If another search has the slab off its list, a double free goes unnoticed here. */
	if (first && !list_empty(&slab->slab_list))
		next = slob_follow_link(s, first, &damaged);
	if (next) {
		slab->freelist = next;
		slob_count_taken(n, &slab->desc, 1);
		list_del_init(&slab->slab_list);
	}
	slob_unlock(n, flags);
	if (!next)
		return first == object;

	while (next && next != object && left--)
		next = slob_follow_link(s, next, &damaged);

	slob_lock(n, flags);
	slob_list_slab(n, &slab->desc);
	slob_unlock(n, flags);
	slob_give_back(first);
	return first == object || next == object;
}

/*
 * A link that decodes only says where to look for @object. It is no proof: a user's data
 * can look like one, and invalidating a buffer for DMA can bring a cleared link back.
 */
static bool slob_is_free(struct kmem_cache *s, struct slab *slab, void *object, bool may_lock)
{
	void *next;

	/*
	 * Lockless. @object was counted, and left the freelist, before it was handed out, so
	 * neither test is true of a live object. A race can only hide a double free.
	 */
	if (!data_race(slab->inuse) || object == data_race(slab->freelist))
		return true;
	if (!IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED))
		return false;

	next = slob_get_link(s, object);
	if (next == object)
		return slob_freed_lately(s, object);
	return may_lock && slob_link_is_sane(s, object, next) &&
	       slob_is_on_freelist(s, slab, object);
}

/**
 * slob_may_free() - catch and report an invalid or a double free
 * @s: the cache
 * @slab: virt_to_slab() of @object
 * @object: the address that is being freed
 * @may_lock: whether the caller may wait for a node's lock
 *
 * Context: The free hook.
 * Return: Whether to go on with the free.
 */
bool slob_may_free(struct kmem_cache *s, struct slab *slab, void *object, bool may_lock)
{
	if (unlikely(!slob_starts_an_object(s, slab, object))) {
		slob_describe(s, object, "invalid free");
		slob_raise_alarm();
		return false;
	}
	if (unlikely(slob_is_free(s, slab, object, may_lock))) {
		slob_report(s, object, "double free");
		return false;
	}
	return true;
}
