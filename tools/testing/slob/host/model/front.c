// SPDX-License-Identifier: GPL-2.0
/*
 * The bins of the per-CPU fronts. invariants.c counts the slots in them.
 */

#include "shadow.h"

#define FRONT_BYTES	(8 * PAGE_SIZE)

static_assert(sizeof(struct slob_front) <= sizeof(*host_per_cpu));

#define for_each_bin(b, cpu) \
	for (b = front_of(cpu)->bin; b < front_of(cpu)->bin + SLOB_BINS; b++)

struct slob_bin *bin_on(int cpu, const struct kmem_cache *s)
{
	struct slob_bin *bin;

	for_each_bin(bin, cpu)
		if (bin->cache == s)
			return bin;
	return NULL;
}

struct slob_bin *bin_with(const struct slob_desc *desc)
{
	struct slob_bin *bin;
	int cpu;

	for_each_possible_cpu(cpu)
		for_each_bin(bin, cpu)
			if (bin->desc == desc)
				return bin;
	return NULL;
}

unsigned int count_bins(const struct kmem_cache *s, int nid)
{
	unsigned int count = 0;
	struct slob_bin *bin;
	int cpu;

	for_each_possible_cpu(cpu)
		for_each_bin(bin, cpu)
			count += bin->cache && (!s || bin->cache == s) &&
				 (nid == NUMA_NO_NODE || bin->nid == nid);
	return count;
}

/* Returns the bytes of its slab. */
static unsigned int check_bin(int cpu, struct slob_bin *bin)
{
	const struct shadow *shadow;

	if (bin->cache) {
		CHECK(bin->cache == kmem_cache || slot_of(bin->cache)->live);
		CHECK(bin_on(cpu, bin->cache) == bin);
	}
	if (!bin->desc) {
		CHECK(!bin->freelist && !bin->fresh && !bin->count);
		return 0;
	}
	shadow = shadow_at(slob_first_slot(bin->desc));
	CHECK(shadow && shadow->descriptor == bin->desc && !shadow->retired);
	CHECK(shadow->cache == bin->cache && bin_with(bin->desc) == bin);
	CHECK(shadow->page->zone->nid == bin->nid && !shadow->page->from_reserves);
	CHECK(shadow->bytes <= FRONT_BYTES / SLOB_BINS);
	return shadow->bytes;
}

void check_fronts(void)
{
	struct slob_bin *bin;
	int cpu;

	for_each_possible_cpu(cpu) {
		unsigned long bytes = 0;

		CHECK(!front_of(cpu)->lock);
		for_each_bin(bin, cpu)
			bytes += check_bin(cpu, bin);
		CHECK(bytes <= FRONT_BYTES);
	}
}

void model_cpu_offline(int cpu)
{
	unsigned int elsewhere = count_bins(NULL, NUMA_NO_NODE);
	struct slob_bin *bin;

	for_each_bin(bin, cpu)
		elsewhere -= !!bin->cache;
	CHECK_EQ(host_cpu_dead(cpu), 0);
	for_each_bin(bin, cpu)
		CHECK(!bin->cache);
	CHECK_EQ(count_bins(NULL, NUMA_NO_NODE), elsewhere);
}

struct slob_bin *model_heat(struct kmem_cache *s)
{
	/* Each bin may need two bids to go, and one for each batch that it returns. */
	int patience = (2 * SLOB_BINS + PAGE_SIZE / 8) * SLOB_MISSES_PER_BID;
	struct slob_bin *bin;

	while (!(bin = bin_on(raw_smp_processor_id(), s)) || !bin->desc) {
		CHECK(patience--);
		model_free(must_alloc(s));
	}
	return bin;
}
