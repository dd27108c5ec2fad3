// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: keeping spares, the list of nodes that hold idle memory, and the
 * timer that starts the drain of drain.c.
 *
 * Nothing is kept for later unless a drain is due. The first to keep something
 * sets the timer, and a drain does not set it again, so an idle system stays asleep.
 */

#include <linux/bitops.h>
#include <linux/cpumask.h>
#include <linux/jiffies.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/sched/isolation.h>
#include <linux/spinlock.h>
#include <linux/timer.h>

#include "node.h"

/* With the timer's slack, a grace period and the frees that follow a load, under two seconds. */
#define SLOB_DRAIN_DELAY	(3 * HZ / 4)

struct slob_idle slob_idle = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(slob_idle.lock),
	/* The timer is not set up yet. The initcall that does so makes the first drain. */
	.drain_due = 1,
};

/* This CPU, which is awake anyway, unless it is isolated or on its way out. */
static unsigned int slob_timer_cpu(void)
{
	unsigned int cpu, any = 0;

	if (!IS_ENABLED(CONFIG_SMP))
		return 0;
	for_each_cpu_wrap(cpu, cpu_active_mask, raw_smp_processor_id()) {
		if (housekeeping_cpu(cpu, HK_TYPE_TIMER) && !cpu_is_isolated(cpu))
			return cpu;
		any = cpu;
	}
	return any;
}

/**
 * slob_schedule_drain() - see that a drain starts within SLOB_DRAIN_DELAY
 *
 * Context: Interrupts on, which shows that the caller holds no lock of the timers.
 */
void slob_schedule_drain(void)
{
	if (test_bit(0, &slob_idle.drain_due) || test_and_set_bit(0, &slob_idle.drain_due))
		return;

	slob_idle.timer.expires = jiffies + SLOB_DRAIN_DELAY;
	/* A CPU that stops being active waits for a grace period before it gives up its timers. */
	rcu_read_lock();
	add_timer_on(&slob_idle.timer, slob_timer_cpu());
	rcu_read_unlock();
}

/**
 * slob_list_idle() - have the next drain visit a node
 * @n: the node
 * @drain_is_certain: the caller has a stack, or is about to call slob_schedule_drain()
 *
 * Context: @n->lock held.
 * Return: Whether a drain will visit @n. If not, the caller must keep nothing there.
 */
bool slob_list_idle(struct slob_node *n, bool drain_is_certain)
{
	lockdep_assert_held(&n->lock);
	if (n->next_idle)
		return true;

	raw_spin_lock(&slob_idle.lock);
	/* A drain clears the bit before it takes the list under this lock. */
	if (drain_is_certain || test_bit(0, &slob_idle.drain_due)) {
		WRITE_ONCE(n->next_idle, slob_idle.nodes ?: n);
		slob_idle.nodes = n;
	}
	raw_spin_unlock(&slob_idle.lock);
	return n->next_idle;
}

/* Whether a slab that has just become empty is worth keeping until the next drain. */
static bool slob_fit_for_spare(struct slob_node *n, const struct slob_desc *desc)
{
	const struct slob_desc *spare;

	lockdep_assert_held(&n->lock);
	if (slob_is_draining())
		return false;
	/* Released, it would wait for RCU while the cache made new slabs in its place. */
	if (desc->slab_cache->flags & SLAB_TYPESAFE_BY_RCU)
		return true;
	if (slob_is_reserve(desc) || slob_bytes(desc) > KMALLOC_MAX_CACHE_SIZE)
		return false;
	/* A cache that has shrunk again would go on to put its few objects into a whole page. */
	if (!slob_is_small(desc) && slob_is_sparse(desc->slab_cache, n))
		return false;
	spare = slob_last_spare(&n->partial);
	return !spare || spare == desc;
}

/**
 * slob_keep_spare() - keep a slab that has just become empty, if that is worth it
 * @n: its node
 * @desc: its descriptor
 * @may_schedule: if it is kept, the caller will call slob_schedule_drain()
 *
 * Context: @n->lock held.
 * Return: Whether it is kept.
 */
bool slob_keep_spare(struct slob_node *n, struct slob_desc *desc, bool may_schedule)
{
	lockdep_assert_held(&n->lock);
	if (!slob_fit_for_spare(n, desc) || !slob_list_idle(n, may_schedule))
		return false;
	/* Let the other slabs fill up first. */
	list_move_tail(&desc->slab_list, slob_list_for(n, desc));
	return true;
}
