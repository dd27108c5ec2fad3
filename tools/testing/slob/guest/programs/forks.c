// SPDX-License-Identifier: GPL-2.0
/*
 * A storm of short-lived processes, among which some stay until the peak.
 */

#include "load.h"

#define LINGERING		400
/* The mean number of short-lived processes between two that linger. */
#define PASSING			2

/* Where a lingering child finds its pipes, after an exec too. */
#define READY_FD		20
#define RELEASE_FD		21

void linger(void)
{
	char byte = 0;

	must(write, READY_FD, &byte, 1);
	must(read, RELEASE_FD, &byte, 1);
}

static void exec_self(char *program, char *role)
{
	char *argv[3] = { program, role, NULL };

	must(execve, program, argv, NULL);
}

static void run_passing(char *program)
{
	long pid = must(fork);

	if (!pid)
		exec_self(program, "exit");
	reap(pid);
}

void load_forks(char *program)
{
	int ready[2] = {}, release[2] = {};
	char byte;

	must_syscall(pipe2, ready);
	must_syscall(pipe2, release);
	must(dup3, ready[1], READY_FD, 0);
	must(dup3, release[0], RELEASE_FD, 0);

	for (int i = 0; i < LINGERING; i++) {
		for (int left = random_between(0, 2 * PASSING); left; left--)
			run_passing(program);

		if (!must(fork)) {
			must(close, release[1]);
			if (i % 2)
				exec_self(program, "linger");
			linger();
			exit(0);
		}
		must(read, ready[0], &byte, 1);
	}
	stop_at_peak();

	must(close, release[1]);
	for (int i = 0; i < LINGERING; i++)
		reap(-1);
}
