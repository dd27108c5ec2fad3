// SPDX-License-Identifier: GPL-2.0
/*
 * Memory cgroups. The model looks up the record of every live object at each
 * check, and the stubs fail a case in which two objects meet in one record.
 */

#include "runner.h"

#define accounted_cache(...)	new_cache(.flags = SLAB_ACCOUNT, __VA_ARGS__)

static void objects_of_a_granule_or_more_share_pages(void)
{
	for (unsigned int size = 8; size <= 4 * SLOB_GRANULE; size += 8) {
		struct kmem_cache *s = accounted_cache(.size = size);

		for (int i = 0; i < 20; i++)
			CHECK_EQ(is_shared(must_alloc(s)), size >= SLOB_GRANULE);
	}
	model_check();
	CHECK_EQ(host_cgroup.objects, 20 * SLOB_GRANULE / 2);
}
CASE(objects_of_a_granule_or_more_share_pages)

static void every_byte_leads_to_the_record_of_its_object(void)
{
	struct kmem_cache *caches[] = {
		accounted_cache(.size = SLOB_GRANULE + 8),
		accounted_cache(.size = 5 * SLOB_GRANULE - 8, .ctor = true),
		new_cache(.size = 2 * SLOB_GRANULE),
		new_cache(.size = 200, .flags = SLAB_ACCOUNT | SLAB_NO_MERGE),
	};

	for (int i = 0; i < 30 * ARRAY_SIZE(caches); i++) {
		struct kmem_cache *s = caches[i % ARRAY_SIZE(caches)];
		void *object = must_alloc(s);

		for (unsigned int offset = 0; offset < s->object_size; offset++)
			CHECK(charged_object_at(object + offset) ==
			      (s->flags & SLAB_ACCOUNT ? object : NULL));
	}
}
CASE(every_byte_leads_to_the_record_of_its_object)

static void tiny_kmalloc_neighbours_take_no_record(void)
{
	struct kmem_cache *s = accounted_cache(.size = SLOB_GRANULE);
	void *charged, *tiny;

	model_plug_gaps();
	charged = must_alloc(s);
	do {
		tiny = model_kmalloc(8, GFP_KERNEL, NUMA_NO_NODE);
		CHECK(is_shared(tiny));
	} while (page_of(tiny) != page_of(charged));
	model_free_all(cache_of(tiny));
	CHECK(charged_object_at(charged) == charged);
}
CASE(tiny_kmalloc_neighbours_take_no_record)

static void a_short_vector_is_not_padded_for_dma(void)
{
	void *object = must_alloc(new_cache(.size = PAGE_SIZE / 2,
					    .flags = SLAB_ACCOUNT | SLAB_NO_MERGE));

	CHECK(cache_of(slab_obj_exts(virt_to_slab(object))) ==
	      slob_unpadded_class(2 * sizeof(struct slabobj_ext), GFP_KERNEL));
}
CASE(a_short_vector_is_not_padded_for_dma, .kmalloc_min = 128)

static void nor_is_a_short_vector_padded_without_sharing(void)
{
	a_short_vector_is_not_padded_for_dma();
}
CASE(nor_is_a_short_vector_padded_without_sharing, .kmalloc_min = 128, .nomerge = true)

static void accounted_kmalloc_has_the_same_sizes(void)
{
	for (size_t size = 1; size <= KMALLOC_MAX_CACHE_SIZE; size += 1 + size / 32) {
		for (int kind = 0; kind < 2; kind++) {
			gfp_t gfp = GFP_KERNEL_ACCOUNT | (kind ? __GFP_RECLAIMABLE : 0);
			void *block = model_kmalloc(size, gfp, NUMA_NO_NODE);

			CHECK(block && charged_object_at(block) == block);
			CHECK_EQ(cache_of(block)->flags,
				 SLAB_KMALLOC | (kind ? SLAB_RECLAIM_ACCOUNT : SLAB_ACCOUNT));
			CHECK_EQ(cache_of(block)->size, kmalloc_slab(size, NULL, 0, 0)->size);
			model_kfree(block);
		}
	}
}
CASE(accounted_kmalloc_has_the_same_sizes)

static void vector_comes_with_a_charge_and_goes_with_its_page(void)
{
	static const slab_flags_t kinds[] = { 0, SLAB_NO_MERGE, SLAB_TYPESAFE_BY_RCU };

	for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct kmem_cache *s = new_cache(.size = PAGE_SIZE - 2 * SLOB_GRANULE,
						 .flags = kinds[i]);

		must_alloc(s);
		CHECK_EQ(count_vectors(), 0);
		CHECK(model_alloc(s, GFP_KERNEL_ACCOUNT, NUMA_NO_NODE));
		CHECK_EQ(count_vectors(), 1);
		model_free_all(s);
		model_shrink(s);
		rcu_barrier();
		CHECK_EQ(count_vectors(), 0);
	}
}
CASE(vector_comes_with_a_charge_and_goes_with_its_page)

/* The new page has the only gap, and the vector would fit. */
static void no_shared_page_keeps_itself_alive(void)
{
	struct kmem_cache *s = accounted_cache(.size = SLOB_GRANULE);
	unsigned long pages;
	void *object;

	model_plug_gaps();
	pages = page_log.held;
	object = must_alloc(s);
	CHECK(is_shared(object) && !is_shared(slab_obj_exts(virt_to_slab(object))));
	model_free(object);
	model_reclaim();
	CHECK_EQ(page_log.held, pages);
}
CASE(no_shared_page_keeps_itself_alive)

