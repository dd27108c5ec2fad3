/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The structures of the segregated SLOB, as mm/slab.h shows them to the
 * common slab code.
 */
#ifndef MM_SLOB_TYPES_H
#define MM_SLOB_TYPES_H

#include <linux/cache.h>
#include <linux/kasan.h>
#include <linux/list.h>
#include <linux/mm_types.h>
#include <linux/numa.h>
#include <linux/reciprocal_div.h>
#include <linux/spinlock_types.h>
#include <linux/stddef.h>

/*
 * In a shared page, caches are neighbours, a descriptor follows the objects,
 * and a slab has too few slots to shuffle. KASAN and profiling also expect one
 * cache in a page.
 */
#define SLOB_SHARING	(!IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) &&	\
			 !IS_ENABLED(CONFIG_SLAB_FREELIST_RANDOM) &&	\
			 !IS_ENABLED(CONFIG_RANDOM_KMALLOC_CACHES) &&	\
			 !IS_ENABLED(CONFIG_KASAN) &&			\
			 !IS_ENABLED(CONFIG_MEM_ALLOC_PROFILING))

/* A shared page is handed out in granules, one for each bit of its map. */
#define SLOB_GRANULES	64
#define SLOB_GRANULE	(PAGE_SIZE / SLOB_GRANULES)

/* These work out which slot an address is in, on the fast path. */
#if defined(CONFIG_MEMCG) || defined(CONFIG_MEM_ALLOC_PROFILING) || \
	defined(CONFIG_SLAB_FREELIST_HARDENED) || defined(CONFIG_HARDENED_USERCOPY)
#define SLOB_DIVIDES_OFTEN
#endif

/*
 * Overlays the first struct page of every block that the allocator cuts up.
 * Other code peeks at two of these words without owning the page. Bit 0 of the
 * first (compound_head) and bits 0-1 of the third (mapping) have to stay clear,
 * which aligned pointers do.
 *
 * Every slab is described by a struct slob_slab. A slab with pages of its own
 * has it here, and a small slab has it in the shared page (slob_shared.c).
 */
struct slab {
	unsigned long __page_flags;
	union {
		struct_group_tagged(slob_slab, own,
			union {
				struct list_head slab_list;	/* unused while full */
				struct slob_bin *bin;		/* while lent */
				struct rcu_head rcu_head;
			};
			struct kmem_cache *slab_cache;
			union {
				void *freelist;		/* slots that were used and freed */
				slab_flags_t cache_flags;	/* see slob_retire() */
			};
			u16 inuse;			/* live objects */
			u16 fresh:15;			/* slots never handed out */
			u16 small:1;
		);
		struct {
			unsigned long __list_and_cache[3];
			union {
				/* Of a shared page, whose cache is slob_shared. */
				u64 granule_map __packed;	/* struct page is word-aligned */
				unsigned long __page_index_and_private[2];
			};
		};
	};
	unsigned int __page_type;
	atomic_t __page_refcount;
#ifdef CONFIG_SLAB_OBJ_EXT
	unsigned long obj_exts;		/* see slob_extension.h */
#elif defined(CONFIG_MEMCG)
	unsigned long memcg_data;	/* the same, before there was SLAB_OBJ_EXT */
#endif
};

static_assert(offsetof(struct slab, slab_list) == offsetof(struct page, compound_head));
static_assert(offsetof(struct slab, slab_cache) == offsetof(struct page, mapping));
static_assert(offsetof(struct slab, __page_refcount) == offsetof(struct page, _refcount));
static_assert(sizeof(struct slab) <= sizeof(struct page));

/* Two nodes' locks must not share a cache line. One node needs no padding. */
#ifdef CONFIG_NUMA
#define __slob_node_aligned ____cacheline_aligned_in_smp
#else
#define __slob_node_aligned
#endif

/* The slabs that one cache has on one NUMA node. */
struct slob_node {
	raw_spinlock_t lock;		/* this structure and its slabs */
	unsigned int nr_slabs;		/* small ones too */
	struct list_head partial;	/* slabs with a free slot */
	struct list_head reserve;	/* the same, from pfmemalloc pages */
	struct slob_slab *spare;	/* the one slab that may stay when empty */
#ifdef CONFIG_SLOB_SLABINFO
	unsigned long nr_slots;
	unsigned long nr_live;
	unsigned long nr_pages;		/* not shared ones */
#endif
#ifdef CONFIG_SLOB_USAGE
	unsigned long nr_small;
	unsigned long small_bytes;
#endif
} __slob_node_aligned;

struct kmem_cache {
	slab_flags_t flags;
	unsigned int size;		/* distance between two slots */
	unsigned int object_size;	/* largest request of the merged caches */
	unsigned int inuse;		/* bytes that the user may write: ksize() */
	unsigned int link_offset;	/* where a free slot keeps its link */
	unsigned int align;
	u8 order;			/* preferred page order of a slab */
	bool may_share;			/* may have small slabs in shared pages */
	u8 finer_classes;		/* which table in slob_kmalloc.c has them, or 0 */
	int refcount;
	void (*ctor)(void *object);
	const char *name;
	struct list_head list;
#if defined(SLAB_CACHE_HAS_USER_WINDOW) || defined(CONFIG_HARDENED_USERCOPY)
	unsigned int useroffset;
	unsigned int usersize;
#endif
#ifdef SLOB_DIVIDES_OFTEN
	struct reciprocal_value reciprocal_size;
#endif
#ifdef CONFIG_SLAB_FREELIST_HARDENED
	unsigned long link_secret;
#endif
#ifdef CONFIG_SLAB_FREELIST_RANDOM
	u64 order_secret;
#endif
#ifdef CONFIG_KASAN
	struct kasan_cache kasan_info;
#endif
#ifdef CONFIG_SLOB_DEBUG
	unsigned int trailer_offset;	/* see slob_debug.c */
#endif
#ifdef CONFIG_SLOB_USAGE
	atomic_long_t unrequested;	/* bytes that kmalloc() rounded up by */
#endif
	struct slob_node node[MAX_NUMNODES];	/* only nr_node_ids are allocated */
};

/* The common code asks here where it would look at a page or a kmalloc table. */
struct kmem_cache *slab_cache_of(struct slab *page, const void *object);
struct kmem_cache *kmalloc_finer_class(struct kmem_cache *s, size_t size);

/* For kmalloc blocks that come straight from the page allocator. */
#ifdef CONFIG_SLOB_USAGE
void slob_usage_alloc_large(void *block, size_t request);
void slob_usage_free_large(void *block);
#endif

#endif /* MM_SLOB_TYPES_H */
