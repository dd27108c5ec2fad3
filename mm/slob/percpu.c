// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: the per-CPU front.
 *
 * Each CPU has SLOB_BINS bins, which go to the caches that it allocates from
 * most. A bin borrows one slab, and all its free slots, from the cache. It takes
 * back only objects of that slab, so what a CPU can keep from being freed is
 * bounded in pages and not just in objects. Other CPUs free to the slab itself,
 * where the bin collects their objects when it runs dry.
 *
 * The slab comes from the partial list of the CPU's node, and is on no list
 * while it is lent. Slabs from the reserves are therefore never lent.
 *
 * A front has a lock so that any CPU can drain it without disturbing the owner.
 * The owner only ever tries the lock, with interrupts on, and otherwise does
 * without the front. The lock is a bit because the fast paths cannot afford a
 * call; only raw locks nest inside it.
 */

#include <linux/cpuhotplug.h>
#include <linux/cpumask.h>
#include <linux/init.h>
#include <linux/irqflags.h>
#include <linux/topology.h>

#include "percpu.h"
#include "node.h"

/* Objects that go back to a slab under one hold of its lock. */
#define SLOB_RETURN_BATCH	8

DEFINE_PER_CPU_ALIGNED(struct slob_front, slob_fronts);

static void slob_borrow(struct slob_bin *bin, struct slob_node *n, struct slob_slab *slab)
{
	bin->count = slob_slots(slab) - (slab->inuse & ~SLOB_LENT);
	bin->freelist = slab->freelist;
	bin->fresh = slab->fresh;
	slab->freelist = NULL;
	slab->fresh = 0;
	slab->inuse |= SLOB_LENT;
	slob_count_taken(n, slab, bin->count);
}

/* @bin has run dry. Returns whether it has slots now. */
bool slob_front_refill(struct slob_bin *bin)
{
	struct slob_node *n = slob_node(bin->cache, bin->nid);
	struct slob_slab *slab = bin->slab;
	unsigned long flags;

	raw_spin_lock_irqsave(&n->lock, flags);
	if (!slab || !slab->freelist) {
		if (slab)
			slab->inuse &= ~SLOB_LENT;
		slab = NULL;
		if (unlikely(bin->nid != numa_mem_id())) {
			/* Memory has come or gone, or the task has moved. */
			bin->nid = numa_mem_id();
		} else if (!list_empty(&n->partial)) {
			slab = list_first_entry(&n->partial, struct slob_slab, slab_list);
			list_del(&slab->slab_list);
			slab->bin = bin;
			bin->first = slob_first_slot(slab);
		}
		bin->slab = slab;
	}
	if (slab)
		slob_borrow(bin, n, slab);
	raw_spin_unlock_irqrestore(&n->lock, flags);

	return slab;
}

/*
 * Move freed slots from @bin to its slab. Returns an object with a damaged link,
 * or NULL. That object and those behind it stay live for good, which keeps the
 * cache there for the report.
 */
static void *slob_return_slots(struct slob_bin *bin, struct slob_node *n)
{
	struct slob_slab *slab = bin->slab;
	void *first = bin->freelist, *last = NULL, *next = first;
	bool damaged = false;
	int moved;

	if (!slab->freelist) {
		/* Neither list's end is known, but here none is needed. */
		slab->freelist = bin->freelist;
		slob_count_taken(n, slab, bin->fresh - bin->count);
		bin->freelist = NULL;
		bin->count = bin->fresh;
		return NULL;
	}

	for (moved = 0; moved < SLOB_RETURN_BATCH && next; moved++) {
		void *after = slob_follow_link(bin->cache, next, &damaged);

		if (damaged)
			break;
		last = next;
		next = after;
	}
	if (moved)
		slob_put(bin->cache, n, slab, first, last, moved);
	bin->count -= moved;
	bin->freelist = damaged ? NULL : next;
	return damaged ? next : NULL;
}

/* @bin has only fresh slots left. Returns its slab if that is to be released. */
static struct slob_slab *slob_return_slab(struct slob_bin *bin, struct slob_node *n)
{
	struct slob_slab *slab = bin->slab;

	bin->slab = NULL;
	slab->inuse &= ~SLOB_LENT;
	slab->fresh = bin->fresh;
	slob_count_taken(n, slab, -bin->fresh);
	bin->fresh = 0;
	bin->count = 0;
	if (!slob_is_full(slab))
		list_add(&slab->slab_list, &n->partial);
	if (slab->inuse || slab == n->spare)
		return NULL;
	slob_retire(n, slab);
	return slab;
}

/* What vacating a bin leaves to do once the front's lock is dropped. */
struct slob_leftover {
	struct slob_slab *empty;
	void *damaged;
};

/* One bounded step towards an unused bin. The front's lock keeps the cache alive. */
static struct slob_leftover slob_vacate(struct slob_bin *bin)
{
	struct slob_leftover left = {};

	if (bin->slab) {
		struct slob_node *n = slob_node(bin->cache, bin->nid);
		unsigned long flags;

		raw_spin_lock_irqsave(&n->lock, flags);
		if (bin->freelist)
			left.damaged = slob_return_slots(bin, n);
		if (!bin->freelist)
			left.empty = slob_return_slab(bin, n);
		raw_spin_unlock_irqrestore(&n->lock, flags);
	}
	if (!bin->slab)
		WRITE_ONCE(bin->cache, NULL);
	return left;
}

