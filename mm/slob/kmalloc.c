// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: the entry points that only one kernel line asks for.
 */

#include <linux/export.h>
#include <linux/init.h>
#include <linux/mm.h>

#include "../internal.h"
#include "slob.h"
#include "hooks.h"

#include <trace/events/kmem.h>

#ifdef SLOB_LINUX_6_12

slab_flags_t kmem_cache_flags(slab_flags_t flags, const char *name)
{
	return slob_cache_flags(flags, name);
}

int do_kmem_cache_create(struct kmem_cache *s, const char *name, unsigned int size,
			 struct kmem_cache_args *args, slab_flags_t flags)
{
	int link_offset = args->use_freeptr_offset ? args->freeptr_offset : SLOB_LINK_ANYWHERE;

	s->name = name;
	s->object_size = size;
	s->align = args->align;
	s->ctor = args->ctor;
#ifdef CONFIG_HARDENED_USERCOPY
	s->useroffset = args->useroffset;
	s->usersize = args->usersize;
#endif
	return slob_init_cache(s, flags, link_offset);
}

/* 6.12 leaves all of kmalloc() to the allocator. */

static void slob_account_large(struct folio *folio, long bytes)
{
	lruvec_stat_mod_folio(folio, NR_SLAB_UNRECLAIMABLE_B, bytes);
}

#ifdef CONFIG_MEMCG
static bool slob_charge_large(struct folio *folio, gfp_t gfp)
{
	bool charged;

	if (folio_memcg_kmem(folio))
		return true;
	/* The statistics go by the cgroup of the folio, which is about to change. */
	slob_account_large(folio, -(long)folio_size(folio));
	charged = !__memcg_kmem_charge_page(folio_page(folio, 0), gfp, folio_order(folio));
	slob_account_large(folio, folio_size(folio));
	return charged;
}

static bool slob_charge_late(void *object, gfp_t gfp)
{
	struct slab *page = virt_to_slab(object);
	struct slabobj_ext *vector;
	struct kmem_cache *s;

	if (!page)
		return slob_charge_large(virt_to_folio(object), gfp);

	s = slab_cache_of(page, object);
	vector = slab_obj_exts(page);
	if (slob_is_never_charged(s) || (vector && vector[obj_to_index(s, page, object)].objcg))
		return true;
	return __memcg_slab_post_alloc_hook(s, NULL, gfp, 1, &object);
}
#endif

bool kmem_cache_charge(void *object, gfp_t gfp)
{
#ifdef CONFIG_MEMCG
	if (memcg_kmem_online())
		return slob_charge_late(object, gfp);
#endif
	return true;
}
EXPORT_SYMBOL(kmem_cache_charge);

static void *slob_kmalloc_large(size_t size, gfp_t gfp, int node, unsigned long caller)
{
	unsigned int order = get_order(size);
	void *block = NULL;
	struct page *page;

	if (unlikely(gfp & GFP_SLAB_BUG_MASK))
		gfp = kmalloc_fix_flags(gfp);

	page = slob_alloc_pages_noprof(gfp | __GFP_COMP, order, node);
	if (page) {
		slob_account_large(page_folio(page), PAGE_SIZE << order);
		block = kasan_kmalloc_large(page_address(page), size, gfp);
		kmemleak_alloc(block, size, 1, gfp);
		slob_usage_alloc_large(block, size);
	}
	trace_kmalloc(caller, block, size, PAGE_SIZE << order, gfp, node);
	return block;
}

void slob_free_large(void *object)
{
	struct folio *folio = virt_to_folio(object);

	kasan_kfree_large(object);
	/* Leak what kmalloc() cannot have returned; it belongs to someone else. */
	if (WARN_ON_ONCE(folio_size(folio) <= KMALLOC_MAX_CACHE_SIZE))
		return;
	if (IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) && !IS_ENABLED(CONFIG_KASAN) &&
	    WARN_ON_ONCE(object != folio_address(folio)))
		return;

	kmemleak_free(object);
	slob_usage_free_large(object);
	slob_account_large(folio, -(long)folio_size(folio));
	folio_put(folio);
}

static __always_inline void *slob_kmalloc_from(struct kmem_cache *s, size_t size, gfp_t gfp,
					       int node, unsigned long caller)
{
	void *object = slob_alloc(s, gfp, node, slob_call(size, NULL));

	object = kasan_kmalloc(s, object, size, gfp);
	slob_kmalloc_hook(s, object, size);
	trace_kmalloc(caller, object, size, s->size, gfp, node);
	return object;
}

