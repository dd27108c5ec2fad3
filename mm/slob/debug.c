// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: red zones, poison and user tracking, for slab_debug.
 *
 * A debugged cache allocates like any other. All of this happens before or
 * after, with no lock held, in a longer slot:
 *
 *   | red zone | object | red zone | link | state | users |
 *        Z         P         Z                        U
 *
 * The left red zone is as long as the alignment, so objects keep theirs.
 */

#define pr_fmt(fmt) "SLOB: " fmt

#include <linux/jiffies.h>
#include <linux/kernel.h>
#include <linux/memory_hotplug.h>
#include <linux/poison.h>
#include <linux/printk.h>
#include <linux/sched.h>
#include <linux/stackdepot.h>
#include <linux/stacktrace.h>
#include <linux/string.h>

#include "check.h"

/* Unlike anything that an overrun is likely to write. */
#define SLOB_STATE_LIVE		0x11fe51abU
#define SLOB_STATE_FREE		0xf3ee51abU

/* What SLUB's users know as a red zone. */
#define SLOB_RED_BYTE		0xcc

#define SLOB_STACK_DEPTH	16
#define SLOB_MOST_BYTES_SHOWN	64
#define SLOB_MOST_LEAKS_SHOWN	16

enum slob_event { SLOB_ALLOCATED, SLOB_FREED, SLOB_NR_EVENTS };

struct slob_user {
	depot_stack_handle_t stack;
	pid_t pid;
	u32 cpu;
	u32 jiffies;	/* 0 until the event has happened */
};

struct slob_trailer {
	u32 state;
	struct slob_user user[];	/* by event, with SLAB_STORE_USER */
};

static struct slob_trailer *slob_trailer(const struct kmem_cache *s, void *object)
{
	return object + s->trailer_offset;
}

static size_t slob_users_bytes(const struct kmem_cache *s)
{
	return s->flags & SLAB_STORE_USER ? SLOB_NR_EVENTS * sizeof(struct slob_user) : 0;
}

/* Put the trailer at @end, and return the new end of the slot. */
unsigned int slob_debug_lay_out(struct kmem_cache *s, unsigned int end)
{
	/* For a cache whose creator asked. The command line has seen to the others. */
	if ((s->flags & SLAB_STORE_USER) && slab_state == FULL)
		stack_depot_init();

	s->trailer_offset = ALIGN(end, __alignof__(struct slob_trailer));
	return s->trailer_offset + sizeof(struct slob_trailer) + slob_users_bytes(s);
}

/* Constructed and type-safe objects have to keep their contents. */
static bool slob_is_poisoned(const struct kmem_cache *s)
{
	return (s->flags & (SLAB_POISON | SLAB_TYPESAFE_BY_RCU)) == SLAB_POISON && !s->ctor;
}

static void slob_poison(const struct kmem_cache *s, u8 *object)
{
	if (slob_is_poisoned(s)) {
		memset(object, POISON_FREE, s->object_size - 1);
		object[s->object_size - 1] = POISON_END;
	}
}

void slob_debug_new_slab(struct kmem_cache *s, struct slab *page)
{
	int slot, slots = objs_per_slab(s, page);
	unsigned int pad = slob_left_pad(s);

	for (slot = 0; slot < slots; slot++) {
		void *object = slab_address(page) + slot * s->size + pad;

		if (s->flags & SLAB_RED_ZONE) {
			memset(object - pad, SLOB_RED_BYTE, pad);
			memset(object + s->object_size, SLOB_RED_BYTE,
			       s->link_offset - s->object_size);
		}
		slob_poison(s, object);
		slob_trailer(s, object)->state = SLOB_STATE_FREE;
		memset(slob_trailer(s, object)->user, 0, slob_users_bytes(s));
	}
}

static void slob_note_user(struct kmem_cache *s, void *object, enum slob_event event)
{
	struct slob_user *user = &slob_trailer(s, object)->user[event];
#ifdef CONFIG_STACKDEPOT
	unsigned long frames[SLOB_STACK_DEPTH];
	unsigned int depth = stack_trace_save(frames, ARRAY_SIZE(frames), 1);

	/* The caller may hold any lock, so kswapd must not be woken. */
	user->stack = stack_depot_save(frames, depth, __GFP_NOWARN);
#endif
	user->pid = current->pid;
	user->cpu = raw_smp_processor_id();
	user->jiffies = jiffies | 1;
}

