// SPDX-License-Identifier: GPL-2.0
/*
 * "load NAME" runs one load. At its peak it prints a line, and waits for one.
 */

#include "load.h"

#define TOP_FOLDERS	20

void stop_at_peak(void)
{
	char newline;

	print(STDOUT, "peak\n");
	must(read, STDIN, &newline, 1);
}

int main(int argc, char **argv)
{
	const char *name = argc == 2 ? argv[1] : "";

	if (equal(name, "files"))
		load_files(TOP_FOLDERS);
	else if (equal(name, "forks"))
		load_forks(argv[0]);
	else if (equal(name, "sockets"))
		load_sockets();
	else if (equal(name, "churn"))
		load_churn();
	else if (equal(name, "linger"))
		linger();
	else if (!equal(name, "exit"))
		fail("usage: /bin/load files|forks|sockets|churn");
	return 0;
}
