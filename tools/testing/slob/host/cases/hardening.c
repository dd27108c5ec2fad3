// SPDX-License-Identifier: GPL-2.0
/*
 * SLAB_FREELIST_HARDENED. After each refused free, model_check() finds every
 * list, count and object as it was.
 */

#include "runner.h"

static const struct cache_spec layouts[] = {
	{ .size = 200 },
	{ .size = 200, .ctor = true },
	{ .size = 200, .flags = SLAB_TYPESAFE_BY_RCU, .use_freeptr_offset = true,
	  .freeptr_offset = 16 },
	{ .size = PAGE_SIZE * 3 / 8 },
};

static unsigned long *link_of(void *object)
{
	return object + cache_of(object)->link_offset;
}

/* Each is the only slot of its slab, so the link says NULL. */
static unsigned long link_after_free(void *object)
{
	model_free(object);
	return *link_of(object);
}

static void links_depend_on_the_place_and_on_the_cache(void)
{
	struct kmem_cache *s = new_cache(.size = PAGE_SIZE), *heir = new_cache(.size = PAGE_SIZE);
	void *first = must_alloc(s), *second = must_alloc(s);
	unsigned long links[3];

	links[0] = link_after_free(first);
	model_shrink(s);
	links[1] = link_after_free(second);
	CHECK(must_alloc(heir) == first);
	links[2] = link_after_free(first);

	CHECK(links[0] && links[1] && links[2]);
	CHECK(links[0] != links[1] && links[0] != links[2]);
}
CASE(links_depend_on_the_place_and_on_the_cache)

static void links_show_no_address_and_are_not_handed_out(void)
{
	struct kmem_cache *s = new_cache(.size = 64);
	void *objects[16];

	must_alloc(s);
	CHECK(model_alloc_bulk(s, GFP_KERNEL, ARRAY_SIZE(objects), objects));
	model_free_bulk(ARRAY_SIZE(objects), objects);
	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		CHECK((*link_of(objects[i]) ^ (uintptr_t)objects[i]) >= PAGE_SIZE);

	CHECK(kmem_cache_alloc_bulk_noprof(s, GFP_KERNEL, ARRAY_SIZE(objects), objects));
	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		CHECK_EQ(*link_of(objects[i]), 0);
	kmem_cache_free_bulk(s, ARRAY_SIZE(objects), objects);
}
CASE(links_show_no_address_and_are_not_handed_out)

/* Leaves @head, and then @next, on the freelist of a slab that is in use. */
static struct kmem_cache *free_two(struct cache_spec spec, void **head, void **next)
{
	struct kmem_cache *s = past_first_slabs(model_create(spec));

	must_alloc(s);
	*head = must_alloc(s);
	*next = must_alloc(s);
	model_free(*next);
	model_free(*head);
	return s;
}

static void check_link_is_refused(struct kmem_cache *s, void *head, void *next)
{
	void *fresh;

	CHECK_REPORTS(CHECK(must_alloc(s) == head), "damaged free link in cache test, object %p",
		      head);
	fresh = must_alloc(s);
	CHECK(fresh != next && page_of(fresh) == page_of(head));
	/* The lost slot does not keep the slab. */
	model_free_all(s);
	CHECK(model_destroy(s));
}

static void any_changed_bit_of_a_link_is_caught(void)
{
	void *head, *next;

	for (int i = 0; i < ARRAY_SIZE(layouts) * BITS_PER_LONG; i++) {
		struct kmem_cache *s = free_two(layouts[i / BITS_PER_LONG], &head, &next);

		*link_of(head) ^= 1UL << i % BITS_PER_LONG;
		check_link_is_refused(s, head, next);
	}
}
CASE(any_changed_bit_of_a_link_is_caught)

static void plain_zeroed_and_copied_links_are_caught(void)
{
	void *head, *next;

	for (int i = 0; i < 3; i++) {
		struct kmem_cache *s = free_two(layouts[0], &head, &next);
		unsigned long forgeries[] = { (unsigned long)next, 0, *link_of(next) };

		*link_of(head) = forgeries[i];
		check_link_is_refused(s, head, next);
	}
}
CASE(plain_zeroed_and_copied_links_are_caught)

static void check_free_is_refused(struct kmem_cache *s, void *object, const char *problem)
{
	const char *format = "%s in cache test, object %p";

	CHECK_REPORTS(kmem_cache_free(s, object), format, problem, object);
	CHECK_REPORTS(kfree(object), format, problem, object);
	CHECK_REPORTS(kmem_cache_free_bulk(s, 1, &object), format, problem, object);
	model_check();
}

static void double_free_is_caught_anywhere_in_the_list(void)
{
	void *head, *next;

	for (int i = 0; i < ARRAY_SIZE(layouts); i++) {
		struct kmem_cache *s = free_two(layouts[i], &head, &next);

		check_free_is_refused(s, head, "double free");
		check_free_is_refused(s, next, "double free");
		/* And in a slab that is kept empty. */
		model_free_all(s);
		check_free_is_refused(s, next, "double free");
	}
}
CASE(double_free_is_caught_anywhere_in_the_list)

