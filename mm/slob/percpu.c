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
 * Allocating and freeing only try the lock, leave interrupts as they are, and do
 * without the front if it is taken. Only draining waits for it. The lock is a bit
 * because the fast paths cannot afford a call; only raw locks nest inside it.
 */

#include <linux/cpuhotplug.h>
#include <linux/cpumask.h>
#include <linux/init.h>
#include <linux/irqflags.h>
#include <linux/topology.h>

#include "percpu.h"

/* Objects that go back to a slab under one hold of its lock. */
#define SLOB_RETURN_BATCH	8

DEFINE_PER_CPU_ALIGNED(struct slob_front, slob_fronts);

/* Move all the free slots of a slab to @bin. */
static void slob_borrow(struct slob_bin *bin, struct slob_node *n, struct slob_desc *desc)
{
	lockdep_assert_held(&n->lock);
	bin->count = slob_slots(desc) - (desc->inuse & ~SLOB_LENT);
	bin->freelist = desc->freelist;
	bin->fresh = desc->fresh;
	desc->freelist = NULL;
	desc->fresh = 0;
	desc->inuse |= SLOB_LENT;
	slob_count_taken(n, desc, bin->count);
}

/**
 * slob_front_refill() - collect what other CPUs have freed to a bin's slab, or borrow another
 * @bin: a bin that has no slot left
 *
 * Context: The lock of the bin's front held.
 * Return: Whether the bin has slots now.
 */
bool slob_front_refill(struct slob_bin *bin)
{
	struct slob_node *n = slob_node(bin->cache, bin->nid);
	struct slob_desc *desc = bin->desc;
	unsigned long flags;

	lockdep_assert_preemption_disabled();
	slob_lock(n, flags);
	if (!desc || !desc->freelist) {
		if (desc)
			desc->inuse &= ~SLOB_LENT;
		desc = NULL;
		if (unlikely(bin->nid != numa_mem_id())) {
			/* The CPU's nearest memory has changed, or the task has moved. */
			bin->nid = numa_mem_id();
		} else if (!list_empty(&n->partial)) {
			desc = list_first_entry(&n->partial, struct slob_desc, slab_list);
			list_del(&desc->slab_list);
			desc->bin = bin;
			bin->first = slob_first_slot(desc);
		}
		bin->desc = desc;
	}
	if (desc)
		slob_borrow(bin, n, desc);
	slob_unlock(n, flags);

	return desc;
}

/*
 * Move freed slots from @bin to its slab. Returns an object with a damaged link,
 * or NULL. That object and those behind it stay live for good, which keeps the
 * cache there for the report.
 */
static void *slob_return_slots(struct slob_bin *bin, struct slob_node *n)
{
	struct slob_desc *desc = bin->desc;
	void *first = bin->freelist, *last = NULL, *next = first;
	bool damaged = false;
	int moved;

	lockdep_assert_held(&n->lock);
	if (!desc->freelist) {
		/* With nothing to append to it, the whole list moves without a walk. */
		desc->freelist = bin->freelist;
		slob_count_taken(n, desc, bin->fresh - bin->count);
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
		slob_put(bin->cache, n, desc, first, last, moved);
	bin->count -= moved;
	bin->freelist = damaged ? NULL : next;
	return damaged ? next : NULL;
}

/* End the loan of a bin that has only fresh slots left. Returns the slab if it was retired. */
static struct slob_desc *slob_return_slab(struct slob_bin *bin, struct slob_node *n)
{
	struct slob_desc *desc = bin->desc;

	lockdep_assert_held(&n->lock);
	bin->desc = NULL;
	desc->inuse &= ~SLOB_LENT;
	desc->fresh = bin->fresh;
	slob_count_taken(n, desc, -bin->fresh);
	bin->fresh = 0;
	bin->count = 0;
	if (!slob_is_full(desc))
		list_add(&desc->slab_list, &n->partial);
	if (desc->inuse || desc == n->spare)
		return NULL;
	slob_retire(n, desc);
	return desc;
}

/**
 * struct slob_leftover - what vacating a bin leaves to do
 * @empty: a retired slab to release, or NULL
 * @damaged: an object whose free link failed its check and has to be reported, or NULL
 *
 * Context: Filled in under the front's lock, and acted on once that is dropped.
 */
struct slob_leftover {
	struct slob_desc *empty;
	void *damaged;
};

/* One bounded step towards an unused bin. The front's lock keeps the cache alive. */
static struct slob_leftover slob_vacate(struct slob_bin *bin)
{
	struct slob_leftover left = {};

	lockdep_assert_preemption_disabled();
	if (bin->desc) {
		struct slob_node *n = slob_node(bin->cache, bin->nid);
		unsigned long flags;

		slob_lock(n, flags);
		if (bin->freelist)
			left.damaged = slob_return_slots(bin, n);
		if (!bin->freelist)
			left.empty = slob_return_slab(bin, n);
		slob_unlock(n, flags);
	}
	if (!bin->desc)
		WRITE_ONCE(bin->cache, NULL);
	return left;
}

static void slob_finish(struct slob_leftover left)
{
	if ((IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) || IS_ENABLED(CONFIG_SLOB_DEBUG)) &&
	    left.damaged) {
		struct kmem_cache *s = virt_to_slab(left.damaged)->slab_cache;

		slob_report(s, left.damaged, "damaged free link");
	}
	if (left.empty)
		slob_release_slab(left.empty);
}

