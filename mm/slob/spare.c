// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: the budget for empty slabs.
 *
 * A cache that frees its last object and allocates again should not take a trip
 * to the page allocator, but an empty slab for every cache costs too much. So
 * on each node only SLOB_SPARES caches may keep one, and newcomers evict them
 * in turn.
 *
 * A spare stays in its cache. It therefore keeps its zone, its constructed
 * objects and its type safety, and using it again is an ordinary allocation.
 */

#include <linux/init.h>
#include <linux/nodemask.h>
#include <linux/shrinker.h>
#include <linux/spinlock.h>

#include "slob.h"

/**
 * struct slob_spares - the caches that may keep a spare on one NUMA node
 * @lock: protects this structure, and keeps the holders' caches alive
 * @next_victim: counts the evictions, which go round @holder
 * @holder: every slob_node that has a spare, unless it is on its way to
 *	    slob_spare_admit(). A holder need not have a spare.
 *
 * Context: @lock is taken with interrupts off.
 */
struct slob_spares {
	raw_spinlock_t lock;
	unsigned int next_victim;
	struct slob_node *holder[SLOB_SPARES];
};

static struct slob_spares *slob_spares __ro_after_init;

/* Leave @n without a spare. If the spare was empty, retire it and return it for release. */
static noinline struct slob_desc *slob_drop_spare(struct slob_node *n)
{
	struct slob_desc *desc;
	unsigned long flags;

	slob_lock(n, flags);
	desc = n->spare;
	n->spare = NULL;
	if (desc && !desc->inuse)
		slob_retire(n, desc);
	else
		desc = NULL;
	slob_unlock(n, flags);

	return desc;
}

/* Where @n is among the holders, or -1. */
static int slob_spare_find(const struct slob_spares *spares, const struct slob_node *n)
{
	int i;

	lockdep_assert_held(&spares->lock);
	for (i = 0; i < SLOB_SPARES; i++)
		if (spares->holder[i] == n)
			return i;
	return -1;
}

/* Make @n holder number @i. Returns a slab to release once the lock is dropped, or NULL. */
static struct slob_desc *slob_spare_replace(struct slob_spares *spares, int i, struct slob_node *n)
{
	struct slob_node *evicted = spares->holder[i];

	lockdep_assert_held(&spares->lock);
	WRITE_ONCE(spares->holder[i], n);
	return evicted ? slob_drop_spare(evicted) : NULL;
}

/**
 * slob_spare_admit() - make a node that has begun to keep a spare a holder, evicting another
 * @n: the node, whose cache has a live object
 * @nid: its number
 *
 * Context: No allocator lock held. Does not sleep.
 */
void slob_spare_admit(struct slob_node *n, int nid)
{
	struct slob_spares *spares = &slob_spares[nid];
	struct slob_desc *desc = NULL;
	unsigned long flags;

	raw_spin_lock_irqsave(&spares->lock, flags);
	if (slob_spare_find(spares, n) < 0) {
		int i = slob_spare_find(spares, NULL);

		if (i < 0)
			i = spares->next_victim++ % SLOB_SPARES;
		desc = slob_spare_replace(spares, i, n);
	}
	raw_spin_unlock_irqrestore(&spares->lock, flags);

	if (desc)
		slob_release_slab(desc);
}

/**
 * slob_spare_forget() - release a node's spare, and put the node beyond the reach of evictions
 * @n: the node
 * @nid: its number
 *
 * Context: No allocator lock held. Does not sleep.
 */
void slob_spare_forget(struct slob_node *n, int nid)
{
	struct slob_spares *spares = &slob_spares[nid];
	unsigned long flags;
	struct slob_desc *desc;
	int i;

	raw_spin_lock_irqsave(&spares->lock, flags);
	i = slob_spare_find(spares, n);
	if (i >= 0)
		WRITE_ONCE(spares->holder[i], NULL);
	desc = slob_drop_spare(n);
	raw_spin_unlock_irqrestore(&spares->lock, flags);

	if (desc)
		slob_release_slab(desc);
}

/*
 * Report SLOB_SPARES or 0, as reclaim would round a count of 1 down to no scan.
 * Lockless: a stale holder costs a scan that finds nothing, or puts one off until the next call.
 */
static unsigned long slob_spares_count(struct shrinker *shrinker, struct shrink_control *sc)
{
	int i;

	for (i = 0; i < SLOB_SPARES; i++)
		if (READ_ONCE(slob_spares[sc->nid].holder[i]))
			return SLOB_SPARES;
	return slob_front_may_have_slabs(sc->nid) ? SLOB_SPARES : 0;
}

static unsigned long slob_spares_scan(struct shrinker *shrinker, struct shrink_control *sc)
{
	struct slob_spares *spares = &slob_spares[sc->nid];
	/* Drain the fronts first, since a spare may be lent to a CPU. */
	unsigned long flags, released = slob_front_drain_node(sc->nid);
	struct slob_desc *desc;
	int i;

	for (i = 0; i < SLOB_SPARES; i++) {
		raw_spin_lock_irqsave(&spares->lock, flags);
		desc = slob_spare_replace(spares, i, NULL);
		raw_spin_unlock_irqrestore(&spares->lock, flags);

		if (desc) {
			slob_release_slab(desc);
			released++;
		}
	}
	return released ?: SHRINK_STOP;
}

/**
 * slob_spares_init() - allocate the table of holders
 *
 * Context: Early boot, once kmalloc() works and before the first object is freed.
 * Return: 0 or -ENOMEM.
 */
int __init slob_spares_init(void)
{
	int nid;

	slob_spares = kcalloc(nr_node_ids, sizeof(*slob_spares), GFP_NOWAIT);
	if (!slob_spares)
		return -ENOMEM;
	for (nid = 0; nid < nr_node_ids; nid++)
		raw_spin_lock_init(&slob_spares[nid].lock);
	return 0;
}

static int __init slob_spares_register(void)
{
	struct shrinker *shrinker = shrinker_alloc(SHRINKER_NUMA_AWARE, "slob-spares");

	if (!shrinker)
		return -ENOMEM;

	shrinker->count_objects = slob_spares_count;
	shrinker->scan_objects = slob_spares_scan;
	/* Spares cost nothing to make again: give them up at the first request. */
	shrinker->seeks = 0;
	shrinker->batch = 1;
	shrinker_register(shrinker);
	return 0;
}
subsys_initcall(slob_spares_register);
