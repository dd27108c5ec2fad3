/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: the calls that hit a per-CPU stack. percpu.c describes the stacks. */
#ifndef MM_SLOB_PERCPU_H
#define MM_SLOB_PERCPU_H

#include <linux/jiffies.h>
#include <linux/lockdep.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/prefetch.h>
#include <linux/smp.h>

#include "node.h"

/* The most objects in a magazine, which is then 32 words long. */
#define SLOB_MAGAZINE_SLOTS	31
/* The most magazines in a depot, whose objects then take one budget at most. */
#define SLOB_DEPOT_MAGAZINES	8

/**
 * struct slob_magazine - a piece of a stack, and the unit that a depot deals in
 * @next: the next magazine of the stack or list
 * @object: free objects, which their slabs count as taken
 *
 * Context: Belongs to a stack, a front or a depot, and is protected like that.
 */
struct slob_magazine {
	struct slob_magazine *next;
	void *object[SLOB_MAGAZINE_SLOTS];
};

/**
 * struct slob_front - what the stacks that one CPU opens between two drains share
 * @room: what is left of the budget, in bytes
 * @busy: the guard; set while the CPU works on the front or on one of its stacks
 * @stacks: the stacks, linked for the drain
 * @hand: the one that slob_evict() looks at next, or NULL for the first
 * @empties: magazines that have no object
 * @misses: calls that found no stack, counted up to SLOB_BUSY_MISSES
 * @since: the value of jiffies when that count began
 *
 * Context: Only its CPU uses a front, with preemption off. An interrupt that finds
 * @busy set does without it. The drain takes over after a grace period.
 */
struct slob_front {
	int room;
	bool busy;
	struct slob_stack *stacks;
	struct slob_stack *hand;
	struct slob_magazine *empties;
	unsigned int misses;
	unsigned long since;
};

/**
 * struct slob_stack - the free objects that one CPU keeps of one cache
 * @front: the front that pays for them
 * @top: the magazine in use. Full ones are linked below it.
 * @count: number of objects in @top
 * @capacity: number of objects in a full magazine
 * @limit: the @count at which slob_push() fails: @capacity, or 0 to have frees tested
 * @dense_at: the value of jiffies when the cache was last seen not to be fragmented
 * @nid: the node that all the objects are on
 * @depth: number of magazines below @top
 * @misses: how often the stack ran dry. It shares what it has beyond that many magazines.
 * @last_height: its number of objects when slob_evict() last looked
 * @checks_left: frees that have to pass slob_keeps_out() before @limit is raised
 * @cache: the cache
 * @next: the next stack of @front
 *
 * Context: As @front.
 */
struct slob_stack {
	struct slob_front *front;
	struct slob_magazine *top;
	unsigned int count;
	unsigned int capacity;
	unsigned int limit;
	u32 dense_at;
	int nid;
	unsigned int depth;
	unsigned int misses;
	unsigned int last_height;
	unsigned int checks_left;
	struct kmem_cache *cache;
	struct slob_stack *next;
};

#ifdef CONFIG_SLOB_PERCPU
/* A CPU opens stacks once so many calls have missed within SLOB_BUSY_TIME. */
#define SLOB_BUSY_MISSES	1024
#define SLOB_BUSY_TIME		(HZ / 8)

/* The bytes that one CPU may keep. */
extern long slob_budget;
extern struct lockdep_map slob_guard_map;
DECLARE_PER_CPU_ALIGNED(struct slob_front, slob_fronts[2]);
/* Which of its fronts a CPU opens stacks on. Changes under slob_idle.lock. */
extern unsigned int slob_current_front;
/* Stands in where a CPU has no stack. Its front is always busy, which saves each call a test. */
extern struct slob_stack slob_no_stack;

static __always_inline void slob_assert_guarded(void)
{
	lockdep_assert(lock_is_held(&slob_guard_map));
}

/* percpu.c */
void *slob_pop_slow(struct kmem_cache *s, gfp_t gfp, int node);
void slob_push_slow(struct kmem_cache *s, int nid, void *object);

/* magazine.c */
extern struct kmem_cache *slob_stack_cache, *slob_magazine_cache;
void slob_create_part_caches(void);
void *slob_new_part(struct kmem_cache *s);
void slob_refill(struct slob_stack *stack, void **damaged);
void slob_return_objects(struct kmem_cache *s, void **objects, unsigned int count);
void slob_return_magazines(struct kmem_cache *s, struct slob_magazine *magazine,
			   unsigned int first_count, unsigned int count);

#ifdef CONFIG_SLOB_DEPOT
/* depot.c */
void slob_deposit(struct slob_stack *stack);
void slob_withdraw(struct slob_stack *stack);

