// SPDX-License-Identifier: GPL-2.0
/*
 * Locks. They sleep or yield underneath, because a host thread can be preempted.
 */

#include <sched.h>

struct held_locks {
	unsigned long depth;
	struct hold {
		const void *lock;
		enum lock_rank rank;
		const char *section;
		unsigned long work_before;
		bool is_bit;
	} hold[RANK_NODE];
};

_Thread_local unsigned long locked_work, raw_locks_taken;
void (*on_last_unlock)(void);
void (*around_front_lock)(bool locked);

static _Thread_local struct held_locks held;

static void check_order(enum lock_rank rank)
{
	CHECK(!held.depth || held.hold[held.depth - 1].rank < rank);
}

static void enter(const void *lock, enum lock_rank rank, const char *section, bool is_bit)
{
	held.hold[held.depth++] = (struct hold) { lock, rank, section, locked_work, is_bit };
}

static void leave(const void *lock)
{
	struct hold *hold;

	CHECK(held.depth && held.hold[held.depth - 1].lock == lock);
	hold = &held.hold[--held.depth];
	host_check_section(hold->section, locked_work - hold->work_before);
}

static void interrupt(void)
{
	struct held_locks outer = held;
	unsigned long work = locked_work;

	if (!around_front_lock)
		return;
	held.depth = 0;
	around_front_lock(outer.depth);
	held = outer;
	locked_work = work;
}

static void after_unlock(void)
{
	if (!held.depth && on_last_unlock)
		on_last_unlock();
	else if (held.depth && held.hold[0].is_bit)
		interrupt();
}

/* Like lockdep, tell the classes apart by where a lock is initialised. */
void host_lock_init(struct host_lock *lock, const char *file)
{
	pthread_mutex_init(&lock->mutex, NULL);
	lock->rank = strstr(file, "slob/spare.c") ? RANK_SPARES_OR_FRONT : RANK_NODE;
}

/* The depth stands in for the saved interrupt state. */
unsigned long host_lock(struct host_lock *lock, const char *section)
{
	bool initialised = lock->rank == RANK_SPARES_OR_FRONT || lock->rank == RANK_NODE;

	CHECK(initialised);
	check_order(lock->rank);
	pthread_mutex_lock(&lock->mutex);
	raw_locks_taken++;
	enter(lock, lock->rank, section, false);
	return held.depth - 1;
}

void host_unlock(struct host_lock *lock, unsigned long flags)
{
	leave(lock);
	CHECK_EQ(flags, held.depth);
	pthread_mutex_unlock(&lock->mutex);
	after_unlock();
}

bool host_bit_trylock(unsigned long *word, const char *section)
{
	check_order(RANK_SPARES_OR_FRONT);
	interrupt();
	if (__atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE))
		return false;
	enter(word, RANK_SPARES_OR_FRONT, section, true);
	interrupt();
	return true;
}

void host_bit_lock(unsigned long *word, const char *section)
{
	while (!host_bit_trylock(word, section))
		sched_yield();
}

void host_bit_unlock(unsigned long *word)
{
	leave(word);
	__atomic_store_n(word, 0, __ATOMIC_RELEASE);
	after_unlock();
}

bool host_lock_held(const void *lock)
{
	for (unsigned long i = 0; i < held.depth; i++)
		if (held.hold[i].lock == lock)
			return true;
	return false;
}

/* Out of line, so that an assertion adds no block to the work under a lock. */
void host_assert_held(const void *lock)
{
	CHECK(host_lock_held(lock));
}

void host_assert_front_held(void)
{
	CHECK(held.depth && held.hold[0].is_bit);
}

bool host_no_lock_held(void)
{
	return !held.depth;
}

/* The compiler calls this from each basic block of the allocator. */
host_attribute(no_sanitize("address", "thread", "undefined"))
void __sanitizer_cov_trace_pc(void)
{
	locked_work += held.depth > 0;
}
