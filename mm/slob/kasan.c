// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: generic KASAN, which takes freed objects into quarantine and
 * gives them back later.
 */

#include <linux/kasan.h>
#include <linux/rcupdate.h>

#include "slob.h"
#include "hooks.h"

/* A report may read the record of a slot that has never been used. */
void slob_kasan_new_slab(struct kmem_cache *s, struct slab *page)
{
	int slot;

	kasan_poison_slab(page);
	for (slot = 0; slot < objs_per_slab(s, page); slot++) {
		void *object = slab_address(page) + slot * s->size;

		/* Only the modes with tags would return another pointer. */
		WARN_ON_ONCE(kasan_init_slab_obj(s, object) != object);
	}
}

#ifdef CONFIG_SLUB_RCU_DEBUG
struct slob_delayed_free {
	struct rcu_head rcu;
	void *object;
};

static void slob_end_delay(struct rcu_head *rcu)
{
	struct slob_delayed_free *delayed = container_of(rcu, struct slob_delayed_free, rcu);
	void *object = delayed->object;
	struct kmem_cache *s = virt_to_slab(object)->slab_cache;

	kfree(delayed);
	if (!slob_kasan_refuses(s, object) && !slob_kasan_quarantine(s, object, false))
		___cache_free(s, object, _THIS_IP_);
}

/* Once its readers are gone, a type-safe object can be poisoned like any other. */
static bool slob_delay_free(void *object)
{
	struct slob_delayed_free *delayed = kmalloc(sizeof(*delayed), GFP_NOWAIT | __GFP_NOWARN);

	if (!delayed)
		return false;
	delayed->object = object;
	kasan_record_aux_stack_noalloc(object);
	call_rcu(&delayed->rcu, slob_end_delay);
	return true;
}
#else
static bool slob_delay_free(void *object)
{
	return false;
}
#endif

/* If this returns true, @object comes back through ___cache_free() or never. */
bool slob_kasan_keeps(struct kmem_cache *s, void *object)
{
	bool has_readers = s->flags & SLAB_TYPESAFE_BY_RCU;

	if (slob_kasan_refuses(s, object) || (has_readers && slob_delay_free(object)))
		return true;
	slob_wipe(s, object);
	return slob_kasan_quarantine(s, object, has_readers);
}

void ___cache_free(struct kmem_cache *s, void *object, unsigned long caller)
{
	if (!slob_is_debugged(s) || slob_debug_free(s, object))
		slob_free_unhooked(object);
}

bool __kmem_cache_empty(struct kmem_cache *s)
{
	return !slob_has_slabs(s);
}
