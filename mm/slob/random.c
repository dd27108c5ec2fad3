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
#include <linux/random.h>

#include "hooks.h"

#define SLOB_SHUFFLE_ROUNDS	4

/**
 * slob_random_init_cache() - draw the secret that a cache's slabs are shuffled with
 * @s: the cache
 *
 * Context: The cache has no slab yet.
 */
void slob_random_init_cache(struct kmem_cache *s)
{
	s->order_secret = get_random_u64();
}

/**
 * slob_shuffle() - permute the numbers of a slab's slots
 * @s: the cache
 * @desc: the slab's descriptor
 * @i: a number below the slab's count of slots
 *
 * Context: Any, while the slab cannot go away. Takes constant time.
 * Return: Another such number, which no other @i gives.
 */
unsigned int slob_shuffle(const struct kmem_cache *s, const struct slob_desc *desc, unsigned int i)
{
	unsigned int slots = slob_slots(desc), bits = __fls(slots);
	unsigned int mask = BIT(bits) - 1;
	u64 key = ((unsigned long)desc ^ s->order_secret) * GOLDEN_RATIO_64;
	int round;

	key ^= key >> 32;
	for (round = 0; round < SLOB_SHUFFLE_ROUNDS; round++) {
		/* Both steps are reversible below a power of two: over half of the slots. */
		if (i <= mask) {
			i = (i * ((u32)key | 1) + (u32)(key >> 16)) & mask;
			i ^= i >> ((bits + 1) / 2);
		}
		/* Mirror the numbers, so that the next round mixes those that this one left. */
		i = slots - 1 - i;
		key = ror64(key, 21);
	}

	/* A keyed rotation makes every slot as likely as any other, at each turn. */
	i += reciprocal_scale(key, slots);
	return i < slots ? i : i - slots;
}
