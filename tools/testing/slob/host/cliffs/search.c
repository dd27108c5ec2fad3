// SPDX-License-Identifier: GPL-2.0
/*
 * A hill climb over patterns: change one phase, and keep the change unless it costs less.
 */

#include "pattern.h"

#define CLIMBS		4
#define PHASES		8
#define MOST_BYTES	(2 << 20)	/* in one phase */
#define MOST_OBJECTS	4096
#define MOST_CACHES	256
#define MOST_BYSTANDERS	256
#define RAREST_SURVIVOR	256

/* Each octave up to @limit is about as likely. */
static unsigned int log_uniform(unsigned int limit)
{
	unsigned int top = min(2U << random_between(0, __fls(limit - 1)), limit);

	return random_between(top / 2, top);
}

static void change(struct phase *phase, unsigned int what, bool named_caches)
{
	switch (what) {
	case 0:
		phase->largest = max(log_uniform(PAGE_SIZE), 8U);
		phase->smallest = random_between(0, 1) ? phase->largest : phase->largest / 2;
		break;
	case 1:
		phase->objects = log_uniform(MOST_OBJECTS);
		break;
	case 2:
		phase->survives_one_in = random_between(0, 7) ? log_uniform(RAREST_SURVIVOR) : 0;
		break;
	default:
		phase->caches = named_caches ? log_uniform(MOST_CACHES) : 0;
		phase->bystanders = random_between(0, 1) ? log_uniform(MOST_BYSTANDERS) : 0;
	}
	phase->objects = min_t(unsigned int, phase->objects, MOST_BYTES / phase->largest);
}

#define KINDS_OF_CHANGE	4

static double cost_of(const struct pattern *pattern, bool at_end)
{
	struct outcome outcome = run_pattern(pattern);

	return at_end ? cost_ratio(outcome.ours.end, outcome.plain.end) :
			cost_ratio(outcome.ours.peak, outcome.plain.peak);
}

static struct pattern climb(const struct search *search)
{
	struct pattern best = { .nr_phases = PHASES, .ours = search->ours };
	bool named_caches = search->named_caches;
	double highest = 0;

	for (int i = 0; i < PHASES * KINDS_OF_CHANGE; i++)
		change(&best.phases[i / KINDS_OF_CHANGE], i % KINDS_OF_CHANGE, named_caches);

	for (unsigned int i = 0; i < search->tries; i++) {
		struct pattern next = best;
		struct phase *phase = &next.phases[random_between(0, PHASES - 1)];
		double cost;

		/* Starting from another phase finds the patterns whose sizes drift. */
		if (!random_between(0, 3))
			*phase = best.phases[random_between(0, PHASES - 1)];
		change(phase, random_between(0, KINDS_OF_CHANGE - 1), named_caches);
		cost = cost_of(&next, search->at_end);
		if (cost >= highest) {
			highest = cost;
			best = next;
		}
	}
	return best;
}

struct pattern search_worst(const struct search *search)
{
	struct pattern worst = climb(search);

	for (int i = 1; i < CLIMBS; i++) {
		struct pattern other = climb(search);

		if (cost_of(&other, search->at_end) > cost_of(&worst, search->at_end))
			worst = other;
	}
	return worst;
}
