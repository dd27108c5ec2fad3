/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the guest's programs need beyond the kernel's nolibc. They are built with
 * the nolibc of the kernel under test, so they call only those of its functions
 * that every kernel line has, and reach other system calls through must_syscall().
 */
#ifndef GUEST_HELPERS_H
#define GUEST_HELPERS_H

#include <nolibc.h>
#include <linux/fcntl.h>

/* Linux 6.1's nolibc lacks it. */
#ifndef STDIN_FILENO
#define STDIN_FILENO	0
#endif

_Noreturn void fail(const char *why);
_Noreturn void fail_with_errno(const char *call, int error);

/* Inline, because Linux 6.1's nolibc gives each source file an errno of its own. */
static inline long check(const char *call, long result)
{
	if (result < 0)
		fail_with_errno(call, errno);
	return result;
}

/* Call a function of nolibc, and end the program if it fails. */
#define must(function, ...)	check(#function, function(__VA_ARGS__))

long checked_syscall(const char *name, long number, long a, long b, long c, long d, long e);

#define CHECKED_SYSCALL(name, number, a, b, c, d, e, ...) \
	checked_syscall(name, number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e))
/* Make a system call, and end the program if it fails. Missing arguments are 0. */
#define must_syscall(name, ...)	CHECKED_SYSCALL(#name, __NR_##name, __VA_ARGS__, 0, 0, 0, 0)

void read_file(const char *path, char *text, size_t size);
void write_file(const char *path, const char *text);
unsigned int random_between(unsigned int low, unsigned int high);

long spawn(char **argv);
void reap(long pid);

#endif /* GUEST_HELPERS_H */
