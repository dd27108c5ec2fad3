/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: what its files share. mm/slob.c has the overview and the terms. */
#ifndef MM_SLOB_H
#define MM_SLOB_H

#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "../slab.h"
#include "compat.h"

/* The most that slob_desc.fresh can count. */
#define SLOB_MAX_SLOTS		S16_MAX

/* Until a node has this many slabs, its next one has the fewest pages that hold a slot. */
#define SLOB_FEW_SLABS		4

/* Unused bytes behind the last slot of a page that are worth another layout. */
#define SLOB_LARGE_TAIL		(PAGE_SIZE / 16)

/* For slob_init_cache(): the cache's user names no place for the link. */
#define SLOB_LINK_ANYWHERE	(-1)

/**
 * struct slob_call - arguments of an allocation that only some options need
 *
 * Context: Passed by value. Without those options it is empty and takes no register.
 */
struct slob_call {
#ifdef CONFIG_KFENCE
	/** @request: the size that the caller asked for */
	size_t request;
#endif
#ifdef CONFIG_MEMCG
	/** @lru: the list that the object will join, or NULL */
	struct list_lru *lru;
#endif
};

#ifdef CONFIG_SLOB_EXTENDED_API
/* nolock.c */
void *slob_kmalloc_nolock(size_t size, kmalloc_token_t token, gfp_t gfp, unsigned int alloc_flags,
			  int node, unsigned long caller);

/* deferred.c */
void slob_defer_free(struct kmem_cache *s, void *object);
void slob_defer_release(struct slob_desc *desc);
void slob_defer_growth(struct kmem_cache *s);

/* page.c */
struct slob_desc *slob_new_slab_nolock(struct kmem_cache *s, int nid);

/* The size for which kmalloc() promises @align. One that would overflow fails as it is. */
static inline size_t slob_padded_size(size_t size, unsigned long align)
{
	return max_t(size_t, size, ALIGN(size, align));
}
#endif

/* cache.c */
slab_flags_t slob_cache_flags(slab_flags_t flags, const char *name);
int slob_init_cache(struct kmem_cache *s, slab_flags_t flags, int link_offset);

/* alloc.c */
void *slob_alloc(struct kmem_cache *s, gfp_t gfp, int node, struct slob_call call);
void slob_free(struct slab *slab, void *object);
void slob_free_vector(void *vector);
void *slob_init_object(struct kmem_cache *s, void *object, gfp_t gfp);

/* mm/slob.c */
void *slob_take(struct kmem_cache *s, gfp_t gfp, int nid);
void *slob_grow(struct kmem_cache *s, gfp_t gfp, int node);
void *slob_take_or_grow(struct kmem_cache *s, gfp_t gfp, int node);
void slob_give_back(void *object);

#ifdef CONFIG_SLOB_PERCPU
/* The objects that go between a stack and the slabs under one hold of a node's lock. */
#define SLOB_BATCH	(IS_ENABLED(CONFIG_PREEMPT_RT) ? 4 : 16)
/* The slabs that a batch for a stack may come from. */
#define SLOB_BATCH_SLABS	(SLOB_BATCH / 4)

/* percpu.c */
void slob_stacks_init(void);
void slob_stacks_init_cache(struct kmem_cache *s);
void slob_drain_stacks(bool pause);
bool slob_has_stacks(const struct kmem_cache *s);
unsigned long slob_count_stacked(const struct kmem_cache *s, int nid);

/* mm/slob.c; the second only with SLOB_DEPOT */
unsigned int slob_take_many(struct kmem_cache *s, int nid, void **slots, unsigned int most,
			    void **damaged);
void slob_give_back_many(struct kmem_cache *s, void **objects, unsigned int count);
#else
static inline void slob_stacks_init(void) {}
static inline void slob_stacks_init_cache(struct kmem_cache *s) {}
static inline void slob_drain_stacks(bool pause) {}
static inline bool slob_has_stacks(const struct kmem_cache *s) { return false; }
static inline unsigned long slob_count_stacked(const struct kmem_cache *s, int nid) { return 0; }
static inline bool slob_freed_lately(struct kmem_cache *s, void *object) { return false; }
static inline bool slob_pop(struct kmem_cache *s, int node, void **object) { return false; }
static inline bool slob_push(struct kmem_cache *s, int nid, void *object) { return false; }
static inline bool slob_needs_slow_push(struct kmem_cache *s, int nid) { return false; }
static inline void slob_push_slow(struct kmem_cache *s, int nid, void *object) {}
#define slob_pop_slow	slob_take_or_grow
#endif

