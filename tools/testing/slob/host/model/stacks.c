// SPDX-License-Identifier: GPL-2.0
/*
 * The stacks, the depots and their budgets. The survey finds every object and part in
 * them, and invariants.c then expects the slabs to have lost exactly those.
 */

#include "shadow.h"

static_assert(2 * sizeof(struct slob_front) <= sizeof(*host_per_cpu));

#define fronts_of(cpu)	per_cpu_ptr(&slob_fronts[0], cpu)

static unsigned long survey;

/* The page log leaves this nested call out, so the outer one is judged as usual. */
void *__wrap_slob_new_part(struct kmem_cache *s)
{
	struct page_log outer;
	void *part;

	if (model_paused)
		return __real_slob_new_part(s);
	outer = page_log;
	part = __real_slob_new_part(s);
	if (page_log.calls > outer.calls)
		CHECK_EQ(page_log.last_gfp & GFP_RECLAIM_MASK, __GFP_NOWARN | __GFP_NOMEMALLOC);
	outer.held = page_log.held;
	page_log = outer;
	return part;
}

/* Nothing may be live as well, or be in two places. */
static struct shadow *find(void *object, const struct kmem_cache *s)
{
	struct slot *slot = slot_of(object);

	CHECK(slot->shadow->cache == s && !slot->live && slot->surveyed != survey);
	CHECK(!s->ctor || slot->contents);
	CHECK(!slot->shadow->page->from_reserves);
	slot->surveyed = survey;
	return slot->shadow;
}

bool is_kept(const struct slot *slot)
{
	return survey && slot->surveyed == survey;
}

/* Returns their bytes. The first has @first objects of @s, and the others @rest. */
static long survey_magazines(struct slob_magazine *magazine, struct kmem_cache *s, int nid,
			     unsigned int first, unsigned int rest)
{
	long bytes = 0;

	for (unsigned int count = first; magazine; magazine = magazine->next, count = rest) {
		find(magazine, slob_magazine_cache)->nr_parts++;
		bytes += sizeof(*magazine);
		for (unsigned int i = 0; i < count; i++) {
			struct shadow *shadow = find(magazine->object[i], s);

			CHECK_EQ(shadow->page->zone->nid, nid);
			shadow->nr_kept++;
			bytes += s->size;
		}
	}
	return bytes;
}

static unsigned int count_magazines(const struct slob_magazine *magazine)
{
	return magazine ? 1 + count_magazines(magazine->next) : 0;
}

static long survey_stack(int cpu, struct slob_stack *stack)
{
	struct kmem_cache *s = stack->cache;

	find(stack, slob_stack_cache)->nr_parts++;
	CHECK(s->stack[cpu] == stack && !(s->flags & SLOB_DEBUG_FLAGS));
	CHECK(s->size <= KMALLOC_MAX_CACHE_SIZE);
	CHECK(stack->count <= stack->capacity && stack->capacity == slob_capacity(s));
	CHECK_EQ(stack->limit, stack->checks_left ? 0 : stack->capacity);
	CHECK_EQ(count_magazines(stack->top), stack->depth + 1);
	return sizeof(*stack) +
	       survey_magazines(stack->top, s, stack->nid, stack->count, stack->capacity);
}

/* Returns its number of stacks. */
static unsigned int survey_front(int cpu, struct slob_front *front)
{
	long bytes = survey_magazines(front->empties, NULL, 0, 0, 0);
	unsigned int stacks = 0;

	for (struct slob_stack *stack = front->stacks; stack; stack = stack->next, stacks++) {
		CHECK(stack->front == front);
		bytes += survey_stack(cpu, stack);
	}
	CHECK(!front->busy && front->room >= 0);
	if (bytes)
		CHECK_EQ(bytes + front->room, slob_budget);
	return stacks;
}

static void survey_depots(struct kmem_cache *s)
{
#ifdef CONFIG_SLOB_DEPOT
	for (int nid = 0; nid < nr_node_ids; nid++) {
		struct slob_node *n = slob_node(s, nid);
		unsigned int full = count_magazines(n->full_magazines), capacity = slob_capacity(s);
		unsigned int all = full + count_magazines(n->empty_magazines);

		CHECK_EQ(n->nr_full_magazines, full);
		CHECK(all <= SLOB_DEPOT_MAGAZINES && full * capacity * s->size <= slob_budget);
		CHECK(!all || n->next_idle);
		survey_magazines(n->full_magazines, s, nid, capacity, capacity);
		survey_magazines(n->empty_magazines, NULL, 0, 0, 0);
	}
#endif
}

unsigned int count_stacks(const struct kmem_cache *s)
{
	unsigned int count = 0;
	int cpu;

	if (!s) {
		list_for_each_entry(s, &slab_caches, list)
			count += count_stacks(s);
		return count;
	}
	for_each_possible_cpu(cpu)
		count += s->stack[cpu] != &slob_no_stack;
	return count;
}

void survey_stacks(void)
{
	unsigned int stacks = 0;
	struct shadow *shadow;
	struct kmem_cache *s;
	int cpu;

	if (!slob_budget)
		return;
	survey++;
	list_for_each_entry(s, &slab_caches, list) {
		struct list_head *slabs = slabs_of(s);

		list_for_each_entry(shadow, slabs, link) {
			shadow->nr_kept = 0;
			shadow->nr_parts = 0;
		}
	}

	for_each_possible_cpu(cpu) {
		unsigned int one = survey_front(cpu, &fronts_of(cpu)[0]);
		unsigned int other = survey_front(cpu, &fronts_of(cpu)[1]);

		/* Between two drains, one budget is in use. */
		CHECK(!one || !other);
		stacks += one + other;
	}
	list_for_each_entry(s, &slab_caches, list)
		survey_depots(s);

	CHECK_EQ(count_stacks(NULL), stacks);
	CHECK(!stacks || host_timer_is_set());
}

void model_make_cpus_busy(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		for (int i = 0; i < 2; i++)
			WRITE_ONCE(fronts_of(cpu)[i].misses, SLOB_BUSY_MISSES);
}

struct slob_stack *model_heat(struct kmem_cache *s)
{
	model_make_cpus_busy();
	model_free(must_alloc(s));
	CHECK(own_stack(s));
	return own_stack(s);
}

unsigned int count_stacked(const struct slob_stack *stack)
{
	return stack ? slob_height(stack) : 0;
}
