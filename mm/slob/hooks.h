/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Segregated SLOB: the only way from the allocator to its options. First come the
 * calls of each option, which do nothing while it is off, and then the hooks that an
 * object passes on its way out and back in. Those run with no allocator lock held.
 */
#ifndef MM_SLOB_HOOKS_H
#define MM_SLOB_HOOKS_H

#include <linux/debug_locks.h>
#include <linux/debugobjects.h>
#include <linux/fault-inject.h>
#include <linux/kmemleak.h>
#include <linux/sched/mm.h>
#include <linux/string.h>

#include "slob.h"

#ifdef SLOB_COUNTS_OBJECTS
#define slob_stat_add(n, counter, change)	((n)->counter += (change))
#else
#define slob_stat_add(...)	((void)0)
#endif

#ifdef CONFIG_NUMA
void *slob_alloc_numa(struct kmem_cache *s, gfp_t gfp, int node);
#else
static inline void *slob_alloc_numa(struct kmem_cache *s, gfp_t gfp, int node) { return NULL; }
#endif

#ifdef CONFIG_SLOB_UNPADDED
void slob_create_unpadded_classes(void);
struct kmem_cache *slob_unpadded_class(size_t size, gfp_t gfp);
#else
static inline void slob_create_unpadded_classes(void) {}
static inline struct kmem_cache *slob_unpadded_class(size_t size, gfp_t gfp) { return NULL; }
#endif

#ifdef CONFIG_SLAB_FREELIST_HARDENED
#include "hardened.h"
#else
#define slob_encode_link(s, object, link)	((void)(s), (void)(object), (link))
#define slob_decode_link			slob_encode_link
static inline void slob_hardened_init_cache(struct kmem_cache *s) {}
#endif

static __always_inline unsigned long *slob_link(const struct kmem_cache *s, void *object)
{
	return object + s->link_offset;
}

static __always_inline void *slob_get_link(const struct kmem_cache *s, void *object)
{
	return (void *)slob_decode_link(s, object, *slob_link(s, object));
}

static __always_inline void slob_set_link(const struct kmem_cache *s, void *object, void *next)
{
	*slob_link(s, object) = slob_encode_link(s, object, (unsigned long)next);
}

#ifdef CONFIG_SLAB_FREELIST_RANDOM
void slob_random_init_cache(struct kmem_cache *s);
unsigned int slob_shuffle(const struct kmem_cache *s, const struct slob_desc *desc, unsigned int i);
#else
static inline void slob_random_init_cache(struct kmem_cache *s) {}
#define slob_shuffle(s, desc, i)	((void)(s), (void)(desc), (i))
#endif

#ifdef CONFIG_HARDENED_USERCOPY
#include "usercopy.h"
#else
static inline void slob_usercopy_init_cache(struct kmem_cache *s) {}
#define slob_set_user_window(...)	((void)0)
#endif

#define SLOB_DEBUG_FLAGS (SLAB_CONSISTENCY_CHECKS | SLAB_RED_ZONE | SLAB_POISON | SLAB_STORE_USER)

#ifdef CONFIG_SLOB_DEBUG
#include "debug.h"
#else
static inline bool slob_is_debugged(const struct kmem_cache *s) { return false; }
static inline slab_flags_t slob_debug_flags(slab_flags_t flags, const char *name) { return flags; }
static inline void slob_debug_check_size(struct kmem_cache *s) {}
static inline void slob_debug_new_slab(struct kmem_cache *s, struct slab *slab) {}
static inline void slob_debug_alloc(struct kmem_cache *s, void *object, gfp_t gfp) {}
static inline void slob_debug_guard_tail(struct kmem_cache *s, void *object, size_t request) {}
static inline void slob_debug_open_tail(struct kmem_cache *s, void *object) {}
static inline void slob_debug_ksize(const void *block) {}
static inline bool slob_debug_free(struct kmem_cache *s, void *object) { return true; }
static inline void slob_debug_list_live(struct kmem_cache *s) {}
#define slob_debug_info(...)	((void)0)

