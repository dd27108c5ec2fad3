# SPDX-License-Identifier: GPL-2.0
"""The tables that go cache by cache."""

from ..base.columns import columns
from ..results.readings import USAGE_COLUMNS, Cache, Snapshot, Usage, cache_kb
from ..results.schema import WORKLOAD, KernelResults, Run

DIFFERENCES_SHOWN = 10
USERS_SHOWN = 15


def load_title(load: str | None) -> str:
    if load == WORKLOAD:
        return "the workload"
    return f"the {load} load" if load else "hackbench"


def _median_run(kernel: KernelResults, load: str | None) -> Run:
    """By Slab after `load`."""
    runs = (run for run in kernel["runs"] if run["kind"] not in ("warm-up", "counted"))
    chosen = [run for run in runs if run.get("load") == load]
    return sorted(chosen, key=lambda run: run["after"]["slab_kb"])[len(chosen) // 2]


def _kb_by_name(caches: list[Cache], page_kb: int) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for cache in caches:
        sizes[cache["name"]] = sizes.get(cache["name"], 0) + cache_kb(cache, page_kb)
    return sizes


def differences(ours: KernelResults, other: KernelResults, page_kb: int) -> list[str]:
    load = other["runs"][0].get("load")
    left, right = (
        _kb_by_name(_median_run(kernel, load)["after"].get("caches", []), page_kb)
        for kernel in (ours, other)
    )
    change = {name: left.get(name, 0) - right.get(name, 0) for name in left | right}
    names = sorted((name for name in change if change[name]), key=lambda n: (-abs(change[n]), n))
    lines = [["cache", ours["label"], other["label"], "difference"]]
    for name in names[:DIFFERENCES_SHOWN]:
        lines.append([name, *(str(side.get(name, "-")) for side in (left, right))])
        lines[-1].append(f"{change[name]:+}")
    return [
        f"Caches that differ most in slabinfo after {load_title(load)}, kB:",
        "",
        *columns(lines),
        "",
        f"{other['label']} is built for its slabinfo alone and is in no ratio above.",
        "-: no cache of that name. A merged cache goes by the name of its first user.",
        "slob-shared holds the small slabs of many caches, whose own rows leave them out.",
    ]


def _usage_line(title: str, rows: list[Usage]) -> list[str]:
    sums = [sum(row["bytes"][column] for row in rows) for column in USAGE_COLUMNS]
    return [title, *(f"{size / 1024:.1f}" for size in (*sums, sum(sums)))]


def _usage_at(moment: str, snapshot: Snapshot) -> list[str]:
    rows = sorted(snapshot["usage"], key=lambda row: (-sum(row["bytes"].values()), row["name"]))
    lines = [["cache", *USAGE_COLUMNS, "total"]]
    lines += [_usage_line(row["name"], [row]) for row in rows[:USERS_SHOWN]]
    if rest := rows[USERS_SHOWN:]:
        lines.append(_usage_line(f"{len(rest)} more", rest))
    lines.append(_usage_line("all", rows))
    lines.append(["Slab", *("" for _ in USAGE_COLUMNS), f"{snapshot['slab_kb']:.1f}"])
    return [f"Where the memory goes after {moment}, kB:", "", *columns(lines), ""]


def usage(kernel: KernelResults) -> list[str]:
    (run,) = kernel["runs"]
    return [
        *_usage_at("boot", run["boot"]),
        *_usage_at(load_title(run.get("load")), run["after"]),
        "From one boot of a kernel with CONFIG_SLOB_USAGE, which is in no ratio above.",
    ]
