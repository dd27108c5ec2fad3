// SPDX-License-Identifier: GPL-2.0
/*
 * Fill the heap, free a random 90%, and churn the rest with another mix of
 * sizes. A System V message is one kmalloc block, and outlives its sender: the
 * churned blocks are still there when the program has ended.
 */

#include "load.h"

#include <linux/ipc.h>

#define FILL_BYTES		(20 << 20)
#define SMALLEST		64
#define LARGEST_IN_FILL		960
#define LARGEST_IN_CHURN	2048
#define MAX_BLOCKS		(FILL_BYTES / SMALLEST)
/* Receiving by type searches the queue. */
#define BLOCKS_PER_QUEUE	1024

/* sizeof(struct msg_msg), which the kernel puts in front of the text. */
#define HEADER_BYTES		(6 * sizeof(long))

static int queues[MAX_BLOCKS / BLOCKS_PER_QUEUE];
static unsigned int live[MAX_BLOCKS];
static struct {
	long type;
	char text[LARGEST_IN_CHURN];
} message;

static void allocate(unsigned int block, unsigned int size)
{
	message.type = 1 + block % BLOCKS_PER_QUEUE;
	must_syscall(msgsnd, queues[block / BLOCKS_PER_QUEUE], &message, size - HEADER_BYTES,
		     IPC_NOWAIT);
}

static void release(unsigned int block)
{
	must_syscall(msgrcv, queues[block / BLOCKS_PER_QUEUE], &message, sizeof(message.text),
		     1 + block % BLOCKS_PER_QUEUE, IPC_NOWAIT);
}

/* Keeping a uniform size with a chance of 1/size needs no floating point. */
static unsigned int log_uniform_size(void)
{
	for (;;) {
		unsigned int size = random_between(SMALLEST, LARGEST_IN_CHURN);

		if (random_between(1, size) <= SMALLEST)
			return size;
	}
}

void load_churn(void)
{
	unsigned int count = 0, survivors;

	write_file("/proc/sys/kernel/msgmnb", "100000000");
	for (unsigned int bytes = 0; bytes < FILL_BYTES; count++) {
		unsigned int size = random_between(SMALLEST, LARGEST_IN_FILL);

		if (count % BLOCKS_PER_QUEUE == 0)
			queues[count / BLOCKS_PER_QUEUE] = must_syscall(msgget, IPC_PRIVATE, 0600);
		allocate(count, size);
		live[count] = count;
		bytes += size;
	}
	stop_at_peak();

	for (survivors = count / 10; count > survivors; count--) {
		unsigned int victim = random_between(0, count - 1);

		release(live[victim]);
		live[victim] = live[count - 1];
	}
	for (unsigned int round = 0; round < 2 * survivors; round++) {
		unsigned int block = live[random_between(0, survivors - 1)];

		release(block);
		allocate(block, log_uniform_size());
	}
}