static void slob_finish(struct slob_leftover left)
{
	if (SLOB_CHECKS && left.damaged) {
		struct kmem_cache *s = virt_to_slab(left.damaged)->slab_cache;

		slob_report(s, left.damaged, "damaged free link");
	}
	if (left.empty)
		slob_release_slab(left.empty);
}

/* A bin that was used since the last round stays, as in a clock of pages. */
static struct slob_leftover slob_challenge(struct slob_front *front, struct kmem_cache *s)
{
	struct slob_leftover left = {};
	struct slob_bin *bin;

	if (slob_find_bin(front, s, &bin))
		return left;
	if (!slob_find_bin(front, NULL, &bin))
		bin = &front->bin[front->hand % SLOB_BINS];

	if (bin->cache && bin->recent) {
		bin->recent = false;
		front->hand++;
		return left;
	}

	left = slob_vacate(bin);
	if (!bin->cache) {
		bin->nid = numa_mem_id();
		WRITE_ONCE(bin->cache, s);
	}
	return left;
}

/* Only a sample of allocations comes here, so a cache bids as often as it is used. */
void slob_front_bid(struct kmem_cache *s)
{
	struct slob_leftover left = {};
	struct slob_front *front;

	if (s->size > KMALLOC_MAX_CACHE_SIZE)
		return;
	/* An eviction may need call_rcu(), and debugobjects allocates under the timers' locks. */
	if (irqs_disabled())
		return;

	/* A dead CPU must not get a bin after it was drained. */
	front = get_cpu_ptr(&slob_fronts);
	if (bit_spin_trylock(0, &front->lock)) {
		left = slob_challenge(front, s);
		slob_front_unlock(front);
	}
	put_cpu_ptr(front);
	slob_finish(left);
}

/* Only @s, unless that is NULL, and only on @nid, unless that is NUMA_NO_NODE. */
static bool slob_bin_matches(const struct slob_bin *bin, const struct kmem_cache *s, int nid)
{
	struct kmem_cache *holder = READ_ONCE(bin->cache);

	/* Callers without the lock want an estimate. */
	return holder && (!s || holder == s) && (nid == NUMA_NO_NODE || data_race(bin->nid) == nid);
}

/* Returns the number of slabs that it released. */
static unsigned long slob_drain(unsigned int cpu, struct kmem_cache *s, int nid)
{
	struct slob_front *front = per_cpu_ptr(&slob_fronts, cpu);
	unsigned long released = 0;
	struct slob_bin *bin;

	for (bin = front->bin; bin < front->bin + SLOB_BINS; bin++) {
		/* The owner can refill the bin between two steps, and must not keep us here. */
		int steps = KMALLOC_MAX_CACHE_SIZE / sizeof(void *) / SLOB_RETURN_BATCH + 1;
		bool unfinished;

		do {
			struct slob_leftover left = {};

			bit_spin_lock(0, &front->lock);
			if (slob_bin_matches(bin, s, nid))
				left = slob_vacate(bin);
			unfinished = slob_bin_matches(bin, s, nid);
			slob_front_unlock(front);

			slob_finish(left);
			released += !!left.empty;
		} while (unfinished && --steps);
	}
	return released;
}

static unsigned long slob_drain_all(struct kmem_cache *s, int nid)
{
	unsigned long released = 0;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		released += slob_drain(cpu, s, nid);
	return released;
}

/* If nobody is using @s, then on return no front can reach it. */
void slob_front_drain_cache(struct kmem_cache *s)
{
	slob_drain_all(s, NUMA_NO_NODE);
}

unsigned long slob_front_drain_node(int nid)
{
	return slob_drain_all(NULL, nid);
}

/* The free slots in the fronts, which their nodes count as live. Exact while they rest. */
unsigned long slob_front_count(const struct kmem_cache *s, int nid)
{
	unsigned long count = 0;
	unsigned int cpu;
	int i;

	for_each_possible_cpu(cpu) {
		for (i = 0; i < SLOB_BINS; i++) {
			struct slob_bin *bin = &per_cpu_ptr(&slob_fronts, cpu)->bin[i];

			/* Taking the lock would push the owner off its fast path. */
			count += slob_bin_matches(bin, s, nid) ? data_race(bin->count) : 0;
		}
	}
	return count;
}

bool slob_front_seems_stocked(int nid)
{
	unsigned int cpu;
	int i;

	for_each_possible_cpu(cpu)
		for (i = 0; i < SLOB_BINS; i++)
			if (slob_bin_matches(&per_cpu_ptr(&slob_fronts, cpu)->bin[i], NULL, nid))
				return true;
	return false;
}

static int slob_cpu_dead(unsigned int cpu)
{
	slob_drain(cpu, NULL, NUMA_NO_NODE);
	return 0;
}

static int __init slob_front_register(void)
{
	return cpuhp_setup_state_nocalls(CPUHP_SLUB_DEAD, "mm/slob:dead", NULL, slob_cpu_dead);
}
subsys_initcall(slob_front_register);
