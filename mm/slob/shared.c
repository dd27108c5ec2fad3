// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: small slabs, carved from pages that caches share.
 *
 * Most caches hold a few objects, and a page for each would be mostly empty.
 * So a cache's first slabs are runs of granules in a shared page, each longer
 * than the last. A run starts with the slots and ends with a struct slob_small.
 * Any cache, however large, fills the gaps in those pages before it takes a new
 * one.
 *
 * One word maps the page. A small slab has at least two granules, and sets the
 * bit of each but its last:
 *
 *   granule_map   1 1 1 0 1 0 0 0 1 1 0 ...
 *   slabs         [-----] [-]     [---]
 *
 * So the first clear bit from any object onwards leads to its descriptor. Those
 * bits cannot change while the object lives, and finding it takes no lock.
 *
 * The pages belong to the cache slob_shared. Its slob_node lists those that have
 * room, and its lock covers their maps.
 */

#include <linux/bitops.h>
#include <linux/export.h>
#include <linux/init.h>
#include <linux/list.h>
#include <linux/printk.h>
#include <linux/spinlock.h>

#include "slob.h"
#include "debug.h"
#include "obj_ext.h"

#define SLOB_MIN_GRANULES	2

/*
 * The lengths grow evenly, which keeps the descriptors of a cache about as
 * large as its unused slots. Near the length of a page, sharing stops paying.
 */
#define SLOB_GROWTH		3
#define SLOB_SPARSE_SLABS	((SLOB_GRANULES - SLOB_MIN_GRANULES) / SLOB_GROWTH)

/* Pages that one search looks at. They make the longest call that needs no new page. */
#define SLOB_PROBES		(IS_ENABLED(CONFIG_PREEMPT_RT) ? 2 : 4)

struct kmem_cache *slob_shared __ro_after_init;

bool slob_may_share(const struct kmem_cache *s)
{
	/* Zone, migrate type and accounting go by the page. */
	slab_flags_t own_pages = SLAB_CACHE_DMA | SLAB_CACHE_DMA32 | SLAB_RECLAIM_ACCOUNT;

	/* MEMCG bars merging with kmalloc only to keep charged objects out of its slabs. */
	if (!IS_ENABLED(CONFIG_MEMCG) || !slob_is_never_charged(s))
		own_pages |= SLOB_KEEP_APART | SLAB_NOLEAKTRACE;

	return slob_shared && !(s->flags & own_pages) && s->size <= PAGE_SIZE - SLOB_GRANULE &&
	       !slob_is_debugged(s) && slob_suits_shared_vector(s);
}

static unsigned int slob_small_slots(const struct kmem_cache *s, unsigned int granules)
{
	return slob_slots_in(s, granules * SLOB_GRANULE - sizeof(struct slob_small));
}

/* The shortest run with as many slots as @granules have room for, and at least one. */
static unsigned int slob_trim(const struct kmem_cache *s, unsigned int granules)
{
	unsigned int bytes = max(slob_small_slots(s, granules), 1U) * s->size;

	granules = DIV_ROUND_UP(bytes + sizeof(struct slob_small), SLOB_GRANULE);
	return max_t(unsigned int, granules, SLOB_MIN_GRANULES);
}

/* The length for the next slab of @s on @nid: a whole page once @s is dense. */
unsigned int slob_next_granules(struct kmem_cache *s, int nid)
{
	/* A stale count only makes the slab a little longer or shorter. */
	unsigned int nr_slabs = data_race(slob_node(s, nid)->nr_slabs);

	if (nr_slabs >= SLOB_SPARSE_SLABS)
		return SLOB_GRANULES;
	return SLOB_MIN_GRANULES + nr_slabs * SLOB_GROWTH;
}

static u64 slob_free_granules(u64 map)
{
	return ~(map | map << 1);
}

static bool slob_has_room(u64 map)
{
	u64 free = slob_free_granules(map);

	return free & (free >> 1);
}

static u64 slob_map_bits(unsigned int first, unsigned int granules)
{
	return (BIT_ULL(granules - 1) - 1) << first;
}

/* The granules at which a slab of @s may start: see slob_lay_out_slot(). */
static u64 slob_aligned_granules(const struct kmem_cache *s)
{
	/* Every first, second, fourth... No slot is as large as a page. */
	static const u64 every[] = {
		0xffffffffffffffff, 0x5555555555555555, 0x1111111111111111,
		0x0101010101010101, 0x0001000100010001, 0x0000000100000001,
	};

	return every[__fls((s->size & -s->size) / SLOB_GRANULE | 1)];
}

