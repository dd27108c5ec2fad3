// SPDX-License-Identifier: GPL-2.0
/*
 * SLAB_FREELIST_RANDOM. The Makefile builds this file for speed, and it has its
 * own copy of the permutation, because one case needs half a billion values.
 */

#include "runner.h"

static inline unsigned int shuffle(const struct kmem_cache *s, const struct slob_desc *desc,
				   unsigned int i);
#define slob_shuffle shuffle
static inline void draw_secret(struct kmem_cache *s);
#define slob_random_init_cache draw_secret
#include "slob/random.c"

#define SLABS		16384
#define MOST_SLOTS	512

/* Those of real caches, powers of two and their neighbours among them. */
static const unsigned int usual_counts[] = {
	2, 3, 4, 5, 8, 12, 16, 17, 21, 31, 32, 42, 64, 102, 128, 170, 256, MOST_SLOTS,
};

static struct kmem_cache cache;
static struct page pages[SLABS];

/* With 2^30 bytes, every count has a size that gives exactly that count. */
static void draw_order(unsigned int pfn, unsigned int slots, unsigned int *restrict order)
{
	struct slab *slab = folio_slab(&pages[pfn]);

	pages[pfn].order = 30 - PAGE_SHIFT;
	slab->slab_cache = &cache;
	cache.size = BIT(30) / slots;
	CHECK_EQ(slob_slots(&slab->desc), slots);
	for (unsigned int i = 0; i < slots; i++)
		order[i] = shuffle(&cache, &slab->desc, i);
}

static void every_count_of_slots_gets_a_permutation(void)
{
	static unsigned int order[SLOB_MAX_SLOTS];
	static u8 seen[SLOB_MAX_SLOTS + 1];

	for (unsigned int slots = 1; slots <= SLOB_MAX_SLOTS; slots++) {
		for (int keys = slots <= MOST_SLOTS ? 64 : 1; keys; keys--) {
			cache.order_secret = get_random_u64();
			draw_order(0, slots, order);
			memset(seen, 0, slots);
			for (unsigned int i = 0; i < slots; i++)
				seen[min(order[i], slots)] = 1;
			CHECK(!memchr(seen, 0, slots));
		}
	}
}
CASE(every_count_of_slots_gets_a_permutation)

/* Each of @counts is within @factor of their mean, give or take five standard deviations. */
static void check_even(const unsigned int *counts, unsigned int length, double factor)
{
	double mean = 0;

	for (unsigned int i = 0; i < length; i++)
		mean += (double)counts[i] / length;
	for (unsigned int i = 0; i < length; i++) {
		double excess = max(counts[i] - mean * factor, mean / factor - counts[i]);

		CHECK(excess <= 0 || excess * excess <= 25 * mean);
	}
}

/* One secret and neighbouring pages, as in a running kernel. */
static void any_slot_is_as_likely_at_the_first_and_last_turn(void)
{
	cache.order_secret = get_random_u64();
	for (int i = 0; i < ARRAY_SIZE(usual_counts); i++) {
		unsigned int first[MOST_SLOTS] = {}, last[MOST_SLOTS] = {}, order[MOST_SLOTS];
		unsigned int slots = usual_counts[i];

		for (unsigned int slab = 0; slab < SLABS; slab++) {
			draw_order(slab, slots, order);
			first[order[slots - 1]]++;
			last[order[0]]++;
		}
		check_even(first, slots, 1.1);
		check_even(last, slots, 1.1);
	}
}
CASE(any_slot_is_as_likely_at_the_first_and_last_turn)

static void the_next_slot_lies_at_any_distance(void)
{
	cache.order_secret = get_random_u64();
	for (int i = 0; i < ARRAY_SIZE(usual_counts); i++) {
		unsigned int distances[MOST_SLOTS] = {}, order[MOST_SLOTS];
		unsigned int slots = usual_counts[i];

		for (unsigned int slab = 0; slab < SLABS; slab++) {
			draw_order(slab, slots, order);
			for (unsigned int turn = 1; turn < slots; turn++)
				distances[(order[turn] + slots - order[turn - 1]) % slots]++;
		}
		/* Just below a power of two, a round stirs only half of the slots. */
		check_even(distances + 1, slots - 1, slots == 31 ? 3 : 1.6);
	}
}
CASE(the_next_slot_lies_at_any_distance)

#define SLOTS	64

static void fill_one_slab(struct kmem_cache *s, unsigned long *offsets)
{
	for (int i = 0; i < SLOTS; i++)
		offsets[i] = offset_in_page(must_alloc(s));
}

static void orders_differ_between_slabs_and_between_caches(void)
{
	struct kmem_cache *s = new_cache(.size = PAGE_SIZE / SLOTS);
	struct kmem_cache *heir = new_cache(.size = PAGE_SIZE / SLOTS);
	unsigned long orders[8][SLOTS];

	/* The second cache gets the page that the first gave back. */
	fill_one_slab(s, orders[0]);
	model_free_all(s);
	model_shrink(s);
	for (int i = 1; i < ARRAY_SIZE(orders); i++) {
		fill_one_slab(heir, orders[i]);
		for (int j = 0; j < i; j++)
			CHECK(memcmp(orders[i], orders[j], sizeof(*orders)));
	}
}
CASE(orders_differ_between_slabs_and_between_caches)
