// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: quotas on finer classes and on shared pages, which can both cost more
 * than they save. Nobody can tell which objects will survive, so each is bounded as if the
 * worst ones would. The quotas start when the kernel has booted: most of what it allocates
 * until then stays.
 *
 * A free slot serves only its own class. When sizes drift and a few blocks survive, each
 * class in turn is left with slabs that are nearly empty, where one usual cache would
 * have filled them again. So the finer classes of a usual cache may hold a share of what
 * that cache would need for all their live blocks and its own. Beyond that, a class hands
 * out the slots that it has, and then the usual cache stands in for it.
 *
 * A lasting small slab among brief ones is left with a shared page to itself. So the
 * shared pages may grow by only a share of those from the boot, and only for the slabs
 * that gain most. Any cache that grows may still fill a gap.
 */

#include <linux/atomic.h>

#include "hooks.h"

/* The share, in parts. Each larger class stops one part sooner, since it saves less. */
#define SLOB_QUOTA_PARTS	128
#define SLOB_QUOTA		32

/* It takes this many shared pages from the boot to allow one more. */
#define SLOB_LATE_PAGE_COST	4
#define SLOB_LATE_PAGE_FLOOR	2

static atomic_long_t slob_shared_credit =
	ATOMIC_LONG_INIT(SLOB_LATE_PAGE_FLOOR * SLOB_LATE_PAGE_COST);

/**
 * slob_count_shared_pages() - note that a shared page has begun or ended
 * @change: 1 or -1
 *
 * Context: Any.
 */
void slob_count_shared_pages(long change)
{
	atomic_long_add(slob_is_booting() ? change : -change * SLOB_LATE_PAGE_COST,
			&slob_shared_credit);
}

/**
 * slob_may_start_shared_page() - decide whether a slab that finds no gap is to be small
 * @s: its cache, which may share
 * @granules: the length that it would have
 *
 * Context: Any. CPUs that ask at the same time may each exceed the quota by a page.
 * Return: False if it should get pages of its own.
 */
bool slob_may_start_shared_page(const struct kmem_cache *s, unsigned int granules)
{
	/* Beside objects that stay, a large tail is a gap that other caches can fill for good. */
	if (slob_is_booting())
		return granules < SLOB_GRANULES ||
		       PAGE_SIZE % s->size >= SLOB_LARGE_TAIL + SLOB_SHARED_VECTOR_BYTES;
	return granules <= SLOB_GRANULES / 4 && s->size <= PAGE_SIZE / 8 &&
	       atomic_long_read(&slob_shared_credit) >= SLOB_LATE_PAGE_COST;
}

static struct kmem_cache *slob_next_class(const struct kmem_cache *s)
{
	return slob_class_table[s->next_class];
}

/* Decide which cache serves each finer class in the ring that @s points into. */
static void slob_choose_servers(const struct kmem_cache *s, int nid)
{
	struct kmem_cache *first = slob_next_class(s), *usual = first, *class = first;
	long live = 0, held = 0, part, quota;

	do {
		struct slob_node *n = slob_node(class, nid);

		/* Lockless: a stale count costs one slab, after which this runs again. */
		live += data_race(n->nr_live);
		if (class->finer_shift)
			usual = class;
		else
			held += data_race(n->nr_bytes);	/* stale, it too costs one slab */
		class = slob_next_class(class);
	} while (class != first);

	part = live * (usual->size / 8) / (SLOB_QUOTA_PARTS / 8);
	quota = part * SLOB_QUOTA;
	for (class = slob_next_class(usual); class != usual; class = slob_next_class(class)) {
		/* By the time that the class grows, there may be no gap for a small slab. */
		bool serves = quota - held >= (long)PAGE_SIZE ||
			      slob_may_have_slabs(&slob_node(class, nid)->partial);
		struct kmem_cache *server = serves ? class : usual;

		/*
		 * Every CPU reads this line, so it is written only for a change.
		 * Lockless: after a stale value, the choice waits for the next call.
		 */
		if (READ_ONCE(class->served_by) != server)
			WRITE_ONCE(class->served_by, server);
		quota -= part;
	}
}

/* Start the quota of every usual cache. Until now, each class has served itself. */
static noinline void slob_start_quotas(int nid)
{
	unsigned int i;

	for (i = 0; i < SLOB_CLASS_TABLE_LENGTH; i++) {
		struct kmem_cache *s = slob_class_table[i];

		if (s && s->finer_shift && s->next_class)
			slob_choose_servers(s, nid);
	}
}

/**
 * slob_apply_quota() - decide which cache serves each finer class of a usual cache
 * @s: one of those caches, or the reclaimable one that borrows the classes
 * @nid: the node on which it has grown or run out of free slots
 *
 * Context: Any. Takes no lock. It looks at eight caches at most, but the first call
 * after the boot looks at all classes.
 */
void slob_apply_quota(struct kmem_cache *s, int nid)
{
	static bool started;

	if (slob_is_booting())
		return;
	/* Lockless: two CPUs may both start the quotas, which does no harm. */
	if (likely(READ_ONCE(started))) {
		slob_choose_servers(s, nid);
	} else {
		WRITE_ONCE(started, true);
		slob_start_quotas(nid);
	}
}