static inline unsigned int slob_debug_lay_out(struct kmem_cache *s, unsigned int end)
{
	return end;
}
#endif

#if defined(CONFIG_SLAB_FREELIST_HARDENED) || defined(CONFIG_SLOB_DEBUG)
#include "check.h"
#else
static inline bool slob_is_checked(const struct kmem_cache *s) { return false; }
static inline void slob_report(const struct kmem_cache *s, void *object, const char *problem) {}
#define slob_is_plainly_live(...)	false

static inline bool slob_link_is_sane(const struct kmem_cache *s, void *object, void *next)
{
	return true;
}

static __always_inline bool slob_check_cache(struct kmem_cache *s, void *object, struct slab **slab)
{
	*slab = slob_slab_of(object);
	return true;
}

static inline bool slob_check_free(struct kmem_cache *s, struct slab *slab, void *object,
				   bool may_lock)
{
	return true;
}
#endif

#if defined(CONFIG_MEMCG) || defined(CONFIG_SLAB_OBJ_EXT)
#include "obj_ext.h"
#else
static inline void slob_clear_obj_exts(struct slab *slab) {}
static inline void slob_free_obj_exts(struct slab *slab) {}
#endif

#ifdef CONFIG_MEMCG
#include "memcg.h"
#else
static inline void slob_call_set_lru(struct slob_call *call, struct list_lru *lru) {}
#define slob_charge_before(...)	true
#define slob_charge_after(...)	true
static inline void slob_uncharge(struct kmem_cache *s, struct slab *slab, void *object) {}
#endif

#ifdef CONFIG_MEM_ALLOC_PROFILING
void slob_tags_init(void);
void slob_tag_alloc(struct kmem_cache *s, void *object, gfp_t gfp, unsigned int alloc_flags);
void slob_tag_free(struct kmem_cache *s, struct slab *slab, void *object);
#else
static inline void slob_tags_init(void) {}
#define slob_tag_alloc(...)	((void)0)
static inline void slob_tag_free(struct kmem_cache *s, struct slab *slab, void *object) {}
#endif

#ifdef CONFIG_KASAN
void slob_kasan_new_slab(struct kmem_cache *s, struct slab *slab);
bool slob_kasan_keeps(struct kmem_cache *s, void *object);
bool slob_kasan_keeps_nolock(struct kmem_cache *s, void *object);
#else
static inline void slob_kasan_new_slab(struct kmem_cache *s, struct slab *slab) {}
static inline bool slob_kasan_keeps(struct kmem_cache *s, void *object) { return false; }
static inline bool slob_kasan_keeps_nolock(struct kmem_cache *s, void *object) { return false; }
#endif

#ifdef CONFIG_KFENCE
#include "kfence.h"
#else
static inline void slob_call_set_request(struct slob_call *call, size_t request) {}
#define slob_kfence_hook(...)	((void *)NULL)
#endif

#ifdef CONFIG_SLOB_USAGE
#include "usage.h"
#else
static inline void slob_usage_init(void) {}
static inline void slob_usage_count_slab(struct slob_node *n, const struct slob_desc *desc,
					 long change) {}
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

#ifdef CONFIG_DEBUG_LOCK_ALLOC
static __always_inline void slob_pose_as_spinlock(void)
{
	static struct lockdep_map slob_context = {
		.name = "slob_context",
		.wait_type_inner = LD_WAIT_CONFIG,
	};

	/* With check == 0, lockdep tests the wait type and records no order. */
	lock_acquire(&slob_context, 0, 0, 2, 0, NULL, _THIS_IP_);
	lock_release(&slob_context, _THIS_IP_);
}
#else
static inline void slob_pose_as_spinlock(void) {}
#endif

