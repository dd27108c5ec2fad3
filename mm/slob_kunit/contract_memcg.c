// SPDX-License-Identifier: GPL-2.0
/*
 * Charging objects to a memory cgroup, one by one.
 */

#include <linux/memcontrol.h>
#include <linux/page_counter.h>
#include <linux/rcupdate.h>
#include <linux/sched/mm.h>

#include "slabtest.h"

#define SIZE	(PAGE_SIZE / 20)
/* Each CPU keeps a batch of charges in stock. */
#define STOCK	(2 * MEMCG_CHARGE_BATCH)
#define PAGES	(3 * STOCK)

static bool is_charged_to(void *address, struct mem_cgroup *memcg)
{
	bool same;

	rcu_read_lock();
	same = mem_cgroup_from_virt(address) == memcg;
	rcu_read_unlock();
	return same;
}

/* A list_lru asks with an address in the middle of the object. @memcg may be NULL. */
static void expect_owner(struct kunit *test, struct slabtest_batch *batch, struct mem_cgroup *memcg)
{
	for (unsigned int i = 0; i < batch->count; i++) {
		void *object = batch->object[i];

		KUNIT_ASSERT_TRUE_MSG(test, is_charged_to(object, memcg) &&
				      is_charged_to(object + batch->size - 1, memcg),
				      "object %u of size %zu", i, batch->size);
	}
}

static bool fill_for(struct mem_cgroup *memcg, struct slabtest_batch *batch, gfp_t gfp)
{
	struct mem_cgroup *old = set_active_memcg(memcg);
	bool filled = slabtest_try_fill(batch, gfp, NUMA_NO_NODE);

	set_active_memcg(old);
	return filled;
}

/* The segregated SLOB puts such caches side by side in shared pages. */
static void neighbours_keep_their_own_owners(struct kunit *test)
{
	struct mem_cgroup *memcg = slabtest_memcg(test);
	struct slabtest_batch *batches[24];

	for (int i = 0; i < ARRAY_SIZE(batches); i++) {
		/* The constructor keeps it from merging. */
		struct kmem_cache *cache = slabtest_create(test, (i + 1) * PAGE_SIZE / 128, 0,
							   i % 2 ? SLAB_ACCOUNT : 0,
							   slabtest_construct_nothing);

		batches[i] = slabtest_batch(test, cache, 5);
		KUNIT_ASSERT_TRUE(test, fill_for(memcg, batches[i], GFP_KERNEL));
	}
	for (int i = 0; i < ARRAY_SIZE(batches); i++)
		expect_owner(test, batches[i], i % 2 ? memcg : NULL);

	/* Freeing the uncharged ones must take no neighbour's record. */
	for (int i = 0; i < ARRAY_SIZE(batches); i += 2)
		slabtest_free(batches[i]);
	for (int i = 1; i < ARRAY_SIZE(batches); i += 2)
		expect_owner(test, batches[i], memcg);
}

static void a_reused_slot_forgets_its_owner(struct kunit *test)
{
	struct mem_cgroup *memcg = slabtest_memcg(test);
	struct kmem_cache *cache = slabtest_cache(test, SIZE, 0);
	struct slabtest_batch *charged = slabtest_batch(test, cache, 80);

	KUNIT_ASSERT_TRUE(test, fill_for(memcg, charged, GFP_KERNEL_ACCOUNT));
	expect_owner(test, charged, memcg);
	slabtest_free_every_other(charged);
	slabtest_settle(cache);
	expect_owner(test, slabtest_objects(test, cache, 80), NULL);
}

static void kmalloc_charges_only_on_request(struct kunit *test)
{
	struct mem_cgroup *memcg = slabtest_memcg(test);
	struct slabtest_batch *batch = slabtest_batch(test, NULL, 4);

	slabtest_for_each_size(batch->size, 2 * KMALLOC_MAX_CACHE_SIZE) {
		for (int kind = 0; kind < 4; kind++) {
			gfp_t gfp = (kind & 1 ? GFP_KERNEL_ACCOUNT : GFP_KERNEL) |
				    (kind & 2 ? __GFP_RECLAIMABLE : 0);

			KUNIT_ASSERT_TRUE(test, fill_for(memcg, batch, gfp));
			expect_owner(test, batch, kind & 1 ? memcg : NULL);
			slabtest_free(batch);
		}
	}
}

static bool bulk_for(struct mem_cgroup *memcg, struct slabtest_batch *batch, gfp_t gfp)
{
	struct mem_cgroup *old = set_active_memcg(memcg);
	bool filled = slabtest_try_bulk(batch, gfp);

	set_active_memcg(old);
	return filled;
}

static void usage_follows_a_bulk(struct kunit *test)
{
	struct mem_cgroup *memcg = slabtest_memcg(test);
	struct kmem_cache *cache = slabtest_cache(test, PAGE_SIZE / 4, SLAB_ACCOUNT);
	struct slabtest_batch *batch = slabtest_batch(test, cache, 4 * PAGES);

	KUNIT_ASSERT_TRUE(test, bulk_for(memcg, batch, GFP_KERNEL));
	expect_owner(test, batch, memcg);
	KUNIT_EXPECT_GE(test, page_counter_read(&memcg->memory), PAGES);

	slabtest_free_bulk(batch);
	KUNIT_EXPECT_LE(test, page_counter_read(&memcg->memory), STOCK);
}

