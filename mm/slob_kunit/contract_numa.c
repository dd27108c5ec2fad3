// SPDX-License-Identifier: GPL-2.0
/*
 * The node that an object comes from.
 */

#include <linux/mempolicy.h>
#include <linux/sched/task.h>
#include <linux/topology.h>

#include "slabtest.h"

#define SIZE		512
#define OBJECTS		128
#define GFP_BOUND	(GFP_KERNEL | __GFP_THISNODE)

static struct slabtest_batch *batch_of_new_cache(struct kunit *test)
{
	return slabtest_batch(test, slabtest_cache(test, SIZE, 0), OBJECTS);
}

static void expect_on_node(struct kunit *test, struct slabtest_batch *batch, int nid)
{
	KUNIT_EXPECT_EQ_MSG(test, slabtest_count_on_node(batch, nid), batch->count,
			    "size %zu, node %d", batch->size, nid);
}

static void the_default_is_the_local_node(struct kunit *test)
{
	struct slabtest_batch *batch = batch_of_new_cache(test);
	int nid = slabtest_remote_node(test);

	if (!node_state(nid, N_CPU))
		kunit_skip(test, "needs a CPU on node %d", nid);

	slabtest_move_to_node(test, nid);
	slabtest_fill(test, batch, GFP_KERNEL, NUMA_NO_NODE);
	expect_on_node(test, batch, nid);
}

static void a_preferred_node_with_free_memory_is_used(struct kunit *test)
{
	struct slabtest_batch *batch = batch_of_new_cache(test);
	int remote = slabtest_remote_node(test);

	slabtest_fill(test, batch, GFP_KERNEL, remote);
	expect_on_node(test, batch, remote);
}

static void thisnode_binds_kmalloc(struct kunit *test)
{
	struct slabtest_batch *batch = slabtest_batch(test, NULL, 8);
	int remote = slabtest_remote_node(test);

	for (batch->size = 8; batch->size <= 2 * KMALLOC_MAX_CACHE_SIZE; batch->size *= 2) {
		slabtest_fill(test, batch, GFP_BOUND, remote);
		expect_on_node(test, batch, remote);
		slabtest_free(batch);
	}
}

static void a_remote_free_does_not_make_a_slot_local(struct kunit *test)
{
	struct slabtest_batch *far = batch_of_new_cache(test);
	struct slabtest_batch *near = slabtest_batch(test, far->cache, OBJECTS);
	int remote = slabtest_remote_node(test);

	slabtest_fill(test, far, GFP_BOUND, remote);
	slabtest_free_every_other(far);
	slabtest_fill(test, near, GFP_BOUND, numa_mem_id());
	slabtest_fill(test, far, GFP_BOUND, remote);
	expect_on_node(test, near, numa_mem_id());
	expect_on_node(test, far, remote);
}

static void a_full_node_fails_only_thisnode(struct kunit *test)
{
	struct slabtest_batch *bound = batch_of_new_cache(test);
	struct slabtest_batch *loose = slabtest_batch(test, bound->cache, 1);
	int full = slabtest_remote_node(test);
	bool loose_served;

	slabtest_exhaust_memory(test, full);
	loose_served = slabtest_try_fill(loose, SLABTEST_GFP_TRY, full);
	/* The slab just made has free slots, but they are on another node. */
	slabtest_try_fill(bound, SLABTEST_GFP_TRY | __GFP_THISNODE, full);
	slabtest_return_memory(test);

	KUNIT_ASSERT_TRUE(test, loose_served);
	KUNIT_EXPECT_EQ(test, slabtest_count_on_node(loose, full), 0);
	KUNIT_EXPECT_NULL(test, bound->object[0]);
}

static void a_node_without_memory_is_served(struct kunit *test)
{
	int nid = slabtest_memoryless_node(test);

	KUNIT_EXPECT_TRUE(test, slabtest_try_fill(batch_of_new_cache(test), GFP_KERNEL, nid));
	slabtest_move_to_node(test, nid);
	KUNIT_EXPECT_TRUE(test, slabtest_try_fill(batch_of_new_cache(test), GFP_KERNEL,
						  NUMA_NO_NODE));
}

static void skip_unless_new_slabs_are_placed(struct kunit *test)
{
	if (!SLABTEST_PLACES_NEW_SLABS)
		kunit_skip(test, "this kernel's SLUB makes no such promise");
}

static void thisnode_is_dropped_for_a_node_without_memory(struct kunit *test)
{
	int nid = slabtest_memoryless_node(test);

	skip_unless_new_slabs_are_placed(test);
	KUNIT_EXPECT_TRUE(test, slabtest_try_fill(batch_of_new_cache(test),
						  GFP_BOUND | __GFP_NOWARN, nid));
}

static void expect_policy_is_followed(struct kunit *test, struct slabtest_batch *batch)
{
	int remote = slabtest_remote_node(test);
	bool filled = false;
#ifdef CONFIG_NUMA
	/* The kernel has no call that gives one of its own threads a policy. */
	struct mempolicy *old = current->mempolicy, policy = {
		.refcnt = ATOMIC_INIT(1),
		.mode = MPOL_PREFERRED,
		.home_node = NUMA_NO_NODE,
	};

	node_set(remote, policy.nodes);
	task_lock(current);
	current->mempolicy = &policy;
	task_unlock(current);

	filled = slabtest_try_fill(batch, GFP_KERNEL, NUMA_NO_NODE);

	task_lock(current);
	current->mempolicy = old;
	task_unlock(current);
#endif
	KUNIT_ASSERT_TRUE(test, filled);
	expect_on_node(test, batch, remote);
}

static void new_slabs_follow_the_memory_policy(struct kunit *test)
{
	skip_unless_new_slabs_are_placed(test);
	expect_policy_is_followed(test, batch_of_new_cache(test));
}

static void large_blocks_follow_the_memory_policy(struct kunit *test)
{
	struct slabtest_batch *batch = slabtest_batch(test, NULL, 4);

	if (!SLABTEST_LARGE_FOLLOWS_POLICY)
		kunit_skip(test, "large blocks ignore the policy in this kernel");

	batch->size = KMALLOC_MAX_CACHE_SIZE + 1;
	expect_policy_is_followed(test, batch);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_default_is_the_local_node),
	KUNIT_CASE(a_preferred_node_with_free_memory_is_used),
	KUNIT_CASE(thisnode_binds_kmalloc),
	KUNIT_CASE(a_remote_free_does_not_make_a_slot_local),
	KUNIT_CASE(a_full_node_fails_only_thisnode),
	KUNIT_CASE(a_node_without_memory_is_served),
	KUNIT_CASE(thisnode_is_dropped_for_a_node_without_memory),
	KUNIT_CASE(new_slabs_follow_the_memory_policy),
	KUNIT_CASE(large_blocks_follow_the_memory_policy),
	{}
};

SLABTEST_SUITE(slab_contract_numa, cases);
