/* SPDX-License-Identifier: GPL-2.0 */
/*
 * In place of lock.h, for measuring: locks that check nothing, and are as small
 * as the kernel's.
 */
#ifndef HOST_BARE_LOCK_H
#define HOST_BARE_LOCK_H

#define bare_trylock(word) \
	(!READ_ONCE(*(word)) && !__atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE))
#define bare_lock(word)		({ while (!bare_trylock(word)) continue; })
#define bare_unlock(word)	__atomic_store_n(word, 0, __ATOMIC_RELEASE)

#define raw_spinlock_t				int
#define raw_spin_lock_init			host_ignore
#define raw_spin_lock_irqsave(lock, flags)	((flags) = 0, bare_lock(lock))
#define raw_spin_unlock_irqrestore(lock, flags)	((void)(flags), bare_unlock(lock))
#define bit_spin_trylock(bit, word)		bare_trylock((word) + (bit))
#define bit_spin_lock(bit, word)		bare_lock((word) + (bit))
#define bit_spin_unlock(bit, word)		bare_unlock((word) + (bit))
#define __bit_spin_unlock			bit_spin_unlock
#define lockdep_assert_held			host_ignore
#define lockdep_assert_preemption_disabled	host_ignore
#define host_no_lock_held()			true

#endif