static void an_object_over_the_limit_is_not_kept(struct kunit *test)
{
	struct mem_cgroup *memcg = slabtest_memcg(test);
	struct kmem_cache *cache = slabtest_cache(test, PAGE_SIZE / 4, SLAB_ACCOUNT);
	struct slabtest_batch *batch = slabtest_batch(test, cache, 4 * PAGES);

	KUNIT_ASSERT_EQ(test, page_counter_set_max(&memcg->memory, STOCK), 0);
	KUNIT_EXPECT_FALSE(test, fill_for(memcg, batch, SLABTEST_GFP_TRY));
	KUNIT_EXPECT_NOT_NULL(test, batch->object[0]);
	slabtest_free(batch);

	KUNIT_EXPECT_FALSE(test, bulk_for(memcg, batch, SLABTEST_GFP_TRY));
	KUNIT_EXPECT_EQ(test, kmem_cache_shrink(cache), 0);
}

static void expect_late_charge(struct kunit *test, struct mem_cgroup *memcg,
			       struct slabtest_batch *batch, struct mem_cgroup *owner)
{
	unsigned long usage[2];
	struct mem_cgroup *old;
	bool charged = true;

	slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);
	old = set_active_memcg(memcg);
	for (int round = 0; round < ARRAY_SIZE(usage); round++) {
		for (unsigned int i = 0; i < batch->count; i++)
			charged &= slabtest_charge(batch->object[i], GFP_KERNEL);
		usage[round] = page_counter_read(&memcg->memory);
	}
	set_active_memcg(old);

	KUNIT_EXPECT_TRUE(test, charged);
	expect_owner(test, batch, owner);
	KUNIT_EXPECT_LE_MSG(test, usage[1], usage[0], "charged twice");
	slabtest_free(batch);
	KUNIT_EXPECT_LE(test, page_counter_read(&memcg->memory), STOCK);
}

static void kmem_cache_charge_charges_once(struct kunit *test)
{
	struct slabtest_batch *blocks = slabtest_batch(test, NULL, PAGES / 4);
	struct kmem_cache *cache;
	struct mem_cgroup *memcg;

	if (!SLABTEST_HAS_LATE_CHARGE)
		kunit_skip(test, "this kernel has no kmem_cache_charge()");

	memcg = slabtest_memcg(test);
	cache = slabtest_create(test, PAGE_SIZE / 4, 0, 0, slabtest_construct_nothing);
	expect_late_charge(test, memcg, slabtest_batch(test, cache, 4 * PAGES), memcg);

	blocks->size = KMALLOC_MAX_CACHE_SIZE + 1;
	expect_late_charge(test, memcg, blocks, memcg);
	/* The records themselves are in these caches, which therefore have none. */
	blocks->size = 100;
	expect_late_charge(test, memcg, blocks, NULL);
}

#ifdef SLABTEST_HAS_EXTENDED_API
static void a_sheaf_is_charged_at_hand_out_even_over_the_limit(struct kunit *test)
{
	struct mem_cgroup *old, *memcg = slabtest_memcg(test);
	struct kmem_cache *cache = slabtest_sheaf_cache(test, PAGE_SIZE / 4, SLAB_ACCOUNT);
	struct slabtest_batch *batch = slabtest_batch(test, cache, 4 * PAGES);
	struct slab_sheaf *sheaf = kmem_cache_prefill_sheaf(cache, GFP_KERNEL, batch->count);

	KUNIT_ASSERT_NOT_NULL(test, sheaf);
	KUNIT_EXPECT_EQ(test, page_counter_set_max(&memcg->memory, STOCK), 0);
	old = set_active_memcg(memcg);
	for (unsigned int i = 0; i < batch->count; i++)
		batch->object[i] = kmem_cache_alloc_from_sheaf(cache, GFP_NOWAIT, sheaf);
	set_active_memcg(old);
	kmem_cache_return_sheaf(cache, GFP_KERNEL, sheaf);

	for (unsigned int i = 0; i < batch->count; i++)
		KUNIT_ASSERT_NOT_NULL(test, batch->object[i]);
	expect_owner(test, batch, memcg);
	KUNIT_EXPECT_GE(test, page_counter_read(&memcg->memory), PAGES);
}

static void kmalloc_nolock_charges_up_to_the_limit(struct kunit *test)
{
	struct mem_cgroup *old, *memcg = slabtest_memcg(test);
	struct slabtest_batch *batch = slabtest_batch(test, NULL, 4 * PAGES);
	unsigned int served = 0;

	batch->size = PAGE_SIZE / 4;
	KUNIT_ASSERT_EQ(test, page_counter_set_max(&memcg->memory, STOCK), 0);
	old = set_active_memcg(memcg);
	for (unsigned int i = 0; i < batch->count; i++) {
		batch->object[served] = kmalloc_nolock(batch->size, __GFP_ACCOUNT, NUMA_NO_NODE);
		served += !!batch->object[served];
	}
	set_active_memcg(old);

	KUNIT_EXPECT_LT(test, served, batch->count);
	/* SLUB refuses the call on some processors. */
	if (served || IS_ENABLED(CONFIG_SLOB_SEGREGATED))
		KUNIT_EXPECT_GE(test, page_counter_read(&memcg->memory), STOCK / 2);
	while (served--) {
		kfree_nolock(batch->object[served]);
		batch->object[served] = NULL;
	}
}
#endif

static struct kunit_case cases[] = {
	KUNIT_CASE(neighbours_keep_their_own_owners),
	KUNIT_CASE(a_reused_slot_forgets_its_owner),
	KUNIT_CASE(kmalloc_charges_only_on_request),
	KUNIT_CASE(usage_follows_a_bulk),
	KUNIT_CASE(an_object_over_the_limit_is_not_kept),
	KUNIT_CASE(kmem_cache_charge_charges_once),
#ifdef SLABTEST_HAS_EXTENDED_API
	KUNIT_CASE(a_sheaf_is_charged_at_hand_out_even_over_the_limit),
	KUNIT_CASE(kmalloc_nolock_charges_up_to_the_limit),
#endif
	{}
};

SLABTEST_SUITE(slab_contract_memcg, cases);
