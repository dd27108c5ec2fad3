# SPDX-License-Identifier: GPL-2.0
"""Showing results as text."""

import shlex
from statistics import median
from typing import Literal

from ..base.columns import columns
from ..base.printable import printable
from ..results.schema import PAGE_KB, DebugCost, KernelResults, Results, UsedConfig
from ..results.storage import FILE_NAME
from . import cache_tables, call_rows, load_rows
from .table_row import Row

DebugLoad = Literal["hackbench", "forks_and_files"]
DEBUG_LOADS: dict[str, DebugLoad] = {"hackbench": "hackbench", "forks and files": "forks_and_files"}
SETTINGS_SHOWN = 30


def _cell(samples: list[float], decimals: int) -> str:
    if not samples:
        return "missing"
    middle = median(samples)
    if len(samples) == 1 or not middle:
        return f"{middle:.{decimals}f}"
    return f"{middle:.{decimals}f} +-{(max(samples) - min(samples)) / 2 / middle:.1%}"


def _ratio(ours: list[float], theirs: list[float]) -> str:
    return f"{median(ours) / median(theirs):.3f}" if ours and theirs and median(theirs) else "-"


def _line(title: str, samples: list[list[float]], decimals: int) -> list[str]:
    ours, *rivals = samples
    line = [title, _cell(ours, decimals)]
    for theirs in rivals:
        line += [_cell(theirs, decimals), _ratio(ours, theirs)]
    return line


def _header(labels: list[str]) -> list[str]:
    return ["", labels[0], *(text for label in labels[1:] for text in (label, "ratio"))]


def _side_by_side(groups: list[list[Row]], kernels: list[KernelResults]) -> list[str]:
    lines = [_header([kernel["label"] for kernel in kernels])]
    for group in groups:
        if shown := [row for row in group if not row.optional or row.samples(kernels[0])]:
            lines += [_line(r.title, list(map(r.samples, kernels)), r.decimals) for r in shown]
            lines.append([])
    return columns(lines)


def _bench(kernels: list[KernelResults]) -> list[str]:
    return [
        *_side_by_side(call_rows.BENCH, kernels),
        "A pair allocates and frees one object of 192 bytes; its mean includes the page allocator.",
        "within: the call stayed out of the page allocator. with pages: it did not.",
    ]


def _native(kernels: list[KernelResults], results: Results) -> list[str]:
    return [*_side_by_side(call_rows.NATIVE, kernels), *call_rows.native_notes(results)]


def _latency(kernels: list[KernelResults]) -> list[str]:
    interval = kernels[0]["latency"]["interval_us"]
    spared = [kernel["label"] for kernel in kernels if not kernel["latency"]["slabinfo_read"]]
    return [
        *_side_by_side([call_rows.LATENCY], kernels),
        f"It wakes every {interval} us, on one CPU that takes a nanosecond for each instruction.",
        *(f"{label} has no /proc/slabinfo, so no task was reading it." for label in spared),
    ]


def _sections(ours: KernelResults) -> list[str]:
    lines = [
        [f"Longest with {each['off']} off: {each['function']}", str(each["instructions"])]
        for each in ours["sections"]
    ]
    return [
        *columns([_header([ours["label"]]), *lines]),
        "Instructions on the longest path through the code, without waiting for a lock.",
    ]


def _slab_debug(costs: list[DebugCost]) -> list[str]:
    lines = [_header([cost["label"] for cost in costs])]
    for title, field in DEBUG_LOADS.items():

        def millions(cost: DebugCost, flags: str, field: DebugLoad = field) -> list[float]:
            return [run[field] / 1e6 for run in cost["runs"] if run["flags"] == flags]

        for flags in dict.fromkeys(run["flags"] for run in costs[0]["runs"]):
            samples = [millions(cost, flags) for cost in costs]
            lines.append(_line(f"{title}, slab_debug={flags or '-'}, 10^6 instr.", samples, 1))
            if flags:
                off = (median(millions(cost, "")) for cost in costs)
                added = [[median(on) - base] for on, base in zip(samples, off, strict=True)]
                lines.append(_line(f"{title}, added by {flags}, 10^6 instr.", added, 1))
        lines.append([])
    return [*columns(lines), "Our kernel has CONFIG_SLOB_DEBUG here, and both have one unwinder."]


def _user_config(used: UsedConfig) -> list[str]:
    lines = []
    lists = {"Changed for the guest": used["changed"], "Dropped by Kconfig": used["dropped"]}
    for title, settings in lists.items():
        more = len(settings) - SETTINGS_SHOWN
        lines.append(f"{title} in {used['file']}:{'' if settings else ' nothing'}")
        lines += [f"  {setting}" for setting in settings[:SETTINGS_SHOWN]]
        lines += [f"  and {more} more, in {FILE_NAME}"] if more > 0 else []
    return lines


def _notes(results: Results) -> list[str]:
    ours = results["kernels"][0]
    repeated = (
        ours["runs"] or {"latency", "least_ram", "native"} & ours.keys() or "slab_debug" in results
    )
    spread = f"Median of {results['repeats']} boot(s) +- half the range. " if repeated else ""
    ratio = f"ratio: {ours['label']} / the rival to its left." if results["kernels"][1:] else ""
    notes = [f"{spread}{ratio}".rstrip()]
    if any(run["kind"] == "counted" for run in ours["runs"]):
        notes.append("Instructions are counted in separate boots with one CPU.")
    sizes = {kernel.get("page_descriptor_bytes") for kernel in results["kernels"]}
    if ours["runs"] and len(sizes - {None}) > 1:
        notes.append("Page descriptors are mapped in blocks, so only Free shows what is saved.")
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
    timed = any(run["kind"] == "timed" for run in ours["runs"])
    if (
        timed
        or "latency" in ours
        or "slab_debug" in results
        or "hackbench" in ours.get("bench", ())
    ):
        title += f"; {shlex.join(['hackbench', *results['hackbench']])}"
    page_kb = results.get("page_kb", PAGE_KB)
    ranked = [ours, *(kernel for kernel in others if not kernel["slabinfo_only"])]
    version = [f"{ours['label']} {results['slob_version']}"] if "slob_version" in results else []

    parts = [
        [title, *version],
        [*_side_by_side(load_rows.groups(ours, page_kb), ranked), *_notes(results)],
    ]
    for kernel in others:
        if kernel["slabinfo_only"] and kernel["runs"]:
            parts.append(cache_tables.differences(ours, kernel, page_kb))
    if "usage" in results:
        parts.append(cache_tables.usage(results["usage"]))
    if "bench" in ours:
        parts.append(_bench(ranked))
    if "native" in ours:
        parts.append(_native(ranked, results))
    if "latency" in ours:
        parts.append(_latency(results["kernels"]))
    if "sections" in ours:
        parts.append(_sections(ours))
    if "slab_debug" in results:
        parts.append(_slab_debug(results["slab_debug"]))
    if "user_config" in results:
        parts.append(_user_config(results["user_config"]))
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts)
