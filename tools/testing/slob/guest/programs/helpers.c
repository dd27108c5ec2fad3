// SPDX-License-Identifier: GPL-2.0
/*
 * Checked system calls, whole files, random numbers and child processes.
 */

#include "helpers.h"

#include <linux/sched.h>

/* Linux 6.1's nolibc has only the macros for each number of arguments. We always pass five. */
#ifndef syscall
#define syscall(...) ({						\
	long result_ = my_syscall5(__VA_ARGS__);		\
								\
	if (result_ < 0)					\
		errno = -result_;				\
	result_ < 0 ? -1 : result_;				\
})
#endif

_Noreturn void fail(const char *why)
{
	fputs(why, stderr);
	fputs("\n", stderr);
	exit(1);
}

_Noreturn void fail_with_errno(const char *call, int error)
{
	fputs(call, stderr);
	fputs(" failed with errno ", stderr);
	fail(utoa(error));
}

/*
 * A function, because nolibc's macros put each argument into its register at
 * once, where a function call in the next argument would overwrite it.
 */
long checked_syscall(const char *name, long number, long a, long b, long c, long d, long e)
{
	return check(name, syscall(number, a, b, c, d, e));
}

void read_file(const char *path, char *text, size_t size)
{
	int fd = must(open, path, O_RDONLY);
	size_t length = 0, got;

	do {
		got = must(read, fd, text + length, size - length);
		length += got;
		if (length == size)
			fail("a file is larger than its buffer");
	} while (got);
	text[length] = '\0';
	must(close, fd);
}

void write_file(const char *path, const char *text)
{
	int fd = must(open, path, O_WRONLY);

	must(write, fd, text, strlen(text));
	must(close, fd);
}

/* Both ends included. Every run on every architecture gets the same sequence. */
unsigned int random_between(unsigned int low, unsigned int high)
{
	static unsigned long long state = 1;

	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return low + (unsigned int)(state >> 32) % (high - low + 1);
}

/* With vfork, which needs no MMU. */
long spawn(char **argv)
{
	long pid = syscall(__NR_clone, CLONE_VM | CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);

	if (!pid) {
		execve(argv[0], argv, NULL);
		exit(127);
	}
	return check("vfork", pid);
}

/* Wait for a child, or for any with -1. It has to succeed. */
void reap(long pid)
{
	int status = 0;

	must(waitpid, pid, &status, 0);
	if (status)
		fail("a child process failed");
}
