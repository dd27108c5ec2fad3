/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the slab suites share. Whatever a helper makes or takes is undone when
 * the case ends, newest first, also after a failed assertion.
 */
#ifndef MM_SLOB_KUNIT_SLABTEST_H
#define MM_SLOB_KUNIT_SLABTEST_H

#include <kunit/test.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "../slab.h"
#include "compat.h"

#define __SLABTEST_SUITE(suite_name, cases, start)	\
	static struct kunit_suite suite_name = {	\
		.name = #suite_name,			\
		.init = start,				\
		.test_cases = cases,			\
	};						\
	kunit_test_suite(suite_name)

/* A suite of the contract, and one of the segregated SLOB's own. */
#define SLABTEST_SUITE(name, cases)	__SLABTEST_SUITE(name, cases, slabtest_init_contract)
#define SLOBTEST_SUITE(name, cases)	__SLABTEST_SUITE(name, cases, slobtest_init)

/* Fails at once and in silence: no reclaim, no kswapd, no reserves. */
#define SLABTEST_GFP_TRY	__GFP_NOWARN

/* What a user of an object leaves in it. */
#define SLABTEST_DIRT		0xd1

/* fixture.c: the surroundings of a case */

int slabtest_init(struct kunit *test);
int slabtest_init_contract(struct kunit *test);
void slabtest_defer(struct kunit *test, void (*undo)(void *), void *arg);
void slabtest_undo_now(struct kunit *test, void *arg);
const char *slabtest_name(void);
struct kmem_cache *slabtest_adopt(struct kunit *test, struct kmem_cache *cache);
struct kmem_cache *slabtest_create(struct kunit *test, unsigned int size, unsigned int align,
				   slab_flags_t flags, void (*ctor)(void *));
void slabtest_construct_nothing(void *object);
size_t slabtest_next_size(size_t size);
void slabtest_need_zone(struct kunit *test, gfp_t zone);
int slabtest_other_cpu(struct kunit *test);
int slabtest_remote_node(struct kunit *test);
int slabtest_memoryless_node(struct kunit *test);
void slabtest_move_to_node(struct kunit *test, int nid);
void *slabtest_object_start(struct kunit *test, void *address);

/* A cache that starts empty and that nobody else uses. */
static inline struct kmem_cache *slabtest_cache(struct kunit *test, unsigned int size,
						slab_flags_t flags)
{
	return slabtest_create(test, size, 0, flags | SLAB_NO_MERGE, NULL);
}

#ifdef SLABTEST_HAS_EXTENDED_API
/* As slabtest_cache(), for prefilled sheaves. */
static inline struct kmem_cache *slabtest_sheaf_cache(struct kunit *test, unsigned int size,
						      slab_flags_t flags)
{
	struct kmem_cache_args args = { .sheaf_capacity = 8 };

	return slabtest_adopt(test, kmem_cache_create(slabtest_name(), size, &args,
						      flags | SLAB_NO_MERGE));
}
#endif

/* Every slab allocator notes in PG_active that a slab came from the pfmemalloc reserves. */
static inline bool slabtest_from_reserves(const void *object)
{
	return folio_test_active(virt_to_folio(object));
}

/* Both sides of every boundary that a kmalloc class could have. */
#define slabtest_for_each_size(size, limit) \
	for (size = 1; size <= (limit); size = slabtest_next_size(size))

/* parameters.c: what the config and the boot parameters ask for */

/**
 * struct slabtest_parameters - the switches of the slab allocator
 * @merging: like caches merge
 * @debugging: slab_debug is on, for some caches at least
 */
struct slabtest_parameters {
	bool merging;
	bool debugging;
};

struct slabtest_parameters slabtest_parameters(struct kunit *test);
bool slabtest_sharing_is_due(struct kunit *test);

/* bystanders.c: keeping the rest of the system out of a verdict */

/**
 * struct slabtest_attempt - the system at the start of a step that others can spoil
 * @number: counts the attempts; start it at 0
 * @activity: the context switches and soft interrupts so far
 * @others_busy: another CPU was not idle
 */
struct slabtest_attempt {
	unsigned int number;
	u64 activity;
	bool others_busy;
};

void slabtest_wait_for_bystanders(void);
void slabtest_begin_attempt(struct slabtest_attempt *attempt);
bool slabtest_may_retry(const struct slabtest_attempt *attempt);

/* debuggers.c: living with KASAN, KFENCE and slab_debug */

