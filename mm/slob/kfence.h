/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: letting KFENCE serve a sample of the allocations from its own pool. */
#ifndef MM_SLOB_KFENCE_H
#define MM_SLOB_KFENCE_H

#include <linux/kfence.h>

static __always_inline void slob_call_set_request(struct slob_call *call, size_t request)
{
	call->request = request;
}

/* Returns NULL, or now and then an object that is constructed and zeroed as needed. */
static __always_inline void *slob_kfence_hook(struct kmem_cache *s, gfp_t gfp,
					      struct slob_call call)
{
	return kfence_alloc(s, call.request, gfp);
}

#endif /* MM_SLOB_KFENCE_H */
