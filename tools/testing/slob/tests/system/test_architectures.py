# SPDX-License-Identifier: GPL-2.0
"""KUnit and scripts/slob compare on the architectures that are cross-built."""

import json
import re
from dataclasses import replace
from statistics import median

import pytest

from harness.base.lines import DEFAULT_LINE
from harness.kernel import machines
from harness.kernel.machines import Node
from harness.measure import loads
from kernels import OUR_SUITES, Guest
from support import slob

pytestmark = pytest.mark.full

# None of these changes a common header: see configs/kunit-core.config.
SUITES = OUR_SUITES + (
    "CONFIG_SLAB_CONTRACT_KUNIT_TEST=y\nCONFIG_RUNTIME_TESTING_MENU=y\nCONFIG_TEST_MEMINIT=y\n"
)
# Profile -> what its console shows, if the guest is what the name says.
PROFILES = {
    "arm": r"CPU: ARMv7",
    "mips": r"MIPS: machine is mti,malta",
    "arm64": r"detected: Address authentication \(IMP DEF",
    "arm64-64k": r"Mount-cache hash table entries: \d+ \(order: 0, 65536 bytes",
    "arm64-rt": r"Linux version .* SMP PREEMPT_RT",
    "arm-rt": r"(?s)Linux version [^\n]* SMP PREEMPT_RT.*CPU: ARMv7",
    "imx6ul": r"Machine model: Freescale i.MX6 UltraLite",
    "riscv": r"SBI specification",
    "router-arm": r"(?s)CPU: ARMv7.*Brought up 1 node, 2 CPUs.*squashfs: version",
    "router-mips": r"(?s)MIPS: machine is mti,malta.*squashfs: version",
}
# How far Slab may rise from the second quarter of the ageing load to the last.
LEVEL = 1.12


def line_of(name):
    lines = machines.load_profile(name).lines
    return DEFAULT_LINE if DEFAULT_LINE in lines else lines[0]


def guest_for(name):
    profile = machines.load_profile(name)
    # test_meminit asks for a block of every order: 512 MB at once with 64 kB pages. Booting
    # breaks up the blocks at both ends of memory, and one more for each migrate type.
    nodes = (Node(profile.cpus, 3072 if name == "arm64-64k" else profile.memory_mb),)
    arch = next(each for each in machines.arch_names() if machines.load_arch(each) == profile.arch)
    guest = Guest(line_of(name), arch, " ".join(profile.configs), nodes, extra_options=SUITES)
    return replace(guest, shares_objects=profile.shares_objects)


GUESTS = {name: guest_for(name) for name in PROFILES}
GUESTS["mips-be"] = Guest("6.12", "mips-be", "", (Node(1, 64),), extra_options=SUITES)


@pytest.mark.parametrize("options", ["", "init_on_alloc=1 init_on_free=1", "slab_nomerge"])
@pytest.mark.parametrize("name", GUESTS)
def test_cross_built_kunit(name, options, tmp_path):
    GUESTS[name].check_kunit(tmp_path, options)


@pytest.mark.parametrize("name", PROFILES)
def test_cross_built_compare(name, tmp_path):
    options = ["--rivals", "none", "--repeats", "1", "--hackbench=-g 1 -l 20", "--loads", "all"]
    done = slob("compare", "--kernel", line_of(name), "--profile", name, "-o", tmp_path, *options)
    assert done.returncode == 0, done.stderr
    (ours,) = json.loads((tmp_path / "results.json").read_text())["kernels"]
    runs = {run["load"] if run["kind"] == "load" else run["kind"]: run for run in ours["runs"]}

    assert re.search(PROFILES[name], (tmp_path / runs["timed"]["console_log"]).read_text())
    assert runs["counted"]["instructions"] > 0
    for load in loads.select("all", ours["config"], machines.load_profile(name).memory_mb):
        assert runs[load]["peak"]["slab_kb"] > runs[load]["boot"]["slab_kb"]
    if name.startswith("router-"):
        slab_kb = [snapshot["slab_kb"] for snapshot in runs[loads.AGEING]["rounds"]]
        quarter = len(slab_kb) // 4
        assert median(slab_kb[-quarter:]) < LEVEL * median(slab_kb[quarter : 2 * quarter])
        assert runs[loads.AGEING]["reclaimed"]["slab_kb"] < slab_kb[-1]
        assert runs["counted-load"]["instructions"] > runs["counted-load"]["packets"] > 0
    if name == "mips":
        caches = runs["timed"]["boot"]["caches"]
        sizes = [cache["object_bytes"] for cache in caches if "kmalloc-" in cache["name"]]
        assert min(sizes) == 128
        assert {size % 128 for size in sizes} == {0}
    if name == "imx6ul":
        caches = runs["timed"]["boot"]["caches"]
        assert {"slob-unpadded-8", "slob-unpadded-32"} <= {cache["name"] for cache in caches}
