// SPDX-License-Identifier: GPL-2.0
/*
 * Telling when the allocator lets go of a page. A freed page can become someone
 * else's slab at once, and a frozen one takes no reference. So a case sets a flag
 * that no slab allocator uses, and that the page allocator clears.
 */

#include <linux/bitops.h>
#include <linux/overflow.h>

#include "slabtest.h"

#define MARK	PG_owner_priv_1

/* Those of the running case. */
static LIST_HEAD(all_pins);

/* Not folio_flags(), which insists that the page has not become the tail of another. */
static unsigned long *flags_of(struct folio *folio)
{
	return (unsigned long *)&folio->flags;
}

static void unpin(void *arg)
{
	struct slabtest_pins *pins = arg;

	list_del(&pins->list);
}

static bool is_pinned(const struct slabtest_pins *pins, const struct folio *folio)
{
	for (unsigned int i = pins->count; i > 0; i--)
		if (pins->folio[i - 1] == folio)
			return true;
	return false;
}

/* @folio has been freed and used again, and its new mark must not count for older pins. */
static void forget(const struct folio *folio)
{
	struct slabtest_pins *pins;

	list_for_each_entry(pins, &all_pins, list)
		for (unsigned int i = 0; i < pins->count; i++)
			if (pins->folio[i] == folio)
				pins->folio[i] = NULL;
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
		if (!test_and_set_bit(MARK, flags_of(folio)))
			forget(folio);
		pins->folio[pins->count++] = folio;
		pins->pages += folio_nr_pages(folio);
	}
	list_add(&pins->list, &all_pins);
	slabtest_defer(test, unpin, pins);
	return pins;
}

/* How many of the folios the allocator has not given back. */
unsigned int slabtest_still_held(const struct slabtest_pins *pins)
{
	unsigned int held = 0;

	for (unsigned int i = 0; i < pins->count; i++)
		held += pins->folio[i] && test_bit(MARK, flags_of(pins->folio[i]));
	return held;
}
