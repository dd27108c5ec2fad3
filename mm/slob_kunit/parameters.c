// SPDX-License-Identifier: GPL-2.0
/*
 * What the config and the boot parameters ask of the allocator. A case that
 * asked the allocator instead would be skipped just when a feature is lost.
 */

#include <linux/init.h>
#include <linux/moduleparam.h>
#include <linux/string.h>

#include "slabtest.h"

static int read_parameter(char *name, char *value, const char *doing, void *arg)
{
	struct slabtest_parameters *asked = arg;

	if (parameq(name, "slab_merge") || parameq(name, "slub_merge"))
		asked->merging = true;
	else if (parameq(name, "slab_nomerge") || parameq(name, "slub_nomerge"))
		asked->merging = false;
	else if (parameq(name, "slab_debug") || parameq(name, "slub_debug"))
		asked->debugging = true;
	return 0;
}

struct slabtest_parameters slabtest_parameters(struct kunit *test)
{
	struct slabtest_parameters asked = {
		.merging = IS_ENABLED(CONFIG_SLAB_MERGE_DEFAULT),
		.debugging = IS_ENABLED(CONFIG_SLUB_DEBUG_ON),
	};
	char *line = kstrdup(saved_command_line, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, line);
	parse_args("slabtest", line, NULL, 0, 0, 0, &asked, read_parameter);
	kfree(line);

	if (IS_ENABLED(CONFIG_KASAN_GENERIC))
		asked.merging = false;
	return asked;
}

#ifdef CONFIG_SLOB_SEGREGATED
/* Whether shared pages and finer classes should be on. Fails the case if the allocator differs. */
bool slabtest_sharing_is_due(struct kunit *test)
{
	bool due = slabtest_parameters(test).merging &&
		   !IS_ENABLED(CONFIG_SLAB_FREELIST_HARDENED) &&
		   !IS_ENABLED(CONFIG_SLAB_FREELIST_RANDOM) &&
		   !IS_ENABLED(CONFIG_RANDOM_KMALLOC_CACHES) &&
		   !IS_ENABLED(CONFIG_KMALLOC_PARTITION_CACHES) &&
		   !IS_ENABLED(CONFIG_MEM_ALLOC_PROFILING);

	KUNIT_ASSERT_EQ_MSG(test, !!slob_shared, due, "shared pages should be %s",
			    due ? "on" : "off");
	return due;
}
#endif
