// SPDX-License-Identifier: GPL-2.0
/*
 * kmalloc_nolock() and its frees, from contexts that no other call may come from.
 *
 * SLUB refuses these calls in some contexts and on some processors. A case accepts
 * that from SLUB alone, and checks whatever it is given.
 */

#include <linux/rcupdate.h>
#include <linux/spinlock.h>
#include <linux/string.h>

#include "slabtest.h"

#include <trace/events/kmem.h>

#ifdef SLABTEST_HAS_EXTENDED_API
#define MAY_REFUSE	(!IS_ENABLED(CONFIG_SLOB_SEGREGATED))

/**
 * struct trial - blocks that are allocated, checked and freed in one context
 * @size: the size of each
 * @served: how many there were
 * @bad: how many of those were misaligned or not zeroed
 * @block: room for them: enough to need new slabs
 */
struct trial {
	size_t size;
	unsigned int served;
	unsigned int bad;
	void *block[64];
};

static struct trial *new_trial(struct kunit *test, size_t size)
{
	struct trial *trial = kunit_kzalloc(test, sizeof(*trial), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, trial);
	trial->size = size;
	return trial;
}

static void run_trial(void *arg)
{
	struct trial *trial = arg;
	size_t size = trial->size;

	for (int i = 0; i < ARRAY_SIZE(trial->block); i++) {
		void *block = kmalloc_nolock(size, __GFP_ZERO, NUMA_NO_NODE);

		trial->block[i] = block;
		if (!block)
			continue;
		trial->served++;
		trial->bad += memchr_inv(block, 0, size) ||
			      !IS_ALIGNED((unsigned long)block, size & -size);
		memset(block, SLABTEST_DIRT, size);
	}
	for (int i = 0; i < ARRAY_SIZE(trial->block); i++)
		kfree_nolock(trial->block[i]);
}

static void expect_served(struct kunit *test, const struct trial *trial, unsigned int least)
{
	KUNIT_EXPECT_EQ_MSG(test, trial->bad, 0, "size %zu", trial->size);
	KUNIT_EXPECT_GE_MSG(test, trial->served, MAY_REFUSE ? 0 : least, "size %zu", trial->size);
}

static void every_size_up_to_two_pages_is_served(struct kunit *test)
{
	struct trial *trial = new_trial(test, 0);
	size_t size;

	slabtest_for_each_size(size, KMALLOC_MAX_CACHE_SIZE) {
		*trial = (struct trial) { .size = size };
		run_trial(trial);
		deferred_work_barrier();
		/* The page allocator only tries its locks too, and another CPU may hold one. */
		expect_served(test, trial, ARRAY_SIZE(trial->block) / 2);
	}
	KUNIT_EXPECT_NULL(test, kmalloc_nolock(KMALLOC_MAX_CACHE_SIZE + 1, 0, NUMA_NO_NODE));
	KUNIT_EXPECT_PTR_EQ(test, kmalloc_nolock(0, 0, NUMA_NO_NODE), ZERO_SIZE_PTR);
}

static void under_a_raw_spinlock(struct kunit *test)
{
	struct trial *trial = new_trial(test, 512);
	static DEFINE_RAW_SPINLOCK(lock);
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	run_trial(trial);
	raw_spin_unlock_irqrestore(&lock, flags);
	expect_served(test, trial, ARRAY_SIZE(trial->block) / 2);
}

/* An NMI may get no new page, and is then served from the second attempt on. */
static void in_an_nmi(struct kunit *test)
{
	struct trial *trial = new_trial(test, 512);

	slabtest_need_nmi(test);
	for (int attempt = 0; attempt < 8; attempt++) {
		slabtest_in_nmi(run_trial, trial);
		deferred_work_barrier();
	}
	expect_served(test, trial, 4);
}

static struct task_struct *probed;

static void reenter(void *trial, struct page *page, unsigned int order, gfp_t gfp, int migratetype)
{
	if (current == probed && in_task()) {
		probed = NULL;
		run_trial(trial);
	}
}

/* The probe runs while an ordinary allocation is growing the very same class. */
static void from_a_probe_inside_an_allocation(struct kunit *test)
{
	struct slabtest_batch *batch = slabtest_batch(test, NULL, 1024);
	struct trial *trial = new_trial(test, 512);

	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		kunit_skip(test, "needs CONFIG_TRACEPOINTS");

	batch->size = trial->size;
	KUNIT_ASSERT_EQ(test, register_trace_mm_page_alloc(reenter, trial), 0);
	probed = current;
	KUNIT_EXPECT_TRUE(test, slabtest_try_fill(batch, GFP_KERNEL, NUMA_NO_NODE));
	unregister_trace_mm_page_alloc(reenter, trial);
	tracepoint_synchronize_unregister();

	KUNIT_EXPECT_NULL(test, probed);
	expect_served(test, trial, ARRAY_SIZE(trial->block) / 2);
}

#ifndef SLAB_LACKS_KFREE_RCU_NOLOCK
struct late_head {
	char before[104];
	struct kvfree_rcu_head rcu;
};
#endif

static void kfree_rcu_nolock_waits_for_readers_and_destroy_for_it(struct kunit *test)
{
#ifdef SLAB_LACKS_KFREE_RCU_NOLOCK
	kunit_skip(test, "this kernel has no kfree_rcu_nolock()");
#else
	struct kmem_cache *cache = slabtest_cache(test, sizeof(struct late_head), 0);
	struct slabtest_batch *batch = slabtest_objects(test, cache, 256);
	struct slabtest_pins *pins = slabtest_pin(test, batch);
	static DEFINE_RAW_SPINLOCK(lock);
	unsigned long flags;
	bool intact;

	slabtest_paint(batch, SLABTEST_DIRT);
	batch->size = offsetof(struct late_head, rcu);
	rcu_read_lock();
	raw_spin_lock_irqsave(&lock, flags);
	for (unsigned int i = 0; i < batch->count; i++)
		kfree_rcu_nolock((struct late_head *)batch->object[i], rcu);
	raw_spin_unlock_irqrestore(&lock, flags);
	intact = slabtest_painted(batch, SLABTEST_DIRT);
	rcu_read_unlock();
	batch->count = 0;

	KUNIT_EXPECT_TRUE(test, intact);
	slabtest_undo_now(test, cache);
	KUNIT_EXPECT_EQ(test, slabtest_still_held(pins), 0);
#endif
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_size_up_to_two_pages_is_served),
	KUNIT_CASE(under_a_raw_spinlock),
	KUNIT_CASE(in_an_nmi),
	KUNIT_CASE(from_a_probe_inside_an_allocation),
	KUNIT_CASE(kfree_rcu_nolock_waits_for_readers_and_destroy_for_it),
	{}
};

SLABTEST_SUITE(slab_contract_nolock, cases);
#endif
