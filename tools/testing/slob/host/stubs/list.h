/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Circular lists that check their neighbours, as with CONFIG_DEBUG_LIST.
 */
#ifndef HOST_LIST_H
#define HOST_LIST_H

struct list_head {
	struct list_head *next, *prev;
};

#define LIST_HEAD(name)	struct list_head name = { &name, &name }

#define list_first_entry_or_null(head, ...) \
	(list_empty(head) ? NULL : list_first_entry(head, __VA_ARGS__))
#define list_last_entry(head, type, member) container_of((head)->prev, type, member)
#define list_first_entry(head, type, member) container_of((head)->next, type, member)

#define list_for_each_entry(entry, head, member)					\
	for (struct list_head *at_ = (head)->next;					\
	     at_ != (head) && (entry = container_of(at_, typeof(*entry), member));	\
	     at_ = at_->next)

static inline void INIT_LIST_HEAD(struct list_head *head)
{
	*head = (struct list_head) { head, head };
}

static inline bool list_is_first(const struct list_head *entry, const struct list_head *head)
{
	return head == entry->prev;
}

static inline bool list_empty(const struct list_head *head)
{
	return head == head->next;
}

static inline void list_add(struct list_head *entry, struct list_head *after)
{
	CHECK(after->next->prev == after && entry != after && entry != after->next);
	*entry = (struct list_head) { after->next, after };
	entry->next->prev = entry;
	after->next = entry;
}

static inline void list_del(struct list_head *entry)
{
	CHECK(entry->next->prev == entry && entry->prev->next == entry);
	entry->next->prev = entry->prev;
	entry->prev->next = entry->next;
	*entry = (struct list_head) { NULL, NULL };
}

static inline void list_del_init(struct list_head *entry)
{
	list_del(entry);
	INIT_LIST_HEAD(entry);
}

static inline void list_move_tail(struct list_head *entry, struct list_head *head)
{
	list_del(entry);
	list_add(entry, head->prev);
}

#endif