static void slob_print_user(const struct slob_user *user, const char *event)
{
	if (!user->jiffies)
		return;
	pr_err("%s by task %d on CPU %u, %u ms ago\n", event, user->pid, user->cpu,
	       jiffies_to_msecs((u32)(jiffies | 1) - user->jiffies));
	if (IS_ENABLED(CONFIG_STACKDEPOT) && user->stack)
		stack_depot_print(user->stack);
}

/* An overrun has to cross the state before it reaches the users. */
static bool slob_knows_users(const struct kmem_cache *s, void *object)
{
	u32 state = READ_ONCE(slob_trailer(s, object)->state);

	return slob_users_bytes(s) && (state == SLOB_STATE_LIVE || state == SLOB_STATE_FREE);
}

void slob_debug_print_users(const struct kmem_cache *s, void *object)
{
	if (slob_knows_users(s, object)) {
		slob_print_user(&slob_trailer(s, object)->user[SLOB_ALLOCATED], "allocated");
		slob_print_user(&slob_trailer(s, object)->user[SLOB_FREED], "freed");
	}
}

static noinline void slob_report_bytes(struct kmem_cache *s, u8 *object, u8 *first, u8 *end,
				       u8 expected, const char *problem)
{
	u8 *last = end - 1;

	while (last > first && *last == expected)
		last--;
	slob_describe(s, object, problem);
	pr_err("bytes %td to %td should be %02x and are %*ph\n", first - object, last - object,
	       expected, min_t(int, last - first + 1, SLOB_MOST_BYTES_SHOWN), first);
	slob_debug_print_users(s, object);
	/* So that the same damage is not reported again. */
	memset(first, expected, last - first + 1);
	slob_raise_alarm();
}

static __always_inline void slob_expect(struct kmem_cache *s, u8 *object, int from, int to,
					u8 expected, const char *problem)
{
	u8 *first = memchr_inv(object + from, expected, to - from);

	if (unlikely(first))
		slob_report_bytes(s, object, first, object + to, expected, problem);
}

static void slob_check_red_zones(struct kmem_cache *s, void *object)
{
	if (s->flags & SLAB_RED_ZONE) {
		slob_expect(s, object, -(int)slob_left_pad(s), 0, SLOB_RED_BYTE, "underrun");
		slob_expect(s, object, s->object_size, s->link_offset, SLOB_RED_BYTE, "overrun");
	}
}

/* Much of what P costs, so whole words are passed over faster than memchr_inv() would. */
static void slob_check_poison(struct kmem_cache *s, void *object)
{
	const unsigned long poison = REPEAT_BYTE(POISON_FREE);
	unsigned int last = s->object_size - 1;
	unsigned long *word = object, *end = word + last / sizeof(*word);
	unsigned long *end_of_fours = end - (end - word) % 4;
	u8 *bytes = object;

	while (word < end_of_fours &&
	       word[0] == poison && word[1] == poison && word[2] == poison && word[3] == poison)
		word += 4;
	while (word < end && *word == poison)
		word++;
	slob_expect(s, bytes, (u8 *)word - bytes, last, POISON_FREE, "write after free");
	if (unlikely(bytes[last] != POISON_END))
		slob_expect(s, bytes, last, last + 1, POISON_END, "write after free");
}

void slob_debug_alloc(struct kmem_cache *s, void *object)
{
	struct slob_trailer *trailer = slob_trailer(s, object);

	slob_check_red_zones(s, object);
	if (slob_is_poisoned(s))
		slob_check_poison(s, object);
	if (unlikely(trailer->state != SLOB_STATE_FREE)) {
		slob_report(s, object, "damaged slot");
		memset(trailer->user, 0, slob_users_bytes(s));
	}
	trailer->state = SLOB_STATE_LIVE;
	if (s->flags & SLAB_STORE_USER)
		slob_note_user(s, object, SLOB_ALLOCATED);
}

