# SPDX-License-Identifier: GPL-2.0
"""The loads of guest/native/slab_native.c, and the lines that it prints."""

import re

from ..base.errors import SlobError

TITLES = {
    "hot": "hot pair",
    "kmalloc-constant": "kmalloc(), constant sizes",
    "kmalloc-varying": "kmalloc(), varying sizes",
    "bursts": "bursts of 256",
    "mixed": "random lifetimes",
    "handoff": "handed to the other CPU",
    "interrupts": "only interrupts off and on",
}
NEEDS_TWO_THREADS = "handoff"
# With more of the host's CPU time spent elsewhere, the times are in doubt.
BUSY_PERCENT = 10

Case = tuple[str, int]  # a load, and its number of threads

LINE = re.compile(r"slab_native: (\S+) (\d+) ([1-9]\d*) (\d+)$", re.MULTILINE)


def cases(cpus: int) -> list[Case]:
    every = ((load, threads) for threads in range(1, cpus + 1) for load in TITLES)
    return [case for case in every if case != (NEEDS_TWO_THREADS, 1)]


def read(log: str, cpus: int) -> dict[Case, float]:
    """The nanoseconds for a pair."""
    rows = LINE.findall(log)
    times = {(load, int(threads)): int(ns) / int(pairs) for load, threads, pairs, ns in rows}
    for load, threads in cases(cpus):
        if not times.get((load, threads)):
            raise SlobError(f"the kernel reported no time for {load} on {threads} thread(s)")
    return {case: times[case] for case in cases(cpus)}
