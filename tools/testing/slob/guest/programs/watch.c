// SPDX-License-Identifier: GPL-2.0
/*
 * "watch PROGRAM ARGUMENT..." runs a program that cannot be stopped at its
 * peak, and then prints the memory figures of the sample with the most Slab.
 */

#include "runtime.h"

#define INTERVAL_MS		10
#define SCHED_FIFO		1
#define WNOHANG			1

static char meminfo[2][4096], zoneinfo[256 << 10];

static unsigned long slab_kb(const char *text)
{
	unsigned long kb = 0;

	for (; *text; text++)
		if (starts_with(text, "\nSlab:"))
			break;
	for (text += !!*text; *text && *text != '\n'; text++)
		if (*text >= '0' && *text <= '9')
			kb = 10 * kb + *text - '0';
	return kb;
}

int main(int argc, char **argv)
{
	int priority = 1, status = 0, peak = 0;
	long pid;

	if (argc < 2)
		fail("usage: watch PROGRAM [ARGUMENT...]");
	pid = spawn(argv + 1);
	/* Or it would wait its turn behind hundreds of busy tasks. */
	must(sched_setscheduler, 0, SCHED_FIFO, &priority);

	do {
		read_file("/proc/meminfo", meminfo[!peak], sizeof(meminfo[0]));
		if (slab_kb(meminfo[!peak]) > slab_kb(meminfo[peak])) {
			peak = !peak;
			read_file("/proc/zoneinfo", zoneinfo, sizeof(zoneinfo));
		}
		sleep_ms(INTERVAL_MS);
	} while (!must(wait4, pid, &status, WNOHANG));

	print(STDOUT, "@@ peak meminfo\n");
	print(STDOUT, meminfo[peak]);
	print(STDOUT, "@@ peak zoneinfo\n");
	print(STDOUT, zoneinfo);
	return status != 0;
}
