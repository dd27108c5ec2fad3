// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: SLAB_FREELIST_RANDOM.
 *
 * Fresh slots are handed out in the order of a keyed permutation that is
 * computed one element at a time. That needs neither a table for each cache nor
 * a loop over a new slab, and each page gets an order of its own.
 */

#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/kernel.h>

#include "slob.h"

#define SLOB_SHUFFLE_ROUNDS	4

/* Maps the numbers below the slab's count of slots onto themselves. */
unsigned int slob_shuffle(const struct kmem_cache *s, const struct slob_slab *slab, unsigned int i)
{
	unsigned int slots = slob_slots(slab), bits = __fls(slots);
	unsigned int mask = BIT(bits) - 1;
	u64 key = ((unsigned long)slab ^ s->order_secret) * GOLDEN_RATIO_64;
	int round;

	key ^= key >> 32;
	for (round = 0; round < SLOB_SHUFFLE_ROUNDS; round++) {
		/* Both steps are reversible within a power of two, which covers over half. */
		if (i <= mask) {
			i = (i * ((u32)key | 1) + (u32)(key >> 16)) & mask;
			i ^= i >> ((bits + 1) / 2);
		}
		/* So that the next round covers the other end. */
		i = slots - 1 - i;
		key = ror64(key, 21);
	}

	/* Makes every slot as likely as any other, at each turn. */
	i += reciprocal_scale(key, slots);
	return i < slots ? i : i - slots;
}
