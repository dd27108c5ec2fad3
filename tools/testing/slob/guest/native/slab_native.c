// SPDX-License-Identifier: GPL-2.0
/*
 * Times slab loads during the boot of a User Mode Linux kernel, and powers off.
 * Each load prints "slab_native: LOAD THREADS PAIRS NANOSECONDS", summed over its threads.
 */
#define pr_fmt(fmt) "slab_native: " fmt

#include <linux/completion.h>
#include <linux/kernel.h>
#include <linux/kthread.h>
#include <linux/ktime.h>
#include <linux/reboot.h>
#include <linux/slab.h>

#define MAX_THREADS	2
#define WARM_UP_NS	(50 * NSEC_PER_MSEC)
#define MEASURE_NS	(200 * NSEC_PER_MSEC)
/* The pairs between two readings of the clock. */
#define ROUND		4096
#define BURST		256
#define LIVE		4096
#define RING		256
/* The two sides of the ring publish their positions once for this many packets. */
#define RING_STEP	16
#define BUFFER_BYTES	2048

/* All of these caches may merge, as most of a kernel's do. */
static const unsigned int cache_sizes[] = {
	192, 232, 24, 40, 56, 72, 104, 136, 320, 448, 600, 960
};

static struct kmem_cache *caches[ARRAY_SIZE(cache_sizes)];
#define SINGLE_CACHE	(caches[0])
#define HEADER_CACHE	(caches[1])

struct block {
	void *address;
	struct kmem_cache *cache;	/* NULL if it is from kmalloc() */
};

struct worker {
	const struct load *load;
	struct completion done;
	u64 pairs, nanoseconds;
	u32 random;
	unsigned int cpu;
	struct block blocks[LIVE];
} ____cacheline_aligned;

struct load {
	const char *name;
	/* Allocates and frees ROUND objects, or with a consumer only allocates them. */
	void (*round)(struct worker *w);
	/* If set, the second thread runs this and has no rounds. */
	void (*consume)(void);
};

static struct worker workers[MAX_THREADS];
static atomic_t not_started;

static struct {
	unsigned int head ____cacheline_aligned;
	bool closed;
	unsigned int tail ____cacheline_aligned;
	void *headers[RING] ____cacheline_aligned;
} ring;

/* A linear congruential generator costs less than an allocation. Only its high bits are good. */
static __always_inline u32 random_below(struct worker *w, u32 limit)
{
	w->random = w->random * 1664525 + 1013904223;
	return reciprocal_scale(w->random, limit);
}

/* From 9 to 1024 bytes, each power of two as often as the others. */
static __always_inline size_t random_size(struct worker *w)
{
	u32 base = 8 << random_below(w, 7);

	return base + 1 + random_below(w, base);
}

static __always_inline void *touched(void *object)
{
	if (unlikely(!object))
		panic("slab_native: out of memory");
	WRITE_ONCE(*(void **)object, NULL);
	return object;
}

static __always_inline void *alloc_from(struct kmem_cache *cache)
{
	return touched(kmem_cache_alloc(cache, GFP_KERNEL));
}

static void hot_pairs(struct worker *w)
{
	for (int i = 0; i < ROUND; i++)
		kmem_cache_free(SINGLE_CACHE, alloc_from(SINGLE_CACHE));
}

static void constant_sizes(struct worker *w)
{
	for (int i = 0; i < ROUND / 2; i++) {
		kfree(touched(kmalloc(64, GFP_KERNEL)));
		kfree(touched(kmalloc(512, GFP_KERNEL)));
	}
}

static void varying_sizes(struct worker *w)
{
	for (int i = 0; i < ROUND; i++)
		kfree(touched(kmalloc(random_size(w), GFP_KERNEL)));
}

static void bursts(struct worker *w)
{
	void *objects[BURST];

	for (int burst = 0; burst < ROUND / BURST; burst++) {
		for (int i = 0; i < BURST; i++)
			objects[i] = alloc_from(SINGLE_CACHE);
		for (int i = 0; i < BURST; i++)
			kmem_cache_free(SINGLE_CACHE, objects[i]);
	}
}

static __always_inline void free_block(struct block *block)
{
	if (block->cache)
		kmem_cache_free(block->cache, block->address);
	else
		kfree(block->address);
	*block = (struct block) {};
}

/* Half of the blocks are from the caches, and half from kmalloc(). */
static void random_lifetimes(struct worker *w)
{
	for (int i = 0; i < ROUND; i++) {
		struct block *block = &w->blocks[random_below(w, LIVE)];
		u32 kind = random_below(w, 2 * ARRAY_SIZE(caches));

		free_block(block);
		if (kind < ARRAY_SIZE(caches)) {
			block->cache = caches[kind];
			block->address = alloc_from(block->cache);
		} else {
			block->address = touched(kmalloc(random_size(w), GFP_KERNEL));
		}
	}
}

