// SPDX-License-Identifier: GPL-2.0
/*
 * An init that runs hackbench with its own arguments, and nothing else.
 */

#include "init.h"

int main(int argc, char **argv)
{
	init_begin();
	/* With one of its tasks killed, hackbench would wait for ever. */
	write_file("/proc/sys/vm/panic_on_oom", "1");
	/* The default follows the size of RAM, and would run out before the RAM does. */
	write_file("/proc/sys/kernel/threads-max", "1000");
	argv[0] = "/bin/hackbench";
	reap(spawn(argv));
	init_end();
}
