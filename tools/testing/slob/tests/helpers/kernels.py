# SPDX-License-Identifier: GPL-2.0
"""The kernels that the tests boot, and how to boot them."""

import re
from dataclasses import dataclass, replace
from functools import cache

import pytest

import kunit_log
import skips
from harness.base.lines import DEFAULT_LINE, LINES
from harness.base.paths import TOOLS
from harness.guest import initramfs, qemu
from harness.kernel import allocators, build, machines, source
from harness.kernel.machines import Machine, Node

SMALL = (Node(cpus=1, memory_mb=64),)
# The last node has a CPU and no memory.
THREE_NODES = (Node(1, 128), Node(1, 128), Node(1, 0))
TWO_CPUS = (Node(cpus=2, memory_mb=64),)
KASAN_NODES = (Node(1, 256), Node(1, 256), Node(1, 0))
TIMEOUT = 900
# A busy host stalls an emulated CPU. With 64 kB pages, test_meminit also reads 512 MB byte
# by byte, and never reschedules.
PATIENT_RCU = "rcupdate.rcu_cpu_stall_timeout=300"
BOOT_LINE = "SLOB: segregated freelists"
WITHOUT_SUITES = "kunit.enable=0 initcall_blacklist=test_meminit_init"

# The long-lived lines that Debian has a source of, and the short-lived ones between them.
LINES_BETWEEN = sorted({name for line in LINES.values() for name in line.serves})
TESTED_LINES = [
    name for name, line in LINES.items() if line.debian != "none" and name not in LINES_BETWEEN
]

USUAL_FOR_THE_DEFAULT_LINE = [
    pytest.param(line, marks=() if line == DEFAULT_LINE else pytest.mark.full)
    for line in TESTED_LINES
]
# For a test of the fixture "linux" that the usual run should give the other lines too.
on_every_line = pytest.mark.parametrize("linux", TESTED_LINES, indirect=True)

debian_source = cache(source.from_debian)


@dataclass(frozen=True)
class Guest:
    line: str
    arch: str
    configs: str
    nodes: tuple
    allocator: str = allocators.OURS
    extra_options: str = ""
    defconfig: str = machines.TINYCONFIG
    shares_objects: bool = False

    @property
    def recipe(self):
        arch = machines.load_arch(self.arch)
        options = build.options_for(arch, self.configs.split(), self.defconfig)
        allocator = allocators.BY_NAME[self.allocator]
        linux = debian_source(self.line)
        recipe = build.Recipe(linux, arch, options, allocator, self.extra_options, self.defconfig)
        modules = TOOLS / "guest/modules" if self.has("faults") else None
        shares = self.shares_objects or self.has("twin")
        return replace(recipe, shares_objects=shares, extra_modules=modules)

    @property
    def twin(self):
        """The same kernel with SLUB."""
        options = re.sub(r".*CONFIG_SLOB_.*\n", "", self.extra_options)
        return replace(self, allocator="slub-debug", extra_options=options)

    def has(self, config):
        return config in self.configs.split()

    @property
    def is_ours(self):
        return self.allocator == allocators.OURS

    @property
    def has_shell(self):
        return machines.load_arch(self.arch).has_shell

    def boot(
        self,
        folder,
        name,
        job="idle",
        programs=(),
        settings=None,
        cmdline="",
        *,
        files=(),
        qemu_arguments=(),
        extra_seconds=0,
    ):
        """A guest without a shell has no choice of job: its init runs the small load."""
        recipe, packed = self.recipe, folder / f"{name}.cpio"
        if self.has_shell:
            script = TOOLS / f"guest/{job}.sh" if isinstance(job, str) else job
            initramfs.pack(
                packed, recipe.arch, script, programs, settings, files, source=recipe.source
            )
        else:
            initramfs.pack_without_shell(packed, recipe.arch, "nommu-init", source=recipe.source)
        machine = Machine(recipe.arch, self.nodes)
        image = build.kernel(recipe).image
        logs, timeout = folder / name, TIMEOUT + extra_seconds
        options = f"{PATIENT_RCU} {cmdline}"
        boot = qemu.Boot(machine, image, packed, "tcg", logs, timeout, options, qemu_arguments)
        qemu.run(f"booting {recipe} {cmdline}", [boot])
        return boot

    def check_kunit(self, folder, cmdline):
        boot = self.boot(folder, "kunit", TOOLS / "guest/checks/drain-console.sh", cmdline=cmdline)
        linux, log = self.recipe.source.tree.path, boot.console()
        predicted = skips.predict(build.kernel(self.recipe).config, self.nodes, cmdline)
        cases = kunit_log.judge(boot.console_log, linux, folder, predicted, self.is_ours)
        print(f"\nKUnit: {len(cases) - len(predicted)} passed, {len(predicted)} skipped")
        for skip in re.findall(r"ok \d+ (?:- )?(\S+ # SKIP.*)", log):
            print(f"  {skip}")

        assert (BOOT_LINE in log) == self.is_ours
        if re.search("init_on_(alloc|free)=1", cmdline):
            assert re.search(r"test_meminit: all [1-9]\d* tests passed", log)


