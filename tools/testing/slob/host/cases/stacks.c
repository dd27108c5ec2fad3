// SPDX-License-Identifier: GPL-2.0
/*
 * The per-CPU stacks. At each check, the model also finds every object in them, and
 * compares each CPU's bytes with its budget and the counts of slabinfo with its own.
 */

#include "runner.h"

#define SLOTS		64
#define SIZE		(PAGE_SIZE / SLOTS)
#define BUDGET_PAGES	64

#define STACK_CASE(fn, ...)	CASE(fn, .percpu_kb = BUDGET_PAGES * PAGE_SIZE / 1024, __VA_ARGS__)

static struct kmem_cache *hot_cache(slab_flags_t flags)
{
	struct kmem_cache *s = new_cache(.size = SIZE, .flags = flags);

	model_heat(s);
	return s;
}

static void burst(struct kmem_cache *s, unsigned int count)
{
	while (count--)
		must_alloc(s);
	model_free_all(s);
}

/* Without the model's own calls, which take locks. */
static void bare_burst(struct kmem_cache *s, unsigned int count)
{
	void *objects[8 * SLOTS];

	for (int i = 0; i < count; i++)
		CHECK((objects[i] = kmem_cache_alloc_node_noprof(s, GFP_KERNEL, i % 2 - 1)));
	kmem_cache_free_bulk(s, count, objects);
}

static void default_budget_follows_ram(void)
{
	CHECK_EQ(slob_budget, totalram_pages() * PAGE_SIZE / 512);
}
CASE(default_budget_follows_ram, .percpu_kb = -1)

static void budget_of_zero_opens_no_stack(void)
{
	struct kmem_cache *s = new_cache(.size = SIZE);

	model_make_cpus_busy();
	burst(s, SLOTS);
	CHECK_EQ(count_stacks(NULL), 0);
}
CASE(budget_of_zero_opens_no_stack)

static void only_a_busy_cpu_opens_stacks_after_the_boot(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = SIZE);

	must_alloc(s);
	for (int i = 0; i < 4 * SLOB_BUSY_MISSES; i++)
		bare_burst(s, 1);
	CHECK(!own_stack(s));

	system_state = SYSTEM_RUNNING;
	for (int i = 0; i < 4 * SLOB_BUSY_MISSES; i++) {
		jiffies += i % 32 == 0;
		bare_burst(s, 1);
	}
	CHECK(!own_stack(s) && !host_timer_is_set());

	for (int i = 0; i <= SLOB_BUSY_MISSES; i++)
		bare_burst(s, 1);
	CHECK(own_stack(s));
}
STACK_CASE(only_a_busy_cpu_opens_stacks_after_the_boot)

static void dry_stack_is_refilled_in_batches(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = SIZE);
	unsigned int count = 6 * SLOTS * BUDGET_PAGES;	/* far beyond the budget */

	model_heat(s);
	raw_locks_taken = 0;
	for (int i = 0; i < count; i++)
		must_alloc(s);
	CHECK(raw_locks_taken < count / 8);
}
STACK_CASE(dry_stack_is_refilled_in_batches)

/* One object in four is left in each slab, and each of those is replaced in turn. */
static void a_busy_cache_recovers_from_fragmentation(void)
{
	enum { PAGES = 6 * BUDGET_PAGES, STEP = 4 };
	struct kmem_cache *s = new_unshared_cache(.size = SIZE);
	static void *objects[PAGES * SLOTS];

	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		objects[i] = must_alloc(s);
	/* The stack opens while the cache is dense, and is full before that has changed. */
	model_heat(s);
	for (int slot = 1; slot < STEP; slot++) {
		for (int i = slot; i < ARRAY_SIZE(objects); i += STEP) {
			model_free(objects[i]);
			/* Until time has passed, this is a burst, whose frees are not tested. */
			if (slot < STEP - 1 || i < ARRAY_SIZE(objects) - 2 * SLOTS * STEP)
				CHECK_EQ(own_stack(s)->checks_left, 0);
			else
				jiffies += HZ / 8;
		}
	}
	for (int i = 0; i < ARRAY_SIZE(objects); i += STEP) {
		model_free(objects[i]);
		objects[i] = must_alloc(s);
	}
	CHECK(own_stack(s));
	/* What the stack took before the tests began is reused in the slabs that it came from. */
	CHECK(slob_node(s, 0)->nr_slabs < PAGES / 2);
}
CASE(a_busy_cache_recovers_from_fragmentation, .percpu_kb = 8 * PAGE_SIZE / 1024, .one_node = true)

