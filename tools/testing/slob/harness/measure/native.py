# SPDX-License-Identifier: GPL-2.0
"""Nanoseconds for a pair of calls, from User Mode Linux kernels on the host's own cores."""

import os
import platform
import time
from dataclasses import replace
from pathlib import Path

from ..base import process
from ..base.errors import SlobError
from ..base.lines import LINES
from ..base.paths import TOOLS
from ..base.progress import say, step
from ..guest import uml
from ..kernel import bench_kernel
from ..kernel.allocators import Allocator
from ..kernel.build import Recipe
from ..kernel.machines import Profile
from ..results import native_loads
from ..results.schema import NativeTime
from .rig import Rig

SOURCE = TOOLS / "guest/native/slab_native.c"
SMP_OPTIONS = "CONFIG_SMP=y\nCONFIG_NR_CPUS=2\n"
TIMEOUT = 120


def profile() -> Profile:
    if platform.machine() != uml.HOST:
        raise SlobError(f"--native needs an {uml.HOST} host, and this is {platform.machine()}")
    return Profile(
        name="native",
        summary="User Mode Linux",
        arch=uml.ARCH,
        configs=["um"],
        memory_mb=256,
        cpus=2,
        max_cpus=2,
        nodes=1,
        hackbench="",
        build_minutes=3,
        own_lines=list(LINES),
    )


def fitted(rig: Rig) -> Rig:
    """With no more CPUs than the kernel and the host can give."""
    has_smp = uml.has_smp(rig.source.tree.path)
    if rig.experiment.cpus == 1 or (has_smp and process.cpu_count() > 1):
        return rig
    lacking = "the host has" if has_smp else f"User Mode Linux {rig.source.tree.line} supports"
    say(f"timing one thread on kernels without SMP, since {lacking} only one CPU")
    return replace(rig, experiment=replace(rig.experiment, cpus=1))


def recipe(rig: Rig, allocator: Allocator) -> Recipe:
    return rig.recipe(allocator, SMP_OPTIONS if rig.experiment.cpus > 1 else "")


def _seconds_of_others() -> float:
    """The time of our CPUs that went to other programs or virtual machines, up to a constant."""
    ours = {f"cpu{number}" for number in os.sched_getaffinity(0)}
    ticks = 0
    for name, *fields in map(str.split, Path("/proc/stat").read_text().splitlines()):
        if name in ours:
            user, nice, system, _idle, _iowait, irq, softirq, steal = map(int, fields[:8])
            ticks += user + nice + system + irq + softirq + steal
    return ticks / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def measure(rig: Rig, allocators: list[Allocator]) -> tuple[dict[Allocator, list[NativeTime]], int]:
    """The times, and the percentage of the host's CPUs that others used meanwhile."""
    experiment = rig.experiment
    images = {each: bench_kernel.linked(recipe(rig, each), SOURCE).image for each in allocators}
    times = {
        each: [
            NativeTime(load=load, threads=threads, nanoseconds=[])
            for load, threads in native_loads.cases(experiment.cpus)
        ]
        for each in allocators
    }
    started, others_before = time.monotonic(), _seconds_of_others()
    # Round after round over all kernels, so that a drifting host affects each alike.
    for number in range(1, experiment.repeats + 1):
        with step(f"timing each kernel, round {number} of {experiment.repeats}"):
            for allocator, image in images.items():
                log = rig.folder / f"{allocator.name}-native-{number}.log"
                text = uml.boot(image, experiment.machine(), log, experiment.timeout or TIMEOUT)
                try:
                    measured = native_loads.read(text, experiment.cpus)
                except SlobError as error:
                    raise SlobError(f"{error}: {log}") from None
                for each in times[allocator]:
                    each["nanoseconds"].append(round(measured[each["load"], each["threads"]], 2))
    offered = (time.monotonic() - started) * process.cpu_count()
    return times, max(0, round(100 * (_seconds_of_others() - others_before) / offered))
