// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: making the vectors of obj_ext.h, and filling in the
 * allocation tags. Only for kernels with SLAB_OBJ_EXT: before that, the cgroup
 * code made the vectors itself.
 */

#include <linux/alloc_tag.h>
#include <linux/kmemleak.h>
#include <linux/memcontrol.h>

#include "../internal.h"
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
	unsigned int fits = s->object_size / sizeof(struct slabobj_ext);

	if (IS_ENABLED(CONFIG_MEM_ALLOC_PROFILING) && (s->flags & SLAB_KMALLOC) &&
	    length > fits / 2 && length <= fits)
		return fits + 1;
	return length;
}

int alloc_slab_obj_exts(struct slab *slab, struct kmem_cache *s, gfp_t gfp, bool new_slab)
{
	struct slabobj_ext *obj_exts;

	/* Vectors have no vectors, which ends the recursion. Callers do without one. */
	gfp = (gfp & GFP_RECLAIM_MASK & ~__GFP_NOFAIL) | __GFP_NO_OBJ_EXT | __GFP_NOWARN;
	obj_exts = kcalloc_node(slob_obj_exts_length(s, slab), sizeof(*obj_exts), gfp,
				slab_nid(slab));
	if (!obj_exts)
		return -ENOMEM;
	/* The only pointer to the vector has flags in its low bits, so kmemleak would miss it. */
	kmemleak_not_leak(obj_exts);

	if (cmpxchg(&slab->obj_exts, 0, (unsigned long)obj_exts | SLOB_OBJ_EXTS_MARK))
		kfree(obj_exts);	/* the allocation of another object in @slab was first */
	return 0;
}

#ifdef CONFIG_MEM_ALLOC_PROFILING
/**
 * slob_tag_alloc() - count an object against the call site that allocated it
 * @s: its cache
 * @object: the object
 * @gfp: the caller's flags, with which a missing vector is allocated
 *
 * Context: The allocation hook. Sleeps if @gfp allows it.
 */
void slob_tag_alloc(struct kmem_cache *s, void *object, gfp_t gfp)
{
	struct slab *slab = virt_to_slab(object);

	if (!mem_alloc_profiling_enabled() || (gfp & __GFP_NO_OBJ_EXT) ||
	    (s->flags & (SLAB_NO_OBJ_EXT | SLAB_NOLEAKTRACE)))
		return;
	/* The first struct kmem_caches are made before the caches that vectors come from. */
	if (slab_state < UP)
		return;
	if (slab_obj_exts(slab) || !alloc_slab_obj_exts(slab, s, gfp, false))
		alloc_tag_add(&slab_obj_exts(slab)[obj_to_index(s, slab, object)].ref,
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
	struct slabobj_ext *record = slab_obj_exts(slab);

	if (!record)
		return;
	record += obj_to_index(s, slab, object);
	if (record->ref.ct)
		alloc_tag_sub(&record->ref, s->size);
}
#endif