/* On Linux 6.1, SLAB_DEBUG_FLAGS is empty without SLUB_DEBUG. */
#define SLABTEST_DEBUG_FLAGS	(SLAB_DEBUG_FLAGS | SLAB_CONSISTENCY_CHECKS | SLAB_RED_ZONE | \
				 SLAB_POISON | SLAB_STORE_USER)

void slabtest_exclude_kfence(struct kunit *test);
bool slabtest_kmalloc_is_debugged(struct kunit *test, slab_flags_t flags);
void slabtest_need_plain_kmalloc(struct kunit *test);
struct kmem_cache *slabtest_plain_cache(struct kunit *test, unsigned int size, slab_flags_t flags);
void slabtest_settle(struct kmem_cache *cache);
size_t slabtest_claim(void *object);

/* For a case that the quotas of mm/slob/quota.c would fail, if it is run again from debugfs. */
static inline void slabtest_need_no_quotas(struct kunit *test)
{
	if (IS_ENABLED(CONFIG_SLOB_SHARING) && system_state >= SYSTEM_RUNNING)
		kunit_skip(test, "runs only while the kernel boots");
}

/* drains.c, only with CONFIG_SLOB_SEGREGATED */

int slobtest_init(struct kunit *test);
void slobtest_restart_timer(struct kunit *test);
void slabtest_open_stacks(void);
void slabtest_seem_busy(void);

/* cgroup.c, only with CONFIG_MEMCG */

struct mem_cgroup *slabtest_memcg(struct kunit *test);

/* nmi.c */

void slabtest_need_nmi(struct kunit *test);
void slabtest_in_nmi(void (*function)(void *arg), void *arg);

/* batch.c: many objects at a time */

/**
 * struct slabtest_batch - places for objects of one cache, or for kmalloc blocks
 * @cache: where the objects come from, or NULL for kmalloc() and kfree()
 * @size: bytes to ask for, to paint and to check
 * @count: number of places
 * @object: the places; an empty one is NULL
 */
struct slabtest_batch {
	struct kmem_cache *cache;
	size_t size;
	unsigned int count;
	void *object[];
};

struct slabtest_batch *slabtest_batch(struct kunit *test, struct kmem_cache *cache,
				      unsigned int count);
struct slabtest_batch *slabtest_objects(struct kunit *test, struct kmem_cache *cache,
					unsigned int count);
bool slabtest_try_fill(struct slabtest_batch *batch, gfp_t gfp, int node);
void slabtest_fill(struct kunit *test, struct slabtest_batch *batch, gfp_t gfp, int node);
bool slabtest_try_bulk(struct slabtest_batch *batch, gfp_t gfp);
void slabtest_fill_with_size(struct kunit *test, struct slabtest_batch *batch, size_t size);
void slabtest_free(struct slabtest_batch *batch);
void slabtest_free_every_other(struct slabtest_batch *batch);
void slabtest_free_bulk(struct slabtest_batch *batch);
void slabtest_paint(struct slabtest_batch *batch, u8 value);
bool slabtest_painted(const struct slabtest_batch *batch, u8 value);
bool slabtest_aligned(const struct slabtest_batch *batch, size_t align);
unsigned int slabtest_count_on_node(const struct slabtest_batch *batch, int nid);

/* pins.c: telling when the allocator lets go of a page */

/**
 * struct slabtest_pins - the folios that were under a batch
 * @list: link in the list of all pins
 * @count: number of different folios
 * @pages: their total size
 * @folio: the folios; one that has been freed may turn NULL
 */
struct slabtest_pins {
	struct list_head list;
	unsigned int count;
	unsigned long pages;
	struct folio *folio[];
};

struct slabtest_pins *slabtest_pin(struct kunit *test, const struct slabtest_batch *batch);
unsigned int slabtest_still_held(const struct slabtest_pins *pins);

/* hoard.c: running out of memory */

void slabtest_exhaust_memory(struct kunit *test, int node);
void slabtest_fragment_memory(struct kunit *test);
void slabtest_reclaim_up_to_oom(void);
void slabtest_return_memory(struct kunit *test);

/* page_watch.c: what the running case asks of the page allocator */

/**
 * struct slabtest_page_log - the requests for slabs so far, failed ones included
 * @calls: how many
 * @order0_gfp: every flag seen in a request for one page
 * @high_order_gfp: every flag seen in a larger request
 */
struct slabtest_page_log {
	unsigned int calls;
	gfp_t order0_gfp;
	gfp_t high_order_gfp;
};

void slabtest_watch_pages(struct kunit *test);
struct slabtest_page_log slabtest_take_page_log(void);

#endif /* MM_SLOB_KUNIT_SLABTEST_H */
