// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: which caches slab_debug= applies to.
 *
 * The parameter is a list of blocks, "LETTERS[,NAME...]", with ";" between
 * them. A cache gets the first block that names it, or else the last block that
 * has no names. A name may end in "*".
 */

#define pr_fmt(fmt) "SLOB: " fmt

#include <linux/ctype.h>
#include <linux/init.h>
#include <linux/printk.h>
#include <linux/stackdepot.h>
#include <linux/string.h>

#include "hooks.h"

/* KASAN keeps its records where red zones and poison would go, and finds the same bugs. */
#define SLOB_CLASHES_WITH_KASAN	(SLAB_RED_ZONE | SLAB_POISON)

/* The parameter's value. It points into the command line, which is never freed. */
static const char *slob_debug_blocks __ro_after_init;
static slab_flags_t slob_debug_default __ro_after_init =
	IS_ENABLED(CONFIG_SLUB_DEBUG_ON) ? SLOB_DEBUG_FLAGS : 0;

/* Reads the letters at the start of a block. Returns the character after them. */
static const char *slob_read_letters(const char *text, slab_flags_t *flags, bool complain)
{
	const char *end = text + strcspn(text, ",;");

	*flags = text == end ? SLOB_DEBUG_FLAGS : 0;
	for (; text < end; text++) {
		switch (toupper(*text)) {
		case 'F':
			*flags |= SLAB_CONSISTENCY_CHECKS;
			break;
		case 'Z':
			*flags |= SLAB_RED_ZONE;
			break;
		case 'P':
			*flags |= SLAB_POISON;
			break;
		case 'U':
			*flags |= SLAB_STORE_USER;
			break;
		case 'A':
			*flags |= SLAB_FAILSLAB;
			break;
		case '-':
			*flags = 0;
			break;
		default:
			if (complain)
				pr_warn("slab_debug: option '%c' is not supported\n", *text);
		}
	}
	return end;
}

static const char *slob_next_block(const char *text)
{
	text = strchrnul(text, ';');
	return text + strspn(text, ";");
}

/* Whether a block names the cache @name. @names points just past the letters of the block. */
static bool slob_is_named(const char *names, const char *name)
{
	while (*names == ',') {
		size_t length = strcspn(++names, ",;*");

		if (!strncmp(names, name, length) && (names[length] == '*' || !name[length]))
			return true;
		names += strcspn(names, ",;");
	}
	return false;
}

static slab_flags_t slob_flags_for(const char *name)
{
	const char *block;
	slab_flags_t flags;

	for (block = slob_debug_blocks; block && *block; block = slob_next_block(block))
		if (slob_is_named(slob_read_letters(block, &flags, false), name))
			return flags;
	return slob_debug_default;
}

/**
 * slob_debug_flags() - add the checks that the command line asks for to a cache's flags
 * @flags: those that its creator gave
 * @name: its name, or NULL
 *
 * Context: Any.
 * Return: The new flags. A debugged cache does not merge.
 */
slab_flags_t slob_debug_flags(slab_flags_t flags, const char *name)
{
	if (name && !(flags & SLAB_NO_USER_FLAGS))
		flags |= slob_flags_for(name);
	/* Kmemleak has recorded the very same stack. */
	if (flags & SLAB_NOLEAKTRACE)
		flags &= ~SLAB_STORE_USER;
	if (IS_ENABLED(CONFIG_KASAN))
		flags &= ~SLOB_CLASHES_WITH_KASAN;
	return flags & SLOB_DEBUG_FLAGS ? flags | SLOB_NO_MERGE : flags;
}

static int __init slob_debug_setup(char *value)
{
	slab_flags_t flags, every_flag = 0;
	const char *block;

	if (*value && *value++ != '=')
		return 0;	/* another parameter that starts alike */

	slob_debug_blocks = value + strspn(value, ";");
	block = slob_debug_blocks;
	do {
		if (*slob_read_letters(block, &flags, true) != ',')
			slob_debug_default = flags;
		every_flag |= flags;
		block = slob_next_block(block);
	} while (*block);

	if (IS_ENABLED(CONFIG_KASAN) && (every_flag & SLOB_CLASHES_WITH_KASAN))
		pr_warn("slab_debug: KASAN takes the place of Z and P\n");
	if (every_flag & SLAB_STORE_USER)
		stack_depot_request_early_init();
	return 1;
}
__setup_param("slab_debug", slab_debug, slob_debug_setup, 0);
__setup_param("slub_debug", slub_debug, slob_debug_setup, 0);
