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

#include "slob.h"

/* The share, in parts. Each larger class stops one part sooner, since it saves less. */
#define SLOB_QUOTA_PARTS	128
#define SLOB_QUOTA		32
/* On top of the share, so that a few small blocks get their class. */
#define SLOB_QUOTA_FLOOR	(PAGE_SIZE / 2)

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
	if (slob_is_booting())
		return granules < SLOB_GRANULES;
	return granules <= SLOB_GRANULES / 4 && s->size <= PAGE_SIZE / 8 &&
	       atomic_long_read(&slob_shared_credit) >= SLOB_LATE_PAGE_COST;
}

static struct kmem_cache *slob_next_class(const struct kmem_cache *s)
{
	return slob_class_table[s->next_class];
}

/* Whether @class has a free slot, or may grow with @room bytes left of its quota. */
static bool slob_can_serve(struct kmem_cache *class, int nid, long room)
{
	struct slob_node *n = slob_node(class, nid);

	if (room > (long)PAGE_SIZE || slob_may_have_slabs(&n->partial))
		return true;
	if (room <= 0 || !class->may_share)
		return false;
	/* Lockless, as in slob_apply_quota(). */
	return slob_may_start_shared_page(class, slob_next_granules(data_race(n->nr_slabs)));
}

/**
 * slob_apply_quota() - decide which cache serves each finer class of a usual cache
 * @s: one of those caches
 * @nid: the node on which it has run out of free slots
 *
 * Context: Any. Takes no lock, and looks at eight caches at most.
 */
void slob_apply_quota(struct kmem_cache *s, int nid)
{
	long live = 0, held = 0, part, quota;
	struct kmem_cache *usual = s, *class = s;

	if (slob_is_booting())
		return;

	do {
		struct slob_node *n = slob_node(class, nid);

		/* Lockless: a stale count costs one slab, after which this runs again. */
		live += data_race(n->nr_live);
		if (class->finer_shift)
			usual = class;
		else
			held += data_race(n->nr_bytes);	/* as above */
		class = slob_next_class(class);
	} while (class != s);

	part = live * (usual->size / 8) / (SLOB_QUOTA_PARTS / 8);
	quota = part * SLOB_QUOTA + SLOB_QUOTA_FLOOR;
	for (class = slob_next_class(usual); class != usual; class = slob_next_class(class)) {
		bool serves = slob_can_serve(class, nid, quota - held);
		struct kmem_cache *server = serves ? class : usual;

		/* Every CPU reads this line, so it is written only for a change. */
		if (READ_ONCE(class->served_by) != server)
			WRITE_ONCE(class->served_by, server);
		quota -= part;
	}
}
