// SPDX-License-Identifier: GPL-2.0
/*
 * Segregated SLOB: for kernels whose /proc/slabinfo lets the allocator append
 * statistics to a row and accept tunables. This allocator has neither.
 */

#include "../slob.h"

#ifdef SLAB_SLABINFO_IS_WRITABLE
void slabinfo_show_stats(struct seq_file *m, struct kmem_cache *s)
{
}

ssize_t slabinfo_write(struct file *file, const char __user *buffer, size_t count, loff_t *pos)
{
	return -EINVAL;
}
#endif