/*
 * Any call may need the page allocator, whose locks sleep on PREEMPT_RT. Our raw
 * locks would hide a caller that cannot sleep until the day that it needs a page.
 * So every call is checked as if it took a sleeping spinlock.
 */
static __always_inline void slob_check_context(void)
{
	slob_pose_as_spinlock();
	/* Lockdep does not see disabled preemption or interrupts. RCU readers may call. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && IS_ENABLED(CONFIG_DEBUG_ATOMIC_SLEEP))
		__might_resched(__FILE__, __LINE__, rcu_preempt_depth() << MIGHT_RESCHED_RCU_SHIFT);
}

static __always_inline struct slob_call slob_call(size_t request, struct list_lru *lru)
{
	struct slob_call call = {};

	slob_call_set_request(&call, request);
	slob_call_set_lru(&call, lru);
	return call;
}

/**
 * slob_pre_alloc_hook() - check the context, inject faults and charge early
 * @s: the cache
 * @gfp: the caller's flags
 * @call: what the options need to know of the call
 * @objcg: set to the cgroup that was charged, in kernels that charge first
 *
 * Context: The caller's, with none of our locks held. Sleeps if @gfp allows.
 * Return: Whether the allocation may go on. If so, slob_post_alloc_hook() has to follow.
 */
static __always_inline bool slob_pre_alloc_hook(struct kmem_cache *s, gfp_t gfp,
						struct slob_call call, struct obj_cgroup **objcg)
{
	gfp &= gfp_allowed_mask;
	might_alloc(gfp);
	slob_check_context();
	if (IS_ENABLED(CONFIG_FAILSLAB) && should_failslab(s, gfp))
		return false;
	return slob_charge_before(s, call.lru, gfp, objcg);
}

/*
 * Construct a fresh object. Doing so at its first use keeps a new slab free of loops.
 * The slot is already counted as taken, so the slab cannot go away meanwhile.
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

/* A hardened link would give away the secret, and marks the object as free. */
static __always_inline void slob_clear_link(const struct kmem_cache *s, void *object)
{
	if (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED))
		*slob_link(s, object) = 0;
}

static __always_inline bool slob_wants_init(const struct kmem_cache *s, gfp_t gfp)
{
	return (gfp | s->inits_objects) & __GFP_ZERO;
}

/**
 * slob_slot_hook() - prepare an object that was just taken from a stack or a slab
 * @s: the cache
 * @object: the object; one from KFENCE skips this hook
 * @gfp: the caller's flags
 *
 * Context: The caller's, with none of our locks held.
 * Return: @object, with its KASAN tag.
 */
static __always_inline void *slob_slot_hook(struct kmem_cache *s, void *object, gfp_t gfp)
{
	bool inits = slob_wants_init(s, gfp);

	if (slob_is_debugged(s))
		slob_debug_alloc(s, object, gfp);
	slob_clear_link(s, object);
	if (IS_ENABLED(CONFIG_KASAN))
		object = kasan_slab_alloc(s, object, gfp & gfp_allowed_mask,
					  slab_want_init_on_alloc(gfp, s));
	return inits ? slob_init_object(s, object, gfp) : object;
}

/**
 * slob_post_alloc_hook() - track and charge a new object
 * @s: the cache
 * @object: the object, or NULL if the allocation failed
 * @gfp: the caller's flags
 * @call: what the options need to know of the call
 * @objcg: from slob_pre_alloc_hook()
 *
 * Context: The caller's, with none of our locks held. Sleeps if @gfp allows.
 * Return: @object, or NULL if its cgroup has refused it and it has been freed.
 */
static __always_inline void *slob_post_alloc_hook(struct kmem_cache *s, void *object, gfp_t gfp,
						  struct slob_call call, struct obj_cgroup *objcg)
{
	gfp &= gfp_allowed_mask;
	if (object) {
		kmemleak_alloc_recursive(object, s->object_size, 1, s->flags, gfp);
		slob_tag_alloc(s, object, gfp, SLAB_ALLOC_DEFAULT);
	}
	if (unlikely(!slob_charge_after(s, call.lru, gfp, SLAB_ALLOC_DEFAULT, objcg, object))) {
		slob_free(virt_to_slab(object), object);
		return NULL;
	}
	return object;
}