/* The granules at which a free run of this length starts. Takes at most six rounds. */
static u64 slob_runs(u64 map, unsigned int granules)
{
	u64 starts = slob_free_granules(map);

	for (; granules > 1; granules -= granules / 2)
		starts &= starts >> (granules / 2);
	return starts;
}

static struct slob_small *slob_small_ending(void *page_start, unsigned int end)
{
	return (struct slob_small *)(page_start + end * SLOB_GRANULE) - 1;
}

/* Keep the list of pages with room, and the count of free granules, in step. */
static void slob_set_map(struct slob_node *n, struct slab *page, u64 map, long freed)
{
	lockdep_assert_held(&n->lock);
	list_del_init(&page->slab_list);
	if (map && slob_has_room(map))
		list_add(&page->slab_list, &n->partial);
	page->granule_map = map;
#ifdef CONFIG_SLOB_SLABINFO
	n->nr_slots += freed;
#endif
}

static void slob_count_page(struct slob_node *n, long change)
{
#ifdef CONFIG_SLOB_SLABINFO
	n->nr_pages += change;
	n->nr_slots += change * SLOB_GRANULES;
#endif
}

/* The run from @first is free for @granules, or for one slot if that is more. */
static struct slob_slab *slob_carve_at(struct kmem_cache *s, struct slob_node *n, struct slab *page,
				       unsigned int first, unsigned int granules)
{
	struct slob_small *small;

	granules = slob_trim(s, granules);
	small = slob_small_ending(slab_address(page), first + granules);
	small->granules = granules;
	small->slots = slob_small_slots(s, granules);
	small->slab.slab_cache = s;
	small->slab.small = true;
	slob_set_map(n, page, page->granule_map | slob_map_bits(first, granules), -(long)granules);
	return &small->slab;
}

static struct slob_slab *slob_carve_in_gap(struct kmem_cache *s, struct slob_node *n,
					   struct slab *page, unsigned int first,
					   unsigned int granules)
{
	u64 beyond = page->granule_map >> first;
	unsigned int gap = beyond ? __ffs64(beyond) : SLOB_GRANULES - first;

	return slob_carve_at(s, n, page, first, min(gap, granules));
}

/*
 * Take up to @granules from the first gap that holds a slot. Pages without one
 * go to the back of the queue, so that the next search sees others.
 */
struct slob_slab *slob_carve(struct kmem_cache *s, unsigned int granules, int nid)
{
	struct slob_node *n = slob_node(slob_shared, nid);
	unsigned int least = slob_trim(s, SLOB_MIN_GRANULES);
	u64 aligned = slob_aligned_granules(s);
	struct slob_slab *slab = NULL;
	unsigned long flags;
	struct slab *page;
	int probes;

	/* One page for each hold of the lock, to keep interrupts off for less long. */
	for (probes = 0; probes < SLOB_PROBES && !slab; probes++) {
		raw_spin_lock_irqsave(&n->lock, flags);
		page = list_first_entry_or_null(&n->partial, struct slab, slab_list);
		if (page) {
			u64 starts = slob_runs(page->granule_map, least) & aligned;

			if (starts)
				slab = slob_carve_in_gap(s, n, page, __ffs64(starts), granules);
			else
				list_move_tail(&page->slab_list, &n->partial);
		}
		raw_spin_unlock_irqrestore(&n->lock, flags);
	}
	return slab;
}

/* Make @page a shared page, with a first small slab. */
struct slob_slab *slob_carve_new(struct kmem_cache *s, unsigned int granules, struct slab *page)
{
	struct slob_node *n = slob_node(slob_shared, slab_nid(page));
	struct slob_slab *slab;
	unsigned long flags;

	INIT_LIST_HEAD(&page->slab_list);
	page->granule_map = 0;

	raw_spin_lock_irqsave(&n->lock, flags);
	page->slab_cache = slob_shared;
	slob_count_page(n, 1);
	slab = slob_carve_at(s, n, page, 0, granules);
	raw_spin_unlock_irqrestore(&n->lock, flags);

	return slab;
}

