# SPDX-License-Identifier: GPL-2.0
#
# Runs the allocator's real source as a host program, without a kernel tree.
#
#   make check [O=build folder] [SEED=n] [VARIANTS="4k threads"] [MM=source folder]
#
# The variant hardened32 needs gcc's 32-bit libraries.
# To repeat one case: $(O)/<variant>/run <seed> <case>
#
#   stubs/	as much of the kernel as the allocator needs; asserts how it is called
#   model/	what the heap should look like, and the comparison with what it is
#   cases/	the tests
#   replay/	what each mechanism saves on a recorded trace; "make replay" builds
#		$(O)/replay/run, and "make replay32" one for traces of 32-bit kernels
#   cliffs/	where the layout costs memory: "make cliffs [SEED=n] [TRIES=steps of a search]"
#   bench/	how one and two threads fare on one cache: "make bench [MS=each run's length]"
#
# "make objects" compiles every file of the allocator, with every option on, into
# $(O)/objects/mm/. Their symbols show which file calls which.

MAKEFLAGS += --no-builtin-rules --no-print-directory

O	?= $(or $(SLOB_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/slob)/host
MM	?= ../../../../mm
SEED	?= 1
TRIES	?= 500
VARIANTS ?= 4k 16k 64k flat hardened hardened32 memcg debug threads
HOSTCC	?= gcc

out	:= $(abspath $(O))
mm	:= $(abspath $(MM))

allocator := mm/slob $(addprefix mm/slob/,alloc boot bulk cache drain idle kmalloc page \
	     slabinfo numa percpu magazine depot evict unpadded compat/create compat/late_charge)
sharing	:= mm/slob/quota mm/slob/shared mm/slob/size_classes

# What an option adds: to the allocator, the stubs, the model and the cases.
usage	:= mm/slob/usage stubs/usage model/usage cases/usage
hardened := mm/slob/check mm/slob/random cases/hardening cases/shuffle
usercopy := mm/slob/usercopy cases/usercopy
memcg	:= mm/slob/obj_ext stubs/memcg model/memcg cases/memcg
debug	:= $(addprefix mm/slob/,check debug debug_setup debug_users) cases/debug cases/parameter
optional := $(usage) $(hardened) $(usercopy) $(memcg) $(debug) cases/threads

support	:= runner $(filter-out $(optional),$(basename $(wildcard stubs/*.c model/*.c)))
serial	:= $(filter-out $(optional),$(basename $(wildcard cases/*.c)))

cflags	:= -std=gnu11 -D_GNU_SOURCE -DCONFIG_SLOB_SPARES -DCONFIG_SLOB_UNPADDED -Og -g1 -pthread \
	   -fno-strict-aliasing -Wall -Wmissing-prototypes -Werror \
	   -iquote . -iquote $(mm) -iquote $(out)/include/linux -I $(out)/include \
	   -include stubs/kernel.h
asan	:= -fsanitize=address,undefined -fno-sanitize-recover=all
full	:= -DCONFIG_NUMA -DCONFIG_SLOB_SLABINFO -DCONFIG_PRINTK -DCONFIG_DEBUG_LOCK_ALLOC \
	   -DCONFIG_ZONE_DMA
# Only the cases that ask for it have a budget: see percpu_kb in runner.h.
stacks	:= -DCONFIG_SLOB_PERCPU -DCONFIG_SLOB_PERCPU_KB=0
smp	:= $(stacks) -DCONFIG_SMP -DCONFIG_SLOB_DEPOT -DCONFIG_HOTPLUG_CPU -DCONFIG_CPU_ISOLATION

flags-4k	:= $(asan) -DPAGE_SHIFT=12 $(full) $(smp)
flags-16k	:= $(asan) -DPAGE_SHIFT=14 $(full) $(smp) -DCONFIG_SLOB_USAGE
flags-64k	:= $(asan) -DPAGE_SHIFT=16 $(full) -DCONFIG_SMP -DARCH_DMA_MINALIGN=128
flags-flat	:= $(asan) -DPAGE_SHIFT=12 $(stacks) -DCONFIG_CC_OPTIMIZE_FOR_SIZE \
		   -DCONFIG_DEBUG_LOCK_ALLOC
flags-debug	:= $(flags-4k) -DCONFIG_SLOB_DEBUG -DCONFIG_STACKDEPOT
flags-hardened	:= $(flags-debug) -DCONFIG_SLAB_FREELIST_HARDENED -DCONFIG_SLAB_FREELIST_RANDOM \
		   -DCONFIG_HARDENED_USERCOPY -DCONFIG_BUG_ON_DATA_CORRUPTION
flags-memcg	:= $(flags-4k) -DCONFIG_MEMCG -DCONFIG_SLAB_OBJ_EXT -DCONFIG_HARDENED_USERCOPY
flags-threads	:= -fsanitize=thread -DPAGE_SHIFT=12 $(full) $(smp)
flags-replay	:= -O2 -DHOST_BARE -DPAGE_SHIFT=12 -DCONFIG_SLOB_SLABINFO
# Debian keeps <asm/errno.h> in a folder that -m32 does not search.
m32	:= -m32 -idirafter /usr/include/x86_64-linux-gnu
flags-replay32	:= $(m32) $(flags-replay)
flags-hardened32 := $(m32) $(flags-hardened)
flags-cliffs	:= $(flags-replay)
flags-bench	:= $(flags-replay) $(smp) -flto

# 64 bits would make the checks for a double free that look at the stacks dead code.
flags-objects	:= $(m32) -Wno-missing-prototypes -DPAGE_SHIFT=12 $(full) $(smp) \
		   $(addprefix -DCONFIG_,SLOB_DEBUG STACKDEPOT \
		   SLAB_FREELIST_HARDENED SLAB_FREELIST_RANDOM HARDENED_USERCOPY MEMCG \
		   SLAB_OBJ_EXT KASAN SLUB_RCU_DEBUG SLOB_USAGE SLOB_RECORD SLOB_EXTENDED_API)

extra-16k	:= $(usage)
no-depot	:= mm/slob/depot mm/slob/evict cases/depots
omit-64k	:= mm/slob/percpu mm/slob/magazine model/stacks cases/stacks $(no-depot)
omit-flat	:= mm/slob/numa mm/slob/slabinfo cases/numa $(no-depot)
omit-hardened	:= $(sharing)
omit-hardened32	:= $(sharing)
# The other cases expect the layout of a kernel without these options.
cases-debug	:= cases/random $(debug)
cases-hardened	:= cases/random $(hardened) $(usercopy) $(debug)
cases-hardened32 := $(filter-out cases/shuffle,$(cases-hardened))
cases-memcg	:= cases/random $(memcg) $(usercopy)
cases-threads	:= cases/threads

# These measure, and so do without the model and the checks of the locks.
programs := replay replay32 cliffs bench
omit-bench	:= mm/slob/numa runner model/% stubs/lock stubs/sections
cases-bench	:= bench/bench
$(foreach v,replay replay32,$(eval omit-$v := $(omit-bench) $(omit-64k)) \
			    $(eval cases-$v := $(basename $(wildcard replay/*.c))))
omit-cliffs	:= $(omit-replay)
cases-cliffs	:= replay/policy $(basename $(wildcard cliffs/*.c))

# How model/slabs.c hears that a slab begins or ends.
wraps	:= -Wl,--wrap=slob_new_slab,--wrap=slob_release_slab,--wrap=slob_uncarve
# And model/stacks.c that a part is made.
wraps	+= -Wl,--wrap=slob_new_part
# And model/memcg.c that a vector is freed.
$(out)/memcg/run: wraps += -Wl,--wrap=slob_free_vector

$(out)/%/cases/shuffle.o: quick := -O3 -fno-sanitize=all

# Older sanitizer libraries die where addresses are randomised over many bits.
no-aslr	= $(shell setarch -R true 2>/dev/null && echo setarch -R)

# stubs/kernel.h declares everything, so the kernel's headers only have to
# exist. Those that libc includes as well must stay the real ones.
sources	:= $(wildcard $(addprefix $(mm)/,slob.c slob/*.[ch] slob/compat/*.[ch]))
headers	:= $(shell sed -n 's/^.include <\(.*\)>.*/\1/p' $(sources))
headers	:= $(filter-out linux/errno.h linux/limits.h,$(sort $(headers))) slab.h internal.h
headers	:= $(headers:%=$(out)/include/%)

.PHONY: all check objects $(programs) FORCE
.DELETE_ON_ERROR:

all: $(VARIANTS:%=$(out)/%/run)

replay replay32: %: $(out)/%/run

objects: $(patsubst $(mm)/%.c,$(out)/objects/mm/%.o,$(filter %.c,$(sources)))

cliffs: $(out)/cliffs/run
	@$< '$(SEED)' '$(TRIES)'

bench: $(out)/bench/run
	@$< $(MS)

check: $(VARIANTS:%=$(out)/%/log)
	@awk '{ print } /^ok / { passed++ } /^FAIL / { failed++ } \
	      END { printf "host: %d passed, %d failed\n", passed, failed; \
		    exit failed || !passed }' $^ </dev/null

# A failed case still exits with 0; anything else is the runner's own trouble.
$(out)/%/log: $(out)/%/run FORCE
	@$(no-aslr) $< '$(SEED)' >$@ 2>&1 || echo "FAIL $*: did not run to the end" >>$@

$(headers):
	@mkdir -p $(@D)
	@echo '/* See stubs/kernel.h. */' >$@

# Rebuild when another source folder or compiler is named.
$(out)/settings: FORCE
	@mkdir -p $(@D)
	@echo '$(HOSTCC) $(CURDIR) $(mm)' | cmp -s - $@ || echo '$(HOSTCC) $(CURDIR) $(mm)' >$@

define variant
# As in Kconfig, hardening turns sharing off.
flags-$1 += $(if $(filter hardened%,$1),,-DCONFIG_SLOB_SHARING)

objects-$1 := $(patsubst %,$(out)/$1/%.o,$(filter-out $(omit-$1), \
		$(sort $(allocator) $(sharing) $(support) $(or $(cases-$1),$(serial)) $(extra-$1))))

$(out)/$1/run: $$(objects-$1)
	@$(HOSTCC) -pthread $$(flags-$1) $(if $(filter $(programs),$1),,$$(wraps)) $$^ -o $$@

# The coverage callback is how stubs/lock.c counts the work under a lock.
$(out)/$1/mm/%.o: $(mm)/%.c Makefile $(out)/settings | $(headers)
	@mkdir -p $$(@D)
	@$(HOSTCC) $(cflags) $$(flags-$1) \
		$(if $(filter $(programs) objects,$1),,-fsanitize-coverage=trace-pc) \
		-MMD -MP -c $$< -o $$@

$(out)/$1/%.o: %.c Makefile $(out)/settings | $(headers)
	@mkdir -p $$(@D)
	@$(HOSTCC) $(cflags) $$(flags-$1) $$(quick) -DVARIANT='"$1"' -MMD -MP -c $$< -o $$@

-include $$(objects-$1:.o=.d)
endef

$(foreach v,$(VARIANTS) $(programs) objects,$(eval $(call variant,$v)))
