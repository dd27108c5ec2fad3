# SPDX-License-Identifier: GPL-2.0
"""Showing results as text."""

import shlex
from statistics import median

from . import cache_tables, rows
from .columns import columns
from .results import KernelResults, Results
from .rows import Row


def _cell(samples: list[float], decimals: int) -> str:
    if not samples:
        return "missing"
    middle = median(samples)
    if len(samples) == 1 or not middle:
        return f"{middle:.{decimals}f}"
    return f"{middle:.{decimals}f} +-{(max(samples) - min(samples)) / 2 / middle:.1%}"


def _ratio(ours: list[float], theirs: list[float]) -> str:
    return f"{median(ours) / median(theirs):.3f}" if ours and theirs and median(theirs) else "-"


def _line(row: Row, ours: KernelResults, rivals: list[KernelResults]) -> list[str]:
    line = [row.title, _cell(row.samples(ours), row.decimals)]
    for samples in map(row.samples, rivals):
        line += [_cell(samples, row.decimals), _ratio(row.samples(ours), samples)]
    return line


def _headline(ours: KernelResults, rivals: list[KernelResults]) -> list[str]:
    lines = [["", ours["label"], *(text for rival in rivals for text in (rival["label"], "ratio"))]]
    for group in rows.groups(ours):
        if shown := [row for row in group if not row.optional or row.samples(ours)]:
            lines += [*(_line(row, ours, rivals) for row in shown), []]
    return columns(lines)


def _notes(results: Results) -> list[str]:
    ours = results["kernels"][0]
    notes = [
        f"Median of {results['repeats']} boot(s) +- half the range. "
        f"ratio: {ours['label']} / the rival to its left."
    ]
    if any(run["kind"] == "counted" for run in ours["runs"]):
        notes.append("Instructions are counted in separate boots with one CPU.")
    if any(run["kind"] == "warm-up" and "peak" in run for run in ours["runs"]):
        notes.append("The peak of hackbench is sampled in one boot, and varies with scheduling.")
    if least := ours.get("least_ram"):
        notes.append(
            f"Least RAM: to boot and finish {shlex.join(['hackbench', *least['hackbench']])} "
            f"with one CPU, in steps of {least['step_kb']} kB."
        )
    return notes


def render(results: Results) -> str:
    ours, *others = results["kernels"]
    title = (
        f"Linux {results['kernel_version']}, profile {results['profile']}: {results['arch']}, "
        f"{results['cpus']} CPU(s), {results['nodes']} node(s), {results['memory_mb']} MB, "
        f"{results['accelerator'].upper()}"
    )
    if any(run["kind"] == "timed" for run in ours["runs"]):
        title += f"; {shlex.join(['hackbench', *results['hackbench']])}"
    rivals = [kernel for kernel in others if not kernel["slabinfo_only"]]
    lines = [title, "", *_headline(ours, rivals), *_notes(results)]
    for kernel in others:
        if kernel["slabinfo_only"]:
            lines += ["", *cache_tables.differences(ours, kernel)]
    if "usage" in results:
        lines += ["", *cache_tables.usage(results["usage"])]
    return "\n".join(lines)
