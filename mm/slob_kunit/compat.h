/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between kernels for the tests. Each difference has a probe of its own:
 * a macro that this series defines in mm/slab.h according to what the tree contains.
 */
#ifndef MM_SLOB_KUNIT_COMPAT_H
#define MM_SLOB_KUNIT_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/slab.h>
#include <linux/swap.h>

#define SLABTEST_ALIGNS_ANY_SIZE	(!__is_defined(SLABTEST_ALIGNS_ONLY_POWERS_OF_2))
#define SLABTEST_DESTROY_WAITS_FOR_RCU	(!__is_defined(SLABTEST_DESTROY_DEFERS_RCU))
#define SLABTEST_HAS_FREEPTR_OFFSET	(!__is_defined(SLABTEST_LACKS_FREEPTR_OFFSET))
#define SLABTEST_HAS_LATE_CHARGE	__is_defined(SLAB_ALLOCATOR_CHARGES_LATE)
#define SLABTEST_LARGE_FOLLOWS_POLICY	(!__is_defined(SLABTEST_LARGE_IGNORES_POLICY))

#define SLABTEST_BULK_SAVES_IRQS	\
	(IS_ENABLED(CONFIG_SLOB_SEGREGATED) || !__is_defined(SLABTEST_SLUB_BULK_ENABLES_IRQS))

/* A SLUB that only has sheaves fills them from the local node, whatever the policy. */
#define SLABTEST_PLACES_NEW_SLABS	\
	(IS_ENABLED(CONFIG_SLOB_SEGREGATED) || !__is_defined(SLABTEST_SLUB_HAS_ONLY_SHEAVES))

/* Without a reclaim flag, some SLUBs take a call for one that may not use the reserves. */
#ifdef SLABTEST_SLUB_INFERS_NOLOCK
#define SLABTEST_GFP_RESERVES		(__GFP_MEMALLOC | __GFP_DIRECT_RECLAIM)
#else
#define SLABTEST_GFP_RESERVES		__GFP_MEMALLOC
#endif

/* The segregated SLOB drops a window that nothing checks, in any kernel. */
#define SLABTEST_KEEPS_USER_WINDOW			\
	(IS_ENABLED(CONFIG_HARDENED_USERCOPY) ||	\
	 (__is_defined(SLAB_CACHE_HAS_USER_WINDOW) && !IS_ENABLED(CONFIG_SLOB_SEGREGATED)))

/* The allocator supplies kvmalloc(), krealloc(), sheaves and kmalloc_nolock(). */
#ifdef kmalloc_nolock
#define SLABTEST_HAS_EXTENDED_API
#endif

#ifdef SLAB_SAYS_DEFER_FREE_BARRIER
#define deferred_work_barrier		defer_free_barrier
#endif

#ifdef SLABTEST_SAYS_FROM_SLAB_OBJ
#define mem_cgroup_from_virt		mem_cgroup_from_slab_obj
#endif

#ifdef SLABTEST_SAYS_DESTROY_TIMER
#define timer_destroy_on_stack		destroy_timer_on_stack
#endif

#ifdef SLABTEST_LACKS_HRTIMER_SETUP
static inline void hrtimer_setup_on_stack(struct hrtimer *timer,
					  enum hrtimer_restart (*function)(struct hrtimer *),
					  clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init_on_stack(timer, clock, mode);
	timer->function = function;
}
#endif

#ifdef SLABTEST_LACKS_LOOKUP_NOPERM
#define slabtest_lookup(name, parent)	lookup_one_len(name, parent, strlen(name))
#else
#define slabtest_lookup(name, parent)	lookup_noperm(&QSTR(name), parent)
#endif

#ifdef SLABTEST_LACKS_MNT_IDMAP
#define SLABTEST_NO_IDMAP		(&init_user_ns)
#else
#define SLABTEST_NO_IDMAP		(&nop_mnt_idmap)
#endif

#ifdef SLAB_ALLOCATOR_CHARGES_LATE
#define slabtest_charge			kmem_cache_charge
#else
#define slabtest_charge(...)		false
#endif

#ifndef SLAB_NO_MERGE
/* This flag also prevents merging, and otherwise matters only to kmemleak. */
#define SLAB_NO_MERGE			SLAB_NOLEAKTRACE
#endif

static inline struct kmem_cache *slabtest_create_with_freeptr(const char *name, unsigned int size,
							      unsigned int offset)
{
#ifdef SLABTEST_LACKS_FREEPTR_OFFSET
	return NULL;
#else
	struct kmem_cache_args args = { .use_freeptr_offset = true, .freeptr_offset = offset };

	return kmem_cache_create(name, size, &args, SLAB_TYPESAFE_BY_RCU | SLAB_NO_MERGE);
#endif
}

static inline unsigned long slabtest_reclaimed(const struct reclaim_state *state)
{
#ifdef SLAB_RECLAIM_COUNTS_SLAB
	return state->reclaimed_slab;
#else
	return state->reclaimed;
#endif
}

/* Some kernels define ARCH_DMA_MINALIGN only where DMA needs it. */
#ifdef ARCH_DMA_MINALIGN
#define SLABTEST_DMA_MINALIGN		ARCH_DMA_MINALIGN
#else
#define SLABTEST_DMA_MINALIGN		ARCH_KMALLOC_MINALIGN
#endif

#endif /* MM_SLOB_KUNIT_COMPAT_H */