static __always_inline void *slob_kmalloc(size_t size, kmem_buckets *buckets, gfp_t gfp,
					  int node, unsigned long caller)
{
	if (unlikely(!size))
		return ZERO_SIZE_PTR;
	if (unlikely(size > KMALLOC_MAX_CACHE_SIZE))
		return slob_kmalloc_large(size, gfp, node, caller);
	return slob_kmalloc_from(kmalloc_slab(size, buckets, gfp, caller), size, gfp, node, caller);
}

void *__kmalloc_noprof(size_t size, gfp_t gfp)
{
	return slob_kmalloc(size, NULL, gfp, NUMA_NO_NODE, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_noprof);

void *__kmalloc_node_noprof(DECL_BUCKET_PARAMS(size, buckets), gfp_t gfp, int node)
{
	return slob_kmalloc(size, PASS_BUCKET_PARAM(buckets), gfp, node, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_node_noprof);

void *__kmalloc_node_track_caller_noprof(DECL_BUCKET_PARAMS(size, buckets), gfp_t gfp, int node,
					 unsigned long caller)
{
	return slob_kmalloc(size, PASS_BUCKET_PARAM(buckets), gfp, node, caller);
}
EXPORT_SYMBOL(__kmalloc_node_track_caller_noprof);

void *__kmalloc_cache_noprof(struct kmem_cache *s, gfp_t gfp, size_t size)
{
	return slob_kmalloc_from(kmalloc_finer_class(s, size), size, gfp, NUMA_NO_NODE, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_cache_noprof);

void *__kmalloc_cache_node_noprof(struct kmem_cache *s, gfp_t gfp, int node, size_t size)
{
	return slob_kmalloc_from(kmalloc_finer_class(s, size), size, gfp, node, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_cache_node_noprof);

void *__kmalloc_large_noprof(size_t size, gfp_t gfp)
{
	return slob_kmalloc_large(size, gfp, NUMA_NO_NODE, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_large_noprof);

void *__kmalloc_large_node_noprof(size_t size, gfp_t gfp, int node)
{
	return slob_kmalloc_large(size, gfp, node, _RET_IP_);
}
EXPORT_SYMBOL(__kmalloc_large_node_noprof);

void kfree(const void *object)
{
	trace_kfree(_RET_IP_, object);
	slob_free_any((void *)object);
}
EXPORT_SYMBOL(kfree);

#else /* Linux 6.1 */

slab_flags_t kmem_cache_flags(unsigned int object_size, slab_flags_t flags, const char *name)
{
	return slob_cache_flags(flags, name);
}

int __kmem_cache_create(struct kmem_cache *s, slab_flags_t flags)
{
	/* The kmalloc caches come with a window, which would bar merging into them. */
	if (!IS_ENABLED(CONFIG_HARDENED_USERCOPY))
		s->usersize = 0;
	return slob_init_cache(s, flags, SLOB_LINK_ANYWHERE);
}

/* The common kmalloc() and kfree() end in these two. */
void *__kmem_cache_alloc_node(struct kmem_cache *s, gfp_t gfp, int node, size_t size,
			      unsigned long caller)
{
	void *object = slob_alloc(s, gfp, node, slob_call(size, NULL));

	slob_kmalloc_hook(s, object, size);
	return object;
}

void __kmem_cache_free(struct kmem_cache *s, void *object, unsigned long caller)
{
	slob_free(virt_to_slab(object), object);
}

/* We have one shrinker, and it is never unregistered. */
struct shrinker * __init slob_shrinker_alloc(unsigned int flags, const char *name)
{
	static struct shrinker shrinker;

	shrinker.flags = flags;
	return prealloc_shrinker(&shrinker, "%s", name) ? NULL : &shrinker;
}

#ifdef CONFIG_SLOB_SLABINFO
/* There are no statistics to append to a row, and no tunables to write. */
void slabinfo_show_stats(struct seq_file *m, struct kmem_cache *s)
{
}

ssize_t slabinfo_write(struct file *file, const char __user *buffer, size_t count, loff_t *pos)
{
	return -EINVAL;
}
#endif

#endif

/* Within 6.12.y, this moved to the common code. */
#ifdef SLAB_ALLOCATOR_MAKES_ALIASES
struct kmem_cache *__kmem_cache_alias(const char *name, unsigned int size, unsigned int align,
				      slab_flags_t flags, void (*ctor)(void *))
{
	struct kmem_cache *s = find_mergeable(size, align, flags, name, ctor);

	if (!s)
		return NULL;

	/* Zeroing goes by object_size, which has to cover the newcomer too. */
	if (size > s->object_size)
		s->object_size = size;
	s->refcount++;
	return s;
}
#endif
