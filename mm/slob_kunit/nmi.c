// SPDX-License-Identifier: GPL-2.0
/*
 * Running a function in an NMI, at a moment of the case's choosing.
 */

#include "slabtest.h"

#ifdef CONFIG_X86
#include <asm/nmi.h>

static void (*nmi_function)(void *arg);
static void *nmi_arg;
static int nmi_cpu = -1;

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	if (READ_ONCE(nmi_cpu) != raw_smp_processor_id())
		return NMI_DONE;
	WRITE_ONCE(nmi_cpu, -1);
	nmi_function(nmi_arg);
	return NMI_HANDLED;
}

static void remove_handler(void *unused)
{
	unregister_nmi_handler(NMI_LOCAL, "slabtest");
}

void slabtest_need_nmi(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "slabtest"), 0);
	slabtest_defer(test, remove_handler, &nmi_cpu);
}

/* After slabtest_need_nmi(). Works in any context, and returns once @function has. */
void slabtest_in_nmi(void (*function)(void *arg), void *arg)
{
	nmi_function = function;
	nmi_arg = arg;
	WRITE_ONCE(nmi_cpu, raw_smp_processor_id());
	/* The NMI's vector, which needs no APIC. */
	asm volatile("int $2" ::: "memory");
}
#else
void slabtest_need_nmi(struct kunit *test)
{
	kunit_skip(test, "only x86 can raise an NMI here");
}

void slabtest_in_nmi(void (*function)(void *arg), void *arg)
{
	WARN_ON(true);	/* slabtest_need_nmi() has ended the case */
}
#endif
