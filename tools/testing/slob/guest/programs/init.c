// SPDX-License-Identifier: GPL-2.0
/*
 * What init.sh does, for a guest without a shell. The report goes to the
 * kernel's log, line by line, where other messages cannot cut into it and no
 * second serial port is needed. A failure ends init, and so panics.
 */

#include "init.h"

#define PREFIX		"<2>report: "

static int kernel_log;

void init_begin(void)
{
	must(mount, "none", "/proc", "proc", 0, NULL);
	must(mount, "none", "/dev", "devtmpfs", 0, NULL);
	kernel_log = must(open, "/dev/kmsg", O_WRONLY | O_CLOEXEC);
}

/* A line may come in several parts. */
void report(const char *text)
{
	static char line[256] = PREFIX;
	static size_t length = sizeof(PREFIX) - 1;

	for (; *text; text++) {
		if (length == sizeof(line))
			fail("a line is too long for the log");
		line[length++] = *text;
		if (*text == '\n') {
			must(write, kernel_log, line, length);
			length = sizeof(PREFIX) - 1;
		}
	}
}

_Noreturn void init_end(void)
{
	report("@@ exit\n0\n");
	must(reboot, LINUX_REBOOT_CMD_RESTART);
	fail("the reboot returned");
}
