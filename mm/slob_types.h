/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The structures of the segregated SLOB, as mm/slab.h shows them to the
 * common slab code.
 */
#ifndef MM_SLOB_TYPES_H
#define MM_SLOB_TYPES_H

#include <linux/cache.h>
#include <linux/list.h>
#include <linux/mm_types.h>
#include <linux/numa.h>
#include <linux/spinlock_types.h>
#include <linux/stddef.h>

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
	bool has_finer_classes;		/* see slob_kmalloc.c */
	u8 class_kind;			/* and which of its tables has them */
	int refcount;
	void (*ctor)(void *object);
	const char *name;
	struct list_head list;
#ifdef SLAB_CACHE_HAS_USER_WINDOW
	unsigned int useroffset;
	unsigned int usersize;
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
