// SPDX-License-Identifier: GPL-2.0
/*
 * Where finer classes, shared pages and two-page slabs can cost memory. Prints how far
 * some patterns grow the heap, beside the plain layout, and then the worst that a search finds.
 */

#include <err.h>
#include <stdio.h>

#include "pattern.h"

#define MOST_TRIES	100000

static void report(const char *name, struct pattern pattern)
{
	struct outcome o = run_pattern(&pattern);

	printf("%-44s %6ld %6ld %5.2f  %6ld %6ld %5.2f\n", name,
	       o.ours.peak, o.plain.peak, cost_ratio(o.ours.peak, o.plain.peak),
	       o.ours.end, o.plain.end, cost_ratio(o.ours.end, o.plain.end));
}

#define one_phase(...)	((struct pattern) { 1, { { __VA_ARGS__ } } })

/* Phases like @phase, each of one size: @first, and then each @step bytes further. */
static struct pattern drift(unsigned int phases, int first, int step, struct phase phase)
{
	struct pattern pattern = { .nr_phases = phases };

	for (int i = 0; i < phases; i++) {
		phase.smallest = first + i * step;
		phase.largest = phase.smallest;
		pattern.phases[i] = phase;
	}
	return pattern;
}

/* Phases like @phase, each of one random size from its range. */
static struct pattern wander(struct phase phase)
{
	struct pattern pattern = drift(MAX_PHASES, 0, 0, phase);

	for (struct phase *p = pattern.phases; p < pattern.phases + MAX_PHASES; p++) {
		p->smallest = random_between(phase.smallest, phase.largest);
		p->largest = p->smallest;
	}
	return pattern;
}

static void report_known_patterns(void)
{
	struct phase job = { .objects = 5000, .survives_one_in = 20 };

	report("sizes drift from 72 to 128", drift(8, 72, 8, job));
	report("sizes drift from 144 to 256", drift(8, 144, 16, job));
	report("sizes drift from 256 to 144", drift(8, 256, -16, job));
	report("sizes drift from 576 to 1024", drift(8, 576, 64, (struct phase) { 1000, 0, 0, 5 }));
	report("64 random sizes from 129 to 256", wander((struct phase) { 2000, 129, 256, 100 }));
	report("mixed sizes, then only the largest",
	       (struct pattern) { 2, { { 5000, 257, 512, 10 }, { 5000, 512, 512, 10 } } });
	report("20 blocks of 2048", one_phase(20, 2048, 2048, 1));
	report("40 blocks of 1024", one_phase(40, 1024, 1024, 1));
	report("a cache of 1400 bytes; 1 in 50 stays", one_phase(10000, 1400, 1400, 50, 1));
	report("40,000 brief caches, 200 lasting blocks", one_phase(40000, 8, 256, 0, 40000, 200));
	report("20,000 mixed blocks that all stay", one_phase(20000, 64, 960, 1));
}

static void report_search(const char *subject, const struct search *search)
{
	struct pattern worst = search_worst(search);
	char name[64];

	snprintf(name, sizeof(name), "searched: %s, worst %s", subject,
		 search->at_end ? "end" : "peak");
	report(name, worst);
	for (struct phase *p = worst.phases; p < worst.phases + worst.nr_phases; p++)
		printf("    %4u of %4u to %4u bytes, %3u caches, 1 in %3u stays, %3u bystanders\n",
		       p->objects, p->smallest, p->largest, p->caches, p->survives_one_in,
		       p->bystanders);
}

static void report_searches(const char *subject, struct search search)
{
	report_search(subject, &search);
	search.at_end = true;
	report_search(subject, &search);
}

static unsigned long parse_argument(const char *text, unsigned long most)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (!isdigit(*text) || *end || value > most)
		errx(2, "\"%s\" is not a number from 0 to %lu", text, most);
	return value;
}

int main(int argc, char **argv)
{
	unsigned int tries;

	if (argc != 3)
		errx(2, "usage: %s SEED TRIES", argv[0]);
	srand48(parse_argument(argv[1], U32_MAX));
	tries = parse_argument(argv[2], MOST_TRIES);

	printf("Growth in kB, and the ratio of ours less %d kB to the plain layout's\n", SLACK_KB);
	printf("%-44s %6s %6s %5s  %6s %6s %5s\n", "pattern", "peak", "plain", "ratio", "end",
	       "plain", "ratio");
	report_known_patterns();
	if (tries) {
		struct search search = { .tries = tries };

		report_searches("kmalloc()", search);
		search.named_caches = true;
		report_searches("named caches", search);
		search.ours = NO_ORDER_1;
		report_searches("those in single pages", search);
	}
	return 0;
}