static void refused_charge_keeps_no_object(void)
{
	struct kmem_cache *s = accounted_cache(.size = 200, .ctor = true);
	void *objects[40];

	host_cgroup.limit = ARRAY_SIZE(objects) - 1;
	CHECK(!model_alloc_bulk(s, GFP_KERNEL, ARRAY_SIZE(objects), objects));
	CHECK_EQ(host_cgroup.objects, 0);
	model_check();

	CHECK(model_alloc_bulk(s, GFP_KERNEL, host_cgroup.limit, objects));
	CHECK(!model_alloc(s, GFP_KERNEL, NUMA_NO_NODE));
	CHECK(!model_kmalloc(100, GFP_KERNEL_ACCOUNT, NUMA_NO_NODE));
	CHECK(model_kmalloc(100, GFP_KERNEL, NUMA_NO_NODE));
}
CASE(refused_charge_keeps_no_object)

static void object_without_a_vector_is_served_uncharged(void)
{
	struct kmem_cache *s = new_cache(.size = 200, .flags = SLAB_ACCOUNT | SLAB_NO_MERGE);
	void *early, *late;

	model_refuses_vectors = true;
	early = must_alloc(s);
	model_refuses_vectors = false;
	late = must_alloc(s);

	CHECK(page_of(early) == page_of(late));
	CHECK(!charged_object_at(early));
	model_free(early);
	CHECK(charged_object_at(late) == late);
}
CASE(object_without_a_vector_is_served_uncharged)

static void *rival;

static void charge_rival(void)
{
	on_last_unlock = NULL;
	CHECK(kmem_cache_charge(rival, GFP_KERNEL));
}

static void two_first_charges_agree_on_one_vector(void)
{
	struct kmem_cache *s = new_unshared_cache(.size = 200);
	void *object = must_alloc(s);

	rival = must_alloc(s);
	/* So that the vector's cache has a slab, and the interruption finds it whole. */
	CHECK(model_kmalloc(PAGE_SIZE / 200 * sizeof(struct slabobj_ext), GFP_KERNEL, 0));
	on_last_unlock = charge_rival;
	CHECK(kmem_cache_charge(object, GFP_KERNEL));
	CHECK(charged_object_at(object) == object && charged_object_at(rival) == rival);
	CHECK_EQ(vectors_freed, 1);
}
CASE(two_first_charges_agree_on_one_vector)

static void late_charge_happens_once_or_not_at_all(void)
{
	void *shared = must_alloc(new_cache(.size = 200));
	void *large = model_kmalloc(4 * PAGE_SIZE, GFP_KERNEL, NUMA_NO_NODE);
	void *normal = model_kmalloc(200, GFP_KERNEL, NUMA_NO_NODE);

	host_cgroup.limit = 0;
	CHECK(!kmem_cache_charge(shared, GFP_KERNEL) && !kmem_cache_charge(large, GFP_KERNEL));
	model_check();

	host_cgroup.limit = ULONG_MAX;
	for (int round = 0; round < 2; round++) {
		CHECK(kmem_cache_charge(shared, GFP_KERNEL));
		CHECK(kmem_cache_charge(large, GFP_KERNEL));
		CHECK(kmem_cache_charge(normal, GFP_KERNEL));
		CHECK(is_shared(shared) && charged_object_at(shared) == shared);
		CHECK_EQ(host_cgroup.objects, 1);
		CHECK_EQ(host_cgroup.pages, 4);
	}
}
CASE(late_charge_happens_once_or_not_at_all)

/* Each object that is evicted empties a slab, whose vector then has to be freed. */
static void eviction_does_not_recurse_through_the_vectors(void)
{
	struct kmem_cache *sparse = new_cache(.size = 32, .flags = SLAB_ACCOUNT | SLAB_NO_MERGE);
	struct kmem_cache *hog = new_unshared_cache(.size = 512);
	struct kmem_cache *late = new_unshared_cache(.size = 512);
	unsigned long freed = vectors_freed;
	void *survivors[300];

	for (int i = 0; i < ARRAY_SIZE(survivors); i++) {
		survivors[i] = kmem_cache_alloc_noprof(sparse, GFP_KERNEL);
		for (int j = 1; j < PAGE_SIZE / 32; j++) {
			must_alloc(sparse);
			jiffies += HZ;
		}
	}
	for (int i = 0; i < 600; i++) {
		must_alloc(hog);
		must_alloc(late);
	}
	interrupts_off = true;
	model_free_all(sparse);
	interrupts_off = false;

	jiffies += HZ;
	model_make_cpus_busy();
	/* Eviction comes to the oldest stack last. */
	must_alloc(hog);
	kmem_cache_free_bulk(sparse, ARRAY_SIZE(survivors), survivors);
	model_free_all(hog);
	model_free_all(late);
	CHECK(vectors_freed - freed > ARRAY_SIZE(survivors) / 2);
}
CASE(eviction_does_not_recurse_through_the_vectors, .percpu_kb = 256, .one_node = true)
