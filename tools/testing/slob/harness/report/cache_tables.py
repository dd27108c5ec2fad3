# SPDX-License-Identifier: GPL-2.0
"""The tables that go cache by cache."""

from ..base.columns import columns
from ..results import cache_comparison
from ..results.cache_comparison import shown_kb
from ..results.schema import USAGE_COLUMNS, KernelResults, Snapshot, Usage
from .runs import load_title, median_caches

DIFFERENCES_SHOWN = 10
USERS_SHOWN = 15


def differences(ours: KernelResults, other: KernelResults, page_kb: int) -> list[str]:
    load = other["runs"][0].get("load")
    left, right = (median_caches(kernel, load, "after", page_kb) for kernel in (ours, other))
    changed = [group for group in cache_comparison.by_name(right, left) if group.change]
    lines = [["cache", ours["label"], other["label"], "difference"]]
    for group in changed[:DIFFERENCES_SHOWN]:
        (name,) = group.names
        lines.append([name, shown_kb(left, name), shown_kb(right, name), f"{group.change >> 10:+}"])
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
