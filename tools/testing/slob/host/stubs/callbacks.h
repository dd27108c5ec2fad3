/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ways in which the kernel calls the allocator back. Here nothing is
 * called until a case asks for it.
 */
#ifndef HOST_CALLBACKS_H
#define HOST_CALLBACKS_H

struct rcu_head {
	struct rcu_head *next;
	void (*func)(struct rcu_head *head);
};

void call_rcu_hurry(struct rcu_head *head, void (*func)(struct rcu_head *head));
/* Only for "make objects". A slab must not wait for a lazy callback. */
typeof(call_rcu_hurry) call_rcu;
/* Ends a grace period and runs the callbacks that waited for it. */
void rcu_barrier(void);
bool host_rcu_pending(const struct rcu_head *head);
extern _Thread_local bool in_rcu_callback;

#define HZ			100

struct timer_list {
	void (*function)(struct timer_list *timer);
	unsigned long expires;
};

#define timer_setup(timer, callback, ...)	((timer)->function = (callback))
void add_timer_on(struct timer_list *timer, int cpu);
bool host_timer_is_set(void);
/* Lets the time pass until the timer, if it is set, has fired. */
void host_run_timer(void);
extern int host_timer_cpu;

struct work_struct {
	void (*function)(struct work_struct *work);
};

#define DECLARE_WORK(name, callback)	struct work_struct name = { callback }
#define system_dfl_wq			NULL
/* Runs @work as soon as this thread holds no mutex. */
void queue_work(void *queue, struct work_struct *work);

#define DEFAULT_SEEKS		2
#define SHRINK_STOP		(~0UL)

struct shrink_control {
	int nid;
};

struct shrinker {
	unsigned long (*count_objects)(struct shrinker *shrinker, struct shrink_control *sc);
	unsigned long (*scan_objects)(struct shrinker *shrinker, struct shrink_control *sc);
	long batch;
	int seeks;
	bool registered;
};

struct shrinker *shrinker_alloc(unsigned int flags, const char *name);
#define shrinker_register(shrinker)	((shrinker)->registered = true)
/* One pass of reclaim. Its priority falls from 12 to 0 as memory gets shorter. */
void host_reclaim(int priority);

void host_add_initcall(int (*fn)(void));
void host_run_initcalls(void);

#define subsys_initcall(fn)						\
	static host_attribute(constructor) void add_initcall_##fn(void)	\
	{								\
		host_add_initcall(fn);					\
	}

/* The allocator's one numeric parameter. */
extern int *host_percpu_kb;
#define core_param(name, variable, ...)					\
	static host_attribute(constructor) void find_##name(void)	\
	{								\
		host_percpu_kb = &(variable);				\
	}

void host_add_parameter(const char *name, int (*handler)(char *rest));
/* One word of the command line. Returns whether a handler took it. */
bool host_boot_parameter(const char *word);

#define __setup_param(name, id, handler, ...)				\
	static host_attribute(constructor) void add_parameter_##id(void)	\
	{								\
		host_add_parameter(name, handler);			\
	}

#endif