static void a_fragmented_cache_still_hits(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = SIZE);
	void *objects[16 * SLOTS];

	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		objects[i] = must_alloc(s);
	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		if (i % SLOTS)
			model_free(objects[i]);
	model_heat(s);
	for (int round = 0; round < 8; round++)
		burst(s, 3 * SLOTS / 2);

	raw_locks_taken = 0;
	for (int i = 0; i < 8 * SLOTS; i++)
		kmem_cache_free(s, kmem_cache_alloc_noprof(s, GFP_KERNEL));
	CHECK_EQ(raw_locks_taken, 0);
	CHECK_EQ(own_stack(s)->limit, own_stack(s)->capacity);
}
STACK_CASE(a_fragmented_cache_still_hits, .one_node = true)

static void bursts_in_many_caches_take_no_lock(void)
{
	static const slab_flags_t kinds[] = {
		0, SLAB_NO_MERGE, SLAB_TYPESAFE_BY_RCU, SLAB_CACHE_DMA,
	};
	struct kmem_cache *caches[12];

	for (int i = 0; i < ARRAY_SIZE(caches); i++) {
		caches[i] = hot_cache(kinds[i % ARRAY_SIZE(kinds)]);
		for (int round = 0; round < 4; round++)
			burst(caches[i], 2 * SLOTS);
	}
	raw_locks_taken = 0;
	for (int i = 0; i < 200; i++)
		bare_burst(pick(caches), 1 + random_below(2 * SLOTS));
	CHECK_EQ(raw_locks_taken, 0);
}
STACK_CASE(bursts_in_many_caches_take_no_lock)

static void count_new_slabs(void (*load)(void))
{
	unsigned long slabs;

	model_make_cpus_busy();
	for (int i = 0; i < 2000; i++)
		load();
	slabs = model_slabs_made;
	for (int i = 0; i < 1000; i++)
		load();
	CHECK(model_slabs_made - slabs < 10);
}

static void one_buffer_of_any_size(void)
{
	model_kfree(model_kmalloc(1 + random_below(PAGE_SIZE), GFP_KERNEL, NUMA_NO_NODE));
}

static void a_few_blocks_together(void)
{
	void *blocks[4];

	for (int i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = model_kmalloc(PAGE_SIZE / 4, GFP_KERNEL, NUMA_NO_NODE);
	model_free_bulk(ARRAY_SIZE(blocks), blocks);
}

static void loads_on_empty_caches_do_not_thrash(void)
{
	count_new_slabs(one_buffer_of_any_size);
	count_new_slabs(a_few_blocks_together);
}
STACK_CASE(loads_on_empty_caches_do_not_thrash)

/* The worst case for pinning: each stacked object is left as the last of its slab. */
static void cpu_keeps_no_more_than_its_budget(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = PAGE_SIZE / 4);
	unsigned long pages = page_log.held;
	void *firsts[16 * BUDGET_PAGES], *others[3 * ARRAY_SIZE(firsts)];
	unsigned int kept;

	for (int i = 0; i < ARRAY_SIZE(firsts); i++) {
		firsts[i] = kmem_cache_alloc_noprof(s, GFP_KERNEL);
		for (int j = 0; j < 3; j++)
			others[3 * i + j] = kmem_cache_alloc_noprof(s, GFP_KERNEL);
		jiffies += HZ;
	}

	model_make_cpus_busy();
	kmem_cache_free_bulk(s, ARRAY_SIZE(firsts), firsts);
	for (int i = 0; i < ARRAY_SIZE(others); i++)
		slob_give_back(others[i]);
	model_check();
	kept = count_stacked(own_stack(s));
	CHECK(kept > 3 * BUDGET_PAGES && kept < 4 * BUDGET_PAGES);
	/* A slab for each object in the stack and in the depot, a spare and the magazines. */
	CHECK(page_log.held - pages <= 2 * 4 * BUDGET_PAGES + 4);

	model_wait();
	CHECK_EQ(page_log.held, pages);
}
STACK_CASE(cpu_keeps_no_more_than_its_budget)

