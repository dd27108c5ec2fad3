// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: the bulk calls. They take a lock once for many objects, and
 * so have no need of the per-CPU front. A kernel without SMP has no lock to
 * save, and gets plain loops, which are smaller.
 */

#include <linux/export.h>
#include <linux/topology.h>

#include "node.h"

/*
 * Free the last of @count @objects, which is in @slab, together with those before
 * it that are in the same slab. Returns how many are left.
 */
static __always_inline size_t slob_free_neighbours(struct slab *slab, void **objects, size_t count)
{
	void *last = objects[--count], *first = last;
	struct slob_desc *desc = slob_desc_of(slab, last);
	unsigned long start = PAGE_ALIGN_DOWN((unsigned long)last);
	struct kmem_cache *s = desc->slab_cache;
	size_t bytes = PAGE_SIZE;
	unsigned int linked = 1;

	if (!slob_free_hook(s, slab, last, true))
		return count;
	slob_set_link(s, last, NULL);

	if (slob_is_shared(slab))
		slob_small_span(desc, &start, &bytes);
	while (count && (unsigned long)objects[count - 1] - start < bytes) {
		void *object = objects[--count];

		/*
		 * Without 64-bit hardened links, the free hook only compares @object with
		 * the head of the slab's freelist, which this batch has not reached yet.
		 */
		if (slob_is_checked(s) && unlikely(object == first)) {
			slob_report(s, object, "double free");
		} else if (slob_free_hook(s, slab, object, true)) {
			slob_set_link(s, object, first);
			first = object;
			linked++;
		}
	}
	slob_free_run(slab, desc, first, last, linked);
	return count;
}

/* @s may be NULL, and then @objects may mix caches and large kmalloc blocks. */
void kmem_cache_free_bulk(struct kmem_cache *s, size_t count, void **objects)
{
	while (count) {
		void *object = objects[count - 1];
		struct slab *slab = ZERO_OR_NULL_PTR(object) ? NULL : virt_to_slab(object);

		if (s && object && !slob_check_cache(s, slab, object))
			count--;
		else if (IS_ENABLED(CONFIG_SMP) && slab)
			count = slob_free_neighbours(slab, objects, count);
		else
			slob_free_any(objects[--count]);
	}
}
EXPORT_SYMBOL(kmem_cache_free_bulk);

#if defined(CONFIG_SMP) || defined(CONFIG_SLOB_EXTENDED_API)
/**
 * slob_take_many() - take several slots from one slab, and construct them
 * @s: the cache
 * @gfp: the caller's flags
 * @slots: gets the objects, which have not been through the hooks
 * @most: how many to take at most
 *
 * Context: No allocator lock held. Sleeps if @gfp allows it.
 * Return: How many it took, up to SLOB_BULK_BATCH; 0 for want of memory.
 */
unsigned int slob_take_many(struct kmem_cache *s, gfp_t gfp, void **slots, size_t most)
{
	struct slob_node *n = slob_node(s, numa_mem_id());
	unsigned int taken = 0, fresh, left;
	struct slob_desc *desc;
	bool damaged = false;
	unsigned long flags;
	void *first = NULL, *next;

	slob_lock(n, flags);
	if (list_empty(&n->partial)) {
		slob_unlock(n, flags);
		slots[0] = slob_alloc_slow(s, gfp, NUMA_NO_NODE);
		return slots[0] ? 1 : 0;
	}

	most = min_t(size_t, most, SLOB_BULK_BATCH);
	desc = list_first_entry(&n->partial, struct slob_desc, slab_list);
	next = desc->freelist;
	while (next && taken < most) {
		slots[taken++] = next;
		next = slob_follow_link(s, next, &damaged);
	}
	desc->freelist = next;

	left = desc->fresh;
	fresh = min_t(unsigned int, left, most - taken);
	if (fresh) {
		first = slob_first_slot(desc);
		desc->fresh = left - fresh;
	}
	slob_count_taken(n, desc, taken + fresh);
	if (slob_is_full(desc))
		list_del(&desc->slab_list);
	slob_unlock(n, flags);

	if (unlikely(damaged))
		slob_report(s, slots[taken - 1], "damaged free link");
	while (fresh--)
		slots[taken++] = slob_first_use(s, first + slob_fresh_offset(s, desc, --left));
	return taken;
}
#endif

/* Returns how many of @objects it has allocated. */
static size_t slob_alloc_in_batches(struct kmem_cache *s, gfp_t gfp, size_t count, void **objects)
{
	struct slob_call call = slob_call(s->object_size, NULL);
	size_t done, taken = 0;	/* objects[done] to objects[taken - 1] still need the hooks */

	for (done = 0; done < count; done++) {
		struct obj_cgroup *objcg = NULL;
		void *object = NULL;

		if (unlikely(!slob_pre_alloc_hook(s, gfp, call, &objcg)))
			break;
		if (unlikely(done == taken)) {
			object = slob_kfence_hook(s, gfp, call);
			taken += object ? 1 : slob_take_many(s, gfp, objects + done, count - done);
			if (unlikely(done == taken)) {
				slob_post_alloc_hook(s, NULL, gfp, call, objcg);
				break;
			}
		}
		if (!object)
			object = slob_slot_hook(s, objects[done], gfp);
		objects[done] = slob_post_alloc_hook(s, object, gfp, call, objcg);
		if (IS_ENABLED(CONFIG_MEMCG) && unlikely(!objects[done]))
			break;
		slob_record_alloc(s, objects[done], 0);
	}

	/* After a failure, give back the rest. A failed charge has freed its own object. */
	while (taken > done && objects[--taken])
		slob_free_unhooked(objects[taken]);
	return done;
}

static size_t slob_alloc_singly(struct kmem_cache *s, gfp_t gfp, size_t count, void **objects)
{
	size_t done;

	for (done = 0; done < count; done++) {
		objects[done] = slob_alloc(s, gfp, NUMA_NO_NODE, slob_call(s->object_size, NULL));
		if (!objects[done])
			break;
		slob_record_alloc(s, objects[done], 0);
	}
	return done;
}

SLOB_BULK_RESULT kmem_cache_alloc_bulk_noprof(struct kmem_cache *s, gfp_t gfp, size_t count,
					      void **objects)
{
	size_t done = IS_ENABLED(CONFIG_SMP) ? slob_alloc_in_batches(s, gfp, count, objects) :
					       slob_alloc_singly(s, gfp, count, objects);

	if (likely(done == count))
		return count;
	kmem_cache_free_bulk(s, done, objects);
	return 0;
}
EXPORT_SYMBOL(kmem_cache_alloc_bulk_noprof);
