/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: the fast paths of the per-CPU front, which percpu.c
 * describes.
 */
#ifndef MM_SLOB_PERCPU_H
#define MM_SLOB_PERCPU_H

#include <linux/percpu.h>
#include <linux/processor.h>	/* bit_spinlock.h needs cpu_relax() */
#include <linux/bit_spinlock.h>
#include <linux/topology.h>

#include "node.h"

/* Slabs that a CPU may hold, each of at most KMALLOC_MAX_CACHE_SIZE. */
#define SLOB_BINS		4

/* One in so many allocations without a bin applies for one. */
#define SLOB_MISSES_PER_BID	32

/**
 * struct slob_bin - the free slots that a CPU has of one slab
 * @cache: the cache, or NULL if the bin is unused
 * @desc: the borrowed slab, or NULL if the cache had none to lend
 * @first: the slab's first slot
 * @freelist: slots that were used and have been freed
 * @fresh: number of fresh slots
 * @count: number of slots on @freelist, plus @fresh
 * @nid: the node that the bin borrows from
 * @recent: the bin has been used since it was last challenged
 *
 * Context: The lock of the front protects all members.
 */
struct slob_bin {
	struct kmem_cache *cache;
	struct slob_desc *desc;
	void *first;
	void *freelist;
	u16 fresh;
	u16 count;
	u16 nid;
	bool recent;
};

/**
 * struct slob_front - the bins of one CPU
 * @bin: the bins
 * @lock: bit 0 is a bit spinlock, which protects @bin and @hand
 * @misses: counts the allocations that found no bin; only this CPU touches it
 * @hand: the next bin to be challenged
 *
 * Context: Taking @lock disables preemption, but not interrupts. Lockdep does not
 * track bit spinlocks, so functions that need @lock assert that preemption is off.
 */
struct slob_front {
	struct slob_bin bin[SLOB_BINS];
	unsigned long lock;
	unsigned int misses;
	unsigned int hand;
};

DECLARE_PER_CPU_ALIGNED(struct slob_front, slob_fronts);

#ifdef CONFIG_SLOB_PERCPU
bool slob_front_refill(struct slob_bin *bin);
void slob_front_bid(struct kmem_cache *s);

static __always_inline bool slob_bin_is_for(struct slob_bin *bin, const struct kmem_cache *s)
{
	/*
	 * May be lockless. slob_front_lock_bin() checks a match again under the lock, and
	 * after a missed one the object comes from the node.
	 */
	return data_race(bin->cache) == s;
}

static __always_inline bool slob_find_bin(struct slob_front *front, const struct kmem_cache *s,
					  struct slob_bin **bin)
{
	/* Written out, because GCC does not unroll a loop over the bins. */
	BUILD_BUG_ON(SLOB_BINS != 4);
	*bin = front->bin;
	return slob_bin_is_for(*bin, s) || slob_bin_is_for(++*bin, s) ||
	       slob_bin_is_for(++*bin, s) || slob_bin_is_for(++*bin, s);
}

static __always_inline bool slob_find_borrower(struct slob_front *front,
					       const struct slob_desc *desc, struct slob_bin **bin)
{
	/*
	 * Lockless. The word may hold a list pointer by now, but that never points into
	 * a front. slob_front_put() catches a stale bin under the front's lock.
	 */
	*bin = data_race(desc->bin);
	return (unsigned long)*bin - (unsigned long)front->bin < sizeof(front->bin);
}

/* The task may move on to another CPU. It then uses the old CPU's front, under that one's lock. */
static __always_inline struct slob_front *slob_this_front(void)
{
	return raw_cpu_ptr(&slob_fronts);
}

static __always_inline void slob_front_unlock(struct slob_front *front)
{
	/* On MIPS, __bit_spin_unlock() relies on the ordering of an LL/SC that it lacks. */
	if (IS_ENABLED(CONFIG_MIPS))
		bit_spin_unlock(0, &front->lock);
	else
		__bit_spin_unlock(0, &front->lock);
}

