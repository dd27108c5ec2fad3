// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: the bulk calls. What does not go to or from this CPU's stack in a run
 * takes the way of a single call.
 */

#include <linux/export.h>

#include "alloc.h"

#ifdef CONFIG_SLOB_DEPOT
#include "bulk.h"
#else
#define slob_has_runs(...)	false
#define slob_alloc_run(...)	0
#define slob_free_run(...)	0
#endif

/* @s may be NULL, and then @objects may mix caches and large kmalloc blocks. */
void kmem_cache_free_bulk(struct kmem_cache *s, size_t count, void **objects)
{
	bool has_runs = slob_has_runs(s);

	while (count) {
		size_t freed = has_runs ? slob_free_run(s, count, objects) : 0;
		struct slab *slab;
		void *object;

		count -= freed;
		if (freed)
			continue;
		object = objects[--count];
		if (!s || !object || slob_check_cache(s, object, &slab))
			slob_free_any(object);
	}
}
EXPORT_SYMBOL(kmem_cache_free_bulk);

SLOB_BULK_RESULT kmem_cache_alloc_bulk_noprof(struct kmem_cache *s, gfp_t gfp, size_t count,
					      void **objects)
{
	struct slob_call call = slob_call(s->object_size, NULL);
	size_t done = 0;

	while (done < count) {
		objects[done] = slob_alloc_fast(s, gfp, NUMA_NO_NODE, call);
		if (unlikely(!objects[done])) {
			kmem_cache_free_bulk(s, done, objects);
			return 0;
		}
		slob_record_alloc(s, objects[done++], 0);
		done += slob_alloc_run(s, gfp, call, count - done, objects + done);
	}
	return count;
}
EXPORT_SYMBOL(kmem_cache_alloc_bulk_noprof);
