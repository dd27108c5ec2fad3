// SPDX-License-Identifier: GPL-2.0
/*
 * Random operations on a changing machine, with the heap checked after each.
 */

#include "runner.h"

#define STEPS		2400
#define MAX_OBJECTS	160
#define MAX_BULK	20

static struct kmem_cache *caches[8];
static void *objects[MAX_OBJECTS];
static unsigned int nr_objects;
/* The steps between two rare operations, most of which drain the stacks. */
static unsigned int calm = 7;

/* Slabs of few slots fill and empty most often; powers of two are the edges. */
static unsigned int random_size(unsigned int largest)
{
	if (one_in(4))
		return (8 << random_below(PAGE_SHIFT - 1)) + random_below(3) - 1;
	return 1 + random_below(one_in(4) ? 256 : one_in(4) ? largest : PAGE_SIZE / 2);
}

static struct cache_spec random_spec(void)
{
	static const slab_flags_t kinds[] = {
		0, 0, 0, 0, 0, 0,
		SLAB_RECLAIM_ACCOUNT, SLAB_CACHE_DMA, SLAB_CACHE_DMA32, SLAB_NO_MERGE,
	};
	struct cache_spec spec = { .flags = pick(kinds) };

	spec.size = random_size(4 * PAGE_SIZE);
	spec.align = one_in(3) ? 8 << random_below(PAGE_SHIFT - 1) : 0;
	spec.ctor = one_in(3);
	if (one_in(3)) {
		spec.flags |= SLAB_TYPESAFE_BY_RCU;
		spec.use_freeptr_offset = one_in(2);
		spec.freeptr_offset = random_below(spec.size) / sizeof(void *) * sizeof(void *);
	}
	if (IS_ENABLED(CONFIG_MEMCG) && one_in(2))
		spec.flags |= SLAB_ACCOUNT;
	if (IS_ENABLED(CONFIG_SLOB_DEBUG) && one_in(2))
		spec.flags |= random_below(UINT_MAX) & SLOB_DEBUG_FLAGS;
	if (IS_ENABLED(CONFIG_HARDENED_USERCOPY) && one_in(2)) {
		spec.useroffset = one_in(2) ? 0 : random_below(spec.size);
		spec.usersize = 1 + random_below(spec.size - spec.useroffset);
	}
	return spec;
}

static gfp_t random_gfp(bool zeroable)
{
	static const gfp_t contexts[] = { GFP_KERNEL, GFP_KERNEL, GFP_NOWAIT, GFP_ATOMIC };
	static const gfp_t extras[] = {
		__GFP_MEMALLOC, __GFP_MEMALLOC, __GFP_NOMEMALLOC, __GFP_NOFAIL, __GFP_THISNODE,
		__GFP_HARDWALL, __GFP_ACCOUNT, __GFP_RECLAIMABLE, GFP_DMA,
	};
	gfp_t gfp = pick(contexts);

	for (int i = 0; i < ARRAY_SIZE(extras); i++)
		if (one_in(7))
			gfp |= extras[i];
	return zeroable && one_in(4) ? gfp | __GFP_ZERO : gfp;
}

/* A call that fails late would zero type-safe slots that the model never sees. */
static bool may_zero(const struct kmem_cache *s, bool can_fail_late)
{
	return !s->ctor && !(can_fail_late && (s->flags & SLAB_TYPESAFE_BY_RCU));
}

static int random_node(void)
{
	return one_in(2) ? NUMA_NO_NODE : random_below(nr_node_ids);
}

static void keep(void *object)
{
	if (object)
		objects[nr_objects++] = object;
}

static void *take_random_object(void)
{
	unsigned int i = random_below(nr_objects);
	void *object;

	if (!nr_objects)
		return NULL;
	object = objects[i];
	objects[i] = objects[--nr_objects];
	return object;
}

static void allocate(void)
{
	struct kmem_cache *s = pick(caches);
	unsigned int count = random_below(MAX_BULK + 1);
	int node = random_node();

	if (nr_objects + MAX_BULK > MAX_OBJECTS)
		return;

	if (!s || one_in(4)) {
		size_t size = one_in(30) ? 0 : random_size(6 * PAGE_SIZE);

		keep(model_kmalloc(size, random_gfp(true), node));
	} else if (one_in(8)) {
		if (model_alloc_bulk(s, random_gfp(may_zero(s, true)), count, objects + nr_objects))
			nr_objects += count;
	} else {
		keep(model_alloc(s, random_gfp(may_zero(s, IS_ENABLED(CONFIG_MEMCG))), node));
	}
}

