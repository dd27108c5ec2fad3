/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the segregated SLOB does to an object on its way out and back in.
 * Every hook runs with no allocator lock held.
 */
#ifndef MM_SLOB_HOOKS_H
#define MM_SLOB_HOOKS_H

#include <linux/debug_locks.h>
#include <linux/debugobjects.h>
#include <linux/fault-inject.h>
#include <linux/kasan.h>
#include <linux/kfence.h>
#include <linux/kmemleak.h>
#include <linux/lockdep.h>
#include <linux/sched/mm.h>
#include <linux/string.h>

#include "slob.h"
#include "check.h"
#include "debug.h"
#include "obj_ext.h"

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

/* Returns whether to go on. If so, slob_post_alloc_hook() has to follow. */
static __always_inline bool slob_pre_alloc_hook(struct kmem_cache *s, gfp_t gfp,
						struct slob_call call, struct obj_cgroup **cgroup)
{
	gfp &= gfp_allowed_mask;
	might_alloc(gfp);
	slob_check_context();
	if (IS_ENABLED(CONFIG_FAILSLAB) && should_failslab(s, gfp))
		return false;
#ifdef CONFIG_MEMCG
	return slob_charge_before(s, call.lru, gfp, cgroup);
#else
	return true;
#endif
}

/* Now and then, an object from outside our slabs, constructed and zeroed as needed. */
static __always_inline void *slob_kfence_hook(struct kmem_cache *s, gfp_t gfp,
					      struct slob_call call)
{
#ifdef CONFIG_KFENCE
	return kfence_alloc(s, call.request, gfp);
#else
	return NULL;
#endif
}

/*
 * Constructing each slot at its first use keeps a new slab free of loops. The
 * slot is already counted as live, so the slab cannot go away under us.
 */
static __always_inline void *slob_first_use(struct kmem_cache *s, void *object)
{
	if (unlikely(s->ctor)) {
		kasan_unpoison_new_object(s, object);
		s->ctor(object);
		kasan_poison_new_object(s, object);
	}
	return object;
}

/* @object has just been taken from one of our slabs. */
static __always_inline void *slob_slot_hook(struct kmem_cache *s, void *object, gfp_t gfp)
{
	bool zero = slab_want_init_on_alloc(gfp, s);

	if (slob_is_debugged(s))
		slob_debug_alloc(s, object);
	/*
	 * The link is all that was written since the slot was wiped. A hardened
	 * one would give away the secret, and marks the object as free.
	 */
	if (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) || slab_want_init_on_free(s))
		memset(object + s->link_offset, 0, sizeof(void *));
	object = kasan_slab_alloc(s, object, gfp & gfp_allowed_mask, zero);
	if (zero) {
		/* __GFP_ZERO undoes what the constructor did. */
		WARN_ON_ONCE(s->ctor);
		return memset(object, 0, s->object_size);
	}
	return object;
}

/* @object is NULL if the allocation failed. Returns NULL if it fails here. */
static __always_inline void *slob_post_alloc_hook(struct kmem_cache *s, void *object, gfp_t gfp,
						  struct slob_call call, struct obj_cgroup *cgroup)
{
	gfp &= gfp_allowed_mask;
	if (object) {
		kmemleak_alloc_recursive(object, s->object_size, 1, s->flags, gfp);
		slob_tag_alloc(s, object, gfp);
	}
#ifdef CONFIG_MEMCG
	if (unlikely(!slob_charge_after(s, call.lru, gfp, cgroup, object))) {
		slob_free(virt_to_slab(object), object);
		return NULL;
	}
#endif
	return object;
}

/* @object is NULL if the allocation failed. */
static __always_inline void slob_kmalloc_hook(struct kmem_cache *s, void *object, size_t request)
{
	if (!is_kfence_address(object))
		slob_usage_alloc(s, object, request);
	slob_record_alloc(s, object, request);
}

static __always_inline void slob_wipe(struct kmem_cache *s, void *object)
{
	if (slab_want_init_on_free(s))
		memset(object, 0, s->inuse);
}

/* Returns whether @object goes back to its slab now. init_on_free needs @may_wipe. */
static __always_inline bool slob_free_hook(struct kmem_cache *s, struct slab *page, void *object,
					   bool may_wipe)
{
	slob_check_context();
	if (unlikely(!slob_check_free(s, page, object)))
		return false;

#ifdef CONFIG_MEMCG
	slob_uncharge(s, page, object);
#endif
	slob_tag_free(s, page, object);
	slob_record_free(object);
	kmemleak_free_recursive(object, s->flags);
	debug_check_no_locks_freed(object, s->object_size);
	if (!(s->flags & SLAB_DEBUG_OBJECTS))
		debug_check_no_obj_freed(object, s->object_size);
	if (kfence_free(object))
		return false;

	slob_usage_free(s, object);
	if (IS_ENABLED(CONFIG_KASAN) && slob_kasan_keeps(s, object))
		return false;
	if (!IS_ENABLED(CONFIG_KASAN) && may_wipe)
		slob_wipe(s, object);
	return !slob_is_debugged(s) || slob_debug_free(s, object);
}

/* @page has become a slab of @s, and none of its slots has been handed out. */
static __always_inline void slob_new_slab_hook(struct kmem_cache *s, struct slab *page)
{
	if (IS_ENABLED(CONFIG_KASAN))
		slob_kasan_new_slab(s, page);
	if (slob_is_debugged(s))
		slob_debug_new_slab(s, page);
}

#endif /* MM_SLOB_HOOKS_H */
