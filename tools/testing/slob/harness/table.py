# SPDX-License-Identifier: GPL-2.0
"""Showing results as text."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from .readings import Cache, cache_kb
from .results import KernelResults, Results, Run, RunKind

CACHES_SHOWN = 10


@dataclass(frozen=True)
class Row:
    title: str
    samples: Callable[[KernelResults], list[float]]
    decimals: int = 0


def _each_run(
    kind: RunKind, read: Callable[[Run], float | None]
) -> Callable[[KernelResults], list[float]]:
    def samples(kernel: KernelResults) -> list[float]:
        values = (read(run) for run in kernel["runs"] if run["kind"] == kind)
        return [value for value in values if value is not None]

    return samples


ROWS = (
    Row("Slab after boot, kB", _each_run("timed", lambda run: run["boot"]["slab_kb"])),
    Row("Slab after hackbench, kB", _each_run("timed", lambda run: run["after"]["slab_kb"])),
    Row("Free after boot, kB", _each_run("timed", lambda run: run["boot"]["free_kb"])),
    Row("Free after hackbench, kB", _each_run("timed", lambda run: run["after"]["free_kb"])),
    Row("Allocator text, B", lambda kernel: [kernel["text_bytes"]["allocator"]]),
    Row("hackbench time, s", _each_run("timed", lambda run: run["hackbench_seconds"]), 3),
    Row("hackbench, 10^6 instr.", _each_run("counted", lambda run: run["instructions"] / 1e6), 1),
)


def _perf_row(event: str) -> Row:
    unit = ", ms" if event.endswith("-clock") else ""
    return Row(f"perf {event}{unit}", _each_run("timed", lambda run: run["perf"][event]))


def _cell(samples: list[float], decimals: int) -> str:
    if not samples:
        return "missing"
    middle = median(samples)
    if len(samples) == 1 or not middle:
        return f"{middle:.{decimals}f}"
    return f"{middle:.{decimals}f} +-{(max(samples) - min(samples)) / 2 / middle:.1%}"


def _ratio(ours: list[float], theirs: list[float]) -> str:
    return f"{median(ours) / median(theirs):.3f}" if ours and theirs and median(theirs) else "-"


def _columns(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        for first, *rest in rows
    ]


def _headline(ours: KernelResults, rivals: list[KernelResults]) -> list[str]:
    events = dict.fromkeys(event for run in ours["runs"] for event in run.get("perf", ()))
    lines = [["", ours["label"], *(text for rival in rivals for text in (rival["label"], "ratio"))]]
    for row in (*ROWS, *map(_perf_row, events)):
        line = [row.title, _cell(row.samples(ours), row.decimals)]
        for samples in map(row.samples, rivals):
            line += [_cell(samples, row.decimals), _ratio(row.samples(ours), samples)]
        lines.append(line)
    return _columns(lines)


def _caches_after_load(kernel: KernelResults) -> list[Cache]:
    """From the run with the median Slab."""
    runs = (run for run in kernel["runs"] if run["kind"] in ("timed", "slabinfo"))
    snapshots = sorted((run["after"] for run in runs), key=lambda after: after["slab_kb"])
    return snapshots[len(snapshots) // 2].get("caches", [])


def _kb_by_name(kernel: KernelResults) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for cache in _caches_after_load(kernel):
        sizes[cache["name"]] = sizes.get(cache["name"], 0) + cache_kb(cache)
    return sizes


def _cache_differences(ours: KernelResults, other: KernelResults) -> list[str]:
    left, right = _kb_by_name(ours), _kb_by_name(other)
    change = {name: left.get(name, 0) - right.get(name, 0) for name in left | right}
    names = sorted((name for name in change if change[name]), key=lambda n: (-abs(change[n]), n))
    lines = [["cache", ours["label"], other["label"], "difference"]]
    for name in names[:CACHES_SHOWN]:
        lines.append([name, *(str(side.get(name, "-")) for side in (left, right))])
        lines[-1].append(f"{change[name]:+}")
    return [
        "Caches that differ most in slabinfo after hackbench, kB:",
        "",
        *_columns(lines),
        "",
        f"{other['label']} is built for its slabinfo alone and is in no ratio above.",
        "-: no cache of that name. A merged cache goes by the name of its first user.",
    ]


def render(results: Results) -> str:
    ours, *others = results["kernels"]
    lines = [
        f"Linux {results['kernel_version']}, profile {results['profile']}: {results['arch']}, "
        f"{results['cpus']} CPU(s), {results['nodes']} node(s), {results['memory_mb']} MB, "
        f"{results['accelerator'].upper()}; {shlex.join(['hackbench', *results['hackbench']])}",
        "",
        *_headline(ours, [kernel for kernel in others if not kernel["slabinfo_only"]]),
        "",
        f"Median of {results['repeats']} boot(s) +- half the range. "
        f"ratio: {ours['label']} / the rival to its left.",
        "Instructions are counted in separate boots with one CPU.",
    ]
    for kernel in others:
        if kernel["slabinfo_only"]:
            lines += ["", *_cache_differences(ours, kernel)]
    return "\n".join(lines)
