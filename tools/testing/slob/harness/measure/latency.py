# SPDX-License-Identifier: GPL-2.0
"""How late cyclictest wakes while the allocator is kept busy."""

import re

from ..base import process
from ..base.errors import SlobError
from ..guest import qemu
from ..kernel import bench_kernel
from ..kernel.allocators import Allocator
from ..results import histogram
from ..results.histogram import Histogram
from ..results.schema import Latency
from .rig import Rig

INTERVAL_US = 200
# The other loads and cyclictest take their share of the one CPU.
SLOWDOWN = 5
SAMPLE = re.compile(r"^ *0: *(\d+): *(\d+)$", re.MULTILINE)


def read_samples(text: str, icount_shift: int = 0) -> Histogram:
    """From cyclictest --verbose, whose ring of samples wraps if it is not emptied in time."""
    samples = {int(cycle): int(nanoseconds) for cycle, nanoseconds in SAMPLE.findall(text)}
    if not samples:
        raise SlobError("the guest did not report cyclictest's samples")
    if len(samples) != max(samples) - min(samples) + 1:
        raise SlobError("some of cyclictest's samples were lost")
    return histogram.of(delay >> icount_shift for delay in samples.values())


def measure(rig: Rig, allocators: list[Allocator]) -> dict[Allocator, Latency]:
    programs = ["hackbench", "cyclictest"]
    # Where an instruction takes several nanoseconds, scale the times to those of the others.
    shift = rig.experiment.profile.arch.icount_shift
    packed = rig.pack(
        "initramfs-latency", "latency", programs, INTERVAL_US=str(INTERVAL_US << shift)
    )
    seconds = SLOWDOWN * rig.experiment.hackbench.timeout
    images = {each: bench_kernel.linked(rig.compared_recipe(each)).image for each in allocators}
    boots = {
        (each, number): rig.counted_boot(f"{each.name}-latency-{number}", image, packed, seconds)
        for number in range(1, rig.experiment.repeats + 1)
        for each, image in images.items()
    }
    qemu.run("running cyclictest", list(boots.values()), process.cpu_count())

    def read(allocator: Allocator) -> Latency:
        reports = [boot.report() for (each, _), boot in boots.items() if each == allocator]
        runs = [read_samples(report.get("cyclictest", ""), shift) for report in reports]
        return Latency(
            interval_us=INTERVAL_US,
            slabinfo_read="slabinfo was read" in reports[0],
            nanoseconds=histogram.merged(runs),
            maxima=[run[-1][0] for run in runs],
        )

    return {allocator: read(allocator) for allocator in allocators}