/* Returns whether to free @object. One that is in doubt is leaked. */
bool slob_debug_free(struct kmem_cache *s, void *object)
{
	u32 state;

	slob_check_red_zones(s, object);
	/* Atomic, so that one of two racing frees is caught. */
	state = cmpxchg(&slob_trailer(s, object)->state, SLOB_STATE_LIVE, SLOB_STATE_FREE);
	if (unlikely(state != SLOB_STATE_LIVE)) {
		slob_report(s, object, state == SLOB_STATE_FREE ? "double free" : "damaged slot");
		return false;
	}
	if (s->flags & SLAB_STORE_USER)
		slob_note_user(s, object, SLOB_FREED);
	slob_poison(s, object);
	return true;
}

/* Whether @page is a slab of @s in which @slot is live. If so, fills in the rest. */
static bool slob_peek_at_slot(struct kmem_cache *s, struct slab *page, int nid, int slot,
			      void **object, struct slob_user *user)
{
	struct slob_node *n = slob_node(s, nid);
	unsigned long flags;
	bool live = false;

	raw_spin_lock_irqsave(&n->lock, flags);
	/* Under the lock, a slab that has an object stays. A retired one can go at any time. */
	if (data_race(page->inuse) && folio_test_slab(slab_folio(page)) &&
	    READ_ONCE(page->slab_cache) == s && slot < objs_per_slab(s, page)) {
		*object = slab_address(page) + slot * s->size + slob_left_pad(s);
		live = READ_ONCE(slob_trailer(s, *object)->state) == SLOB_STATE_LIVE;
		if (live && slob_users_bytes(s))
			*user = slob_trailer(s, *object)->user[SLOB_ALLOCATED];
	}
	raw_spin_unlock_irqrestore(&n->lock, flags);
	return live;
}

static unsigned long slob_list_live_in(struct kmem_cache *s, struct slab *page, int nid,
				       unsigned long found)
{
	int slot;

	for (slot = 0; slot < slob_slots_in(s, PAGE_SIZE << s->order); slot++) {
		struct slob_user user = {};
		void *object;

		if (!slob_peek_at_slot(s, page, nid, slot, &object, &user))
			continue;
		if (found++ < SLOB_MOST_LEAKS_SHOWN) {
			slob_describe(s, object, "live object");
			slob_print_user(&user, "allocated");
		}
	}
	return found;
}

/* Full slabs are on no list, so this searches all memory. It only runs after a bug. */
void slob_debug_list_live(struct kmem_cache *s)
{
	unsigned long pfn, found = 0;
	int nid;

	for_each_online_node(nid) {
		for (pfn = node_start_pfn(nid); pfn < node_end_pfn(nid); pfn++) {
			struct page *first = pfn_to_online_page(pfn);
			struct slab *page = (struct slab *)first;

			if (first && READ_ONCE(page->slab_cache) == s && !PageTail(first) &&
			    page_to_nid(first) == nid && !is_kfence_address(page_address(first)))
				found = slob_list_live_in(s, page, nid, found);
			cond_resched();
		}
	}
	pr_err("%lu live objects in cache %s, which is being destroyed\n", found, s->name);
}

#ifdef CONFIG_PRINTK
static void slob_copy_stack(void **to, const struct slob_user *user)
{
	unsigned long *frames;
	unsigned int depth;

	if (IS_ENABLED(CONFIG_STACKDEPOT) && user->stack) {
		depth = stack_depot_fetch(user->stack, &frames);
		memcpy(to, frames, min_t(unsigned int, depth, KS_ADDRS_COUNT) * sizeof(*to));
	}
}

/* Add the stacks to what kmem_dump_obj() prints. */
void slob_debug_info(struct kmem_obj_info *info)
{
	struct kmem_cache *s = info->kp_slab_cache;
	void *object = info->kp_objp;

	if (object && slob_knows_users(s, object)) {
		slob_copy_stack(info->kp_stack, &slob_trailer(s, object)->user[SLOB_ALLOCATED]);
		slob_copy_stack(info->kp_free_stack, &slob_trailer(s, object)->user[SLOB_FREED]);
	}
}
#endif
