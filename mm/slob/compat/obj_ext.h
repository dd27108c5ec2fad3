/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: the forms that a slab's vector has in different kernels with SLAB_OBJ_EXT. */
#ifndef MM_SLOB_COMPAT_OBJ_EXT_H
#define MM_SLOB_COMPAT_OBJ_EXT_H

#ifdef SLAB_OBJ_EXTS_ARE_ARRAYS
#define slab_obj_ext(s, slab, exts, object)	((exts) + obj_to_index(s, slab, object))
#endif

#ifdef SLAB_OBJ_EXT_TAKES_INDEX
static inline struct slabobj_ext *slob_obj_ext_by_index(struct kmem_cache *s, struct slab *slab,
							unsigned long exts, void *object)
{
	return slab_obj_ext(slab, exts, obj_to_index(s, slab, object));
}

#define slab_obj_ext	slob_obj_ext_by_index
#endif

/* Every record has a member for each option, whatever its cache needs. */
#ifdef SLAB_OBJ_EXT_IS_FIXED
#define slab_needs_objcg(...)			true
#define slab_obj_ext_size(...)			sizeof(struct slabobj_ext)
#define slab_obj_ext_objcg(slab, record)	((void)(slab), (record)->objcg)
#define slab_obj_ext_codetag_ref(slab, record)	((void)(slab), &(record)->ref)
#endif

/* The gfp flags say what later kernels say with SLAB_ALLOC_*. */
#ifdef SLAB_LACKS_ALLOC_FLAGS
#define SLOB_GFP_NO_OBJ_EXT	__GFP_NO_OBJ_EXT
#define __memcg_slab_post_alloc_hook(s, lru, gfp, alloc_flags, ...) \
	((void)(alloc_flags), __memcg_slab_post_alloc_hook(s, lru, gfp, __VA_ARGS__))

static inline unsigned int slob_alloc_flags(gfp_t gfp)
{
#ifdef CONFIG_SLOB_EXTENDED_API
	if (!gfpflags_allow_spinning(gfp))
		return SLAB_ALLOC_NOLOCK;
#endif
	return SLAB_ALLOC_DEFAULT;
}

static inline void *kmalloc_flags(size_t size, gfp_t gfp, unsigned int alloc_flags, int node)
{
#ifdef CONFIG_SLOB_EXTENDED_API
	if (alloc_flags & SLAB_ALLOC_NOLOCK)
		return slob_kmalloc_nolock(size, PASS_TOKEN_PARAM(), gfp, alloc_flags, node,
					   _RET_IP_);
#endif
	return kmalloc_node(size, gfp, node);
}
#else
#define SLOB_GFP_NO_OBJ_EXT	0
#endif

#ifndef CONFIG_SLOB_EXTENDED_API
#define kfree_nolock		kfree	/* never called: nothing sets SLAB_ALLOC_NOLOCK */
#endif

#endif /* MM_SLOB_COMPAT_OBJ_EXT_H */
