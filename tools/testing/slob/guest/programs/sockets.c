// SPDX-License-Identifier: GPL-2.0
/*
 * Thousands of loopback sockets, some with data that nobody reads.
 */

#include "load.h"

#include <asm/resource.h>
#include <linux/in.h>
#include <linux/net.h>
#include <linux/sockios.h>

/* Each round opens both ends of a TCP connection, and a UDP socket. */
#define ROUNDS			1000
#define SOCKETS			(3 * ROUNDS)
/* More would pass the limit that TCP sets itself in 64 MB. */
#define ONE_WITH_DATA_IN	4
#define TCP_PORT		1000
#define FIRST_UDP_PORT		2000

/* The UAPI headers leave these to the C library's <sys/socket.h>, which nolibc lacks. */
#ifndef AF_INET
#define AF_INET			2
#ifdef __mips__
#define SOCK_DGRAM		1
#define SOCK_STREAM		2
#else
#define SOCK_DGRAM		2
#define SOCK_STREAM		1
#endif
#endif

/* <linux/if.h>, which has this and struct ifreq, needs <sys/socket.h> too. */
#define INTERFACE_UP		1

static struct sockaddr_in loopback(unsigned int port)
{
	return (struct sockaddr_in) {
		.sin_family = AF_INET,
		.sin_port = __cpu_to_be16(port),
		.sin_addr.s_addr = __cpu_to_be32(INADDR_LOOPBACK),
	};
}

static void bring_up_loopback(int socket)
{
	struct {
		char name[16];
		short flags, padding[11];
	} request = { "lo", INTERFACE_UP };

	must(ioctl, socket, SIOCSIFFLAGS, &request);
}

static void perhaps_send(int socket)
{
	static char data[1400];

	if (random_between(1, ONE_WITH_DATA_IN) == 1)
		must(write, socket, data, random_between(1, sizeof(data)));
}

static int open_tcp_client(void)
{
	struct sockaddr_in server = loopback(TCP_PORT);
	int socket = must_syscall(socket, AF_INET, SOCK_STREAM);
	/* Close with a reset, or TIME_WAIT would outlast the measurement. */
	int no_linger[2] = { 1, 0 };

	must_syscall(setsockopt, socket, SOL_SOCKET, SO_LINGER, no_linger, sizeof(no_linger));
	must_syscall(connect, socket, &server, sizeof(server));
	perhaps_send(socket);
	return socket;
}

static int open_udp(unsigned int port)
{
	struct sockaddr_in itself = loopback(port);
	int socket = must_syscall(socket, AF_INET, SOCK_DGRAM);

	must_syscall(bind, socket, &itself, sizeof(itself));
	must_syscall(connect, socket, &itself, sizeof(itself));
	perhaps_send(socket);
	return socket;
}

void load_sockets(void)
{
	unsigned long long files[2] = { 2 * SOCKETS, 2 * SOCKETS };
	struct sockaddr_in server = loopback(TCP_PORT);
	int listener = must_syscall(socket, AF_INET, SOCK_STREAM);
	static int sockets[SOCKETS];
	int count = 0;

	must_syscall(prlimit64, 0, RLIMIT_NOFILE, files);
	bring_up_loopback(listener);
	must_syscall(bind, listener, &server, sizeof(server));
	must_syscall(listen, listener, 1);

	for (int i = 0; i < ROUNDS; i++) {
		sockets[count++] = open_tcp_client();
		sockets[count++] = must_syscall(accept4, listener);
		sockets[count++] = open_udp(FIRST_UDP_PORT + i);
	}
	stop_at_peak();

	for (int i = 0; i < count; i++)
		must(close, sockets[i]);
	must(close, listener);
}