#ifdef CONFIG_SLOB_DEPOT
/* depot.c */
void slob_drain_depot(struct slob_node *n);
#else
static inline void slob_drain_depot(struct slob_node *n) {}
#endif

#ifdef CONFIG_SLOB_SPARES
#include "idle.h"
#else
static inline void slob_drain(struct kmem_cache *s, bool reclaiming) {}
static inline void slob_schedule_drain(void) {}
static inline bool slob_leave_to_reclaim(struct slob_desc *desc) { return false; }
#define slob_keep_spare(...)	false
#endif

/* page.c */
struct page *__slob_alloc_pages(gfp_t gfp, unsigned int order, int node);
struct slob_desc *slob_new_slab(struct kmem_cache *s, gfp_t gfp, int node);
void slob_retire(struct slob_node *n, struct slob_desc *desc);
void slob_release_slab(struct slob_desc *desc);
void slob_free_slab_rcu(struct rcu_head *head);

/* Most of what the kernel allocates while it boots stays for good. */
static inline bool slob_is_booting(void)
{
	return system_state < SYSTEM_RUNNING;
}

/* virt_to_slab() without its test that @address is in a slab. */
static __always_inline struct slab *slob_slab_of(const void *address)
{
	struct page *page = virt_to_page(address);

	/* As a branch, and not a conditional move, this keeps the next loads from waiting. */
	if (unlikely(PageTail(page))) {
		barrier();
		page = compound_head(page);
	}
	return (struct slab *)page;
}

/* The NUMA node of a slot. Without NUMA, this spares the lookup of its slab. */
static __always_inline int slob_nid_of(const void *object)
{
	return IS_ENABLED(CONFIG_NUMA) ? slab_nid(slob_slab_of(object)) : 0;
}

/* The bytes of a cache up to its nodes: see struct kmem_cache. */
static inline size_t slob_cache_bytes(void)
{
	size_t hooks = IS_ENABLED(CONFIG_SLOB_PERCPU) ? nr_cpu_ids * sizeof(void *) : 0;

	return ALIGN(sizeof(struct kmem_cache) + hooks, __alignof__(struct slob_node));
}

static inline struct slob_node *slob_node(struct kmem_cache *s, int nid)
{
	return &s->node[IS_ENABLED(CONFIG_NUMA) ? nid : 0];
}

#ifdef SLOB_LOCK_NEEDS_FLAG
static __always_inline void slob_set_busy(struct slob_node *n, bool busy)
{
	/* Whoever reads the flag has interrupted this CPU, so only the compiler needs ordering. */
	barrier();
	WRITE_ONCE(n->busy, busy);
	barrier();
}

static inline bool slob_is_busy(struct slob_node *n)
{
	return READ_ONCE(n->busy);
}
#else
static __always_inline void slob_set_busy(struct slob_node *n, bool busy) {}
static inline bool slob_is_busy(struct slob_node *n) { return false; }
#endif

#define slob_lock(n, flags) do {				\
	struct slob_node *__n = (n);				\
								\
	raw_spin_lock_irqsave(&__n->lock, flags);		\
	slob_set_busy(__n, true);				\
} while (0)

static __always_inline void slob_unlock(struct slob_node *n, unsigned long flags)
	__releases(&n->lock)
{
	slob_set_busy(n, false);
	raw_spin_unlock_irqrestore(&n->lock, flags);
}

/* Without SMP, the page allocator and the stack depot cannot tell that an NMI interrupted them. */
static inline bool slob_trylocks_are_blind(void)
{
	return !IS_ENABLED(CONFIG_SMP) && in_nmi();
}

/* Whether the pages came from the pfmemalloc reserves. A slab has no other use for PG_active. */
static __always_inline bool slob_from_reserves(const struct slab *slab)
{
	/* Lockless, and not folio_test_active(), which is volatile: this bit is constant. */
	return data_race(*(const unsigned long *)&slab->flags) & BIT(PG_active);
}

static inline bool slob_may_have_slabs(const struct list_head *list)
{
	/*
	 * Lockless. If @list wrongly looks empty, the caller takes a page that it could have
	 * done without, and fails if there is none. If it wrongly looks not empty, the caller
	 * finds out under the lock.
	 */
	return !data_race(list_empty(list));
}

