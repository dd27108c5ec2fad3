/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Raw spinlocks and the guard of the stacks, which enforce the lock order and measure
 * their sections; and preemption.
 */
#ifndef HOST_LOCK_H
#define HOST_LOCK_H

#include <pthread.h>

#ifdef HOST_BARE
#include "bare_lock.h"
#else

/* A thread may only take a lock of a higher rank than those it holds. */
enum lock_rank { RANK_GUARD = 1, RANK_NODE, RANK_IDLE };

struct host_lock {
	pthread_mutex_t mutex;
	enum lock_rank rank;
};

/* @section is the function that takes the lock. */
void host_lock_init(struct host_lock *lock);
unsigned long host_lock(struct host_lock *lock, const char *section);
void host_unlock(struct host_lock *lock, unsigned long flags);
void host_lock_nested(struct host_lock *lock, const char *section);
void host_unlock_nested(struct host_lock *lock);
void host_enter_guard(const void *map, const char *section);
void host_leave_guard(const void *map);
bool host_lock_held(const void *lock);
bool host_no_lock_held(void);
void host_assert_held(const void *lock);

void preempt_disable(void);
void preempt_enable(void);
bool preemptible(void);
void rcu_read_lock(void);
void rcu_read_unlock(void);
void synchronize_rcu(void);
extern unsigned long grace_periods;

/* What this thread has run under locks, in basic blocks of allocator code, and taken. */
extern _Thread_local unsigned long locked_work, raw_locks_taken, guards_taken;
void __sanitizer_cov_trace_pc(void);
/* In sections.c. */
void host_check_section(const char *section, unsigned long work);

/* Runs when a thread can be preempted again. */
extern void (*on_last_unlock)(void);
/* Runs in each basic block of the allocator where an interrupt could arrive. */
extern void (*on_each_block)(void);

#define raw_spinlock_t				struct host_lock
#define raw_spin_lock_init			host_lock_init
/* The allocator's one static lock. */
#define __RAW_SPIN_LOCK_UNLOCKED(...)		{ PTHREAD_MUTEX_INITIALIZER, RANK_IDLE }
#define raw_spin_lock_irqsave(lock, flags)	((flags) = host_lock(lock, __func__))
#define raw_spin_unlock_irqrestore(lock, flags)	host_unlock(lock, flags)
#define raw_spin_lock(lock)			host_lock_nested(lock, __func__)
#define raw_spin_unlock				host_unlock_nested
#define lock_map_acquire_try(map)		host_enter_guard(map, __func__)
#define lock_map_release			host_leave_guard
#define lock_is_held(map)			(host_assert_held(map), true)
#define lockdep_assert(held)			((void)(held))
/* Of a mutex, only that somebody holds it. */
#define lockdep_assert_held(lock) _Generic(lock,				\
	struct mutex * : host_assert_locked, default : host_assert_held)(lock)

#endif

struct mutex {
	pthread_mutex_t posix;
};

static inline void host_assert_locked(struct mutex *mutex)
{
	CHECK_EQ(pthread_mutex_trylock(&mutex->posix), EBUSY);
}

/* callbacks.c has these, since a work that is queued under a mutex runs after its release. */
extern _Thread_local int mutexes_held;
void mutex_lock(struct mutex *mutex);
void mutex_unlock(struct mutex *mutex);

#define DEFINE_MUTEX(name)	struct mutex name = { PTHREAD_MUTEX_INITIALIZER }

/* The allocator only peeks at a lock during an oops, and the host has none. */
#define oops_in_progress			false
#define raw_spin_is_locked(...)			false

/* The allocate and free hooks promise to run outside the locks. */
#define might_alloc(...)			CHECK(host_no_lock_held())
#define debug_check_no_locks_freed(...)		CHECK(host_no_lock_held())
#define cond_resched()				CHECK(preemptible())
#define lock_acquire(map, ...)			CHECK((map)->name && host_no_lock_held())
#define lock_release(...)			((void)0)
#define __might_resched				host_ignore
#define LD_WAIT_SPIN				0
#define LD_WAIT_CONFIG				1

struct lockdep_map {
	const char *name;
	int wait_type_inner;
};

#endif
