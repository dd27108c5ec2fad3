// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: making the vectors of slob_extension.h, and filling in the
 * allocation tags. Only for kernels with SLAB_OBJ_EXT: before that, the cgroup
 * code made the vectors itself.
 */

#include <linux/alloc_tag.h>
#include <linux/kmemleak.h>
#include <linux/memcontrol.h>

#include "../internal.h"
#include "obj_ext.h"

/*
 * Profiling gives kmalloc's own slabs vectors. In a kernel without
 * KMALLOC_NO_OBJ_EXT, one of the same class would land in the slab that it
 * describes, and keep it from ever being empty.
 */
static unsigned int slob_vector_length(struct kmem_cache *s, struct slab *page)
{
	unsigned int length = objs_per_slab(s, page);
	unsigned int fits = s->object_size / sizeof(struct slabobj_ext);

	if (IS_ENABLED(CONFIG_MEM_ALLOC_PROFILING) && (s->flags & SLAB_KMALLOC) &&
	    length > fits / 2 && length <= fits)
		return fits + 1;
	return length;
}

int alloc_slab_obj_exts(struct slab *page, struct kmem_cache *s, gfp_t gfp, bool new_slab)
{
	struct slabobj_ext *vector;
	unsigned long word;

	/* Vectors have no vectors, which ends the recursion. Callers do without one. */
	gfp = (gfp & GFP_RECLAIM_MASK & ~__GFP_NOFAIL) | __GFP_NO_OBJ_EXT | __GFP_NOWARN;
	vector = kcalloc_node(slob_vector_length(s, page), sizeof(*vector), gfp, slab_nid(page));
	if (!vector)
		return -ENOMEM;
	/* The only pointer to it has flags in its low bits. */
	kmemleak_not_leak(vector);

	word = (unsigned long)vector;
#ifdef CONFIG_MEMCG
	word |= MEMCG_DATA_OBJEXTS;
#endif
	if (cmpxchg(&page->obj_exts, 0, word))
		kfree(vector);	/* another object of the page was first */
	return 0;
}

#ifdef CONFIG_MEM_ALLOC_PROFILING
void slob_tag_alloc(struct kmem_cache *s, void *object, gfp_t gfp)
{
	struct slab *page = virt_to_slab(object);

	if (!mem_alloc_profiling_enabled() || (gfp & __GFP_NO_OBJ_EXT) ||
	    (s->flags & (SLAB_NO_OBJ_EXT | SLAB_NOLEAKTRACE)))
		return;
	/* The first descriptors are made before the caches that vectors come from. */
	if (slab_state < UP)
		return;
	if (slab_obj_exts(page) || !alloc_slab_obj_exts(page, s, gfp, false))
		alloc_tag_add(&slab_obj_exts(page)[obj_to_index(s, page, object)].ref,
			      current->alloc_tag, s->size);
}

/* Profiling may have been switched on or off since @object was allocated. */
void slob_tag_free(struct kmem_cache *s, struct slab *page, void *object)
{
	struct slabobj_ext *record = slab_obj_exts(page);

	if (!record)
		return;
	record += obj_to_index(s, page, object);
	if (record->ref.ct)
		alloc_tag_sub(&record->ref, s->size);
}
#endif
