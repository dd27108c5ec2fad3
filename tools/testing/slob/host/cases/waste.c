// SPDX-License-Identifier: GPL-2.0
/*
 * The bound on waste, as Documentation/mm/slob-design.rst states it.
 */

#include "model/shadow.h"
#include "runner.h"

#define MOST_LIVE	200
#define STEPS		4000
#define SPARSE_SLABS	20

/* The pages of a cache's own slabs, by whether they came from the reserves. */
static unsigned int own_pages(struct kmem_cache *s, bool reserves)
{
	struct list_head *slabs = slabs_of(s);
	unsigned int pages = 0;
	struct shadow *shadow;

	list_for_each_entry(shadow, slabs, link)
		if (!shadow->small && shadow->page->from_reserves == reserves)
			pages += shadow->bytes / PAGE_SIZE;
	return pages;
}

static unsigned int most_pages(struct kmem_cache *s, unsigned int peak, bool fell_back)
{
	if (fell_back && s->size <= PAGE_SIZE)
		return DIV_ROUND_UP(peak, PAGE_SIZE / s->size) + 1;
	return (DIV_ROUND_UP(peak, (PAGE_SIZE << s->order) / s->size) << s->order) +
	       (s->order > get_order(s->size) ? 2 : 0);
}

static unsigned int most_shared_pages(struct kmem_cache *s, unsigned int peak)
{
	bool gives_tails = slob_is_booting() && s->may_share &&
			   PAGE_SIZE % s->size >= PAGE_SIZE / 16;

	return min(peak, SPARSE_SLABS) + (gives_tails ? most_pages(s, peak, true) : 0);
}

/* Fill and thin out in waves. Each wave meets one of the faults that are allowed. */
static void check_bound(unsigned int size, bool may_fall_back, bool may_use_reserves)
{
	struct kmem_cache *s = new_cache(.size = size);
	unsigned long pages_before = page_log.held;
	unsigned int live = 0, peak = 0, goal = 0, own;
	/* Reserves serve only the smallest order. */
	bool fell_back = may_fall_back || may_use_reserves;
	void *objects[MOST_LIVE];

	for (int step = 0; step < STEPS; step++) {
		gfp_t gfp = page_faults.only_reserves ? __GFP_MEMALLOC : 0;

		if (live == goal) {
			goal = one_in(2) ? MOST_LIVE : random_below(MOST_LIVE);
			page_faults.fragmented = may_fall_back && size <= PAGE_SIZE && one_in(2);
			page_faults.only_reserves = may_use_reserves && one_in(2);
		} else if (live < goal) {
			objects[live] = model_alloc(s, GFP_KERNEL | gfp, NUMA_NO_NODE);
			CHECK(objects[live]);
			peak = max(peak, ++live);
		} else {
			unsigned int victim = random_below(live);

			model_free(objects[victim]);
			objects[victim] = objects[--live];
		}
		CHECK(own_pages(s, false) <= most_pages(s, peak, fell_back));
		CHECK(own_pages(s, true) <= most_pages(s, peak, fell_back));
		own = own_pages(s, false) + own_pages(s, true);
		CHECK(page_log.held - own <= pages_before + most_shared_pages(s, peak));
	}
	model_clean_up();
}

static void pages_stay_within_the_stated_bound(void)
{
	static const unsigned int sixteenths[] = { 1, 3, 6, 9, 11, 16, 20 };

	for (int i = 0; i < ARRAY_SIZE(sixteenths); i++)
		for (int faults = 0; faults < 4; faults++)
			check_bound(sixteenths[i] * PAGE_SIZE / 16, faults & 1, faults & 2);
}
CASE(pages_stay_within_the_stated_bound, .one_node = true)

static void pages_stay_within_the_stated_bound_after_the_boot(void)
{
	system_state = SYSTEM_RUNNING;
	pages_stay_within_the_stated_bound();
}
CASE(pages_stay_within_the_stated_bound_after_the_boot, .one_node = true)
