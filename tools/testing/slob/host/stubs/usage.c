// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a file in /proc.
 */

#define LARGEST_TEXT	(1 << 16)

static const struct host_seq_operations *registered;

bool proc_create_seq(const char *name, int mode, void *parent,
		     const struct host_seq_operations *operations)
{
	registered = operations;
	return true;
}

/* The file is always read in one go. */
void *seq_list_start_head(struct list_head *head, loff_t position)
{
	CHECK_EQ(position, 0);
	return head;
}

void *seq_list_next(struct list_head *entry, struct list_head *head, loff_t *position)
{
	++*position;
	return entry->next == head ? NULL : entry->next;
}

FILE *host_open_proc_file(void)
{
	struct seq_file m = { fmemopen(NULL, LARGEST_TEXT, "w+") };
	loff_t position = 0;

	CHECK(m.text && (registered || !host_fs_initcall()));
	for (void *entry = registered->start(&m, &position); entry;
	     entry = registered->next(&m, entry, &position))
		CHECK_EQ(registered->show(&m, entry), 0);
	registered->stop(&m, NULL);
	rewind(m.text);
	return m.text;
}