/* Tell the depot that @stack has run dry. Returns whether it has a magazine that fits. */
static inline bool slob_ask_depot(struct slob_stack *stack)
{
	struct slob_node *n = slob_node(stack->cache, stack->nid);

	slob_assert_guarded();
	/* Lockless: the test spares the node's cache line a store. A stale time costs only that. */
	if (READ_ONCE(n->wanted_at) != (u32)jiffies)
		WRITE_ONCE(n->wanted_at, jiffies);
	/* Lockless: after a stale answer, the objects come from the slabs. */
	return data_race(n->full_magazines) &&
	       stack->front->room >= (int)(stack->capacity * stack->cache->size);
}

/* evict.c */
bool slob_evict(void);
void slob_flush(struct kmem_cache *s, int nid, void *object);
#else
static inline void slob_deposit(struct slob_stack *stack) {}
static inline void slob_withdraw(struct slob_stack *stack) {}
static inline bool slob_ask_depot(struct slob_stack *stack) { return false; }
/* On a uniprocessor, what does not fit the budget goes to the slabs one by one. */
static inline bool slob_evict(void) { return false; }

static inline void slob_flush(struct kmem_cache *s, int nid, void *object)
{
	slob_give_back(object);
}
#endif

/* The most bytes in the objects of one magazine. A larger object gets no stack. */
static inline unsigned int slob_largest_magazine(void)
{
	return (unsigned int)slob_budget / SLOB_DEPOT_MAGAZINES;
}

/* The objects in a full magazine of @s. */
static inline unsigned int slob_capacity(const struct kmem_cache *s)
{
	return min_t(unsigned int, slob_largest_magazine() / s->size, SLOB_MAGAZINE_SLOTS);
}

static __always_inline void slob_push_magazine(struct slob_magazine **list,
					       struct slob_magazine *magazine)
{
	magazine->next = *list;
	*list = magazine;
}

static __always_inline struct slob_magazine *slob_pop_magazine(struct slob_magazine **list)
{
	struct slob_magazine *magazine = *list;

	*list = magazine->next;
	return magazine;
}

/* With preemption off, the front stays this CPU's. Otherwise it is only good for a guess. */
static __always_inline struct slob_front *slob_this_front(void)
{
	/* Pairs with the release in slob_switch_fronts(). */
	return raw_cpu_ptr(&slob_fronts[smp_load_acquire(&slob_current_front)]);
}

/* Whether most slots of @n are free. */
static inline bool slob_is_fragmented(struct slob_node *n)
{
	/* Lockless: after a stale answer, the tests of emptying.h begin sooner or later. */
	return data_race(n->nr_slots) > 2 * data_race(n->nr_live);
}

/*
 * Whether slob_push_slow() could keep an object, or may have to begin the tests of
 * emptying.h. Without a depot, nothing makes room.
 */
static __always_inline bool slob_needs_slow_push(struct kmem_cache *s, int nid)
{
	if (IS_ENABLED(CONFIG_SLOB_DEPOT))
		return true;
	/* Lockless: a stale answer only sends one object the other way. */
	return data_race(slob_this_front()->room) >= (int)s->size ||
	       slob_is_fragmented(slob_node(s, nid));
}

/* Called with preemption off. On failure, turns it on again. */
static __always_inline bool slob_try_guard(struct slob_front *front)
{
	/* An interrupt that comes between the test and the store has left again by the store. */
	if (unlikely(front->busy)) {
		preempt_enable();
		return false;
	}
	WRITE_ONCE(front->busy, true);
	/* Only this CPU acts on the guard, so only the compiler needs ordering. */
	barrier();
	lock_map_acquire_try(&slob_guard_map);
	return true;
}

/**
 * slob_enter() - take the guard of this CPU's stack for a cache
 * @s: the cache
 * @stack: set to the stack
 * @front: set to the stack's front, for slob_leave()
 *
 * Context: Any. Never waits. Until slob_leave(), only raw locks may be taken.
 * Return: False if there is no stack, or if this call has interrupted another.
 */
static __always_inline bool slob_enter(struct kmem_cache *s, struct slob_stack **stack,
				       struct slob_front **front)
{
	struct slob_stack **hooks = s->stack;

	/* This is an RCU read section: a drain that unhooks the stack waits for its end. */
	preempt_disable();
	*stack = READ_ONCE(*(hooks + raw_smp_processor_id()));
	*front = (*stack)->front;
	return slob_try_guard(*front);
}

static __always_inline void slob_leave(struct slob_front *front)
{
	lock_map_release(&slob_guard_map);
	barrier();
	WRITE_ONCE(front->busy, false);
	preempt_enable();
}

static __always_inline unsigned int slob_height(const struct slob_stack *stack)
{
	return stack->depth * stack->capacity + stack->count;
}

/* Put the empty top magazine aside, and move on to the full one below it. */
static inline void slob_uncover(struct slob_stack *stack)
{
	slob_assert_guarded();
	slob_push_magazine(&stack->front->empties, slob_pop_magazine(&stack->top));
	stack->depth--;
	stack->count = stack->capacity;
}

