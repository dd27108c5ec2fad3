// SPDX-License-Identifier: GPL-2.0
/* Segregated SLOB: for kernels that can charge an object to a cgroup after its allocation. */

#include <linux/export.h>

#include "../hooks.h"

#ifdef SLAB_ALLOCATOR_CHARGES_LATE
#ifdef CONFIG_MEMCG
static bool slob_charge_large(struct folio *folio, gfp_t gfp)
{
	bool charged;

	if (folio_memcg_kmem(folio))
		return true;
	/* The statistics go by the cgroup of the folio, which is about to change. */
	lruvec_stat_mod_folio(folio, NR_SLAB_UNRECLAIMABLE_B, -(long)folio_size(folio));
	charged = !__memcg_kmem_charge_page(folio_page(folio, 0), gfp, folio_order(folio));
	lruvec_stat_mod_folio(folio, NR_SLAB_UNRECLAIMABLE_B, folio_size(folio));
	return charged;
}

static bool slob_charge_late(void *object, gfp_t gfp)
{
	struct kmem_cache *s;
	struct slab *slab;

	if (!memcg_kmem_online())
		return true;

	slab = virt_to_slab(object);
	if (!slab)
		return slob_charge_large(virt_to_folio(object), gfp);

	s = slob_desc_of(slab, object)->slab_cache;
	if (slob_is_never_charged(s))
		return true;
	if (slab_obj_exts(slab) && slab_obj_ext_objcg(slab, slob_obj_ext(s, slab, object)))
		return true;
	return __memcg_slab_post_alloc_hook(s, NULL, gfp, SLAB_ALLOC_DEFAULT, 1, &object);
}
#else
static bool slob_charge_late(void *object, gfp_t gfp) { return true; }
#endif

bool kmem_cache_charge(void *object, gfp_t gfp)
{
	return slob_charge_late(object, gfp);
}
EXPORT_SYMBOL(kmem_cache_charge);
#endif
