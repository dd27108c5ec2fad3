// SPDX-License-Identifier: GPL-2.0
/*
 * Real threads on one cache, so that cache lines really move between cores.
 * Prints millions of pairs of allocate and free a second. The locks are plain
 * spinlocks and the page allocator is the stub, so only the ratios carry over
 * to a kernel.
 */

#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "slob/percpu.h"

#define OBJECT_SIZE	192
#define BATCH		1000
#define MOST_THREADS	2
#define RUNS		7
#define DEFAULT_MS	200
#define LONGEST_MS	60000

struct worker {
	pthread_t thread;
	int core;
	unsigned long (*step)(struct worker *self);
	struct worker *next;
	unsigned long pairs;
	/* A batch for this worker to free, once @delivered. */
	bool delivered ____cacheline_aligned_in_smp;
	void *inbox[BATCH];
} ____cacheline_aligned_in_smp;

static struct worker workers[MOST_THREADS];
static struct kmem_cache *cache;
static pthread_barrier_t start;
static double cpu_time_wanted;
static bool stop ____cacheline_aligned_in_smp;

static void *allocate(void)
{
	long *object = kmem_cache_alloc_noprof(cache, GFP_KERNEL);

	CHECK(object);
	WRITE_ONCE(*object, 1);
	return object;
}

static void fill(void **objects)
{
	for (int i = 0; i < BATCH; i++)
		objects[i] = allocate();
}

static unsigned long empty(void **objects)
{
	for (int i = 0; i < BATCH; i++)
		kmem_cache_free(cache, objects[i]);
	return BATCH;
}

/* Each step returns the pairs that it completed. */
static unsigned long hot_pairs(struct worker *self)
{
	for (int i = 0; i < BATCH; i++)
		kmem_cache_free(cache, allocate());
	return BATCH;
}

static unsigned long batches(struct worker *self)
{
	fill(self->inbox);
	return empty(self->inbox);
}

static unsigned long empty_inbox(struct worker *self)
{
	if (!__atomic_load_n(&self->delivered, __ATOMIC_ACQUIRE))
		return 0;
	empty(self->inbox);
	__atomic_store_n(&self->delivered, false, __ATOMIC_RELEASE);
	return BATCH;
}

/* A thread that is alone delivers to itself. */
static unsigned long remote_frees(struct worker *self)
{
	if (!__atomic_load_n(&self->next->delivered, __ATOMIC_ACQUIRE)) {
		fill(self->next->inbox);
		__atomic_store_n(&self->next->delivered, true, __ATOMIC_RELEASE);
	}
	return empty_inbox(self);
}

static void *work(void *worker)
{
	struct worker *self = worker;
	cpu_set_t core = {};

	CPU_SET(self->core, &core);
	CHECK_EQ(sched_setaffinity(0, sizeof(core), &core), 0);
	cpu_sibling = self - workers;
	pthread_barrier_wait(&start);
	while (!READ_ONCE(stop))
		self->pairs += self->step(self);
	return NULL;
}

static double microseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static double run(unsigned long (*step)(struct worker *), int threads, long ms)
{
	unsigned long pairs = 0;
	double began, took;

	cache = host_create_cache(OBJECT_SIZE, (struct kmem_cache_args) {}, 0);
	CHECK(cache);
	stop = false;
	pthread_barrier_init(&start, NULL, threads + 1);
	for (int i = 0; i < threads; i++) {
		workers[i].step = step;
		workers[i].next = &workers[(i + 1) % threads];
		workers[i].pairs = 0;
		CHECK_EQ(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
	}

	began = microseconds(CLOCK_MONOTONIC);
	pthread_barrier_wait(&start);
	usleep(1000 * ms);
	WRITE_ONCE(stop, true);
	for (int i = 0; i < threads; i++)
		pthread_join(workers[i].thread, NULL);
	took = microseconds(CLOCK_MONOTONIC) - began;
	cpu_time_wanted += threads * took;

	for (int i = 0; i < threads; i++) {
		pairs += workers[i].pairs;
		empty_inbox(&workers[i]);
	}
	pthread_barrier_destroy(&start);
	/* Fails if an object was lost. */
	CHECK_EQ(host_destroy_cache(cache), 0);
	return pairs / took;
}

static int ascending(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static void print_row(const char *name, unsigned long (*step)(struct worker *), long ms)
{
	double rates[MOST_THREADS][RUNS];

	/* In turns, so that a change in the machine's load hits both alike. */
	for (int i = 0; i < RUNS; i++)
		for (int threads = 1; threads <= MOST_THREADS; threads++)
			rates[threads - 1][i] = run(step, threads, ms);

	printf("%-13s %-6s", name, slob_budget ? "on" : "off");
	for (int i = 0; i < MOST_THREADS; i++) {
		qsort(rates[i], RUNS, sizeof(**rates), ascending);
		printf("  %6.1f (%5.1f to %5.1f)", rates[i][RUNS / 2], rates[i][0],
		       rates[i][RUNS - 1]);
	}
	printf("  %5.2f\n", rates[1][RUNS / 2] / rates[0][RUNS / 2]);
}

static void choose_cores(void)
{
	cpu_set_t allowed;
	int found = 0;

	CHECK_EQ(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	for (int core = 0; core < CPU_SETSIZE && found < MOST_THREADS; core++)
		if (CPU_ISSET(core, &allowed))
			workers[found++].core = core;
	if (found < MOST_THREADS)
		errx(1, "needs %d CPUs", MOST_THREADS);
}

int main(int argc, char **argv)
{
	long ms = DEFAULT_MS;
	char *end = "";
	double share;

	if (argc > 1)
		ms = strtol(argv[1], &end, 10);
	if (argc > 2 || *end || ms < 1 || ms > LONGEST_MS)
		errx(2, "usage: %s [milliseconds for each run, 1 to %d]", argv[0], LONGEST_MS);
	choose_cores();
	*host_percpu_kb = -1;
	host_boot(1);
	system_state = SYSTEM_RUNNING;

	printf("Million pairs a second: the median of %d runs, and their range\n", RUNS);
	printf("%-13s %-6s  %-23s  %-23s  %5s\n", "load", "stacks", "one thread", "two threads",
	       "ratio");
	for (int stacks = 1; stacks >= 0; stacks--) {
		slob_budget *= stacks;
		slob_drain(NULL, false);
		print_row("hot pairs", hot_pairs, ms);
		print_row("batches", batches, ms);
		print_row("remote frees", remote_frees, ms);
	}

	share = 100 * microseconds(CLOCK_PROCESS_CPUTIME_ID) / cpu_time_wanted;
	if (share < 95)
		warnx("the threads ran only %.0f%% of the time: repeat on an idle machine", share);
	return 0;
}