/* kmalloc() has served @request bytes with @object, which is NULL if it failed. */
static __always_inline void slob_kmalloc_hook(struct kmem_cache *s, void *object, size_t request)
{
	if (!is_kfence_address(object)) {
		if (slob_is_debugged(s) && object)
			slob_debug_guard_tail(s, object, request);
		slob_usage_alloc(s, object, request);
	}
	slob_record_alloc(s, object, request);
}

static __always_inline void slob_wipe(struct kmem_cache *s, void *object)
{
	if (s->inits_objects && slab_want_init_on_free(s))
		memset(object, 0, s->inuse);
}

/**
 * slob_free_hook() - check, uncharge and wipe an object that is being freed
 * @s: the cache
 * @slab: virt_to_slab() of @object
 * @object: the object
 * @may_wipe: false only if the caller knows that init_on_free is off
 *
 * Context: The caller's, with none of our locks held.
 * Return: Whether @object goes to a stack or to its slab now.
 */
static __always_inline bool slob_free_hook(struct kmem_cache *s, struct slab *slab, void *object,
					   bool may_wipe)
{
	slob_check_context();
	if (unlikely(!slob_check_free(s, slab, object, true)))
		return false;

	slob_uncharge(s, slab, object);
	slob_tag_free(s, slab, object);
	slob_record_free(object);
	kmemleak_free_recursive(object, s->flags);
	debug_check_no_locks_freed(object, s->object_size);
	if (!(s->flags & SLAB_DEBUG_OBJECTS))
		debug_check_no_obj_freed(object, s->object_size);
	if (kfence_free(object))
		return false;

	slob_usage_free(s, object);
	if (slob_kasan_keeps(s, object))
		return false;
	if (slob_is_debugged(s))
		slob_debug_open_tail(s, object);
	if (!IS_ENABLED(CONFIG_KASAN) && may_wipe)
		slob_wipe(s, object);
	return !slob_is_debugged(s) || slob_debug_free(s, object);
}

#ifdef CONFIG_SLOB_EXTENDED_API
/*
 * The hooks of kmalloc_nolock() and kfree_nolock(). They leave out the options that
 * wait for a lock: KFENCE, kmemleak, failslab, debugobjects, SLOB_USAGE and SLOB_RECORD.
 */

/* Returns false if the cgroup has refused @object, which the caller then has to free. */
static __always_inline bool slob_nolock_alloc_hook(struct kmem_cache *s, void *object,
						   size_t request, gfp_t gfp)
{
	slob_slot_hook(s, object, gfp);
	if (slob_is_debugged(s))
		slob_debug_guard_tail(s, object, request);
	slob_tag_alloc(s, object, gfp, SLAB_ALLOC_NOLOCK);
	return slob_charge_after(s, NULL, gfp, SLAB_ALLOC_NOLOCK, NULL, object);
}

/* Returns whether @object goes back to its slab. */
static __always_inline bool slob_nolock_free_hook(struct kmem_cache *s, struct slab *slab,
						  void *object)
{
	if (unlikely(!slob_check_free(s, slab, object, false)))
		return false;

	slob_uncharge(s, slab, object);
	slob_tag_free(s, slab, object);
	if (slob_kasan_keeps_nolock(s, object))
		return false;
	if (slob_is_debugged(s))
		slob_debug_open_tail(s, object);
	if (!IS_ENABLED(CONFIG_KASAN))
		slob_wipe(s, object);
	return !slob_is_debugged(s) || slob_debug_free(s, object);
}
#endif

#endif /* MM_SLOB_HOOKS_H */
