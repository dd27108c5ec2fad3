// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: the per-CPU stacks.
 *
 * A busy CPU keeps a stack of free objects for each cache that it uses, from any
 * slab that emptying.h does not object to. A stack is a chain of magazines, so it grows
 * and shrinks without copying. A CPU's objects and magazines share one budget in bytes.
 *
 * The CPU works on its stacks with preemption off and no lock. To drain them, another
 * CPU unhooks them from their caches and waits for a grace period. The owner is never
 * interrupted for that, and need not wait either: each CPU has two fronts, and opens
 * its next stacks on the other one.
 */

#include <linux/init.h>
#include <linux/irqflags.h>
#include <linux/jiffies.h>
#include <linux/moduleparam.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/topology.h>

#include "emptying.h"

/* By default the budget is this share of RAM, up to SLOB_DEFAULT_MAX_KB. */
#define SLOB_RAM_SHARE		512
#define SLOB_DEFAULT_MAX_KB	1024
#define SLOB_MAX_KB		65536

#define SLOB_OPENING_BYTES	((int)(sizeof(struct slob_stack) + sizeof(struct slob_magazine)))

static int slob_percpu_kb __ro_after_init = CONFIG_SLOB_PERCPU_KB;
core_param(slob_percpu_kb, slob_percpu_kb, int, 0444);

long slob_budget __ro_after_init;

#ifdef CONFIG_DEBUG_LOCK_ALLOC
struct lockdep_map slob_guard_map = {
	.name = "slob_front.busy",
	.wait_type_inner = LD_WAIT_SPIN,
};
#endif

static struct slob_front slob_no_front __ro_after_init = { .busy = true };
struct slob_stack slob_no_stack __ro_after_init = { .front = &slob_no_front };

DEFINE_PER_CPU_ALIGNED(struct slob_front, slob_fronts[2]);
unsigned int slob_current_front;

/*
 * Count a miss, and tell whether this CPU misses so often that stacks would pay.
 * Unguarded: a lost update makes it open them a little sooner or later.
 */
static bool slob_misses_often(struct slob_front *front)
{
	unsigned int misses = READ_ONCE(front->misses);
	unsigned long now = jiffies;

	if (misses >= SLOB_BUSY_MISSES)
		return true;
	/* From a stack, the lasting objects of the boot would be spread over more slabs. */
	if (slob_is_booting())
		return false;
	if (now - READ_ONCE(front->since) > SLOB_BUSY_TIME) {
		WRITE_ONCE(front->since, now);
		misses = 0;
	}
	WRITE_ONCE(front->misses, misses + 1);
	return false;
}

static bool slob_hook_stack(struct kmem_cache *s, struct slob_stack *stack)
{
	struct slob_stack **hook;
	struct slob_front *front;
	unsigned long flags;
	bool hooked;

	/* Interrupts are off, so the guard only has to be free. */
	raw_spin_lock_irqsave(&slob_idle.lock, flags);
	front = slob_this_front();
	hook = &s->stack[raw_smp_processor_id()];
	/* A drain unhooks without the lock. After a stale look, a later call opens the stack. */
	hooked = READ_ONCE(*hook) == &slob_no_stack && !front->busy &&
		 front->room >= SLOB_OPENING_BYTES;
	if (hooked) {
		front->room -= SLOB_OPENING_BYTES;
		stack->front = front;
		stack->nid = numa_mem_id();
		stack->next = front->stacks;
		front->stacks = stack;
		/* Pairs with the acquire in slob_count_stacked(). */
		smp_store_release(hook, stack);
	}
	raw_spin_unlock_irqrestore(&slob_idle.lock, flags);
	return hooked;
}

/* Give this CPU an empty stack for @s, if that is allowed and worth it. */
static void slob_open_stack(struct kmem_cache *s)
{
	struct slob_front *front = slob_this_front();
	struct slob_magazine *top;
	struct slob_stack *stack;

	if (s->size > KMALLOC_MAX_CACHE_SIZE || s->size > slob_largest_magazine() ||
	    slob_is_debugged(s))
		return;
	if (!slob_misses_often(front) || READ_ONCE(front->busy))
		return;
	/* Lockless, like the look at the guard: slob_hook_stack() checks both again. */
	if (data_race(front->room) < SLOB_OPENING_BYTES + (long)s->size) {
		slob_evict();
		return;
	}

	/* This fails with interrupts off, where the drain could not be scheduled. */
	top = slob_new_part(slob_magazine_cache);
	if (!top)
		return;
	stack = slob_new_part(slob_stack_cache);
	if (stack) {
		top->next = NULL;
		*stack = (struct slob_stack) { .top = top, .cache = s };
		stack->capacity = slob_capacity(s);
		slob_init_checks(stack);
		if (slob_hook_stack(s, stack)) {
			slob_schedule_drain();
			return;
		}
		slob_give_back(stack);
	}
	slob_give_back(top);
}

