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
#include <linux/list.h>
#include <linux/printk.h>
#include <linux/spinlock.h>
#include <linux/uaccess.h>

#include "hooks.h"

/* Pages that one search looks at. They make the longest call that needs no new page. */
#define SLOB_PROBES		(IS_ENABLED(CONFIG_PREEMPT_RT) ? 2 : 4)

struct kmem_cache *slob_shared __ro_after_init;

#ifdef CONFIG_MEMCG
/* MEMCG bars merging with normal kmalloc caches only to keep charged objects out of their slabs. */
static bool slob_unmerged_for_memcg(const struct kmem_cache *s)
{
	return slob_is_never_charged(s);
}

/* Whether small slabs of @s go together with the obj_exts vector of a shared page. */
static bool slob_suits_shared_obj_exts(const struct kmem_cache *s)
{
	/* A vector that lay in a shared page could keep that very page alive. */
	if (slob_is_never_charged(s))
		return s->object_size != SLOB_SHARED_VECTOR_BYTES;
	/* The vector has one record for each granule. */
	return s->size >= SLOB_GRANULE;
}
#else
static bool slob_unmerged_for_memcg(const struct kmem_cache *s) { return false; }
static bool slob_suits_shared_obj_exts(const struct kmem_cache *s) { return true; }
#endif

/**
 * slob_init_sharing() - decide whether a cache may have small slabs
 * @s: the cache, with its size and flags set
 *
 * Context: slab_mutex held, or early boot.
 */
void slob_init_sharing(struct kmem_cache *s)
{
	/* Zone, migrate type and accounting go by the page. */
	slab_flags_t own_pages = SLAB_CACHE_DMA | SLAB_CACHE_DMA32 | SLAB_RECLAIM_ACCOUNT;

	if (!slob_unmerged_for_memcg(s))
		own_pages |= SLOB_NO_MERGE | SLAB_NOLEAKTRACE;

	s->served_by = s;
	s->may_share = slob_shared && !(s->flags & own_pages) &&
		       s->size <= PAGE_SIZE - SLOB_GRANULE && !slob_is_debugged(s) &&
		       slob_suits_shared_obj_exts(s);
}

/**
 * slob_desc_slab() - find the pages of a slab
 * @desc: its descriptor
 *
 * Context: As slob_is_small().
 * Return: Those that it has to itself, or the shared page that it lies in.
 */
struct slab *slob_desc_slab(const struct slob_desc *desc)
{
	return slob_is_small(desc) ? slob_slab_of(desc) : container_of(desc, struct slab, desc);
}

/**
 * slob_bytes() - measure a slab
 * @desc: its descriptor
 *
 * Context: As slob_is_small().
 * Return: Its length, with the descriptor if it is small.
 */
unsigned long slob_bytes(const struct slob_desc *desc)
{
	if (slob_is_small(desc))
		return slob_as_small(desc)->granules * SLOB_GRANULE;
	return slab_size(container_of(desc, struct slab, desc));
}

/**
 * slob_first_slot() - find the start of a slab
 * @desc: its descriptor
 *
 * Context: As slob_is_small().
 * Return: The address.
 */
void *slob_first_slot(const struct slob_desc *desc)
{
	if (slob_is_small(desc))
		return (void *)(slob_as_small(desc) + 1) - slob_bytes(desc);
	return slab_address(container_of(desc, struct slab, desc));
}

/**
 * slob_slots() - count the slots of a slab
 * @desc: its descriptor
 *
 * Context: As slob_is_small().
 * Return: The count.
 */
