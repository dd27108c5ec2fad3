/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: the forms that the calls of SLOB_EXTENDED_API have in different kernels. */
#ifndef MM_SLOB_COMPAT_EXTENDED_API_H
#define MM_SLOB_COMPAT_EXTENDED_API_H

#ifndef kmalloc_nolock_noprof
#define _kmalloc_nolock_noprof	kmalloc_nolock_noprof
#endif

#ifdef SLAB_SAYS_DEFER_FREE_BARRIER
#define deferred_work_barrier	defer_free_barrier
#endif

#ifndef SLAB_FREE_DEFAULT
#define __kfree_rcu_sheaf(s, object, ...)	__kfree_rcu_sheaf(s, object)
#endif

/* Whether vmalloc() can serve a request with these flags. */
static inline bool slob_vmalloc_takes(gfp_t gfp)
{
#ifdef SLAB_VMALLOC_ALWAYS_BLOCKS
	return gfpflags_allow_blocking(gfp);
#else
	return true;
#endif
}

#endif /* MM_SLOB_COMPAT_EXTENDED_API_H */
