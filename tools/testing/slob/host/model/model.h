/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The allocator's interface, with every answer checked against a record of
 * what has been handed out. The model owns the contents of the objects. It is
 * for one thread only.
 */
#ifndef HOST_MODEL_H
#define HOST_MODEL_H

#include "slob/percpu.h"

struct cache_spec {
	unsigned int size, align;
	slab_flags_t flags;
	bool ctor;
	bool use_freeptr_offset;
	unsigned int freeptr_offset, useroffset, usersize;
};

void model_boot(unsigned int nr_nodes);
/* Lifts all faults, frees and destroys what is left, and expects every page back. */
void model_clean_up(void);

struct kmem_cache *model_create(struct cache_spec spec);
#define new_cache(...)	model_create((struct cache_spec) { __VA_ARGS__ })
#define new_unshared_cache(...)	new_cache(.flags = SLAB_NO_MERGE, __VA_ARGS__)
/* Returns false if the cache still has objects, and so lives on. */
bool model_destroy(struct kmem_cache *s);
void model_shrink(struct kmem_cache *s);
/* Memory runs out; and the time passes until the next drain. Both leave nothing idle. */
void model_reclaim(void);
void model_wait(void);
/* Fills the shared pages of node 0, so that the next small slab needs a new one. */
void model_plug_gaps(void);

void *model_alloc(struct kmem_cache *s, gfp_t gfp, int node);
void *model_kmalloc(size_t size, gfp_t gfp, int node);
bool model_alloc_bulk(struct kmem_cache *s, gfp_t gfp, size_t count, void **objects);
void model_free(void *object);
void model_kfree(void *object);
void model_free_bulk_to(struct kmem_cache *s, size_t count, void **objects);
#define model_free_bulk(count, objects)	model_free_bulk_to(NULL, count, objects)
/* Frees every object of @s, or of all caches and kmalloc() if @s is NULL. */
void model_free_all(struct kmem_cache *s);

/* Compares the whole heap with the record, and counts as one step. */
void model_check(void);
struct slabinfo slabinfo_of(struct kmem_cache *s);
void model_check_usage(void);
/* Asks the allocator about an address in a slab or in a shared page. */
void model_check_address(void *address);

extern unsigned long model_slabs_made;

/* For threads. Slabs that begin while this is set have to end before it is cleared. */
extern bool model_paused;

/* According to the record. Only slab objects have a cache. */
struct kmem_cache *cache_of(const void *object);
bool is_shared(const void *object);

#ifdef CONFIG_SLOB_PERCPU
static inline struct slob_stack *own_stack(const struct kmem_cache *s)
{
	struct slob_stack *stack = s->stack[raw_smp_processor_id()];

	return stack == &slob_no_stack ? NULL : stack;
}

/* Until the next drain, every miss opens a stack. */
void model_make_cpus_busy(void);
/* Returns this CPU's stack for @s, with an object in it. */
struct slob_stack *model_heat(struct kmem_cache *s);
/* NULL stands for all caches. */
unsigned int count_stacks(const struct kmem_cache *s);
unsigned int count_stacked(const struct slob_stack *stack);
#else
#define count_stacks(...)	0
#define model_make_cpus_busy()	((void)0)
#endif

/* With CONFIG_MEMCG. The first gives NULL if the object at @address is not charged. */
void *charged_object_at(const void *address);
unsigned int count_vectors(void);
extern unsigned long vectors_freed;
extern bool model_refuses_vectors;

bool is_zeroed(const void *memory, size_t bytes);

/* For a case that is about something else: an allocation that has to work. */
static inline void *must_alloc(struct kmem_cache *s)
{
	void *object = model_alloc(s, GFP_KERNEL, NUMA_NO_NODE);

	CHECK(object);
	return object;
}

/* Fill the first slabs of a new cache, which have one page each. The next has its own order. */
static inline struct kmem_cache *past_first_slabs(struct kmem_cache *s)
{
	for (unsigned int i = 0; i < SLOB_FEW_SLABS * (PAGE_SIZE / s->size); i++)
		CHECK_EQ(virt_to_folio(must_alloc(s))->page.order, 0);
	return s;
}

#define new_large_cache(bytes)	past_first_slabs(new_unshared_cache(.size = (bytes)))

static inline struct page *page_of(const void *object)
{
	CHECK(object);
	return &virt_to_folio(object)->page;
}

#define node_of(object)		(page_of(object)->zone->nid)

#endif
