// SPDX-License-Identifier: GPL-2.0
/* Segregated SLOB: laying out, describing and ending a cache. Common code decides on merging. */

#include <linux/nodemask.h>
#include <linux/spinlock.h>

#include "hooks.h"

/*
 * Slabs have no header, and slot n is at n * size. So every slot is aligned to
 * the largest power of two that divides the size, which both kmalloc() and
 * cache merging rely on.
 */
static void slob_lay_out_slot(struct kmem_cache *s, int link_offset)
{
	unsigned int end = ALIGN(s->object_size, sizeof(void *));
	bool type_safe = s->flags & SLAB_TYPESAFE_BY_RCU;
	bool debugged = slob_is_debugged(s);

	if (s->ctor || (type_safe && link_offset == SLOB_LINK_ANYWHERE) ||
	    (debugged && !IS_ENABLED(CONFIG_KASAN))) {
		/* The object's contents have to outlive a free, so the link goes behind them. */
		s->inuse = end;
		if (slob_left_pad(s))
			end += sizeof(void *);	/* the red zone on the right */
		link_offset = end;
		end += sizeof(void *);
	} else {
		/* Merging can raise object_size up to the size, and ksize() must not move. */
		s->inuse = ALIGN(end, s->align);
		/*
		 * The middle is furthest from a neighbour that overruns or underruns.
		 * KASAN needs all but the first word to say who freed the object.
		 */
		if (link_offset == SLOB_LINK_ANYWHERE)
			link_offset = IS_ENABLED(CONFIG_KASAN) ? 0 :
				      ALIGN_DOWN(end / 2, sizeof(void *));
	}
	s->link_offset = link_offset;

	kasan_cache_create(s, &end, &s->flags);
	if (debugged)
		end = slob_debug_lay_out(s, end);
	s->size = slob_left_pad(s) + ALIGN(end, s->align);

	/* A debugger watches the padding, so ksize() must not offer it to the user. */
	if (debugged || IS_ENABLED(CONFIG_KASAN))
		s->inuse = s->object_size;
	/* A kmalloc cache can be smaller than its alignment. Its padding is usable too. */
	if (s->flags & SLAB_KMALLOC)
		s->object_size = s->inuse;
}

/*
 * The smallest order that holds a slot, or order 1 if that avoids a large unused tail.
 * Not so for kmalloc, whose users may count on a small block lying within one page.
 */
static unsigned int slob_choose_order(const struct kmem_cache *s)
{
	if (s->size > PAGE_SIZE || (s->flags & SLAB_KMALLOC))
		return get_order(s->size);
	return slob_wants_two_pages(s->size);
}

/**
 * slob_cache_flags() - add the flags that the allocator wants a cache to have
 * @flags: those that its creator gave
 * @name: its name, or NULL
 *
 * Context: Any.
 * Return: The cache's flags.
 */
slab_flags_t slob_cache_flags(slab_flags_t flags, const char *name)
{
	if (slob_must_not_merge(name))
		flags |= SLOB_NO_MERGE;
	return slob_debug_flags(flags, name);
}

/**
 * slob_init_cache() - lay out a new cache
 * @s: the cache, zeroed but for its name, object_size, align, ctor and user window
 * @flags: the flags that its creator gave
 * @link_offset: where in an object the creator wants the link, or SLOB_LINK_ANYWHERE
 *
 * Context: slab_mutex held, or early boot.
 * Return: 0, or -EINVAL if no slab could hold an object.
 */
int slob_init_cache(struct kmem_cache *s, slab_flags_t flags, int link_offset)
{
	int nid;

	if (!s->object_size || s->object_size > KMALLOC_MAX_SIZE ||
	    s->align > KMALLOC_MAX_SIZE)
		return -EINVAL;

	s->flags = slob_cache_flags(flags, s->name);
	if (slob_is_debugged(s))
		slob_debug_check_size(s);
	slob_lay_out_slot(s, link_offset);
	if (s->size > KMALLOC_MAX_SIZE)
		return -EINVAL;
	s->order = slob_choose_order(s);
	slob_init_division(s);
	if (slab_want_init_on_alloc(0, s) || slab_want_init_on_free(s))
		s->inits_objects = __GFP_ZERO;
	slob_stacks_init_cache(s);
	slob_init_sharing(s);
	slob_usercopy_init_cache(s);
	slob_hardened_init_cache(s);
	slob_random_init_cache(s);
	slob_record_cache(s);

#ifdef CONFIG_NUMA
	s->node = (void *)s + slob_cache_bytes();
#endif
	/* Offline nodes too, so that memory hotplug has nothing to set up. */
	for (nid = 0; nid < nr_node_ids; nid++) {
		struct slob_node *n = slob_node(s, nid);

		raw_spin_lock_init(&n->lock);
		INIT_LIST_HEAD(&n->partial);
		INIT_LIST_HEAD(&n->reserve);
	}
	return 0;
}