/* Take back a retired small slab. Returns its page if that is now unused. */
struct slab *slob_uncarve(struct slob_slab *slab)
{
	unsigned int first = offset_in_page(slob_first_slot(slab)) / SLOB_GRANULE;
	struct slob_small *small = slob_as_small(slab);
	unsigned int granules = small->granules;
	struct slab *page = slob_page(slab);
	struct slob_node *n = slob_node(slob_shared, slab_nid(page));
	unsigned long flags;
	u64 map;

	/* Links and old objects remain, and the hooks wipe no constructed or type-safe slot. */
	if (want_init_on_free() || want_init_on_alloc(0))
		memset(slob_first_slot(slab), 0, slob_bytes(slab) - sizeof(*small));

	raw_spin_lock_irqsave(&n->lock, flags);
	memset(small, 0, sizeof(*small));
	map = page->granule_map & ~slob_map_bits(first, granules);
	slob_set_map(n, page, map, granules);
	if (!map) {
		slob_count_page(n, -1);
		/* Under the lock, for slob_small_info(). */
		WRITE_ONCE(page->slab_cache, NULL);
	}
	raw_spin_unlock_irqrestore(&n->lock, flags);

	return map ? NULL : page;
}

/* @object has to lie in a small slab that cannot go away. */
struct slob_slab *slob_small_at(const struct slab *page, const void *object)
{
	void *page_start = (void *)object - offset_in_page(object);
	unsigned int granule = offset_in_page(object) / SLOB_GRANULE;
	/* Tearing cannot touch our bits, and READ_ONCE() would assume 64-bit alignment. */
	u64 ends = ~data_race(page->granule_map) >> granule;

	return &slob_small_ending(page_start, granule + __ffs64(ends) + 1)->slab;
}

#if defined(CONFIG_PRINTK) || defined(SLOB_DIVIDES_OFTEN)
/*
 * The object that @address points into, or NULL. Sets *@s unless @address is in
 * a gap. The answer is stable for a live object, or under the lock.
 */
void *slob_small_object(const struct slab *page, const void *address, struct kmem_cache **s)
{
	u64 granule = BIT_ULL(offset_in_page(address) / SLOB_GRANULE);
	struct slob_small *small;
	unsigned long bytes;

	/* As in slob_small_at(), other slabs' bits may change. */
	if (slob_free_granules(data_race(page->granule_map)) & granule)
		return NULL;

	small = slob_as_small(slob_small_at(page, address));
	bytes = small->granules * SLOB_GRANULE - sizeof(*small);
	*s = small->slab.slab_cache;
	return slob_object_around(*s, (void *)small - bytes, bytes, address);
}
#endif

#ifdef CONFIG_MEMCG
unsigned int slob_shared_index(const struct slab *page, const void *object)
{
	struct kmem_cache *s;

	return offset_in_page(slob_small_object(page, object, &s) ?: object) / SLOB_GRANULE;
}
#endif

/* That module calls the helpers of slob_index.h. */
#if IS_MODULE(CONFIG_KFENCE_KUNIT_TEST)
EXPORT_SYMBOL_GPL(slob_shared);
#ifdef CONFIG_MEMCG
EXPORT_SYMBOL_GPL(slob_shared_index);
#endif
#endif

#ifdef CONFIG_PRINTK
/* Name the cache and the slot that info->kp_ptr points into, if there are any. */
void slob_small_info(struct kmem_obj_info *info, struct slab *page)
{
	struct slob_node *n = slob_node(slob_shared, slab_nid(page));
	unsigned long flags;

	/* An oops may have struck under this very lock. */
	if (oops_in_progress && raw_spin_is_locked(&n->lock))
		return;

	raw_spin_lock_irqsave(&n->lock, flags);
	if (READ_ONCE(page->slab_cache) == slob_shared)
		info->kp_objp = slob_small_object(page, info->kp_ptr, &info->kp_slab_cache);
	raw_spin_unlock_irqrestore(&n->lock, flags);
}
#endif

void __init slob_shared_init(void)
{
	slob_shared = slob_create_boot_cache("slob-shared", SLOB_GRANULE, SLAB_NO_USER_FLAGS);
	/* Its objects are granules, whatever alignment the architecture gives real ones. */
	slob_shared->size = SLOB_GRANULE;
	kmem_cache->may_share = slob_may_share(kmem_cache);
}
