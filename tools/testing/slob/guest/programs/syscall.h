/* SPDX-License-Identifier: GPL-2.0 */
/*
 * System calls without a C library, so that one compiler serves both x86
 * guests. This is all that differs between the architectures.
 */
#ifndef GUEST_SYSCALL_H
#define GUEST_SYSCALL_H

#if defined(__i386__)
#define COLUMN		0
#define ENTRY_CODE	"mov %esp, %eax; and $-16, %esp; sub $12, %esp; push %eax; call start"
#elif defined(__x86_64__)
#define COLUMN		1
#define ENTRY_CODE	"mov %rsp, %rdi; and $-16, %rsp; call start"
#elif defined(__riscv)
#define COLUMN		2
#define ENTRY_CODE	"mv a0, sp; andi sp, sp, -16; call start"
#else
#error "no system calls for this architecture"
#endif

#define NUMBER(x86_32, x86_64, riscv) (COLUMN == 0 ? (x86_32) : COLUMN == 1 ? (x86_64) : (riscv))

enum {
	SYS_accept4		= NUMBER(364, 288, 242),
	SYS_bind		= NUMBER(361, 49, 200),
	SYS_chdir		= NUMBER(12, 80, 49),
	SYS_clone		= NUMBER(120, 56, 220),
	SYS_close		= NUMBER(6, 3, 57),
	SYS_connect		= NUMBER(362, 42, 203),
	SYS_dup3		= NUMBER(330, 292, 24),
	SYS_execve		= NUMBER(11, 59, 221),
	SYS_exit		= NUMBER(1, 60, 93),
	SYS_getdents64		= NUMBER(220, 217, 61),
	SYS_ioctl		= NUMBER(54, 16, 29),
	SYS_listen		= NUMBER(363, 50, 201),
	SYS_mkdirat		= NUMBER(296, 258, 34),
	SYS_mount		= NUMBER(21, 165, 40),
	SYS_msgget		= NUMBER(399, 68, 186),
	SYS_msgrcv		= NUMBER(401, 70, 188),
	SYS_msgsnd		= NUMBER(400, 69, 189),
	SYS_nanosleep		= NUMBER(162, 35, 101),
	SYS_openat		= NUMBER(295, 257, 56),
	SYS_pipe2		= NUMBER(331, 293, 59),
	SYS_prlimit64		= NUMBER(340, 302, 261),
	SYS_read		= NUMBER(3, 0, 63),
	SYS_reboot		= NUMBER(88, 169, 142),
	SYS_sched_setscheduler	= NUMBER(156, 144, 119),
	SYS_setsockopt		= NUMBER(366, 54, 208),
	SYS_socket		= NUMBER(359, 41, 198),
	SYS_statx		= NUMBER(383, 332, 291),
	SYS_unlinkat		= NUMBER(301, 263, 35),
	SYS_wait4		= NUMBER(114, 61, 260),
	SYS_write		= NUMBER(4, 1, 64),
};

#define AT_FDCWD	(-100)
#define O_RDONLY	0
#define O_WRONLY	01
#define O_CREAT		0100
#define O_CLOEXEC	02000000
#define SIGCHLD		17

/* A macro, because the child of a vfork must not return from a function. */
#if defined(__i386__)
#define SYSCALL5(number, a, b, c, d, e) ({						\
	long result_ = (number);							\
	asm volatile("int $0x80" : "+a"(result_)					\
		     : "b"(a), "c"(b), "d"(c), "S"(d), "D"(e) : "memory");		\
	result_;									\
})
#elif defined(__x86_64__)
#define SYSCALL5(number, a, b, c, d, e) ({						\
	long result_ = (number);							\
	asm volatile("mov %4, %%r10; mov %5, %%r8; syscall" : "+a"(result_)		\
		     : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e)				\
		     : "rcx", "r8", "r10", "r11", "memory");				\
	result_;									\
})
#else
#define SYSCALL5(number, a, b, c, d, e) ({						\
	long result_;									\
	asm volatile("mv a7, %1; mv a0, %2; mv a1, %3; mv a2, %4; mv a3, %5;"		\
		     "mv a4, %6; ecall; mv %0, a0" : "=r"(result_)			\
		     : "r"(number), "r"(a), "r"(b), "r"(c), "r"(d), "r"(e)		\
		     : "a0", "a1", "a2", "a3", "a4", "a7", "memory");			\
	result_;									\
})
#endif

#define SYSCALL(number, a, b, c, d, e, ...) \
	SYSCALL5(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e))

/* Returns a negative errno on failure. Missing arguments are 0. */
#define sys(name, ...)	SYSCALL(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0)
/* Ends the program on failure. */
#define must(name, ...)	check(#name, sys(name, __VA_ARGS__))

#endif /* GUEST_SYSCALL_H */
