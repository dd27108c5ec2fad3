// SPDX-License-Identifier: GPL-2.0
/*
 * Telling when the allocator lets go of a page. A freed page can become someone
 * else's slab at once, so a case keeps a reference: the page then stays as the
 * allocator left it.
 */

#include <linux/overflow.h>

#include "slabtest.h"

static void unpin(void *arg)
{
	struct slabtest_pins *pins = arg;

	for (unsigned int i = 0; i < pins->count; i++)
		folio_put(pins->folio[i]);
}

static bool is_pinned(const struct slabtest_pins *pins, const struct folio *folio)
{
	for (unsigned int i = pins->count; i > 0; i--)
		if (pins->folio[i - 1] == folio)
			return true;
	return false;
}

/* Pin each folio under a full batch once. */
struct slabtest_pins *slabtest_pin(struct kunit *test, const struct slabtest_batch *batch)
{
	struct slabtest_pins *pins;

	pins = kunit_kzalloc(test, struct_size(pins, folio, batch->count), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, pins);
	for (unsigned int i = 0; i < batch->count; i++) {
		struct folio *folio = virt_to_folio(batch->object[i]);

		if (is_pinned(pins, folio))
			continue;
		folio_get(folio);
		pins->folio[pins->count++] = folio;
		pins->pages += folio_nr_pages(folio);
	}
	slabtest_defer(test, unpin, pins);
	return pins;
}

/* How many of the folios the allocator has not given back. */
unsigned int slabtest_still_held(const struct slabtest_pins *pins)
{
	unsigned int held = 0;

	for (unsigned int i = 0; i < pins->count; i++)
		held += folio_test_slab(pins->folio[i]) || folio_ref_count(pins->folio[i]) > 1;
	return held;
}
