// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: making the vectors of obj_ext.h, and filling in the
 * allocation tags. Only for kernels with SLAB_OBJ_EXT: before that, the cgroup
 * code made the vectors itself.
 */

#include <linux/alloc_tag.h>
#include <linux/kmemleak.h>
#include <linux/memcontrol.h>

#include "hooks.h"

#ifdef CONFIG_MEMCG
#define SLOB_OBJ_EXTS_MARK	MEMCG_DATA_OBJEXTS
#else
#define SLOB_OBJ_EXTS_MARK	0
#endif

/*
 * Profiling gives kmalloc's own slabs vectors. In a kernel without
 * KMALLOC_NO_OBJ_EXT, a vector of the same size class would land in the slab that
 * it describes, and keep it from ever being empty. So ask for a longer one.
 */
static unsigned int slob_obj_exts_length(struct kmem_cache *s, struct slab *slab)
{
	unsigned int length = objs_per_slab(s, slab);
	unsigned int fits = s->object_size / slab_obj_ext_size(slab);

	if (IS_ENABLED(CONFIG_MEM_ALLOC_PROFILING) && (s->flags & SLAB_KMALLOC) &&
	    length > fits / 2 && length <= fits)
		return fits + 1;
	return length;
}

static int slob_make_obj_exts(struct slab *slab, struct kmem_cache *s, gfp_t gfp,
			      unsigned int alloc_flags)
{
	size_t bytes = slob_obj_exts_length(s, slab) * slab_obj_ext_size(slab);
	bool nolock = alloc_flags & SLAB_ALLOC_NOLOCK;
	struct kmem_cache *unpadded = NULL;
	void *obj_exts;

	/* Vectors have no vectors, which ends the recursion. Callers do without one. */
	gfp = (gfp & GFP_RECLAIM_MASK & ~__GFP_NOFAIL) | __GFP_ZERO | __GFP_NOWARN;
	/* Profiling would give an object of an unpadded class a vector in turn. */
	if (!IS_ENABLED(CONFIG_MEM_ALLOC_PROFILING) && !nolock)
		unpadded = slob_unpadded_class(bytes, gfp);
	if (unpadded)
		obj_exts = kmem_cache_alloc_node(unpadded, gfp, slab_nid(slab));
	else
		obj_exts = kmalloc_flags(bytes, gfp | SLOB_GFP_NO_OBJ_EXT,
					 alloc_flags | SLAB_ALLOC_NO_OBJ_EXT, slab_nid(slab));
	if (!obj_exts)
		return -ENOMEM;
	/* The only pointer to the vector has flags in its low bits, so kmemleak would miss it. */
	if (!nolock)
		kmemleak_not_leak(obj_exts);

	if (!cmpxchg(&slab->obj_exts, 0, (unsigned long)obj_exts | SLOB_OBJ_EXTS_MARK))
		return 0;
	/* The allocation of another object in @slab was first. */
	if (nolock)
		kfree_nolock(obj_exts);
	else
		slob_free_vector(obj_exts);
	return 0;
}

#ifdef SLAB_LACKS_ALLOC_FLAGS
int alloc_slab_obj_exts(struct slab *slab, struct kmem_cache *s, gfp_t gfp, bool new_slab)
{
	return slob_make_obj_exts(slab, s, gfp, slob_alloc_flags(gfp));
}
#else
int alloc_slab_obj_exts(struct slab *slab, struct kmem_cache *s, gfp_t gfp,
			unsigned int alloc_flags)
{
	return slob_make_obj_exts(slab, s, gfp, alloc_flags);
}
#endif

#ifdef CONFIG_MEM_ALLOC_PROFILING
#ifdef SLAB_OBJ_EXT_IS_FIXED
void __init slob_tags_init(void)
{
}

#define slab_obj_ext_has_codetag()	true
#else
DEFINE_STATIC_KEY_MAYBE(CONFIG_MEM_ALLOC_PROFILING_ENABLED_BY_DEFAULT,
			slab_obj_ext_has_codetag_key);

/**
 * slob_tags_init() - give every record room for a tag, unless profiling can never be turned on
 *
 * Context: Early boot, before the first vector is made.
 */
void __init slob_tags_init(void)
{
	if (mem_alloc_profiling_permanently_disabled())
		static_branch_disable(&slab_obj_ext_has_codetag_key);
	else
		static_branch_enable(&slab_obj_ext_has_codetag_key);
}
#endif

/**
 * slob_tag_alloc() - count an object against the call site that allocated it
 * @s: its cache
 * @object: the object
 * @gfp: the caller's flags, with which a missing vector is allocated
 * @alloc_flags: SLAB_ALLOC_NOLOCK if that must not wait for a lock
 *
 * Context: The allocation hook. Sleeps if @gfp allows it.
 */
void slob_tag_alloc(struct kmem_cache *s, void *object, gfp_t gfp, unsigned int alloc_flags)
{
	struct slab *slab = virt_to_slab(object);

	if (!mem_alloc_profiling_enabled() || (gfp & SLOB_GFP_NO_OBJ_EXT) ||
	    (s->flags & (SLAB_NO_OBJ_EXT | SLAB_NOLEAKTRACE)))
		return;
	/* The first struct kmem_caches are made before the caches that vectors come from. */
	if (slab_state < UP)
		return;
	/* A page of KFENCE serves one cache after another, whose records differ in size. */
	if (!slab_obj_exts(slab) &&
	    (is_kfence_address(object) || slob_make_obj_exts(slab, s, gfp, alloc_flags)))
		return;
	alloc_tag_add(slab_obj_ext_codetag_ref(slab, slob_obj_ext(s, slab, object)),
		      current->alloc_tag, s->size);
}

/**
 * slob_tag_free() - take an object off the count of its call site, if it is on one
 * @s: its cache
 * @slab: its slab
 * @object: the object
 *
 * Profiling may have been switched on or off since @object was allocated.
 *
 * Context: The free hook.
 */
void slob_tag_free(struct kmem_cache *s, struct slab *slab, void *object)
{
	union codetag_ref *ref;

	if (!slab_obj_exts(slab) || !slab_obj_ext_has_codetag())
		return;
	ref = slab_obj_ext_codetag_ref(slab, slob_obj_ext(s, slab, object));
	if (ref->ct)
		alloc_tag_sub(ref, s->size);
}
#endif
