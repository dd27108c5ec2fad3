/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pattern of allocations, in phases, and the memory that it takes.
 */
#ifndef HOST_PATTERN_H
#define HOST_PATTERN_H

#include "replay/policy.h"

#define MAX_PHASES	64
#define SLACK_KB	16

/* Allocates objects, and then frees all but some, which stay to the end of the pattern. */
struct phase {
	unsigned int objects;
	unsigned int smallest, largest;	/* of a kmalloc block, or of a cache's objects */
	unsigned int survives_one_in;	/* 0: none survives */
	unsigned int caches;		/* new ones that take the objects in turn; 0: kmalloc() */
	unsigned int bystanders;	/* small kmalloc blocks in between, which all stay */
};

struct pattern {
	unsigned int nr_phases;
	struct phase phases[MAX_PHASES];
	enum policy ours;		/* what to compare with the plain layout */
};

/* Growth of the heap, in kB. */
struct held {
	long peak, end;
};

struct outcome {
	struct held ours, plain;
};

/* The same pattern always makes the same calls. */
struct outcome run_pattern(const struct pattern *pattern);

static inline double cost_ratio(long ours, long plain)
{
	return (double)max(ours - SLACK_KB, 0L) / max(plain, 1L);
}

#define random_between(low, high)	((low) + lrand48() % ((high) - (low) + 1))

struct search {
	unsigned int tries;		/* steps of one climb */
	bool named_caches;		/* or else kmalloc() */
	bool at_end;			/* or else at the peak */
	enum policy ours;
};

/* Climbs from random patterns to one with a high cost_ratio(). */
struct pattern search_worst(const struct search *search);

#endif