unsigned int slob_slots(const struct slob_desc *desc)
{
	if (slob_is_small(desc))
		return slob_as_small(desc)->slots;
	return slob_slots_in(desc->slab_cache, slob_bytes(desc));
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
	/* Every granule, every second one, every fourth... No slot here fills a page. */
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

/* Set the map of a shared page, and keep the list of pages with room and the counts in step. */
static void slob_set_map(struct slob_node *n, struct slab *slab, u64 map, long freed)
{
	lockdep_assert_held(&n->lock);
	list_del_init(&slab->slab_list);
	if (map && slob_has_room(map))
		list_add(&slab->slab_list, &n->partial);
	slab->granule_map = map;
	slob_stat_add(n, nr_slots, freed);
}

/* Make a small slab at granule @first, which is free for @granules or for one slot if more. */
static struct slob_desc *slob_carve_at(struct kmem_cache *s, struct slob_node *n, struct slab *slab,
				       unsigned int first, unsigned int granules)
{
	struct slob_small *small;

	lockdep_assert_held(&n->lock);
	granules = slob_trim(s, granules);
	small = slob_small_ending(slab_address(slab), first + granules);
	small->granules = granules;
	small->slots = slob_small_slots(s, granules);
	small->desc.slab_cache = s;
	small->desc.small = true;
	slob_set_map(n, slab, slab->granule_map | slob_map_bits(first, granules), -(long)granules);
	return &small->desc;
}

static struct slob_desc *slob_carve_in_gap(struct kmem_cache *s, struct slob_node *n,
					   struct slab *slab, unsigned int first,
					   unsigned int granules)
{
	u64 beyond = slab->granule_map >> first;
	unsigned int gap = beyond ? __ffs64(beyond) : SLOB_GRANULES - first;

	return slob_carve_at(s, n, slab, first, min(gap, granules));
}

/**
 * slob_carve() - make a small slab in the first gap that holds a slot
 * @s: the cache
 * @granules: the most that the slab should take
 * @nid: the node
 *
 * Pages without such a gap go to the back of the list, so that the next search sees others.
 *
 * Context: No allocator lock held. Looks at no more than SLOB_PROBES pages.
 * Return: As slob_new_slab().
 */
struct slob_desc *slob_carve(struct kmem_cache *s, unsigned int granules, int nid)
{
	struct slob_node *n = slob_node(slob_shared, nid);
	unsigned int least = slob_trim(s, SLOB_MIN_GRANULES);
	u64 aligned = slob_aligned_granules(s);
	struct slob_desc *desc = NULL;
	unsigned long flags;
	struct slab *slab;
	int probes;

	/* One page for each hold of the lock, to keep interrupts off for less long. */
	for (probes = 0; probes < SLOB_PROBES && !desc; probes++) {
		slob_lock(n, flags);
		slab = list_first_entry_or_null(&n->partial, struct slab, slab_list);
		if (slab) {
			u64 starts = slob_runs(slab->granule_map, least) & aligned;

			if (starts)
				desc = slob_carve_in_gap(s, n, slab, __ffs64(starts), granules);
			else
				list_move_tail(&slab->slab_list, &n->partial);
		}
		slob_unlock(n, flags);
	}
	return desc;
}

/**
 * slob_carve_new() - start a shared page, with a first small slab
 * @s: the cache
 * @granules: the length for the small slab
 * @slab: a new page of order 0
 *
 * Context: No allocator lock held.
 * Return: As slob_new_slab(), but never NULL.
 */
struct slob_desc *slob_carve_new(struct kmem_cache *s, unsigned int granules, struct slab *slab)
{
	struct slob_node *n = slob_node(slob_shared, slab_nid(slab));
	struct slob_desc *desc;
	unsigned long flags;

	INIT_LIST_HEAD(&slab->slab_list);
	slab->granule_map = 0;
	slob_count_shared_pages(1);

	slob_lock(n, flags);
	slab->slab_cache = slob_shared;
	slob_stat_add(n, nr_slots, SLOB_GRANULES);
	desc = slob_carve_at(s, n, slab, 0, granules);
	slob_unlock(n, flags);

	return desc;
}

/**
 * slob_uncarve() - give the granules of a retired small slab back to its page
 * @desc: its descriptor
 *
 * Context: No allocator lock held.
 * Return: The page if that is now unused and has to be freed, or NULL.
 */
struct slab *slob_uncarve(struct slob_desc *desc)
{
	unsigned int first = offset_in_page(slob_first_slot(desc)) / SLOB_GRANULE;
	struct slob_small *small = slob_as_small(desc);
	unsigned int granules = small->granules;
	struct slab *slab = slob_desc_slab(desc);
	struct slob_node *n = slob_node(slob_shared, slab_nid(slab));
	unsigned long flags;
	u64 map;

	/* Another cache comes next, and the hooks left links and type-safe objects unwiped. */
	if (want_init_on_free() || want_init_on_alloc(0))
		memset(slob_first_slot(desc), 0, slob_bytes(desc) - sizeof(*small));

	slob_lock(n, flags);
	memset(small, 0, sizeof(*small));
	map = slab->granule_map & ~slob_map_bits(first, granules);
	slob_set_map(n, slab, map, granules);
	if (!map) {
		slob_stat_add(n, nr_slots, -(long)SLOB_GRANULES);
		/* Under the lock, so that slob_small_info() reads no map of a freed page. */
		WRITE_ONCE(slab->slab_cache, NULL);
	}
	slob_unlock(n, flags);

	if (map)
		return NULL;
	slob_count_shared_pages(-1);
	return slab;
}

/**
 * slob_small_at() - find the small slab around an address
 * @slab: the shared page
 * @object: an address in a small slab that cannot go away
 *
 * Context: Any. Takes no lock.
 * Return: The descriptor.
 */
struct slob_desc *slob_small_at(const struct slab *slab, const void *object)
{
	return slob_small_at_inline(slab, object);
}

/**
 * slab_cache_of() - find the cache of an object, where common code would read slab->slab_cache
 * @slab: virt_to_slab() of @object
 * @object: a live object
 *
 * Context: Any. Takes no lock.
 * Return: The cache.
 */
struct kmem_cache *slab_cache_of(struct slab *slab, const void *object)
{
	return slob_desc_of(slab, object)->slab_cache;
}

#if defined(CONFIG_SLOB_EXTENDED_API) && defined(CONFIG_BPF_SYSCALL)
/**
 * slab_cache_at() - find the cache for an address that need not be in a live object
 * @slab: virt_to_slab() of @address
 * @address: the address
 *
 * Context: Any. Lockless: if the slab goes meanwhile, the result may be any value. BPF
 * reads through it only with probes that cannot fault.
 * Return: The cache, or slob_shared for a gap between small slabs.
 */
struct kmem_cache *slab_cache_at(struct slab *slab, const void *address)
{
	unsigned int granule = offset_in_page(address) / SLOB_GRANULE;
	struct kmem_cache *s = READ_ONCE(slab->slab_cache);
	/* A stale or torn map leads to a wrong place, but within the page. */
	u64 map = data_race(slab->granule_map), ends = ~map >> granule;
	struct slob_small *small;

	if (s != slob_shared || !ends || (slob_free_granules(map) & BIT_ULL(granule)))
		return s;
	small = slob_small_ending(slab_address(slab), granule + __ffs64(ends) + 1);
	return get_kernel_nofault(s, &small->desc.slab_cache) ? NULL : s;
}
#endif

#if defined(CONFIG_PRINTK) || defined(SLOB_DIVIDES_OFTEN) || defined(CONFIG_SLOB_EXTENDED_API)
/**
 * slob_small_object() - find the object around any address in a shared page
 * @slab: the shared page
 * @address: the address
 * @s: set to the cache of the small slab, unless @address is in a gap
 *
 * Context: The answer is stable for a live object, or under the lock of slob_shared's node.
 * Return: The object, or NULL if @address is in no slot.
 */
void *slob_small_object(const struct slab *slab, const void *address, struct kmem_cache **s)
{
	u64 granule = BIT_ULL(offset_in_page(address) / SLOB_GRANULE);
	struct slob_small *small;
	unsigned long bytes;

	/* Lockless: as in slob_small_at(), the bits of a live object's slab cannot change. */
	if (slob_free_granules(data_race(slab->granule_map)) & granule)
		return NULL;

	small = slob_as_small(slob_small_at(slab, address));
	bytes = small->granules * SLOB_GRANULE - sizeof(*small);
	*s = small->desc.slab_cache;
	return slob_object_around(*s, (void *)small - bytes, bytes, address);
}
#endif

#ifdef CONFIG_MEMCG
/**
 * slob_shared_index() - obj_to_index() for a shared page
 * @slab: the shared page
 * @object: an address in a live object
 *
 * Context: Any. Takes no lock.
 * Return: The number of the granule in which the object starts.
 */
unsigned int slob_shared_index(const struct slab *slab, const void *object)
{
	struct kmem_cache *s;

	return offset_in_page(slob_small_object(slab, object, &s) ?: object) / SLOB_GRANULE;
}
#endif

#if defined(CONFIG_KFENCE) && IS_MODULE(CONFIG_KFENCE_KUNIT_TEST)
/* That test calls the inline helpers of index.h. */
EXPORT_SYMBOL_GPL(slob_shared);
#ifdef CONFIG_MEMCG
EXPORT_SYMBOL_GPL(slob_shared_index);
#endif
#endif

#ifdef CONFIG_PRINTK
/**
 * slob_small_info() - name the cache and the object that an address in a shared page is in
 * @info: has the address in kp_ptr, and gets kp_slab_cache and kp_objp if there are any
 * @slab: the page, which may be on its way out
 *
 * Context: Any, even an oops.
 */
void slob_small_info(struct kmem_obj_info *info, struct slab *slab)
{
	struct slob_node *n = slob_node(slob_shared, slab_nid(slab));
	unsigned long flags;

	/* An oops may have struck under this very lock. If another CPU has it, we say less. */
	if (oops_in_progress && raw_spin_is_locked(&n->lock))
		return;

	slob_lock(n, flags);
	if (READ_ONCE(slab->slab_cache) == slob_shared)
		info->kp_objp = slob_small_object(slab, info->kp_ptr, &info->kp_slab_cache);
	slob_unlock(n, flags);
}
#endif