#define STACK_CASE(fn)	CASE(fn, .percpu_kb = 64)

static void double_free_is_caught_in_a_stack(void)
{
	for (int i = 0; i < ARRAY_SIZE(layouts); i++) {
		struct kmem_cache *s = past_first_slabs(model_create(layouts[i]));
		void *first, *second;

		model_heat(s);
		first = must_alloc(s);
		second = must_alloc(s);
		model_free(first);
		model_free(second);
		CHECK(count_stacked(own_stack(s)) >= 2);
		check_free_is_refused(s, second, "double free");
		check_free_is_refused(s, first, "double free");
	}
}
STACK_CASE(double_free_is_caught_in_a_stack)

/* Returns an object that two CPUs have freed, each to its stack. */
static void *free_on_two_cpus(struct kmem_cache *s)
{
	void *object;

	must_alloc(s);
	cpu_sibling = true;
	model_heat(s);
	cpu_sibling = false;
	model_heat(s);
	object = must_alloc(s);
	model_free(object);
	cpu_sibling = true;
	kfree(object);
	cpu_sibling = false;
	return object;
}

static void object_freed_on_two_cpus_is_handed_out_once(void)
{
	struct kmem_cache *s = new_cache(.size = 200);
	void *object = free_on_two_cpus(s), *other;

	CHECK(must_alloc(s) == object);
	cpu_sibling = true;
	warnings_due = 1;
	other = must_alloc(s);
	CHECK(other != object);
}
STACK_CASE(object_freed_on_two_cpus_is_handed_out_once)

static void object_freed_on_two_cpus_returns_to_its_slab_once(void)
{
	free_on_two_cpus(new_cache(.size = 200));
	warnings_due = 1;
	model_wait();
}
STACK_CASE(object_freed_on_two_cpus_returns_to_its_slab_once)

static void second_free_does_not_release_a_slab_from_under_a_stack(void)
{
	struct kmem_cache *s = new_cache(.size = PAGE_SIZE / 4);
	void *objects[8];

	/* One object is left of each of two slabs, and the second is first on the list. */
	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		objects[i] = must_alloc(s);
	model_heat(s);
	own_stack(s)->limit = own_stack(s)->capacity;
	own_stack(s)->checks_left = 0;
	model_free(objects[0]);
	cpu_sibling = true;
	interrupts_off = true;
	for (int i = 1; i < ARRAY_SIZE(objects) - 1; i++)
		model_free(objects[i]);
	interrupts_off = false;
	model_heat(s);
	own_stack(s)->limit = 0;
	own_stack(s)->checks_left = 1;

	kfree(objects[0]);
	CHECK_EQ(virt_to_slab(objects[0])->inuse, 1);
	cpu_sibling = false;
	CHECK(must_alloc(s) == objects[0]);
	cpu_sibling = true;
	warnings_due = 1;
	CHECK(must_alloc(s) != objects[0]);
}
STACK_CASE(second_free_does_not_release_a_slab_from_under_a_stack)

/* Without coherent DMA, invalidating a buffer can undo the clearing of its link. */
static void old_link_in_a_live_object_is_no_double_free(void)
{
	for (int stacked = 0; stacked < 2; stacked++) {
		struct kmem_cache *s = new_cache(.size = 200, .flags = SLAB_NO_MERGE);
		void *kept = must_alloc(s), *freed = must_alloc(s), *head = must_alloc(s);
		void *objects[4];

		CHECK(kmem_cache_alloc_bulk_noprof(s, GFP_KERNEL, ARRAY_SIZE(objects), objects));
		model_free(freed);
		model_free(head);
		if (stacked)
			model_heat(s);
		slob_set_link(s, objects[0], objects[0]);
		slob_set_link(s, objects[1], NULL);
		slob_set_link(s, objects[2], freed);
		slob_set_link(s, objects[3], kept);
		for (int i = 0; i < ARRAY_SIZE(objects); i++)
			kfree(objects[i]);
		model_check();
	}
}
STACK_CASE(old_link_in_a_live_object_is_no_double_free)

static void write_to_a_stacked_object_is_caught(void)
{
	for (int by_drain = 0; by_drain < 2; by_drain++) {
		struct kmem_cache *s = new_cache(.size = 200);
		const char *format = "damaged free link in cache test, object %p";
		void *object;

		model_heat(s);
		object = must_alloc(s);
		model_free(object);
		*link_of(object) ^= 1;
		if (by_drain)
			CHECK_REPORTS(CHECK(__kmem_cache_shrink(s)), format, object);
		else
			CHECK_REPORTS(CHECK(must_alloc(s) != object), format, object);
		/* This one, and no other, is leaked. */
		slob_give_back(object);
	}
}
STACK_CASE(write_to_a_stacked_object_is_caught)

/* Without SLAB_FREELIST_RANDOM, each object would lie next to the one before. */
static void stacks_keep_the_order_shuffled(void)
{
	struct kmem_cache *s = new_cache(.size = 32);
	unsigned int neighbours = 0, count = 4 * PAGE_SIZE / 32;
	void *last = NULL;

	model_heat(s);
	for (int i = 0; i < count; i++) {
		void *object = must_alloc(s);

		neighbours += labs(object - last) == s->size;
		last = object;
	}
	CHECK(own_stack(s)->misses < count / 4);
	CHECK(neighbours < count / 8);
}
STACK_CASE(stacks_keep_the_order_shuffled)

