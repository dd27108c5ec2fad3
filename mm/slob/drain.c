// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: the drain, which gives back all that is kept for later: the
 * stacks of every CPU, the depots and the spares.
 *
 * It does not ask what is still in use, as a busy cache soon collects that again.
 * So nothing has to be tracked on the fast paths, and no object stays for long.
 * The timer, reclaim, CPU hotplug and the shrinking of a cache all run this one drain.
 */

#include <linux/cpuhotplug.h>
#include <linux/init.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/shrinker.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

#include "node.h"

/*
 * Reclaim shifts the count by its priority, so it asks for a drain from priority 3 or 4 on.
 * Under lighter pressure the timer is soon enough, and nobody waits for a grace period.
 */
#define SLOB_RECLAIM_COUNT	8

/* Held for a whole drain. No cache is destroyed meanwhile, and no count is read. */
DEFINE_MUTEX(slob_drain_mutex);

/* Release the empty slabs of @list, which is one of the two lists of @n and ends with them. */
static void slob_release_spares(struct slob_node *n, struct list_head *list)
{
	/* Lockless: this only keeps others from holding us here. A later spare lists @n again. */
	unsigned int left = data_race(n->nr_slabs);
	struct slob_desc *desc;
	unsigned long flags;

	while (left--) {
		slob_lock(n, flags);
		desc = slob_last_spare(list);
		if (desc)
			slob_retire(n, desc);
		slob_unlock(n, flags);

		if (!desc)
			break;
		slob_release_slab(desc);
		cond_resched();
	}
}

/* Empty the depots and release the spares. What the drain frees is not kept again. */
static void slob_drain_nodes(void)
{
	struct slob_node *n, *next;
	unsigned long flags;

	lockdep_assert_held(&slob_drain_mutex);
	raw_spin_lock_irqsave(&slob_idle.lock, flags);
	next = slob_idle.nodes;
	slob_idle.nodes = NULL;
	raw_spin_unlock_irqrestore(&slob_idle.lock, flags);

	while ((n = next)) {
		slob_lock(n, flags);
		next = n->next_idle == n ? NULL : n->next_idle;
		WRITE_ONCE(n->next_idle, NULL);
		slob_unlock(n, flags);

		slob_drain_depot(n);
		slob_release_spares(n, &n->partial);
		slob_release_spares(n, &n->reserve);
	}
}

static bool slob_is_listed(struct kmem_cache *s)
{
	int nid;

	/* Lockless: a stale NULL means that @s is in use, and could keep more at any time. */
	for (nid = 0; nid < nr_node_ids; nid++)
		if (READ_ONCE(slob_node(s, nid)->next_idle))
			return true;
	return false;
}

static void slob_drain_locked(struct kmem_cache *s, bool reclaiming)
{
	bool stacks = !s || slob_has_stacks(s);
	struct rcu_head *head;

	lockdep_assert_held(&slob_drain_mutex);
	WRITE_ONCE(slob_idle.drainer, current);
	slob_idle.reclaiming = reclaiming;
	if (stacks)
		slob_drain_stacks(reclaiming);
	if (stacks || slob_is_listed(s))
		slob_drain_nodes();
	/* Left to RCU's callbacks, these pages might come too late to spare the OOM killer. */
	if (slob_idle.retired)
		synchronize_rcu();
	while ((head = slob_idle.retired)) {
		slob_idle.retired = head->next;
		slob_free_slab_rcu(head);
		cond_resched();
	}
	WRITE_ONCE(slob_idle.drainer, NULL);
}

/**
 * slob_drain() - give back the idle memory of all caches
 * @s: a cache whose memory is all that the caller needs back, or NULL
 * @reclaiming: wait for type-safe slabs too, and let no CPU open a stack until the next drain
 *
 * Context: May wait for a grace period. Allocates nothing that could enter reclaim.
 * If nobody is using @s, then on return no stack and no list leads to it.
 */
void slob_drain(struct kmem_cache *s, bool reclaiming)
{
	mutex_lock(&slob_drain_mutex);
	slob_drain_locked(s, reclaiming);
	mutex_unlock(&slob_drain_mutex);
}

static void slob_drain_when_due(struct work_struct *work)
{
	mutex_lock(&slob_drain_mutex);
	/* From here on, whoever keeps something that this drain misses sets the timer again. */
	clear_bit_unlock(0, &slob_idle.drain_due);
	slob_drain_locked(NULL, false);
	mutex_unlock(&slob_drain_mutex);
}

static DECLARE_WORK(slob_drain_work, slob_drain_when_due);

/* A delayed work would not do: its timer may go to a CPU of isolcpus. Unbound workers do not. */
static void slob_drain_timer(struct timer_list *timer)
{
	queue_work(system_dfl_wq, &slob_drain_work);
}

static unsigned long slob_idle_count(struct shrinker *shrinker, struct shrink_control *sc)
{
	/* Always, since a drain that is no longer due may have begun and have yet to free. */
	return SLOB_RECLAIM_COUNT;
}

static unsigned long slob_idle_scan(struct shrinker *shrinker, struct shrink_control *sc)
{
	/* What reclaim goes on to free stays out of the stacks until the timer has fired. */
	slob_drain(NULL, true);
	if (IS_ENABLED(CONFIG_SLOB_PERCPU))
		slob_schedule_drain();
	/* Reclaim has heard of each page from mm_account_reclaimed_pages(). */
	return SHRINK_STOP;
}

static int slob_cpu_dead(unsigned int cpu)
{
	slob_drain(NULL, false);
	return 0;
}

static int __init slob_drain_init(void)
{
	struct shrinker *shrinker = shrinker_alloc(0, "slob-idle");

	slob_stacks_init();
	timer_setup(&slob_idle.timer, slob_drain_timer, 0);
	slob_drain_when_due(NULL);

	if (IS_ENABLED(CONFIG_SLOB_PERCPU) && IS_ENABLED(CONFIG_HOTPLUG_CPU))
		cpuhp_setup_state_nocalls(CPUHP_SLUB_DEAD, "mm/slob:dead", NULL, slob_cpu_dead);

	if (!shrinker)
		return -ENOMEM;
	shrinker->count_objects = slob_idle_count;
	shrinker->scan_objects = slob_idle_scan;
	shrinker->seeks = DEFAULT_SEEKS;
	shrinker->batch = 1;
	shrinker_register(shrinker);
	return 0;
}
subsys_initcall(slob_drain_init);
