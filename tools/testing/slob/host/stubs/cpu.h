/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two CPUs on each node, their variables, and their going offline. A thread
 * chooses its CPU with cpu_node and cpu_sibling.
 */
#ifndef HOST_CPU_H
#define HOST_CPU_H

#define HOST_CPUS	(2 * ARRAY_SIZE(nodes))

extern _Thread_local bool cpu_sibling, interrupts_off;

#define raw_smp_processor_id()		((int)(cpu_node + cpu_sibling * ARRAY_SIZE(nodes)))
#define irqs_disabled()			interrupts_off
#define for_each_possible_cpu(cpu)	for (cpu = 0; cpu < HOST_CPUS; cpu++)

/* The allocator has one per-CPU variable, and these are its copies. */
extern char host_per_cpu[HOST_CPUS][256];

#define DEFINE_PER_CPU_ALIGNED(type, name)	typeof(type)(name)
#define DECLARE_PER_CPU_ALIGNED			extern DEFINE_PER_CPU_ALIGNED

#define per_cpu_ptr(p, cpu)	((typeof(p))&host_per_cpu[cpu][(void *)(p) - (void *)&slob_fronts])
#define raw_cpu_ptr(p)		per_cpu_ptr(p, raw_smp_processor_id())
#define get_cpu_ptr		raw_cpu_ptr
#define put_cpu_ptr		host_ignore

/* What a miss counts as. With 0 no cache bids for a bin, and the fronts stay empty. */
extern unsigned int miss_weight;

#define raw_cpu_inc_return(counter) \
	(miss_weight ? \
	 __atomic_add_fetch(raw_cpu_ptr(&(counter)), miss_weight, __ATOMIC_RELAXED) : 1)

#define CPUHP_SLUB_DEAD		0

extern int (*host_cpu_dead)(unsigned int cpu);

static inline int cpuhp_setup_state_nocalls(int state, const char *name, void *startup,
					    int (*teardown)(unsigned int cpu))
{
	host_cpu_dead = teardown;
	return 0;
}

#endif
