// SPDX-License-Identifier: GPL-2.0
/*
 * RCU, the timer, works, reclaim, initcalls and boot parameters.
 */

_Thread_local bool in_rcu_callback;
_Thread_local int mutexes_held;
int host_timer_cpu, *host_percpu_kb;

static struct timer_list *set_timer;
static _Thread_local struct work_struct *queued_work;
static struct rcu_head *rcu_queue;
static struct shrinker the_shrinker;

static struct {
	const char *name;
	int (*handler)(char *rest);
} parameters[4];
static int (*initcalls[4])(void);
static unsigned int nr_parameters, nr_initcalls;

void call_rcu_hurry(struct rcu_head *head, void (*func)(struct rcu_head *head))
{
	CHECK(host_no_lock_held());
	head->func = func;
	do {
		head->next = READ_ONCE(rcu_queue);
	} while (!__sync_bool_compare_and_swap(&rcu_queue, head->next, head));
}

void rcu_barrier(void)
{
	/* Makes a barrier wait for the callbacks that another one has taken. */
	static pthread_mutex_t running = PTHREAD_MUTEX_INITIALIZER;
	struct rcu_head *head, *next;

	pthread_mutex_lock(&running);
	in_rcu_callback = true;
	for (head = __atomic_exchange_n(&rcu_queue, NULL, __ATOMIC_ACQUIRE); head; head = next) {
		next = head->next;
		head->func(head);
	}
	in_rcu_callback = false;
	pthread_mutex_unlock(&running);
}

bool host_rcu_pending(const struct rcu_head *head)
{
	for (struct rcu_head *queued = rcu_queue; queued; queued = queued->next)
		if (queued == head)
			return true;
	return false;
}

void add_timer_on(struct timer_list *timer, int cpu)
{
	CHECK(host_no_lock_held() && !interrupts_off);
	CHECK(timer->function && HZ > timer->expires - jiffies);
	WRITE_ONCE(host_timer_cpu, cpu);
	CHECK(!__atomic_exchange_n(&set_timer, timer, __ATOMIC_RELEASE));
}

bool host_timer_is_set(void)
{
	return READ_ONCE(set_timer);
}

void host_run_timer(void)
{
	struct timer_list *timer = __atomic_exchange_n(&set_timer, NULL, __ATOMIC_ACQUIRE);

	if (timer)
		timer->function(timer);
}

static void run_queued_work(void)
{
	struct work_struct *work = queued_work;

	if (work && !mutexes_held) {
		queued_work = NULL;
		work->function(work);
	}
}

void queue_work(void *queue, struct work_struct *work)
{
	CHECK(!queued_work || queued_work == work);
	queued_work = work;
	run_queued_work();
}

void mutex_lock(struct mutex *mutex)
{
	CHECK(preemptible());
	pthread_mutex_lock(&mutex->posix);
	mutexes_held++;
}

void mutex_unlock(struct mutex *mutex)
{
	mutexes_held--;
	pthread_mutex_unlock(&mutex->posix);
	run_queued_work();
}

struct shrinker *shrinker_alloc(unsigned int flags, const char *name)
{
	return &the_shrinker;
}

void host_reclaim(int priority)
{
	struct shrink_control sc = {};
	unsigned long count;

	CHECK(the_shrinker.registered);
	count = the_shrinker.count_objects(&the_shrinker, &sc);
	if ((count >> priority) * 4 / the_shrinker.seeks >= the_shrinker.batch)
		CHECK_EQ(the_shrinker.scan_objects(&the_shrinker, &sc), SHRINK_STOP);
}

void host_add_initcall(int (*fn)(void))
{
	CHECK(nr_initcalls < ARRAY_SIZE(initcalls));
	initcalls[nr_initcalls++] = fn;
}

void host_run_initcalls(void)
{
	for (unsigned int i = 0; i < nr_initcalls; i++)
		CHECK_EQ(initcalls[i](), 0);
}

void host_add_parameter(const char *name, int (*handler)(char *rest))
{
	CHECK(nr_parameters < ARRAY_SIZE(parameters));
	parameters[nr_parameters++] = (typeof(*parameters)) { name, handler };
}

/* As in the kernel, a handler sees every word that starts with its name. */
bool host_boot_parameter(const char *word)
{
	for (unsigned int i = 0; i < nr_parameters; i++) {
		size_t length = strlen(parameters[i].name);

		if (!strncmp(word, parameters[i].name, length) &&
		    parameters[i].handler(strdup(word + length)))
			return true;
	}
	return false;
}
