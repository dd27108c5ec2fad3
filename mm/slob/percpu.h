/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: the fast paths of the per-CPU front, which slob_front.c
 * describes.
 */
#ifndef MM_SLOB_FRONT_H
#define MM_SLOB_FRONT_H

#include <linux/bit_spinlock.h>
#include <linux/percpu.h>
#include <linux/topology.h>

#include "slob.h"
#include "check.h"

/* Keeps the registers that a slower path needs from being saved on the fast one. */
#ifdef CONFIG_SLOB_PERCPU
#define __slob_behind_front	noinline
#else
#define __slob_behind_front
#endif

/* Slabs that a CPU may hold, each of at most KMALLOC_MAX_CACHE_SIZE. */
#define SLOB_BINS		4

/* One in so many allocations without a bin applies for one. */
#define SLOB_MISSES_PER_BID	32

/* The free slots that a CPU has of one slab. */
struct slob_bin {
	struct kmem_cache *cache;	/* NULL if the bin is unused */
	struct slob_slab *slab;		/* NULL if the cache had none to lend */
	void *first;			/* the slab's first slot */
	void *freelist;
	u16 fresh;
	u16 count;			/* on the freelist and fresh */
	u16 nid;
	bool recent;			/* used since the hand last came by */
};

struct slob_front {
	struct slob_bin bin[SLOB_BINS];
	unsigned long lock;		/* bit 0 covers all but @misses */
	unsigned int misses;
	unsigned int hand;		/* the next bin to be challenged */
};

DECLARE_PER_CPU_ALIGNED(struct slob_front, slob_fronts);

bool slob_front_refill(struct slob_bin *bin);
void slob_front_bid(struct kmem_cache *s);

#ifdef CONFIG_SLOB_PERCPU
void slob_front_drain_cache(struct kmem_cache *s);
unsigned long slob_front_drain_node(int nid);
bool slob_front_seems_stocked(int nid);
unsigned long slob_front_count(const struct kmem_cache *s, int nid);
#else
static inline void slob_front_drain_cache(struct kmem_cache *s) {}
static inline unsigned long slob_front_drain_node(int nid) { return 0; }
static inline bool slob_front_seems_stocked(int nid) { return false; }
static inline unsigned long slob_front_count(const struct kmem_cache *s, int nid) { return 0; }
#endif

static __always_inline bool slob_bin_is_for(struct slob_bin *bin, const struct kmem_cache *s)
{
	/* Without the lock this gives a hint, which saves taking it in vain. */
	return data_race(bin->cache) == s;
}

static __always_inline bool slob_find_bin(struct slob_front *front, const struct kmem_cache *s,
					  struct slob_bin **bin)
{
	/* GCC does not unroll the loop. */
	BUILD_BUG_ON(SLOB_BINS != 4);
	*bin = front->bin;
	return slob_bin_is_for(*bin, s) || slob_bin_is_for(++*bin, s) ||
	       slob_bin_is_for(++*bin, s) || slob_bin_is_for(++*bin, s);
}

static __always_inline bool slob_find_borrower(struct slob_front *front,
					       const struct slob_slab *slab, struct slob_bin **bin)
{
	/* A hint too. What else the word may hold never points into a front. */
	*bin = data_race(slab->bin);
	return (unsigned long)*bin - (unsigned long)front->bin < sizeof(front->bin);
}

/* The task may move on to another CPU. The lock makes that harmless. */
static __always_inline struct slob_front *slob_this_front(void)
{
	return raw_cpu_ptr(&slob_fronts);
}

static __always_inline void slob_front_unlock(struct slob_front *front)
{
	/* On MIPS the cheap unlock leaves its ordering to an LL/SC that it does not have. */
	if (IS_ENABLED(CONFIG_MIPS))
		bit_spin_unlock(0, &front->lock);
	else
		__bit_spin_unlock(0, &front->lock);
}

/* Finds the bin for this request, and if there is one, locks @front. */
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

/* Only saves taking the node's lock in vain, just before the cache has to grow. */
static __always_inline bool slob_bin_may_refill(struct kmem_cache *s, const struct slob_bin *bin)
{
	if (IS_ENABLED(CONFIG_NUMA) && bin->nid != numa_mem_id())
		return true;
	if (slob_seems_stocked(&slob_node(s, bin->nid)->partial))
		return true;
	/* Other CPUs may have freed to it. */
	return bin->slab && data_race(bin->slab->freelist);
}

/* @bin has a slot. */
static __always_inline struct slob_slot slob_bin_take(struct kmem_cache *s, struct slob_bin *bin)
{
	struct slob_slot slot = { .object = bin->freelist };

	if (likely(slot.object)) {
		bin->freelist = slob_follow_link(s, slot.object, &slot.damaged);
	} else {
		slot.object = bin->first + slob_fresh_offset(s, bin->slab, --bin->fresh);
		slot.unconstructed = true;
	}
	bin->count--;
	bin->recent = true;
	return slot;
}

static __always_inline void slob_front_missed(struct kmem_cache *s)
{
	if (IS_ENABLED(CONFIG_SLOB_PERCPU) &&
	    unlikely(this_cpu_inc_return(slob_fronts.misses) % SLOB_MISSES_PER_BID == 0))
		slob_front_bid(s);
}

/* Returns whether @object went to the front. */
static __always_inline bool slob_front_put(struct kmem_cache *s, struct slob_slab *slab,
					   void *object)
{
	struct slob_front *front = slob_this_front();
	struct slob_bin *bin;
	bool ours;

	if (unlikely(!slob_find_borrower(front, slab, &bin) || !bit_spin_trylock(0, &front->lock)))
		return false;
	ours = bin->slab == slab;
	if (likely(ours)) {
		slob_set_link(s, object, bin->freelist);
		bin->freelist = object;
		bin->count++;
	}
	slob_front_unlock(front);
	return ours;
}

/* Whether @object is what this CPU last freed to @slab. */
static inline bool slob_front_freed_last(const struct slob_slab *slab, const void *object)
{
	struct slob_bin *bin;

	if (!IS_ENABLED(CONFIG_SLOB_PERCPU) || !slob_find_borrower(slob_this_front(), slab, &bin))
		return false;
	/* While @object is live, no race can make this true. */
	return data_race(bin->freelist) == object;
}

#endif /* MM_SLOB_FRONT_H */
