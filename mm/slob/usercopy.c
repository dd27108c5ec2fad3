// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: HARDENED_USERCOPY. A copy has to stay within the window that
 * the cache allows in each of its objects.
 */

#include <linux/kfence.h>
#include <linux/uaccess.h>

#include "slob.h"

void __check_heap_object(const void *ptr, unsigned long n, const struct slab *slab, bool to_user)
{
	struct kmem_cache *s = slab->slab_cache;
	unsigned long offset;
	const void *object;

	if (is_kfence_address(ptr))
		object = kfence_object_start(ptr);
	else if (slob_is_shared(slab))
		object = slob_small_object(slab, ptr, &s);
	else
		object = slob_object_around(s, slab_address(slab), slab_size(slab), ptr);
	if (unlikely(!object))
		usercopy_abort("SLOB padding", s->name, to_user, offset_in_page(ptr), n);

	/* For an address before the window, this wraps around to a huge offset. */
	offset = ptr - object - s->useroffset;
	if (unlikely(offset > s->usersize || n > s->usersize - offset))
		usercopy_abort("SLOB object", s->name, to_user, ptr - object, n);
}