/* Try to get @s a bin. One that was used since its last challenge stays, as in a clock of pages. */
static struct slob_leftover slob_challenge(struct slob_front *front, struct kmem_cache *s)
{
	struct slob_leftover left = {};
	struct slob_bin *bin;

	lockdep_assert_preemption_disabled();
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

/**
 * slob_front_bid() - apply for a bin on this CPU
 * @s: the cache
 *
 * A fixed share of the allocations without a bin comes here, so a cache bids as
 * often as it is used.
 *
 * Context: No allocator lock held. Does not sleep.
 */
void slob_front_bid(struct kmem_cache *s)
{
	struct slob_leftover left = {};
	struct slob_front *front;

	if (s->size > KMALLOC_MAX_CACHE_SIZE)
		return;
	/* An eviction may need call_rcu(), and debugobjects allocates under the timers' locks. */
	if (irqs_disabled())
		return;

	/* Stay on this CPU, or a dead one could get a bin after it was drained. */
	front = get_cpu_ptr(&slob_fronts);
	if (bit_spin_trylock(0, &front->lock)) {
		left = slob_challenge(front, s);
		slob_front_unlock(front);
	}
	put_cpu_ptr(front);
	slob_finish(left);
}

/* Whether @bin is in use for @s, or for any cache if that is NULL, on @nid or NUMA_NO_NODE. */
static bool slob_bin_matches(const struct slob_bin *bin, const struct kmem_cache *s, int nid)
{
	struct kmem_cache *holder = READ_ONCE(bin->cache);

	/* slob_drain() holds the lock. The other callers say what a stale answer costs them. */
	return holder && (!s || holder == s) && (nid == NUMA_NO_NODE || data_race(bin->nid) == nid);
}

/* Vacate the matching bins of @cpu. Returns the number of slabs that it released. */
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

/**
 * slob_front_drain_cache() - take back the slabs of one cache from all CPUs
 * @s: the cache. If nobody is using it, then on return no front can reach it.
 *
 * Context: No allocator lock held. Not from an interrupt, since it waits for the fronts' locks.
 */
void slob_front_drain_cache(struct kmem_cache *s)
{
	slob_drain_all(s, NUMA_NO_NODE);
}

/**
 * slob_front_drain_node() - take back the slabs of one node from all CPUs
 * @nid: the node
 *
 * Context: As slob_front_drain_cache().
 * Return: The number of slabs that were empty and have been released.
 */
unsigned long slob_front_drain_node(int nid)
{
	return slob_drain_all(NULL, nid);
}

/**
 * slob_front_count() - count the free slots in the fronts, which the nodes count as taken
 * @s: the cache
 * @nid: the node, or NUMA_NO_NODE for all
 *
 * Context: Any. Takes no lock, since that would push a CPU off its fast path.
 * Return: The count, which is exact while the fronts rest.
 */
unsigned long slob_front_count(const struct kmem_cache *s, int nid)
{
	unsigned long count = 0;
	unsigned int cpu;
	int i;

	for_each_possible_cpu(cpu) {
		for (i = 0; i < SLOB_BINS; i++) {
			struct slob_bin *bin = &per_cpu_ptr(&slob_fronts, cpu)->bin[i];

			/* Lockless. A stale count only skews a statistic, which callers clamp. */
			count += slob_bin_matches(bin, s, nid) ? data_race(bin->count) : 0;
		}
	}
	return count;
}

/**
 * slob_front_may_have_slabs() - tell the shrinker whether a CPU has a bin for a node
 * @nid: the node
 *
 * Context: Any. Lockless: a stale answer costs a scan that finds nothing, or puts one off
 * until the shrinker's next call.
 * Return: Whether a bin is in use for @nid.
 */
bool slob_front_may_have_slabs(int nid)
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