/* Move up to @most objects from @stack to @objects. Returns their number. */
static inline unsigned int slob_take_batch(struct slob_stack *stack, void **objects,
					   unsigned int most)
{
	unsigned int count, i;
	void **taken;

	slob_assert_guarded();
	if (!stack->count && stack->depth)
		slob_uncover(stack);
	count = min(stack->count, most);
	stack->count -= count;
	stack->front->room += count * stack->cache->size;
	taken = stack->top->object + stack->count;
	for (i = 0; i < count; i++)
		objects[i] = taken[i];
	return count;
}

/* Below this, a CPU fetches no objects ahead, and takes room from its idle stacks. */
static __always_inline bool slob_is_short_of_room(const struct slob_front *front)
{
	return front->room < slob_budget / 4;
}

static __always_inline bool slob_stack_serves(const struct slob_stack *stack, int node)
{
	return !IS_ENABLED(CONFIG_NUMA) || node == NUMA_NO_NODE || node == stack->nid;
}

/*
 * With SLAB_FREELIST_HARDENED, an object in a stack links to itself. Handing it out or
 * giving it to its slab overwrites that, so a second copy of it is noticed and dropped.
 */
static __always_inline bool slob_is_marked(const struct kmem_cache *s, void *object)
{
	return *slob_link(s, object) == slob_encode_link(s, object, (unsigned long)object);
}

static __always_inline bool slob_check_mark(const struct kmem_cache *s, void *object)
{
	if (!IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) || likely(slob_is_marked(s, object)))
		return true;
	slob_report(s, object, "damaged free link");
	return false;
}

static __always_inline void slob_mark(const struct kmem_cache *s, void *object)
{
	if (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED))
		slob_set_link(s, object, object);
}

/* Take the top object of @stack, if it has one that suits @node. Drops the guard. */
static __always_inline bool slob_pop_and_leave(struct kmem_cache *s, struct slob_stack *stack,
					       struct slob_front *front, int node, void **object)
{
	unsigned int count = stack->count;

	slob_assert_guarded();
	if (unlikely(!count || !slob_stack_serves(stack, node))) {
		slob_leave(front);
		return false;
	}
	stack->count = --count;
	*object = stack->top->object[count];
	front->room += s->size;
	/* The next call has to read this mark, which another CPU may have written. */
	if (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) && IS_ENABLED(CONFIG_SMP) && count)
		prefetchw(stack->top->object[count - 1] + s->link_offset);
	slob_leave(front);
	return slob_check_mark(s, *object);
}

/**
 * slob_pop() - take an object from this CPU's stack
 * @s: the cache
 * @node: the node that the caller asks for, or NUMA_NO_NODE
 * @object: set to a constructed object that has not been through the hooks
 *
 * Context: Any, with no allocator lock held.
 * Return: Whether there was one.
 */
static __always_inline bool slob_pop(struct kmem_cache *s, int node, void **object)
{
	struct slob_front *front;
	struct slob_stack *stack;

	return slob_enter(s, &stack, &front) && slob_pop_and_leave(s, stack, front, node, object);
}

/* Put @object on @stack, if the budget has room and its top magazine has under @limit objects. */
static __always_inline bool slob_try_push(struct kmem_cache *s, struct slob_stack *stack,
					  struct slob_front *front, void *object,
					  unsigned int limit)
{
	unsigned long count = stack->count;
	int room = front->room - s->size;

	slob_assert_guarded();
	if (unlikely(room < 0 || count >= limit))
		return false;
	front->room = room;
	stack->top->object[count] = object;
	stack->count = count + 1;
	slob_mark(s, object);
	return true;
}

/**
 * slob_push() - put an object on this CPU's stack
 * @s: the cache
 * @nid: the object's node
 * @object: past the free hook, and not from the reserves
 *
 * Context: Any, with no allocator lock held.
 * Return: Whether the stack took @object.
 */
static __always_inline bool slob_push(struct kmem_cache *s, int nid, void *object)
{
	struct slob_front *front;
	struct slob_stack *stack;
	bool taken;

	if (!slob_enter(s, &stack, &front))
		return false;
	taken = (!IS_ENABLED(CONFIG_NUMA) || likely(nid == stack->nid)) &&
		slob_try_push(s, stack, front, object, stack->limit);
	slob_leave(front);
	return taken;
}

/* Whether @object is among the last that this CPU has freed to its stack. */
static inline bool slob_freed_lately(struct kmem_cache *s, void *object)
{
	struct slob_front *front;
	struct slob_stack *stack;
	unsigned int i;

	if (!slob_enter(s, &stack, &front))
		return false;
	for (i = stack->count; i && stack->top->object[i - 1] != object; i--)
		;
	slob_leave(front);
	return i;
}
#endif /* CONFIG_SLOB_PERCPU */

#endif /* MM_SLOB_PERCPU_H */