/**
 * slob_pop_slow() - find an object when slob_pop() has failed
 * @s: the cache
 * @gfp: the caller's flags
 * @node: the node that the caller asks for, or NUMA_NO_NODE
 *
 * Context: No allocator lock held. Sleeps if @gfp allows it.
 * Return: As slob_grow().
 */
void *slob_pop_slow(struct kmem_cache *s, gfp_t gfp, int node)
{
	void *object, *damaged = NULL;
	struct slob_front *front;
	struct slob_stack *stack;
	bool needs_room = false;

	if (!slob_enter(s, &stack, &front)) {
		slob_open_stack(s);
		return slob_take_or_grow(s, gfp, node);
	}

	if (!stack->count && slob_stack_serves(stack, node)) {
		if (stack->depth) {
			slob_uncover(stack);
		} else {
			stack->misses++;
			needs_room = slob_is_short_of_room(front);
			if (slob_ask_depot(stack))
				slob_withdraw(stack);
			else if (!needs_room)
				slob_refill(stack, &damaged);
		}
	}
	if (!slob_pop_and_leave(s, stack, front, node, &object))
		object = NULL;
	if (unlikely(damaged))
		slob_report(s, damaged, "damaged free link");
	if (needs_room)
		slob_evict();
	return object ?: slob_take_or_grow(s, gfp, node);
}

/* Give this CPU another empty magazine, if it can still pay for that. */
static void slob_add_magazine(struct kmem_cache *s)
{
	struct slob_magazine *magazine = slob_new_part(slob_magazine_cache);
	struct slob_front *front;
	struct slob_stack *stack;

	if (!magazine)
		return;
	if (slob_enter(s, &stack, &front)) {
		if (front->room >= (long)sizeof(*magazine)) {
			front->room -= sizeof(*magazine);
			slob_push_magazine(&front->empties, magazine);
			magazine = NULL;
		}
		slob_leave(front);
	}
	if (magazine)
		slob_give_back(magazine);
}

/* Cover a full top magazine with an empty one, and share what the stack can spare. */
static void slob_make_way(struct slob_stack *stack, struct slob_front *front)
{
	slob_assert_guarded();
	if (stack->count == stack->capacity && front->empties) {
		slob_push_magazine(&stack->top, slob_pop_magazine(&front->empties));
		stack->depth++;
		stack->count = 0;
	}
	if (stack->depth > (front->room < (long)stack->cache->size ? 0 : stack->misses))
		slob_deposit(stack);
}

/**
 * slob_push_slow() - free an object when slob_push() has failed
 * @s: the cache
 * @nid: the object's node
 * @object: as for slob_push()
 *
 * Context: No allocator lock held. Does not sleep, but may take a free page.
 */
void slob_push_slow(struct kmem_cache *s, int nid, void *object)
{
	bool may_grow = true, may_evict = true, tested = false, taken, is_low;
	struct slob_front *front;
	struct slob_stack *stack;

again:
	if (!slob_enter(s, &stack, &front)) {
		/* Until @object has gone, it keeps the cache from being destroyed. */
		slob_open_stack(s);
		slob_give_back(object);
		return;
	}
	if (!slob_stack_serves(stack, nid) || (!tested && slob_keeps_out(stack, object))) {
		slob_leave(front);
		slob_give_back(object);
		return;
	}
	tested = true;
	slob_make_way(stack, front);
	taken = slob_try_push(s, stack, front, object, stack->capacity);
	may_grow &= front->room >= (long)(s->size + sizeof(struct slob_magazine));
	is_low = !stack->depth;
	slob_leave(front);

	if (taken)
		return;
	if (may_grow) {
		slob_add_magazine(s);
		may_grow = false;
		goto again;
	}
	/* A stack of several magazines takes room from others only when it has run dry. */
	if (is_low && may_evict && slob_evict()) {
		may_evict = false;
		goto again;
	}
	slob_flush(s, nid, object);
}

