/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: the structures that mm/slab.h shows to the common slab code. */
#ifndef MM_SLOB_TYPES_H
#define MM_SLOB_TYPES_H

#include <linux/cache.h>
#include <linux/kasan.h>
#include <linux/mm_types.h>
#include <linux/numa.h>
#include <linux/reciprocal_div.h>
#include <linux/spinlock_types.h>

#if defined(CONFIG_SLAB_FREELIST_HARDENED) || defined(CONFIG_HARDENED_USERCOPY) || \
	defined(CONFIG_MEMCG) || defined(CONFIG_MEM_ALLOC_PROFILING)
/* These options find the slot of an address on the fast path, so they avoid a division. */
#define SLOB_DIVIDES_OFTEN
#endif

#if defined(CONFIG_SLOB_SLABINFO) || defined(CONFIG_SLOB_SHARING) || defined(CONFIG_SLOB_PERCPU)
/* /proc/slabinfo, the quota of the finer classes and the stacks need the counters of a node. */
#define SLOB_COUNTS_OBJECTS
#endif

/**
 * struct slab - overlay of the first struct page of the pages that hold slots
 * @flags: the page's flags
 * @desc: the descriptor, a struct slob_desc, of a slab that has these pages to itself
 * @slab_list: link in a list of the node; unused while the slab is full
 * @rcu_head: delays the release of a SLAB_TYPESAFE_BY_RCU slab
 * @slab_cache: the cache
 * @freelist: slots that were used and have been freed
 * @cache_flags: the cache's flags, once the slab is retired and the cache may be gone
 * @inuse: number of slots that are taken, by users, stacks or depots
 * @fresh: number of slots that have never been handed out
 * @small: the descriptor lies in a shared page, and not in a struct slab
 *
 * Other code reads two of these words without owning the page. Aligned pointers
 * keep bit 0 of compound_info and bits 0-1 of mapping clear, as that code needs.
 *
 * Context: The node's lock protects @desc. @slab_cache is stable while an object lives.
 */
struct slab {
	typeof_member(struct page, flags) flags;
	union {
		struct_group_tagged(slob_desc, desc,
			union {
				struct list_head slab_list;
				struct rcu_head rcu_head;
			};
			struct kmem_cache *slab_cache;
			union {
				void *freelist;
				slab_flags_t cache_flags;
			};
			u16 inuse;
			u16 fresh:15;
			u16 small:1;
		);
#ifdef CONFIG_SLOB_SHARING
		struct {
			/** @__list_and_cache: @slab_list and @slab_cache of a shared page */
			unsigned long __list_and_cache[3];
			/** @granule_map: of a shared page; packed to struct page alignment */
			u64 granule_map __packed;
		};
#endif
		/* private: */
		struct {
			unsigned long __page_lru_to_index[4];
			unsigned long __page_private;
		};
		/* public: */
	};
	/* private: */
	unsigned int __page_type;
	atomic_t __page_refcount;
#ifdef CONFIG_SLAB_OBJ_EXT
	unsigned long obj_exts;		/* see obj_ext.h */
#endif
#if defined(CONFIG_MEMCG) && defined(SLAB_HAS_OBJCGS)
	unsigned long memcg_data;	/* see compat/objcgs.h */
#endif
};

static_assert(offsetof(struct slab, slab_list) == offsetof(struct page, lru));
static_assert(offsetof(struct slab, slab_cache) == offsetof(struct page, mapping));
static_assert(offsetof(struct slab, __page_refcount) == offsetof(struct page, _refcount));
static_assert(sizeof(struct slab) <= sizeof(struct page));

#if defined(CONFIG_SLOB_EXTENDED_API) && !defined(CONFIG_SMP)
/* Without SMP a spinlock has no state, and kmalloc_nolock() could not tell that it is held. */
#define SLOB_LOCK_NEEDS_FLAG
#endif

#ifdef CONFIG_NUMA
/* The locks of two nodes must not share a cache line. One node needs no padding. */
#define __slob_node_aligned ____cacheline_aligned_in_smp
#else
#define __slob_node_aligned
#endif

/**
 * struct slob_node - the slabs that one cache has on one NUMA node
 * @lock: protects this structure and the descriptors of its slabs
 * @nr_slabs: number of slabs, including the full ones, which are on no list
 * @partial: slabs with a free slot
 * @reserve: slabs with a free slot whose pages came from the pfmemalloc reserves
 * @next_idle: link in slob_idle.nodes, whose last node points to itself; NULL if not listed
 *
 * Context: @lock is taken with interrupts off.
 */