static void bulk_allocation_reports_a_bad_link(void)
{
	void *head, *next, *objects[4];
	struct kmem_cache *s = free_two(layouts[0], &head, &next);

	*link_of(head) ^= 1;
	CHECK_REPORTS(CHECK(model_alloc_bulk(s, GFP_KERNEL, 4, objects)),
		      "damaged free link in cache test, object %p", head);
	model_free_all(s);
	CHECK(model_destroy(s));
}
CASE(bulk_allocation_reports_a_bad_link)

static void free_to_an_empty_slab_is_caught(void)
{
	struct kmem_cache *s = new_cache(.size = PAGE_SIZE / 2);
	void *used = must_alloc(s);

	model_free(used);
	check_free_is_refused(s, (void *)((uintptr_t)used ^ s->size), "double free");
}
CASE(free_to_an_empty_slab_is_caught)

static void double_free_is_caught_with_init_on_free(void)
{
	double_free_is_caught_anywhere_in_the_list();
}
CASE(double_free_is_caught_with_init_on_free, .init_on_free = true)

static void double_free_within_one_bulk_is_caught(void)
{
	struct kmem_cache *s = new_cache(.size = 200);
	void *objects[3];

	must_alloc(s);
	for (int twin = 0; twin < 2; twin++) {
		CHECK(kmem_cache_alloc_bulk_noprof(s, GFP_KERNEL, 2, objects));
		objects[2] = objects[twin];
		CHECK_REPORTS(kmem_cache_free_bulk(s, 3, objects), "double free");
	}
}
CASE(double_free_within_one_bulk_is_caught)

static void double_free_within_one_run_is_caught(void)
{
	model_make_cpus_busy();
	double_free_within_one_bulk_is_caught();
	CHECK(count_stacks(NULL));
}
STACK_CASE(double_free_within_one_run_is_caught)

static void run_leaves_out_a_damaged_object(void)
{
	struct kmem_cache *s = new_cache(.size = 200);
	void *objects[4], *damaged;

	model_heat(s);
	CHECK(model_alloc_bulk(s, GFP_KERNEL, ARRAY_SIZE(objects), objects));
	damaged = objects[1];
	model_free_bulk_to(s, ARRAY_SIZE(objects), objects);
	*link_of(damaged) ^= 1;
	CHECK_REPORTS(CHECK(model_alloc_bulk(s, GFP_KERNEL, ARRAY_SIZE(objects), objects)),
		      "damaged free link in cache test, object %p", damaged);
	for (int i = 0; i < ARRAY_SIZE(objects); i++)
		CHECK(objects[i] != damaged);
	slob_give_back(damaged);
}
STACK_CASE(run_leaves_out_a_damaged_object)

static void free_of_what_starts_no_object_is_caught(void)
{
	for (int i = 0; i < ARRAY_SIZE(layouts); i++) {
		struct kmem_cache *s = past_first_slabs(model_create(layouts[i]));
		void *object = must_alloc(s);
		struct slab *slab = virt_to_slab(object);
		void *tail = slab_address(slab) + slab_size(slab) / s->size * s->size;

		for (unsigned int offset = 1; offset < s->size; offset += 1 + offset / 8)
			check_free_is_refused(s, object + offset, "invalid free");
		check_free_is_refused(s, tail, "invalid free");
	}
}
CASE(free_of_what_starts_no_object_is_caught)

static void free_inside_a_large_block_is_caught(void)
{
	void *block = model_kmalloc(4 * PAGE_SIZE, GFP_KERNEL, NUMA_NO_NODE);

	warnings_due = 2;
	kfree(block + 8);
	kfree(block + PAGE_SIZE);
}
CASE(free_inside_a_large_block_is_caught)

static void foreign_free_is_caught_and_goes_to_the_owner(void)
{
	struct kmem_cache *s = new_cache(.size = 200);
	void *large = model_kmalloc(4 * PAGE_SIZE, GFP_KERNEL, NUMA_NO_NODE);
	void *block = __kmalloc_noprof(200, GFP_KERNEL);

	must_alloc(s);
	CHECK_REPORTS(kmem_cache_free(s, block),
		      "foreign free in cache test, object %p belongs to kmalloc-256", block);
	model_check();
	CHECK_REPORTS(kmem_cache_free(s, large), "belongs to no cache");
	block = __kmalloc_noprof(200, GFP_KERNEL);
	CHECK_REPORTS(kmem_cache_free_bulk(s, 1, &block), "foreign free");
}
CASE(foreign_free_is_caught_and_goes_to_the_owner)

static void hardening_keeps_caches_in_pages_of_their_own(void)
{
	CHECK(!is_shared(must_alloc(new_cache(.size = 8))));
	CHECK_EQ(cache_of(model_kmalloc(1100, GFP_KERNEL, NUMA_NO_NODE))->size, 2048);
}
CASE(hardening_keeps_caches_in_pages_of_their_own)
