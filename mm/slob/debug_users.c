// SPDX-License-Identifier: GPL-2.0
/* Segregated SLOB: showing who allocated and freed an object, as slab_debug=U has noted it. */

#define pr_fmt(fmt) "SLOB: " fmt

#include <linux/jiffies.h>
#include <linux/printk.h>
#include <linux/string.h>

#include "trailer.h"

/**
 * slob_print_user() - print one user of an object, if the event has happened
 * @user: the record
 * @event: "allocated" or "freed"
 *
 * Context: No allocator lock held.
 */
void slob_print_user(const struct slob_user *user, const char *event)
{
	if (!user->jiffies)
		return;
	pr_err("%s by task %d on CPU %u, %u ms ago\n", event, user->pid, user->cpu,
	       jiffies_to_msecs((u32)(jiffies | 1) - user->jiffies));
	if (IS_ENABLED(CONFIG_STACKDEPOT) && user->stack)
		stack_depot_print(user->stack);
}

/*
 * Whether the records can be trusted: an overrun has to cross the state to reach them.
 * Lockless: a racing allocation or free only swaps one good state for the other.
 */
static bool slob_knows_users(const struct kmem_cache *s, void *object)
{
	u32 state = READ_ONCE(slob_trailer(s, object)->state);

	return slob_users_bytes(s) && (state == SLOB_STATE_LIVE || state == SLOB_STATE_FREE);
}

/**
 * slob_debug_print_users() - print who last allocated and last freed an object, if known
 * @s: the cache
 * @object: the start of an object, live or not
 *
 * Context: No allocator lock held.
 */
void slob_debug_print_users(const struct kmem_cache *s, void *object)
{
	if (slob_knows_users(s, object)) {
		slob_print_user(&slob_trailer(s, object)->user[SLOB_ALLOCATED], "allocated");
		slob_print_user(&slob_trailer(s, object)->user[SLOB_FREED], "freed");
	}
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

/**
 * slob_debug_info() - add the stacks of an object's users to what kmem_dump_obj() prints
 * @info: has the cache and the object, which may be NULL
 *
 * Context: Any.
 */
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
