/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the segregated SLOB does to an object on its way out and back in.
 * Every hook runs with no allocator lock held.
 */
#ifndef MM_SLOB_HOOKS_H
#define MM_SLOB_HOOKS_H

#include <linux/debug_locks.h>
#include <linux/lockdep.h>
#include <linux/sched/mm.h>
#include <linux/string.h>

#include "slob.h"

#ifdef CONFIG_SLOB_USAGE
void slob_usage_init(void);
void slob_usage_alloc(struct kmem_cache *s, void *object, size_t request);
void slob_usage_free(struct kmem_cache *s, void *object);
#else
static inline void slob_usage_init(void) {}
static inline void slob_usage_alloc(struct kmem_cache *s, void *object, size_t request) {}
static inline void slob_usage_free(struct kmem_cache *s, void *object) {}
static inline void slob_usage_alloc_large(void *block, size_t request) {}
static inline void slob_usage_free_large(void *block) {}
#endif

#ifdef CONFIG_SLOB_RECORD
void slob_record_cache(const struct kmem_cache *s);
void slob_record_alloc(const struct kmem_cache *s, void *object, size_t request);
void slob_record_free(void *object);
#else
static inline void slob_record_cache(const struct kmem_cache *s) {}
static inline void slob_record_alloc(const struct kmem_cache *s, void *object, size_t request) {}
static inline void slob_record_free(void *object) {}
#endif

/*
 * Any call may need the page allocator, whose locks sleep on PREEMPT_RT. Our
 * raw locks would hide a caller that cannot sleep until the day it does, so
 * pose as a sleeping lock every time.
 */
static __always_inline void slob_check_context(void)
{
#ifdef CONFIG_DEBUG_LOCK_ALLOC
	static struct lockdep_map slob_context = {
		.name = "slob_context",
		.wait_type_inner = LD_WAIT_CONFIG,
	};

	/* With check == 0, lockdep tests the wait type and records no order. */
	lock_acquire(&slob_context, 0, 0, 2, 0, NULL, _THIS_IP_);
	lock_release(&slob_context, _THIS_IP_);
#endif
#if defined(CONFIG_PREEMPT_RT) && defined(CONFIG_DEBUG_ATOMIC_SLEEP)
	/* Lockdep does not see disabled preemption or interrupts. RCU readers may call. */
	__might_resched(__FILE__, __LINE__, rcu_preempt_depth() << MIGHT_RESCHED_RCU_SHIFT);
#endif
}

static __always_inline void slob_pre_alloc_hook(gfp_t gfp)
{
	might_alloc(gfp & gfp_allowed_mask);
	slob_check_context();
}

static __always_inline void slob_post_alloc_hook(struct kmem_cache *s, void *object, gfp_t gfp)
{
	/* The link is all that was written since the slot was wiped. */
	if (slab_want_init_on_free(s))
		memset(object + s->link_offset, 0, sizeof(void *));
	if (slab_want_init_on_alloc(gfp, s)) {
		/* __GFP_ZERO undoes what the constructor did. */
		WARN_ON_ONCE(s->ctor);
		memset(object, 0, s->object_size);
	}
}

/* @object is NULL if the allocation failed. */
static __always_inline void slob_kmalloc_hook(struct kmem_cache *s, void *object, size_t request)
{
	slob_usage_alloc(s, object, request);
	slob_record_alloc(s, object, request);
}

static __always_inline void slob_free_hook(struct kmem_cache *s, void *object)
{
	slob_check_context();
	slob_usage_free(s, object);
	slob_record_free(object);
	debug_check_no_locks_freed(object, s->object_size);
	if (slab_want_init_on_free(s))
		memset(object, 0, s->inuse);
}

#endif /* MM_SLOB_HOOKS_H */