OUR_SUITES = "CONFIG_SLOB_KUNIT_TEST=y\n"
NO_SLABINFO = OUR_SUITES + "# CONFIG_SLOB_SLABINFO is not set\n"
WITH_USAGE = OUR_SUITES + "CONFIG_SLOB_USAGE=y\n"
WITH_DEBUG = OUR_SUITES + "CONFIG_SLOB_DEBUG=y\n"
# These turn shared pages off, so the RT kernel is linked with and without them.
HARDENED = WITH_DEBUG + "CONFIG_SLAB_FREELIST_HARDENED=y\nCONFIG_SLAB_FREELIST_RANDOM=y\n"
BATCHED = WITH_DEBUG + "CONFIG_SLOB_KFREE_RCU_BATCHED=y\n"
NUMA = "smp numa topology kunit lockdep"
RT = f"{NUMA} rt faults hotplug stress guards checked-rt lean test-guest twin"
# For the soak. KASAN turns merging and sharing off, and is too slow to get through many rounds.
SMP = f"{NUMA} faults hotplug stress lean test-guest"
KASAN = f"{NUMA} faults hotplug stress kasan profiling lean test-guest twin"
KASAN_RANDOM = f"{KASAN} random-caches"
KASAN_6_12 = f"{KASAN_RANDOM} checked-kasan"
KASAN_PARTITIONED = f"{KASAN} partitions"
# With lockdep, one boot in seven hangs in an RCU self-test that needs ktimers before it exists.
RT_6_1 = "smp rt kunit atomic-sleep lean test-guest"
KASAN_6_1 = "smp kunit faults stress guards kasan lean test-guest"


def nommu(line):
    configs, defconfig = "nommu kunit nommu-kunit", machines.load_profile("nommu").defconfig
    return Guest(line, "riscv", configs, TWO_CPUS, extra_options=OUR_SUITES, defconfig=defconfig)


GUESTS = {
    "6.12-rt": Guest("6.12", "x86_64", RT, THREE_NODES, extra_options=WITH_DEBUG),
    "6.12-rt-hardened": Guest("6.12", "x86_64", RT, THREE_NODES, extra_options=HARDENED),
    "6.12-rt-slub": Guest("6.12", "x86_64", RT, THREE_NODES, "slub-debug"),
    "6.12-smp": Guest("6.12", "x86_64", SMP, THREE_NODES, extra_options=OUR_SUITES),
    "6.12-kasan": Guest("6.12", "x86_64", KASAN_6_12, KASAN_NODES, extra_options=WITH_DEBUG),
    "6.1-kasan": Guest("6.1", "x86_64", KASAN_6_1, (Node(2, 512),), extra_options=HARDENED),
    "6.1-i386": Guest("6.1", "i386", "kunit", SMALL, extra_options=WITH_USAGE),
    "6.12-i386": Guest("6.12", "i386", "kunit", SMALL, extra_options=NO_SLABINFO),
    "6.12-i386-slub": Guest("6.12", "i386", "kunit", SMALL, "slub"),
    "6.1-numa": Guest("6.1", "x86_64", NUMA, THREE_NODES, extra_options=OUR_SUITES),
    "6.1-rt": Guest("6.1-rt", "x86_64", RT_6_1, (Node(2, 256),), extra_options=OUR_SUITES),
    "6.1-i386-slub": Guest("6.1", "i386", "kunit", SMALL, "slub"),
    "6.18-i386": Guest("6.18", "i386", "kunit", SMALL, extra_options=OUR_SUITES),
    "6.18-i386-slub": Guest("6.18", "i386", "kunit", SMALL, "slub"),
    "6.18-rt": Guest("6.18", "x86_64", RT, THREE_NODES, extra_options=WITH_DEBUG),
    "6.18-kasan": Guest("6.18", "x86_64", KASAN_RANDOM, KASAN_NODES, extra_options=WITH_DEBUG),
    "7.3-i386": Guest("7.3", "i386", "kunit", SMALL, extra_options=WITH_DEBUG),
    "7.3-rt": Guest("7.3", "x86_64", RT, THREE_NODES, extra_options=BATCHED),
    "7.3-rt-hardened": Guest("7.3", "x86_64", RT, THREE_NODES, extra_options=HARDENED),
    "7.3-rt-slub": Guest("7.3", "x86_64", RT, THREE_NODES, "slub-debug"),
    "7.3-kasan": Guest("7.3", "x86_64", KASAN_PARTITIONED, KASAN_NODES, extra_options=WITH_DEBUG),
    "6.12-nommu": nommu("6.12"),
    "6.1-nommu": nommu("6.1"),
}
# The one kernel that the usual run builds.
USUAL = "6.12-rt"
# For each tested line but the default, the smallest kernel that runs KUnit.
SMALLEST = {"6.1": "6.1-i386", "6.18": "6.18-i386", "7.3": "7.3-i386"}


def named(*names):
    """Test parameters. Those for other kernels than the usual one are left to --full."""
    return [
        pytest.param(GUESTS[name], id=name, marks=() if name == USUAL else pytest.mark.full)
        for name in names
    ]
