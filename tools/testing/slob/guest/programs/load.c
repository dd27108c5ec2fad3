// SPDX-License-Identifier: GPL-2.0
/*
 * "load NAME" runs one load. At its peak it prints a line, and waits for one.
 */

#include "load.h"

#define TOP_FOLDERS	20

void stop_at_peak(void)
{
	char newline;

	fputs("peak\n", stdout);
	must(read, STDIN_FILENO, &newline, 1);
}

int main(int argc, char **argv)
{
	const char *name = argc == 2 ? argv[1] : "";

	if (!strcmp(name, "files"))
		load_files(TOP_FOLDERS);
	else if (!strcmp(name, "forks"))
		load_forks(argv[0]);
	else if (!strcmp(name, "sockets"))
		load_sockets();
	else if (!strcmp(name, "churn"))
		load_churn();
	else if (!strcmp(name, "linger"))
		linger();
	else if (strcmp(name, "exit"))
		fail("usage: /bin/load files|forks|sockets|churn");
	return 0;
}