/* Move objects of the cache of @batch[0] to @batch. Returns how many that then has. */
static unsigned int take_kin(void **batch)
{
	unsigned int count = 1;

	for (unsigned int i = nr_objects; i-- && count < MAX_BULK;) {
		if (cache_of(objects[i]) == cache_of(batch[0])) {
			batch[count++] = objects[i];
			objects[i] = objects[--nr_objects];
		}
	}
	return count;
}

static void release(void)
{
	void *batch[MAX_BULK] = { take_random_object() };
	unsigned int count = 1;

	if (one_in(8)) {
		for (int more = random_below(MAX_BULK); more; more--)
			batch[count++] = take_random_object();
		model_free_bulk(count, batch);
	} else if (cache_of(batch[0]) && one_in(16)) {
		count = take_kin(batch);
		model_free_bulk_to(cache_of(batch[0]), count, batch);
	} else if (cache_of(batch[0]) && one_in(2)) {
		model_free(batch[0]);
	} else {
		model_kfree(batch[0]);
	}
}

/* Without the frees, destroying has to fail and leave the cache usable. */
static void replace_cache(void)
{
	struct kmem_cache **s = &pick(caches);

	if (*s && !one_in(4)) {
		for (int i = nr_objects - 1; i >= 0; i--) {
			if (cache_of(objects[i]) == *s) {
				model_free(objects[i]);
				objects[i] = objects[--nr_objects];
			}
		}
	}
	if (!*s || model_destroy(*s))
		*s = model_create(random_spec());
}

static void shrink_cache(void)
{
	model_shrink(pick(caches) ?: kmem_cache);
}

static void change_machine(void)
{
	int nid;

	cpu_node = random_below(nr_node_ids);
	page_faults.fragmented = one_in(5);
	page_faults.only_reserves = one_in(5);
	page_faults.call = one_in(5) ? page_log.calls + 1 + random_below(8) : 0;
	for_each_node(nid)
		nodes[nid].full = one_in(8);
	if (nr_node_ids > CPU_ONLY_NODE && one_in(60)) {
		host_add_memory(CPU_ONLY_NODE);
		/* A stack stays with its node until the next drain. */
		model_wait();
	}
#ifdef CONFIG_MEMCG
	host_cgroup.limit = one_in(5) ? host_cgroup.objects + random_below(8) : ULONG_MAX;
#endif
}

static void allocate_or_release(bool rising)
{
	interrupts_off = one_in(8);
	if (random_below(10) < (rising ? 8 : 3))
		allocate();
	else
		release();
	interrupts_off = false;
}

static void random_operations(void)
{
	static void (*const rare[])(void) = {
		replace_cache, replace_cache, shrink_cache, model_reclaim, model_wait, model_wait,
		rcu_barrier, change_machine,
	};

	for (int i = 0; i < ARRAY_SIZE(caches); i++)
		caches[i] = model_create(random_spec());

	for (int step = 0; step < STEPS; step++) {
		/* Tides, so that the heap is by turns crowded and nearly empty. */
		bool rising = step / 200 % 2 == 0;

		if (step == STEPS / 2)
			system_state = SYSTEM_RUNNING;
		if (IS_ENABLED(CONFIG_SMP) && one_in(16))
			cpu_sibling = !cpu_sibling;
		if (one_in(4))
			model_make_cpus_busy();
		if (one_in(calm))
			pick(rare)();
		else
			allocate_or_release(rising);
		model_check();
	}
}
CASE(random_operations)

static void random_with_init_on_alloc(void)
{
	random_operations();
}
CASE(random_with_init_on_alloc, .init_on_alloc = true)

static void random_with_init_on_free(void)
{
	random_operations();
}
CASE(random_with_init_on_free, .init_on_free = true)

static void random_on_one_node(void)
{
	random_operations();
}
CASE(random_on_one_node, .one_node = true)

static void random_with_nomerge(void)
{
	random_operations();
}
CASE(random_with_nomerge, .nomerge = true)

#ifdef CONFIG_SLOB_DEBUG
static void random_with_slab_debug(void)
{
	random_operations();
}
CASE(random_with_slab_debug, .parameter = "slab_debug")
#endif

#ifdef CONFIG_SLOB_PERCPU
/* The budgets are small, so that magazines fill and CPUs run out of room. */
static void random_with_stacks(void)
{
	calm = 40;
	random_operations();
}
CASE(random_with_stacks, .percpu_kb = 16 * PAGE_SIZE / 1024)

static void random_stacks_on_one_node(void)
{
	random_with_stacks();
}
CASE(random_stacks_on_one_node, .percpu_kb = PAGE_SIZE / 256, .one_node = true,
	.init_on_free = true)
#endif
