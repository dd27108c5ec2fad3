/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Raw spinlocks and bit locks that enforce the lock order and measure their
 * sections.
 */
#ifndef HOST_LOCK_H
#define HOST_LOCK_H

#include <pthread.h>

#ifdef HOST_BARE
#include "bare_lock.h"
#else

/* A thread may only take a lock of a higher rank than those it holds. */
enum lock_rank { RANK_SPARES_OR_FRONT = 1, RANK_NODE };

struct host_lock {
	pthread_mutex_t mutex;
	enum lock_rank rank;
};

/* @section is the function that takes the lock. */
void host_lock_init(struct host_lock *lock, const char *file);
unsigned long host_lock(struct host_lock *lock, const char *section);
void host_unlock(struct host_lock *lock, unsigned long flags);
bool host_bit_trylock(unsigned long *word, const char *section);
void host_bit_lock(unsigned long *word, const char *section);
void host_bit_unlock(unsigned long *word);
bool host_lock_held(const void *lock);
bool host_no_lock_held(void);
void host_assert_held(const void *lock);
void host_assert_front_held(void);

/* What this thread has run under locks, in basic blocks of allocator code, and taken. */
extern _Thread_local unsigned long locked_work, raw_locks_taken;
void __sanitizer_cov_trace_pc(void);
/* In sections.c. */
void host_check_section(const char *section, unsigned long work);

/* Runs when a thread drops its last lock: where an interrupt could arrive. */
extern void (*on_last_unlock)(void);
/*
 * Runs just before a front is locked, and while nothing but a front is. Like an
 * interrupt, it holds no lock itself.
 */
extern void (*around_front_lock)(bool locked);

#define raw_spinlock_t				struct host_lock
#define raw_spin_lock_init(lock)		host_lock_init(lock, __FILE__)
#define raw_spin_lock_irqsave(lock, flags)	((flags) = host_lock(lock, __func__))
#define raw_spin_unlock_irqrestore(lock, flags)	host_unlock(lock, flags)
#define bit_spin_trylock(bit, word)		host_bit_trylock((word) + (bit), __func__)
#define bit_spin_lock(bit, word)		host_bit_lock((word) + (bit), __func__)
#define bit_spin_unlock(bit, word)		host_bit_unlock((word) + (bit))
#define __bit_spin_unlock			bit_spin_unlock
#define lockdep_assert_held			host_assert_held
/* The allocator asserts this where it needs the bit lock of a front. */
#define lockdep_assert_preemption_disabled	host_assert_front_held

#endif

/* The allocator only peeks at a lock during an oops, and the host has none. */
#define oops_in_progress			false
#define raw_spin_is_locked(...)			false

/* The allocate and free hooks promise to run outside the locks. */
#define might_alloc(...)			CHECK(host_no_lock_held())
#define debug_check_no_locks_freed(...)		CHECK(host_no_lock_held())
#define cond_resched()				CHECK(host_no_lock_held())
#define lock_acquire(map, ...)			CHECK((map)->name && host_no_lock_held())
#define lock_release(...)			((void)0)
#define __might_resched				host_ignore
#define LD_WAIT_CONFIG				0

struct lockdep_map {
	const char *name;
	int wait_type_inner;
};

#endif