/* True if one page would leave over 1/16 unused, and two hold more slots together than apart. */
static inline bool slob_wants_two_pages(unsigned int size)
{
	unsigned int tail = PAGE_SIZE % size;

	return tail > SLOB_LARGE_TAIL && 2 * tail >= size;
}

static inline unsigned int slob_slots_in(const struct kmem_cache *s, unsigned int bytes)
{
	/* Only with very large pages can a slab have room for more than SLOB_MAX_SLOTS. */
	if (PAGE_SIZE / sizeof(void *) <= SLOB_MAX_SLOTS)
		return bytes / s->size;
	return min_t(unsigned int, bytes / s->size, SLOB_MAX_SLOTS);
}

/* The object whose slot @address points into, among the slots in @bytes from @first; or NULL. */
static __always_inline void *slob_object_around(const struct kmem_cache *s, void *first,
						unsigned long bytes, const void *address)
{
	unsigned long offset = slob_slot_number(s, address - first) * s->size;

	return offset + s->size <= bytes ? first + offset + slob_left_pad(s) : NULL;
}

/* The cache, never the caller, decides on the zone and the migrate type of a slab. */
static inline gfp_t slob_cache_gfp(const struct kmem_cache *s)
{
	gfp_t gfp = __GFP_COMP;

	if (s->flags & SLAB_CACHE_DMA)
		gfp |= GFP_DMA;
	if (s->flags & SLAB_CACHE_DMA32)
		gfp |= GFP_DMA32;
	if (s->flags & SLAB_RECLAIM_ACCOUNT)
		gfp |= __GFP_RECLAIMABLE;
	return gfp;
}

/* The flags for an attempt that has a fallback: no reclaim, no reserves and no warning. */
static inline gfp_t slob_optional_gfp(gfp_t gfp)
{
	return (gfp & (__GFP_HARDWALL | __GFP_THISNODE)) | __GFP_NOWARN | __GFP_NOMEMALLOC;
}

/* The rest of the allocator learns where a slab lies from these helpers alone. */
#ifdef CONFIG_SLOB_SHARING
#include "shared.h"
#else
static __always_inline struct slob_desc *slob_desc_of(struct slab *slab, const void *object)
{
	return &slab->desc;
}

#define slob_desc_of_inline	slob_desc_of

static __always_inline struct slab *slob_desc_slab(const struct slob_desc *desc)
{
	return container_of(desc, struct slab, desc);
}

static __always_inline unsigned long slob_bytes(const struct slob_desc *desc)
{
	return slab_size(slob_desc_slab(desc));
}

static __always_inline void *slob_first_slot(const struct slob_desc *desc)
{
	return slab_address(slob_desc_slab(desc));
}

static inline unsigned int slob_slots(const struct slob_desc *desc)
{
	return slob_slots_in(desc->slab_cache, slob_bytes(desc));
}

static inline bool slob_is_small(const struct slob_desc *desc) { return false; }
static inline void slob_init_sharing(struct kmem_cache *s) {}
static inline void slob_create_shared_cache(void) {}
static inline void slob_create_finer_classes(void) {}
static inline struct kmem_cache *slob_serving_class(struct kmem_cache *s) { return s; }
static inline struct kmem_cache *slob_class_for_kind(struct kmem_cache *s, gfp_t gfp) { return s; }
static inline void slob_watch_quota(struct kmem_cache *s, int nid) {}
static inline void slob_watch_growth(struct kmem_cache *s, int nid) {}
static inline struct slab *slob_uncarve(struct slob_desc *desc) { return NULL; }
#define slob_is_sparse(...)	false
#define slob_try_gap(...)	NULL
#define slob_carve_new(...)	NULL
#define slob_small_object(...)	NULL
#define slob_small_info(...)	((void)0)
#endif

/**
 * slob_object_at() - find the object that an address points into
 * @slab: virt_to_slab() of @address
 * @address: the address
 * @s: set to the cache of the object, or else of the page
 *
 * Context: Any. The answer is stable for a live object.
 * Return: The object, or NULL if @address is in no slot.
 */
static __always_inline void *slob_object_at(const struct slab *slab, const void *address,
					    struct kmem_cache **s)
{
	*s = slab->slab_cache;
	if (is_kfence_address(address))
		return kfence_object_start(address);
	if (slob_is_shared(slab))
		return slob_small_object(slab, address, s);
	return slob_object_around(*s, slab_address(slab), slab_size(slab), address);
}

#endif /* MM_SLOB_H */
