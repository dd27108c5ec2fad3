// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a pattern on a freshly booted allocator: as it is, and with the plain layout.
 */

#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "slob/slob.h"
#include "pattern.h"

#define LARGEST_BYSTANDER	256

static unsigned long peak_pages;

static void *noted(void *object)
{
	CHECK(object);
	peak_pages = max(peak_pages, page_log.held);
	return object;
}

static void *new_block(unsigned int smallest, unsigned int largest)
{
	return noted(__kmalloc_noprof(random_between(smallest, largest), GFP_KERNEL));
}

static struct kmem_cache *new_cache(const struct phase *phase, enum policy policy)
{
	unsigned int size = random_between(phase->smallest, phase->largest);
	struct kmem_cache *s = noted(host_create_cache(size, (struct kmem_cache_args) {}, 0));

	impose_policy(policy, s);
	return s;
}

static void run_phase(const struct phase *phase, enum policy policy)
{
	struct kmem_cache **caches = calloc(phase->caches + 1, sizeof(*caches));
	void **objects = calloc(phase->objects, sizeof(*objects));
	unsigned long bystanders = 0;

	CHECK(caches && objects);
	for (unsigned long i = 0; i < phase->objects; i++) {
		if (i < phase->caches)
			caches[i] = new_cache(phase, policy);
		objects[i] = phase->caches ?
			     noted(kmem_cache_alloc_noprof(caches[i % phase->caches], GFP_KERNEL)) :
			     new_block(phase->smallest, phase->largest);
		for (; bystanders * phase->objects < (i + 1) * phase->bystanders; bystanders++)
			new_block(1, LARGEST_BYSTANDER);
	}
	for (unsigned int i = 0; i < phase->objects; i++)
		if (!phase->survives_one_in || lrand48() % phase->survives_one_in)
			kfree(objects[i]);
	/* A cache with survivors refuses. */
	for (struct kmem_cache **s = caches; *s; s++)
		host_destroy_cache(*s);
	free(objects);
	free(caches);
}

static struct held run_under(const struct pattern *pattern, enum policy policy)
{
	unsigned long at_boot;

	boot_with(policy);
	system_state = SYSTEM_RUNNING;
	at_boot = page_log.held;
	srand48(1);
	for (unsigned int i = 0; i < pattern->nr_phases; i++)
		run_phase(&pattern->phases[i], policy);
	return (struct held) {
		.peak = (peak_pages - at_boot) * PAGE_SIZE / 1024,
		.end = (page_log.held - at_boot) * PAGE_SIZE / 1024,
	};
}

static struct held run_in_child(const struct pattern *pattern, enum policy policy)
{
	struct held *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0), held;
	int status;

	CHECK(shared != MAP_FAILED);
	fflush(stdout);
	if (!fork()) {
		*shared = run_under(pattern, policy);
		_exit(0);
	}
	CHECK(wait(&status) > 0 && !status);
	held = *shared;
	munmap(shared, sizeof(*shared));
	return held;
}

struct outcome run_pattern(const struct pattern *pattern)
{
	return (struct outcome) {
		.ours = run_in_child(pattern, pattern->ours),
		.plain = run_in_child(pattern, PLAIN),
	};
}