static void huge_objects_get_no_stack(void)
{
	struct kmem_cache *huge = new_cache(.size = 2 * PAGE_SIZE + 8);

	model_make_cpus_busy();
	burst(huge, 2);
	CHECK(!own_stack(huge));
}
STACK_CASE(huge_objects_get_no_stack)

static void with_interrupts_off_a_stack_serves_but_does_not_grow(void)
{
	struct kmem_cache *s = hot_cache(0), *other = new_cache(.size = SIZE);

	interrupts_off = true;
	burst(other, 2);
	CHECK(!own_stack(other));
	burst(s, 2 * SLOTS);
	CHECK(own_stack(s)->count && !own_stack(s)->depth);
	interrupts_off = false;
}
STACK_CASE(with_interrupts_off_a_stack_serves_but_does_not_grow)

static void frees_work_when_no_part_can_be_had(void)
{
	struct kmem_cache *s = new_cache(.size = SIZE);

	/* First with no page for a stack, and then with none beyond the first of magazines. */
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < PAGE_SIZE / sizeof(void *) + SLOTS; i++) {
			must_alloc(s);
			jiffies += HZ;
		}
		if (round)
			model_heat(s);
		model_make_cpus_busy();
		page_faults.call = page_log.calls + 1;
		page_faults.and_later = true;
		model_free_all(s);
		CHECK_EQ(!!own_stack(s), round);
		page_faults = (struct page_faults) {};
		model_check();
		model_wait();
	}
}
STACK_CASE(frees_work_when_no_part_can_be_had)

static struct kmem_cache *stack_on_every_cpu(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = SIZE);
	unsigned int cpus = IS_ENABLED(CONFIG_SMP) ? HOST_CPUS : 1;

	for (int cpu = cpus - 1; cpu >= 0; cpu--) {
		cpu_node = cpu % ARRAY_SIZE(nodes);
		cpu_sibling = cpu / ARRAY_SIZE(nodes);
		model_heat(s);
		burst(s, 3 * SLOTS);
	}
	CHECK_EQ(count_stacks(s), cpus);
	model_check();
	return s;
}

static void every_kind_of_drain_empties_every_cpu(void)
{
	model_shrink(stack_on_every_cpu());
	CHECK(model_destroy(stack_on_every_cpu()));
	stack_on_every_cpu();
	model_wait();
#ifdef CONFIG_HOTPLUG_CPU
	stack_on_every_cpu();
	CHECK_EQ(host_cpu_dead(1), 0);
	CHECK_EQ(count_stacks(NULL), 0);
#endif
	stack_on_every_cpu();
	model_reclaim();
}
STACK_CASE(every_kind_of_drain_empties_every_cpu)

static void a_cache_without_stacks_is_destroyed_without_waiting(void)
{
	struct kmem_cache *s = new_cache(.size = SIZE), *other;

	burst(s, 1);
	other = hot_cache(0);
	CHECK(model_destroy(s));
	CHECK(own_stack(other) && !grace_periods);
}
STACK_CASE(a_cache_without_stacks_is_destroyed_without_waiting)

