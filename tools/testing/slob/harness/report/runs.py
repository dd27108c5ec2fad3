# SPDX-License-Identifier: GPL-2.0
"""Choosing among the runs of a kernel, for the tables and the charts alike."""

from typing import Literal

from ..results import cache_comparison
from ..results.cache_comparison import Caches
from ..results.schema import WORKLOAD, KernelResults, Run, RunKind

Moment = Literal["boot", "peak", "after"]


def load_title(load: str | None) -> str:
    if load == WORKLOAD:
        return "the workload"
    return f"the {load} load" if load else "hackbench"


def runs_of(kernel: KernelResults, load: str | None, *kinds: RunKind) -> list[Run]:
    return [run for run in kernel["runs"] if run["kind"] in kinds and run.get("load") == load]


def median_caches(kernel: KernelResults, load: str | None, moment: Moment, page_kb: int) -> Caches:
    """Those of the run whose Slab is the median at `moment`. Empty without a slabinfo."""
    runs = runs_of(kernel, load, "timed", "load", "slabinfo")
    snapshots = sorted((run[moment] for run in runs), key=lambda snapshot: snapshot["slab_kb"])
    saved = snapshots[len(snapshots) // 2].get("caches", []) if snapshots else []
    return cache_comparison.of_saved(saved, page_kb)
