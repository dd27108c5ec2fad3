// SPDX-License-Identifier: GPL-2.0
/*
 * "watch PROGRAM ARGUMENT..." runs a program that cannot be stopped at its
 * peak, and then prints the memory figures of the sample with the most Slab,
 * and the time and Slab of evenly spaced samples.
 */

#include "helpers.h"

#include <linux/sched.h>

#define INTERVAL_MS		10
#define MAX_POINTS		1024
#define SLAB_LABEL		"\nSlab:"

struct point {
	char uptime[48];
	unsigned long slab_kb;
};

static char meminfo[2][4096], zoneinfo[256 << 10];
static struct point points[MAX_POINTS];
static int nr_points;

static unsigned long slab_kb(const char *text)
{
	unsigned long kb = 0;

	for (; *text; text++)
		if (!strncmp(text, SLAB_LABEL, sizeof(SLAB_LABEL) - 1))
			break;
	for (text += !!*text; *text && *text != '\n'; text++)
		if (*text >= '0' && *text <= '9')
			kb = 10 * kb + *text - '0';
	return kb;
}

/* When the array is full, every other point goes, and points come half as often. */
static void add_point(unsigned long kb)
{
	static unsigned long sample, stride = 1;

	if (sample++ & (stride - 1))
		return;
	read_file("/proc/uptime", points[nr_points].uptime, sizeof(points[0].uptime));
	points[nr_points++].slab_kb = kb;
	if (nr_points < MAX_POINTS)
		return;
	nr_points /= 2;
	stride *= 2;
	for (int i = 1; i < nr_points; i++)
		points[i] = points[2 * i];
}

/* Slab in hexadecimal, for which no CPU needs a division routine. */
static void print_point(const struct point *point)
{
	char digits[] = "00000000 ";

	for (int i = 0; i < 8; i++)
		digits[7 - i] = "0123456789abcdef"[(point->slab_kb >> 4 * i) & 15];
	fputs(digits, stdout);
	fputs(point->uptime, stdout);
}

int main(int argc, char **argv)
{
	int priority = 1, status = 0, peak = 0;
	long pid;

	if (argc < 2)
		fail("usage: watch PROGRAM [ARGUMENT...]");
	pid = spawn(argv + 1);
	/* Or it would wait its turn behind hundreds of busy tasks. */
	must_syscall(sched_setscheduler, 0, SCHED_FIFO, &priority);

	do {
		read_file("/proc/meminfo", meminfo[!peak], sizeof(meminfo[0]));
		add_point(slab_kb(meminfo[!peak]));
		if (slab_kb(meminfo[!peak]) > slab_kb(meminfo[peak])) {
			peak = !peak;
			read_file("/proc/zoneinfo", zoneinfo, sizeof(zoneinfo));
		}
		msleep(INTERVAL_MS);
	} while (!must(waitpid, pid, &status, WNOHANG));

	fputs("@@ peak meminfo\n", stdout);
	fputs(meminfo[peak], stdout);
	fputs("@@ peak zoneinfo\n", stdout);
	fputs(zoneinfo, stdout);
	fputs("@@ timeline\n", stdout);
	for (int i = 0; i < nr_points; i++)
		print_point(&points[i]);
	return status != 0;
}
