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
#include "percpu.h"

/*
 * Every slob_node with a spare is a holder, or is on its way to
 * slob_spare_admit(). A holder need not have a spare.
 */
struct slob_spares {
	raw_spinlock_t lock;	/* also keeps the holders' caches alive */
	unsigned int next_victim;
	struct slob_node *holder[SLOB_SPARES];
};

static struct slob_spares *slob_spares __ro_after_init;

/* Where @n is among the holders, or -1. */
static int slob_spare_find(const struct slob_spares *spares, const struct slob_node *n)
{
	int i;

	for (i = 0; i < SLOB_SPARES; i++)
		if (spares->holder[i] == n)
			return i;
	return -1;
}

/* Give place @i to @n. Returns a slab to release once the lock is dropped. */
static struct slob_slab *slob_spare_replace(struct slob_spares *spares, int i, struct slob_node *n)
{
	struct slob_node *evicted = spares->holder[i];

	lockdep_assert_held(&spares->lock);
	WRITE_ONCE(spares->holder[i], n);
	return evicted ? slob_drop_spare(evicted) : NULL;
}

/* @n, which is on node @nid, has begun to keep a spare. */
void slob_spare_admit(struct slob_node *n, int nid)
{
	struct slob_spares *spares = &slob_spares[nid];
	struct slob_slab *slab = NULL;
	unsigned long flags;

	raw_spin_lock_irqsave(&spares->lock, flags);
	if (slob_spare_find(spares, n) < 0) {
		int i = slob_spare_find(spares, NULL);

		if (i < 0)
			i = spares->next_victim++ % SLOB_SPARES;
		slab = slob_spare_replace(spares, i, n);
	}
	raw_spin_unlock_irqrestore(&spares->lock, flags);

	if (slab)
		slob_release_slab(slab);
}

/* Release @n's spare. On return no other cache's eviction can reach @n. */
void slob_spare_forget(struct slob_node *n, int nid)
{
	struct slob_spares *spares = &slob_spares[nid];
	unsigned long flags;
	struct slob_slab *slab;
	int i;

	raw_spin_lock_irqsave(&spares->lock, flags);
	i = slob_spare_find(spares, n);
	if (i >= 0)
		WRITE_ONCE(spares->holder[i], NULL);
	slab = slob_drop_spare(n);
	raw_spin_unlock_irqrestore(&spares->lock, flags);

	if (slab)
		slob_release_slab(slab);
}

/* All places or none: reclaim would round a count of 1 down to no scan. */
static unsigned long slob_spares_count(struct shrinker *shrinker, struct shrink_control *sc)
{
	int i;

	for (i = 0; i < SLOB_SPARES; i++)
		if (READ_ONCE(slob_spares[sc->nid].holder[i]))
			return SLOB_SPARES;
	return slob_front_seems_stocked(sc->nid) ? SLOB_SPARES : 0;
}

static unsigned long slob_spares_scan(struct shrinker *shrinker, struct shrink_control *sc)
{
	struct slob_spares *spares = &slob_spares[sc->nid];
	/* First, since a spare may be lent to a CPU. */
	unsigned long flags, released = slob_front_drain_node(sc->nid);
	struct slob_slab *slab;
	int i;

	for (i = 0; i < SLOB_SPARES; i++) {
		raw_spin_lock_irqsave(&spares->lock, flags);
		slab = slob_spare_replace(spares, i, NULL);
		raw_spin_unlock_irqrestore(&spares->lock, flags);

		if (slab) {
			slob_release_slab(slab);
			released++;
		}
	}
	return released ?: SHRINK_STOP;
}

/* Runs before the first object is freed. */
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
	struct shrinker *shrinker = slob_shrinker_alloc(SHRINKER_NUMA_AWARE, "slob-spares");

	if (!shrinker)
		return -ENOMEM;

	shrinker->count_objects = slob_spares_count;
	shrinker->scan_objects = slob_spares_scan;
	/* Spares cost nothing to make again: give them up at the first request. */
	shrinker->seeks = 0;
	shrinker->batch = 1;
	slob_shrinker_register(shrinker);
	return 0;
}
subsys_initcall(slob_spares_register);