/**
 * slob_front_lock_bin() - find the bin for a request, and lock its front
 * @front: this CPU's front
 * @s: the cache
 * @node: the node that the caller asks for, or NUMA_NO_NODE
 * @bin: set to the bin
 *
 * Context: Any. Only tries the lock.
 * Return: Whether there is such a bin. If so, the caller unlocks @front.
 */
static __always_inline bool slob_front_lock_bin(struct slob_front *front, struct kmem_cache *s,
						int node, struct slob_bin **bin)
{
	if (unlikely(!slob_find_bin(front, s, bin) || !bit_spin_trylock(0, &front->lock)))
		return false;
	if (likely((*bin)->cache == s &&
		   (!IS_ENABLED(CONFIG_NUMA) || node == NUMA_NO_NODE || node == (*bin)->nid)))
		return true;
	slob_front_unlock(front);
	return false;
}

/*
 * Whether slob_front_refill() is worth the node's lock. This reads the node without it.
 * After a stale yes, the refill finds nothing. After a stale no, slob_alloc_slow() looks
 * at the node again, and at worst the cache grows a little early.
 */
static __always_inline bool slob_bin_may_refill(struct kmem_cache *s, const struct slob_bin *bin)
{
	if (IS_ENABLED(CONFIG_NUMA) && bin->nid != numa_mem_id())
		return true;
	if (slob_may_have_slabs(&slob_node(s, bin->nid)->partial))
		return true;
	/* Other CPUs may have freed objects to the borrowed slab. */
	return bin->desc && data_race(bin->desc->freelist);
}

/* Take a slot from @bin, which has one and whose front is locked. */
static __always_inline struct slob_slot slob_bin_take(struct kmem_cache *s, struct slob_bin *bin)
{
	struct slob_slot slot = { .object = bin->freelist };

	lockdep_assert_preemption_disabled();
	if (likely(slot.object)) {
		bin->freelist = slob_follow_link(s, slot.object, &slot.damaged);
	} else {
		slot.object = bin->first + slob_fresh_offset(s, bin->desc, --bin->fresh);
		slot.unconstructed = true;
	}
	bin->count--;
	bin->recent = true;
	return slot;
}

static __always_inline void slob_front_missed(struct kmem_cache *s)
{
	/* A lost count only delays a bid. On ARM and MIPS, a safe one switches interrupts. */
	if (unlikely(raw_cpu_inc_return(slob_fronts.misses) % SLOB_MISSES_PER_BID == 0))
		slob_front_bid(s);
}

/**
 * slob_front_put() - free an object to this CPU's bin, if that has borrowed its slab
 * @s: the cache
 * @desc: the slab of @object
 * @object: the object, past the free hook
 *
 * Context: Any. Only tries the front's lock.
 * Return: Whether the bin took @object.
 */
static __always_inline bool slob_front_put(struct kmem_cache *s, struct slob_desc *desc,
					   void *object)
{
	struct slob_front *front = slob_this_front();
	struct slob_bin *bin;
	bool ours;

	if (unlikely(!slob_find_borrower(front, desc, &bin) || !bit_spin_trylock(0, &front->lock)))
		return false;
	ours = bin->desc == desc;
	if (likely(ours)) {
		slob_set_link(s, object, bin->freelist);
		bin->freelist = object;
		bin->count++;
	}
	slob_front_unlock(front);
	return ours;
}

/* Whether @object is what this CPU last freed to @desc. */
static inline bool slob_front_freed_last(const struct slob_desc *desc, const void *object)
{
	struct slob_bin *bin;

	if (!slob_find_borrower(slob_this_front(), desc, &bin))
		return false;
	/*
	 * Lockless. @object left the freelist before it was handed out, and whoever frees
	 * it is ordered after that, so a live object never matches. A race can only hide a
	 * double free.
	 */
	return data_race(bin->freelist) == object;
}
#else
static inline bool slob_front_freed_last(const struct slob_desc *desc, const void *object)
{
	return false;
}
#endif /* CONFIG_SLOB_PERCPU */

#endif /* MM_SLOB_PERCPU_H */