/* Start a new period on the other fronts. Returns the number of the fronts that it ends. */
static unsigned int slob_switch_fronts(long budget)
{
	unsigned int old = slob_current_front, cpu;
	unsigned long flags;

	lockdep_assert_held(&slob_drain_mutex);
	for_each_possible_cpu(cpu) {
		struct slob_front *next = per_cpu_ptr(&slob_fronts[!old], cpu);

		next->room = budget;
		WRITE_ONCE(next->misses, 0);
	}
	raw_spin_lock_irqsave(&slob_idle.lock, flags);
	/* Whoever uses the new fronts has to see them as the last drain and we have left them. */
	smp_store_release(&slob_current_front, !old);
	raw_spin_unlock_irqrestore(&slob_idle.lock, flags);
	return old;
}

/**
 * slob_drain_stacks() - give the objects and magazines of every CPU back
 * @pause: leave the CPUs without a budget until the next call
 *
 * Context: slob_drain_mutex held. Waits for a grace period if there is a stack.
 */
void slob_drain_stacks(bool pause)
{
	unsigned int old = slob_switch_fronts(pause ? 0 : slob_budget), cpu;
	struct slob_stack *stack;
	bool found = false;

	lockdep_assert_held(&slob_drain_mutex);
	for_each_possible_cpu(cpu) {
		for (stack = per_cpu(slob_fronts[old], cpu).stacks; stack; stack = stack->next) {
			WRITE_ONCE(stack->cache->stack[cpu], &slob_no_stack);
			found = true;
		}
	}
	/* A uniprocessor is running us, and so is in no section with preemption off. */
	if (IS_ENABLED(CONFIG_SMP) && found)
		synchronize_rcu();

	for_each_possible_cpu(cpu) {
		struct slob_front *front = per_cpu_ptr(&slob_fronts[old], cpu);

		/* Without a grace period, slob_evict() may still be reading an empty front. */
		if (!front->stacks)
			continue;
		while ((stack = front->stacks)) {
			front->stacks = stack->next;
			slob_return_magazines(stack->cache, stack->top, stack->count,
					      stack->capacity);
			slob_give_back(stack);
		}
		slob_return_magazines(NULL, front->empties, 0, 0);
		front->empties = NULL;
		front->hand = NULL;
	}
}

/**
 * slob_has_stacks() - tell whether any CPU has a stack for a cache
 * @s: the cache
 *
 * Context: slob_drain_mutex held. Unless @s is unused, a CPU may open one at any time.
 * Return: Whether one has.
 */
bool slob_has_stacks(const struct kmem_cache *s)
{
	unsigned int cpu;

	lockdep_assert_held(&slob_drain_mutex);
	/* Lockless: only a stack that opens now is missed, and then @s is in use. */
	for_each_possible_cpu(cpu)
		if (READ_ONCE(s->stack[cpu]) != &slob_no_stack)
			return true;
	return false;
}

/**
 * slob_count_stacked() - count the objects in the stacks, which the nodes count as taken
 * @s: the cache
 * @nid: the node, or NUMA_NO_NODE for all
 *
 * Context: slob_drain_mutex held, which keeps the stacks from being freed.
 * Return: The count, which is exact while the stacks rest.
 */
unsigned long slob_count_stacked(const struct kmem_cache *s, int nid)
{
	unsigned long count = 0;
	unsigned int cpu;

	lockdep_assert_held(&slob_drain_mutex);
	for_each_possible_cpu(cpu) {
		/* Pairs with the release in slob_hook_stack(). */
		const struct slob_stack *stack = smp_load_acquire(&s->stack[cpu]);

		if (!slob_stack_serves(stack, nid))
			continue;
		/* Lockless. A stale count only skews a statistic, which callers clamp. */
		count += data_race(slob_height(stack));
	}
	return count;
}

/**
 * slob_stacks_init_cache() - start a new cache without stacks
 * @s: the cache
 *
 * Context: Nobody uses @s yet.
 */
void slob_stacks_init_cache(struct kmem_cache *s)
{
	unsigned int cpu;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		s->stack[cpu] = &slob_no_stack;
}

/**
 * slob_stacks_init() - fix the budget, which the first drain then hands to the CPUs
 *
 * Context: An initcall.
 */
void __init slob_stacks_init(void)
{
	unsigned long share_kb = (totalram_pages() << (PAGE_SHIFT - 10)) / SLOB_RAM_SHARE;

	if (slob_percpu_kb < 0)
		slob_percpu_kb = min_t(unsigned long, share_kb, SLOB_DEFAULT_MAX_KB);
	/* KASAN's quarantine takes every object that is freed, and leaves none for a stack. */
	slob_percpu_kb = IS_ENABLED(CONFIG_KASAN) ? 0 : min(slob_percpu_kb, SLOB_MAX_KB);
	slob_budget = slob_percpu_kb * 1024L;
	if (slob_budget)
		slob_create_part_caches();
}