static bool slob_has_slabs(struct kmem_cache *s)
{
	bool found = false;
	int nid;

	for (nid = 0; nid < nr_node_ids; nid++) {
		struct slob_node *n = slob_node(s, nid);
		unsigned long flags;

		/* This also waits for whoever retired the last slab to let go of the lock. */
		slob_lock(n, flags);
		found |= n->nr_slabs > 0;
		slob_unlock(n, flags);
	}
	return found;
}

#ifdef CONFIG_KASAN
bool __kmem_cache_empty(struct kmem_cache *s)
{
	return !slob_has_slabs(s);
}
#endif

/* Returns non-zero if slabs remain, which means that objects are live. */
int __kmem_cache_shrink(struct kmem_cache *s)
{
	slob_drain(s, false);
	return slob_has_slabs(s);
}

/* A cache that is still busy stays whole, so that late frees work. */
int __kmem_cache_shutdown(struct kmem_cache *s)
{
	int busy = __kmem_cache_shrink(s);

	/* A free that ended during the first pass may have opened a stack for this cache. */
	if (!busy)
		return __kmem_cache_shrink(s);
	if (slob_is_debugged(s))
		slob_debug_list_live(s);
	return busy;
}

/* A cache owns nothing outside its struct kmem_cache. */
void __kmem_cache_release(struct kmem_cache *s)
{
}

#ifdef CONFIG_PRINTK
/* @object may point anywhere in @slab, and need not be live. */
void __kmem_obj_info(struct kmem_obj_info *info, void *object, struct slab *slab)
{
	struct kmem_cache *s = READ_ONCE(slab->slab_cache);

	info->kp_ptr = object;
	info->kp_slab = slab;
	info->kp_slab_cache = s;
	/*
	 * Lockless and best effort, as the caller holds no object. NULL means that the pages
	 * are being freed. If they have been reused, @s is not a cache and the report may fault.
	 */
	if (!s)
		return;

	if (s == slob_shared) {
		slob_small_info(info, slab);
		return;
	}

	info->kp_objp = slob_object_around(s, slab_address(slab), slab_size(slab), object);
	if (slob_is_debugged(s))
		slob_debug_info(info);
}
#endif

#ifdef CONFIG_SLOB_SHARING
/**
 * slob_create_boot_cache() - create a cache that nothing merges with, or panic
 * @name: its name; NULL counts as a failure to allocate that
 * @size: the size of its objects, all of which may be copied to and from users
 * @flags: SLAB_* flags
 *
 * Context: Early boot.
 * Return: The cache.
 */
struct kmem_cache * __init slob_create_boot_cache(const char *name, unsigned int size,
						  slab_flags_t flags)
{
	struct kmem_cache *s = kmem_cache_zalloc(kmem_cache, GFP_NOWAIT);

	if (!s || !name)
		panic("SLOB: no memory for a cache of %u bytes\n", size);
	create_boot_cache(s, name, size, flags, 0, size);
	list_add(&s->list, &slab_caches);
	return s;
}

/**
 * slob_create_shared_cache() - turn sharing on, by creating the owner of the shared pages
 *
 * Context: Early boot, before the kmalloc caches are created.
 */
void __init slob_create_shared_cache(void)
{
	slob_shared = slob_create_boot_cache("slob-shared", SLOB_GRANULE,
					     SLAB_NO_USER_FLAGS | SLAB_MAY_ACCOUNT);
	/* Its objects are granules, whatever alignment the architecture gives real ones. */
	slob_shared->size = SLOB_GRANULE;
	/* The cache of caches was laid out while sharing was still off. */
	slob_init_sharing(kmem_cache);
}
#endif
