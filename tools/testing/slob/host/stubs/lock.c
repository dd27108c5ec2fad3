// SPDX-License-Identifier: GPL-2.0
/*
 * Raw spinlocks. Mutexes underneath, because a host thread can be preempted.
 */

_Thread_local unsigned long locked_work;
void (*on_last_unlock)(void);

static _Thread_local const struct host_lock *held[RANK_NODE];
static _Thread_local unsigned long depth;

/* Like lockdep, tell the classes apart by where a lock is initialised. */
void host_lock_init(struct host_lock *lock, const char *file)
{
	pthread_mutex_init(&lock->mutex, NULL);
	lock->rank = strstr(file, "slob_spare.c") ? RANK_SPARES : RANK_NODE;
}

/* The depth stands in for the saved interrupt state. */
unsigned long host_lock(struct host_lock *lock)
{
	bool initialised = lock->rank == RANK_SPARES || lock->rank == RANK_NODE;

	CHECK(initialised);
	CHECK(!depth || held[depth - 1]->rank < lock->rank);
	pthread_mutex_lock(&lock->mutex);
	held[depth] = lock;
	return depth++;
}

void host_unlock(struct host_lock *lock, unsigned long flags)
{
	CHECK(depth && held[depth - 1] == lock);
	CHECK_EQ(flags, --depth);
	pthread_mutex_unlock(&lock->mutex);
	if (!depth && on_last_unlock)
		on_last_unlock();
}

bool host_lock_held(const struct host_lock *lock)
{
	for (unsigned long i = 0; i < depth; i++)
		if (held[i] == lock)
			return true;
	return false;
}

bool host_no_lock_held(void)
{
	return !depth;
}

/* The compiler calls this from each basic block of the allocator. */
host_attribute(no_sanitize("address", "thread", "undefined"))
void __sanitizer_cov_trace_pc(void)
{
	locked_work += depth > 0;
}
