// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: HARDENED_USERCOPY. A copy has to stay within the window that
 * the cache allows in each of its objects.
 */

#include <linux/uaccess.h>

#include "slob.h"

void __check_heap_object(const void *ptr, unsigned long n, const struct slab *slab, bool to_user)
{
	struct kmem_cache *s;
	const void *object = slob_object_at(slab, ptr, &s);
	unsigned long offset;

	if (unlikely(!object))
		usercopy_abort("SLOB padding", s->name, to_user, offset_in_page(ptr), n);

	/* For an address before the window, this wraps around to a huge offset. */
	offset = ptr - object - s->useroffset;
	if (unlikely(offset > s->usersize || n > s->usersize - offset))
		usercopy_abort("SLOB object", s->name, to_user, ptr - object, n);
}