struct slob_node {
	raw_spinlock_t lock;
	unsigned int nr_slabs;
	struct list_head partial;
	struct list_head reserve;
	struct slob_node *next_idle;
#ifdef CONFIG_SLOB_DEPOT
	/** @full_magazines: the depot */
	struct slob_magazine *full_magazines;
	/** @empty_magazines: those that CPUs have traded in for full ones */
	struct slob_magazine *empty_magazines;
	/** @nr_full_magazines: the length of @full_magazines */
	unsigned int nr_full_magazines;
	/** @wanted_at: the value of jiffies when a stack last ran dry; written without @lock */
	u32 wanted_at;
#endif
#ifdef SLOB_LOCK_NEEDS_FLAG
	/** @busy: set while @lock is held */
	bool busy;
#endif
#ifdef SLOB_COUNTS_OBJECTS
	/** @nr_slots: number of slots in all the slabs */
	unsigned long nr_slots;
	/** @nr_live: number of slots that are taken by users or stacks, but not by the depot */
	unsigned long nr_live;
	/** @nr_bytes: total length of the slabs */
	unsigned long nr_bytes;
	/** @nr_active_bytes: that of the slabs that are no spares */
	unsigned long nr_active_bytes;
#endif
#ifdef CONFIG_SLOB_USAGE
	/** @nr_small: number of small slabs */
	unsigned long nr_small;
#endif
} __slob_node_aligned;

/**
 * struct kmem_cache - a cache of objects of one size
 * @flags: SLAB_* flags
 * @size: distance between two slots
 * @object_size: largest size that the users of this cache, merged or not, asked for
 * @inuse: bytes that a user may write, as ksize() reports them
 * @link_offset: where in a free object its link lies
 * @align: alignment of the objects
 * @order: preferred page order of a slab
 * @may_share: the cache may have small slabs in shared pages
 * @finer_shift: log2 of the step between the finer classes of this kmalloc cache, or 0
 * @finer_classes: where in slob_class_table a size of one such step would be
 * @inits_objects: __GFP_ZERO if init_on_alloc or init_on_free applies, or else 0
 * @refcount: number of users; -1 keeps others from merging with this cache
 * @ctor: constructor, or NULL
 * @name: name of the first user
 * @list: link in slab_caches
 * @node: the slabs, by node. With NUMA they lie behind the structure and @stack.
 *
 * Context: slab_mutex protects @list, @refcount and changes to @object_size.
 */
struct kmem_cache {
	slab_flags_t flags;
	unsigned int size;
	unsigned int object_size;
	unsigned int inuse;
	unsigned int link_offset;
	unsigned int align;
	u8 order:6;
	bool may_share:1;
#ifdef CONFIG_SLOB_EXTENDED_API
	/** @cpu_sheaves: false. The common code of some kernels reads it. */
	bool cpu_sheaves:1;
#endif
	u8 finer_shift;
	u16 finer_classes;
	gfp_t inits_objects;
	int refcount;
#ifdef CONFIG_SLOB_SHARING
	/**
	 * @next_class: 0, or an index into slob_class_table. A usual kmalloc cache and
	 * its finer classes, the smallest first, form a ring. A reclaimable cache that
	 * borrows those classes points into their ring, and is no part of it.
	 */
	unsigned int next_class;
	/** @served_by: where kmalloc() goes for this class; itself unless quota.c objects */
	struct kmem_cache *served_by;
#endif
	void (*ctor)(void *object);
	const char *name;
	struct list_head list;
#if defined(SLAB_CACHE_HAS_USER_WINDOW) || defined(CONFIG_HARDENED_USERCOPY)
	/** @useroffset: start of the part of an object that may be copied to or from a user */
	unsigned int useroffset;
	/** @usersize: length of that part */
	unsigned int usersize;
#endif
#ifdef SLOB_DIVIDES_OFTEN
	/** @reciprocal_size: for dividing by @size */
	struct reciprocal_value reciprocal_size;
#endif
#ifdef CONFIG_SLAB_FREELIST_HARDENED
	/** @link_secret: key that the links are encoded with */
	unsigned long link_secret;
	/** @size_inverse: 2^32 / @size, rounded up */
	u32 size_inverse;
#endif
#ifdef CONFIG_SLAB_FREELIST_RANDOM
	/** @order_secret: key of the order in which fresh slots are handed out */
	u64 order_secret;
#endif
#ifdef CONFIG_KASAN
	/** @kasan_info: where KASAN keeps its records in a slot */
	struct kasan_cache kasan_info;
#endif
#ifdef CONFIG_SLOB_DEBUG
	/** @trailer_offset: from an object to its struct slob_trailer */
	unsigned int trailer_offset;
#endif
#ifdef CONFIG_SLOB_USAGE
	/** @unrequested: bytes by which kmalloc() rounded up the live objects */
	atomic_long_t unrequested;
#endif
#ifdef CONFIG_NUMA
	struct slob_node *node;
#else
	struct slob_node node[MAX_NUMNODES];
#endif
#ifdef CONFIG_SLOB_PERCPU
	/** @stack: by CPU. That CPU sets it under slob_idle.lock, and a drain resets it. */
	struct slob_stack *stack[];
#endif
};

#ifdef CONFIG_SLOB_EXTENDED_API
/* No CPU keeps a sheaf: see sheaf.c. */
static inline bool cache_has_sheaves(struct kmem_cache *s)
{
	return false;
}

void *kvmalloc_obj_start_addr(void *head);
#endif

#ifdef CONFIG_SLOB_DEBUG
/* The common code calls this where it has ksize(). */
void slob_debug_ksize(const void *block);
#endif

#ifdef CONFIG_SLOB_USAGE
/* The common code calls these where it allocates large kmalloc blocks itself. */
void slob_usage_alloc_large(void *block, size_t request);
void slob_usage_free_large(void *block);
#endif

#endif /* MM_SLOB_TYPES_H */