static void produce_packets(struct worker *w)
{
	unsigned int head = ring.head;

	for (int step = 0; step < ROUND / 2 / RING_STEP; step++) {
		/* Pairs with the release in consume_packets(): those entries have been read. */
		while (head - smp_load_acquire(&ring.tail) > RING - RING_STEP)
			cpu_relax();
		for (int i = 0; i < RING_STEP; i++) {
			void **header = alloc_from(HEADER_CACHE);

			*header = touched(kmalloc(BUFFER_BYTES, GFP_KERNEL));
			ring.headers[head++ % RING] = header;
		}
		/* Publishes the entries to consume_packets(). */
		smp_store_release(&ring.head, head);
	}
}

static void consume_packets(void)
{
	unsigned int tail = ring.tail;

	for (;;) {
		/* Pairs with the release in work(): once closed, the head is final. */
		bool closed = smp_load_acquire(&ring.closed);

		/* Pairs with the release in produce_packets(). */
		if (smp_load_acquire(&ring.head) == tail) {
			if (closed)
				return;
			cpu_relax();
			continue;
		}
		for (int i = 0; i < RING_STEP; i++) {
			void **header = ring.headers[tail++ % RING];

			kfree(*header);
			kmem_cache_free(HEADER_CACHE, header);
		}
		/* Gives the entries back to produce_packets(). */
		smp_store_release(&ring.tail, tail);
	}
}

/* Allocates nothing. It shows what this kernel charges every call that takes a node's lock. */
static void interrupt_switches(struct worker *w)
{
	for (int i = 0; i < ROUND; i++) {
		unsigned long flags;

		local_irq_save(flags);
		local_irq_restore(flags);
	}
}

static const struct load loads[] = {
	{ "hot", hot_pairs },
	{ "kmalloc-constant", constant_sizes },
	{ "kmalloc-varying", varying_sizes },
	{ "bursts", bursts },
	{ "mixed", random_lifetimes },
	{ "handoff", produce_packets, consume_packets },
	{ "interrupts", interrupt_switches },
};

static void run_rounds(struct worker *w, u64 nanoseconds)
{
	u64 start = ktime_get_ns();

	w->pairs = 0;
	do {
		w->load->round(w);
		w->pairs += ROUND;
		cond_resched();
		w->nanoseconds = ktime_get_ns() - start;
	} while (w->nanoseconds < nanoseconds);
}

static int work(void *data)
{
	struct worker *w = data;

	atomic_dec(&not_started);
	while (atomic_read(&not_started))
		cond_resched();

	if (w->load->consume && w->cpu) {
		w->load->consume();
	} else {
		run_rounds(w, WARM_UP_NS);
		run_rounds(w, MEASURE_NS);
		/* Orders the last head before the end of consume_packets(). */
		smp_store_release(&ring.closed, true);
	}
	for (int i = 0; i < LIVE; i++)
		free_block(&w->blocks[i]);
	kthread_complete_and_exit(&w->done, 0);
}

static void __init time_load(const struct load *load, unsigned int threads)
{
	u64 pairs = 0, nanoseconds = 0;
	struct worker *w;

	ring.closed = false;
	atomic_set(&not_started, threads);
	for (w = workers; w < workers + threads; w++) {
		w->load = load;
		w->cpu = w - workers;
		w->random = w->cpu + 1;
		w->pairs = 0;
		w->nanoseconds = 0;
		init_completion(&w->done);
		if (IS_ERR(kthread_run_on_cpu(work, w, w->cpu, "slab_native/%u")))
			panic("slab_native: cannot start a thread");
	}
	for (w = workers; w < workers + threads; w++) {
		wait_for_completion(&w->done);
		pairs += w->pairs;
		nanoseconds += w->nanoseconds;
	}
	pr_info("%s %u %llu %llu\n", load->name, threads, pairs, nanoseconds);
}

static int __init slab_native_init(void)
{
	unsigned int cpus = min_t(unsigned int, num_online_cpus(), MAX_THREADS);
	static char names[ARRAY_SIZE(caches)][16];

	/* The segregated SLOB has neither stacks nor quotas until the boot has ended. */
	system_state = SYSTEM_RUNNING;
	for (int i = 0; i < ARRAY_SIZE(caches); i++) {
		snprintf(names[i], sizeof(names[i]), "native-%u", cache_sizes[i]);
		caches[i] = kmem_cache_create(names[i], cache_sizes[i], 0, SLAB_PANIC, NULL);
	}
	for (int i = 0; i < ARRAY_SIZE(loads); i++)
		for (unsigned int threads = loads[i].consume ? 2 : 1; threads <= cpus; threads++)
			time_load(&loads[i], threads);
	kernel_power_off();
	return 0;
}

/* The clock source has been chosen by then, and the console on stderr has not yet gone. */
rootfs_initcall(slab_native_init);
