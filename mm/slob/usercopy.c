// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: HARDENED_USERCOPY. A copy has to stay within the window that
 * the cache allows in each of its objects.
 */

#include <linux/kfence.h>
#include <linux/uaccess.h>

#include "slob.h"

void __check_heap_object(const void *ptr, unsigned long n, const struct slab *page, bool to_user)
{
	struct kmem_cache *s = page->slab_cache;
	unsigned long offset;
	const void *object;

	if (is_kfence_address(ptr))
		object = kfence_object_start(ptr);
	else if (slob_is_shared(page))
		object = slob_small_object(page, ptr, &s);
	else
		object = slob_object_around(s, slab_address(page), slab_size(page), ptr);
	if (unlikely(!object))
		usercopy_abort("SLOB padding", s->name, to_user, offset_in_page(ptr), n);

	/* Before the window, this wraps around. */
	offset = ptr - object - s->useroffset;
	if (unlikely(offset > s->usersize || n > s->usersize - offset))
		usercopy_abort("SLOB object", s->name, to_user, ptr - object, n);
}
