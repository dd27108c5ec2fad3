// SPDX-License-Identifier: GPL-2.0
/* Segregated SLOB: blocks from kmalloc() if that is easy, and otherwise from vmalloc(). */

#include <linux/export.h>
#include <linux/rcupdate.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "slob.h"

/* The flags with which to ask for contiguous pages, when vmalloc() would do as well. */
static gfp_t slob_contiguous_gfp(gfp_t gfp)
{
	gfp_t effort = __GFP_NOFAIL;

	/* __GFP_RETRY_MAYFAIL is how a caller says that contiguous pages are worth reclaim. */
	if (!(gfp & __GFP_RETRY_MAYFAIL))
		effort |= __GFP_DIRECT_RECLAIM;
	return (gfp & ~effort) | __GFP_NOWARN;
}

void *__kvmalloc_node_noprof(DECL_KMALLOC_PARAMS(size, buckets, token), unsigned long align,
			     gfp_t gfp, int node)
{
	/* For one page or less, vmalloc() would need all that kmalloc() does. */
	bool has_fallback = size > PAGE_SIZE;
	size_t padded = slob_padded_size(size, align);
	void *block;

	block = __kmalloc_node_track_caller_noprof(PASS_KMALLOC_PARAMS(padded, buckets, token),
						   has_fallback ? slob_contiguous_gfp(gfp) : gfp,
						   node, _RET_IP_);
	if (block || !has_fallback || !slob_vmalloc_takes(gfp))
		return block;
	/* Such a size comes from an overflow or from a user. */
	if (unlikely(size > INT_MAX)) {
		WARN_ON_ONCE(!(gfp & __GFP_NOWARN));
		return NULL;
	}
	/* Mapping huge pages may sleep. */
	return __vmalloc_node_range_noprof(size, align, VMALLOC_START, VMALLOC_END, gfp,
					   PAGE_KERNEL,
					   gfpflags_allow_blocking(gfp) ? VM_ALLOW_HUGE_VMAP : 0,
					   node, (void *)_RET_IP_);
}
EXPORT_SYMBOL(__kvmalloc_node_noprof);

static __always_inline void slob_kvfree(const void *block, void (*unmap)(const void *block))
{
	if (is_vmalloc_addr(block))
		unmap(block);
	else
		kfree(block);
}

void kvfree(const void *block)
{
	slob_kvfree(block, vfree);
}
EXPORT_SYMBOL(kvfree);

#ifndef SLAB_LACKS_KVFREE_ATOMIC
void kvfree_atomic(const void *block)
{
	slob_kvfree(block, vfree_atomic);
}
EXPORT_SYMBOL(kvfree_atomic);
#endif

void kvfree_sensitive(const void *block, size_t length)
{
	if (ZERO_OR_NULL_PTR(block))
		return;
	memzero_explicit((void *)block, length);
	kvfree(block);
}
EXPORT_SYMBOL(kvfree_sensitive);

/**
 * kvmalloc_obj_start_addr() - find the block that was passed to kvfree_rcu()
 * @head: the RCU head in the block, which kvfree_rcu() allows only in its first 4096 bytes
 *
 * Context: Any.
 * Return: The start of the block.
 */
void *kvmalloc_obj_start_addr(void *head)
{
	struct slab *slab = is_vmalloc_addr(head) ? NULL : virt_to_slab(head);
	struct kmem_cache *s;

	/* A block that is in no slab starts with a page. */
	return slab ? slob_object_at(slab, head, &s) : head - offset_in_page(head);
}

#ifndef CONFIG_KVFREE_RCU_BATCHED
void kvfree_rcu_cb(struct rcu_head *head)
{
	kvfree(kvmalloc_obj_start_addr(head));
}
#endif
