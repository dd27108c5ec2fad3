// SPDX-License-Identifier: GPL-2.0
/*
 * While this module is loaded, its threads create caches, fill them, check
 * that no object has changed, and destroy them. Sizes repeat, so that caches
 * are merged with those that other threads are destroying.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#define THREADS 4
#define MAX_OBJECTS 96

static const unsigned int sizes[] = { 8, 24, 72, 200, 360, 1000, 2600, 5000 };
static const slab_flags_t flags[] = {
	0, 0, SLAB_HWCACHE_ALIGN, SLAB_ACCOUNT, SLAB_RECLAIM_ACCOUNT, SLAB_TYPESAFE_BY_RCU,
};

static struct worker {
	struct task_struct *task;
	void *objects[MAX_OBJECTS];
} workers[THREADS];

static unsigned long caches;
module_param(caches, ulong, 0400);
MODULE_PARM_DESC(caches, "how many were created and destroyed");

static bool may_fail;
module_param(may_fail, bool, 0600);
MODULE_PARM_DESC(may_fail, "take part in fault injection");

static DEFINE_MUTEX(caches_lock);

static void construct(void *object)
{
}

static unsigned int below(unsigned int limit)
{
	return get_random_u32() % limit;
}

static unsigned int fill(struct kmem_cache *cache, void **objects)
{
	unsigned int count, wanted = 1 + below(MAX_OBJECTS);
	gfp_t gfp = (below(4) ? GFP_KERNEL | __GFP_NORETRY : GFP_NOWAIT) | __GFP_NOWARN;

	if (!below(4))
		return kmem_cache_alloc_bulk(cache, gfp, wanted, objects) ? wanted : 0;

	for (count = 0; count < wanted; count++) {
		objects[count] = kmem_cache_alloc(cache, gfp);
		if (!objects[count])
			break;
	}
	return count;
}

static void use(struct kmem_cache *cache, unsigned int size, void **objects)
{
	unsigned int i, count;
	u8 first = below(256);

	/* A cache that cannot be created is reported, so only objects may fail */
	current->make_it_fail = READ_ONCE(may_fail);
	count = fill(cache, objects);
	current->make_it_fail = 0;

	for (i = 0; i < count; i++)
		memset(objects[i], first + i, size);
	usleep_range(100, 2000);
	for (i = 0; i < count; i++)
		WARN(memchr_inv(objects[i], first + i, size),
		     "object %p has changed\n", objects[i]);

	while (count && below(16))
		kmem_cache_free(cache, objects[--count]);
	if (!below(4))
		kmem_cache_shrink(cache);
	if (count)
		kmem_cache_free_bulk(cache, count, objects);
}

static int work(void *data)
{
	struct worker *worker = data;
	unsigned long serial = 0;

	while (!kthread_should_stop()) {
		unsigned int size = sizes[below(ARRAY_SIZE(sizes))];
		struct kmem_cache *cache;
		char name[48];

		/* A merged cache outlives its creator, and keeps its name */
		snprintf(name, sizeof(name), "churn-%d-%lu", current->pid, serial++);
		cache = kmem_cache_create(name, size, 0, flags[below(ARRAY_SIZE(flags))],
					  below(4) ? NULL : construct);
		if (!cache)
			continue;
		use(cache, size, worker->objects);
		kmem_cache_destroy(cache);

		mutex_lock(&caches_lock);
		caches++;
		mutex_unlock(&caches_lock);
	}
	return 0;
}

static void churn_stop(void)
{
	int i;

	for (i = 0; i < THREADS && workers[i].task; i++)
		kthread_stop(workers[i].task);
}
module_exit(churn_stop);

static int __init churn_start(void)
{
	int i;

	for (i = 0; i < THREADS; i++) {
		struct task_struct *task = kthread_run(work, &workers[i], "slab_churn/%d", i);

		if (IS_ERR(task)) {
			churn_stop();
			return PTR_ERR(task);
		}
		workers[i].task = task;
	}
	return 0;
}
module_init(churn_start);

MODULE_DESCRIPTION("Creates and destroys slab caches in parallel");
MODULE_LICENSE("GPL");