static void reclaim_keeps_the_stacks_closed_until_the_timer(void)
{
	struct kmem_cache *s = hot_cache(0);

	model_reclaim();
	model_make_cpus_busy();
	burst(s, SLOTS);
	CHECK(!own_stack(s));
	model_wait();
	model_heat(s);
}
STACK_CASE(reclaim_keeps_the_stacks_closed_until_the_timer)

static void reserves_never_enter_a_stack(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = PAGE_SIZE);

	model_heat(s);
	must_alloc(s);
	page_faults.only_reserves = true;
	for (int i = 0; i < 4; i++) {
		model_free(model_alloc(s, GFP_ATOMIC | __GFP_MEMALLOC, NUMA_NO_NODE));
		CHECK(!model_alloc(s, GFP_KERNEL, NUMA_NO_NODE));
	}
}
STACK_CASE(reserves_never_enter_a_stack)

#ifdef CONFIG_NUMA
static void other_nodes_pass_the_stack_both_ways(void)
{
	struct kmem_cache *s = hot_cache(SLAB_NO_MERGE);
	void *remote = model_alloc(s, GFP_KERNEL, 1);

	CHECK_EQ(node_of(remote), 1);
	CHECK_EQ(count_stacked(own_stack(s)), 1);
	model_free(remote);
	CHECK_EQ(count_stacked(own_stack(s)), 1);
}
STACK_CASE(other_nodes_pass_the_stack_both_ways)

static void stack_follows_its_cpu_to_new_memory(void)
{
	struct kmem_cache *s;

	cpu_node = CPU_ONLY_NODE;
	s = hot_cache(SLAB_NO_MERGE);
	CHECK_EQ(own_stack(s)->nid, 0);
	host_add_memory(CPU_ONLY_NODE);
	model_wait();
	CHECK_EQ(model_heat(s)->nid, CPU_ONLY_NODE);
}
STACK_CASE(stack_follows_its_cpu_to_new_memory)
#endif

/* Room for about eight of its objects. */
#define TIGHT_KB	(2 * PAGE_SIZE / 1024 + 2)

static struct kmem_cache *victim;
static void *intruders_object;
static unsigned int blocks_to_pass;
static bool intruder_drains;

/* A softirq allocates and frees. Where the task can be preempted, a drain may run too. */
static void intrude(void)
{
	if (blocks_to_pass--)
		return;
	on_each_block = NULL;
	if (intruder_drains && preemptible()) {
		slob_drain(NULL, false);
		model_make_cpus_busy();
	}
	bare_burst(victim, 3);
	intruders_object = kmem_cache_alloc_noprof(victim, GFP_ATOMIC);
}

/* Returns whether the calls had as many blocks as that. They open, fill and overflow a stack. */
static bool interrupt_at(unsigned int block)
{
	void *objects[12];

	victim = new_unshared_cache(.size = PAGE_SIZE / 4);
	must_alloc(victim);
	model_make_cpus_busy();
	intruders_object = NULL;
	blocks_to_pass = block;
	on_each_block = intrude;
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < ARRAY_SIZE(objects); i++) {
			objects[i] = kmem_cache_alloc_noprof(victim, GFP_KERNEL);
			CHECK(objects[i] && objects[i] != intruders_object);
		}
		for (int i = 0; i < ARRAY_SIZE(objects); i++)
			kfree(objects[i]);
	}
	on_each_block = NULL;
	kfree(intruders_object);
	model_clean_up();
	return intruders_object;
}

static void calls_survive_an_interrupt_at_any_point(void)
{
	unsigned int block = 0;

	/* A run takes thousands of blocks. Each seed tries others. */
	while (interrupt_at(block))
		block += 1 + random_below(16);
	CHECK(block > 1000);
}
CASE(calls_survive_an_interrupt_at_any_point, .percpu_kb = TIGHT_KB, .nomerge = true)

static void calls_survive_a_drain_at_any_point(void)
{
	intruder_drains = true;
	calls_survive_an_interrupt_at_any_point();
}
CASE(calls_survive_a_drain_at_any_point, .percpu_kb = TIGHT_KB, .nomerge = true)
