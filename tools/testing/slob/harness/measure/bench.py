# SPDX-License-Identifier: GPL-2.0
"""The cost of single calls, as mm/slab_bench.c counts it in the guest."""

import re
from pathlib import Path

from ..base import process
from ..base.errors import SlobError
from ..guest import qemu
from ..guest.qemu import Boot
from ..kernel import bench_kernel
from ..kernel.allocators import Allocator
from ..results.bench_cases import PAIR_CASES, REMOTE_CASE, SCALING_CASES
from ..results.schema import Bench, BenchCase, Calls
from .rig import Rig

# A million objects of 192 bytes, with room for red zones.
MEMORY_MB = 512
# The old SLOB searches its heap.
TIMEOUT = 3600
# With one CPU, x86 would patch its lock prefixes out.
CMDLINE = "noreplace-smp"

HEADER = re.compile(r"calls (\d+) objects_per_call (\d+)")
ROW = re.compile(r"(alloc|free) (within|pages) (\d+) (\d+)")


def read_case(name: str, text: str, icount_shift: int = 0) -> BenchCase:
    first, *lines = text.splitlines() or [""]
    if not (header := HEADER.fullmatch(first)):
        raise SlobError(f"the guest did not report the benchmark's case {name}")
    calls = {call: Calls(within=[], pages=[]) for call in ("alloc", "free")}
    for line in lines:
        if not (row := ROW.fullmatch(line)):
            raise SlobError(f"the benchmark's case {name} has a malformed row: {line}")
        reach = calls[row[1]]["within" if row[2] == "within" else "pages"]
        reach.append([int(row[3]) >> icount_shift, int(row[4])])
    if not all(each["within"] or each["pages"] for each in calls.values()):
        raise SlobError(f"every call of the benchmark's case {name} was interrupted")
    return BenchCase(
        calls=int(header[1]),
        objects_per_call=int(header[2]),
        alloc=calls["alloc"],
        free=calls["free"],
    )


def boots_for(rig: Rig, name: str, image: Path, cases: list[str]) -> list[tuple[Boot, list[str]]]:
    """The second CPU gets a boot of its own, as its instructions move the same clock."""
    profile = rig.experiment.profile
    by_cpus = {1: [case for case in cases if case != REMOTE_CASE]}
    if REMOTE_CASE in cases and profile.max_cpus > 1:
        by_cpus[2] = [REMOTE_CASE]

    boots = []
    for cpus, chosen in by_cpus.items():
        stem = f"initramfs-bench-{len(chosen)}-cases"
        packed = rig.pack(stem, "bench", CASES=" ".join(chosen))
        machine = profile.machine(cpus, MEMORY_MB)
        boot = rig.counted_boot(f"{name}-{cpus}-cpu", image, packed, TIMEOUT, CMDLINE, machine)
        boots.append((boot, chosen))
    return boots


def measure(rig: Rig, allocators: list[Allocator]) -> dict[Allocator, Bench]:
    cases = [*PAIR_CASES, REMOTE_CASE, *SCALING_CASES]
    plan = {
        each: boots_for(
            rig, f"{each.name}-bench", bench_kernel.linked(rig.recipe(each)).image, cases
        )
        for each in allocators
    }
    boots = [boot for pairs in plan.values() for boot, _ in pairs]
    qemu.run("running the benchmark", boots, process.cpu_count())

    shift = rig.experiment.profile.arch.icount_shift

    def read(pairs: list[tuple[Boot, list[str]]]) -> Bench:
        texts = {name: boot.report().get(name, "") for boot, names in pairs for name in names}
        return Bench(
            cases={name: read_case(name, texts[name], shift) for name in cases if name in texts}
        )

    return {allocator: read(pairs) for allocator, pairs in plan.items()}
