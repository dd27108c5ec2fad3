// SPDX-License-Identifier: GPL-2.0
/*
 * Locks. They sleep underneath, because a host thread can be preempted. A thread that
 * has turned preemption off holds the mutex of its CPU, which a grace period waits for.
 */

struct held_locks {
	unsigned long depth;
	struct hold {
		const void *lock;
		enum lock_rank rank;
		const char *section;
		unsigned long work_before;
	} hold[RANK_IDLE];
};

_Thread_local unsigned long locked_work, raw_locks_taken, guards_taken;
unsigned long grace_periods;
void (*on_last_unlock)(void);
void (*on_each_block)(void);

static _Thread_local struct held_locks held;
static _Thread_local unsigned int preempt_count, rcu_depth;
static pthread_mutex_t cpu_owner[HOST_CPUS];
static pthread_rwlock_t rcu_readers = PTHREAD_RWLOCK_INITIALIZER;

void preempt_disable(void)
{
	if (!preempt_count++)
		pthread_mutex_lock(&cpu_owner[raw_smp_processor_id()]);
}

void preempt_enable(void)
{
	CHECK(preempt_count);
	if (--preempt_count)
		return;
	pthread_mutex_unlock(&cpu_owner[raw_smp_processor_id()]);
	if (on_last_unlock)
		on_last_unlock();
}

bool preemptible(void)
{
	return !preempt_count && !rcu_depth;
}

void rcu_read_lock(void)
{
	if (!rcu_depth++)
		pthread_rwlock_rdlock(&rcu_readers);
}

void rcu_read_unlock(void)
{
	if (!--rcu_depth)
		pthread_rwlock_unlock(&rcu_readers);
}

void synchronize_rcu(void)
{
	int cpu;

	CHECK(preemptible());
	for_each_possible_cpu(cpu) {
		pthread_mutex_lock(&cpu_owner[cpu]);
		pthread_mutex_unlock(&cpu_owner[cpu]);
	}
	pthread_rwlock_wrlock(&rcu_readers);
	pthread_rwlock_unlock(&rcu_readers);
	__atomic_fetch_add(&grace_periods, 1, __ATOMIC_RELAXED);
}

static void enter(const void *lock, enum lock_rank rank, const char *section)
{
	CHECK(!held.depth || held.hold[held.depth - 1].rank < rank);
	held.hold[held.depth++] = (struct hold) { lock, rank, section, locked_work };
}

static void leave(const void *lock)
{
	struct hold *hold;

	CHECK(held.depth && held.hold[held.depth - 1].lock == lock);
	hold = &held.hold[--held.depth];
	host_check_section(hold->section, locked_work - hold->work_before);
}

void host_lock_init(struct host_lock *lock)
{
	pthread_mutex_init(&lock->mutex, NULL);
	lock->rank = RANK_NODE;
}

/* The depth stands in for the saved interrupt state. */
unsigned long host_lock(struct host_lock *lock, const char *section)
{
	bool initialised = lock->rank == RANK_NODE || lock->rank == RANK_IDLE;

	CHECK(initialised);
	preempt_disable();
	enter(lock, lock->rank, section);
	pthread_mutex_lock(&lock->mutex);
	raw_locks_taken++;
	return held.depth - 1;
}

void host_unlock(struct host_lock *lock, unsigned long flags)
{
	leave(lock);
	CHECK_EQ(flags, held.depth);
	pthread_mutex_unlock(&lock->mutex);
	preempt_enable();
}

/* Without the saving of interrupts, a lock may only be taken inside a node's. */
void host_lock_nested(struct host_lock *lock, const char *section)
{
	CHECK(held.depth && held.hold[held.depth - 1].rank == RANK_NODE);
	host_lock(lock, section);
}

void host_unlock_nested(struct host_lock *lock)
{
	host_unlock(lock, held.depth - 1);
}

void host_enter_guard(const void *map, const char *section)
{
	CHECK(preempt_count);
	guards_taken++;
	enter(map, RANK_GUARD, section);
}

void host_leave_guard(const void *map)
{
	leave(map);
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

bool host_no_lock_held(void)
{
	return !held.depth;
}

/* Like an interrupt, on_each_block() holds no lock itself. */
static void interrupt(void)
{
	struct held_locks outer = held;
	unsigned long work = locked_work;

	held.depth = 0;
	on_each_block();
	held = outer;
	locked_work = work;
}

/* The compiler calls this from each basic block of the allocator. */
host_attribute(no_sanitize("address", "thread", "undefined"))
void __sanitizer_cov_trace_pc(void)
{
	locked_work += held.depth > 0;
	if (on_each_block && (!held.depth || held.hold[held.depth - 1].rank == RANK_GUARD))
		interrupt();
}
