# SPDX-License-Identifier: GPL-2.0
"""Turning the text that a guest reports into numbers."""

import re
from typing import NotRequired, TypedDict

from .errors import SlobError

PAGE_KB = 4
SLABINFO_FIELDS = 16


class Cache(TypedDict):
    name: str
    active_objects: int
    objects: int
    object_bytes: int
    slabs: int
    pages_per_slab: int


class Snapshot(TypedDict):
    slab_kb: int
    free_kb: int
    caches: NotRequired[list[Cache]]


def _match(pattern: str, text: str, what: str) -> str:
    match = re.search(pattern, text, re.MULTILINE)
    if not match:
        raise SlobError(f"the guest did not report {what}")
    return match[1]


def slabinfo(text: str) -> list[Cache]:
    if not text.startswith("slabinfo - version: 2.1\n"):
        raise SlobError("the guest's slabinfo is not version 2.1")
    caches = []
    for line in text.splitlines()[2:]:
        fields = line.split()
        if len(fields) != SLABINFO_FIELDS or not all(
            f.isdigit() for f in fields[1:6] + fields[13:]
        ):
            raise SlobError(f"the guest's slabinfo has a malformed row: {line}")
        caches.append(
            Cache(
                name=fields[0],
                active_objects=int(fields[1]),
                objects=int(fields[2]),
                object_bytes=int(fields[3]),
                pages_per_slab=int(fields[5]),
                slabs=int(fields[14]),
            )
        )
    return caches


def cache_kb(cache: Cache) -> int:
    return cache["slabs"] * cache["pages_per_slab"] * PAGE_KB


def snapshot(report: dict[str, str], moment: str) -> Snapshot:
    def meminfo(field: str) -> int:
        return int(_match(rf"^{field}: +(\d+) kB", report.get(f"{moment} meminfo", ""), field))

    # MemFree leaves out the per-CPU page lists, which swing by megabytes.
    on_cpus = re.findall(r"^ +count: +(\d+)", report.get(f"{moment} zoneinfo", ""), re.MULTILINE)
    if not on_cpus:
        raise SlobError("the guest did not report its per-CPU page lists")
    result = Snapshot(
        slab_kb=meminfo("Slab"), free_kb=meminfo("MemFree") + PAGE_KB * sum(map(int, on_cpus))
    )
    if f"{moment} slabinfo" in report:
        result["caches"] = slabinfo(report[f"{moment} slabinfo"])
    return result


def hackbench_seconds(report: dict[str, str]) -> float:
    return float(_match(r"^Time: (\d+\.\d+)", report.get("hackbench", ""), "hackbench's time"))


def nanoseconds(report: dict[str, str]) -> int:
    return int(_match(r"^(\d+)$", report.get("nanoseconds", ""), "its clock"))


def perf_counters(report: dict[str, str], events: list[str]) -> dict[str, float | None]:
    """None for a counter that the guest lacks."""
    if "perf" not in report:
        raise SlobError("the guest did not report what perf stat counted")
    counters: dict[str, float | None] = dict.fromkeys(events)
    for value, event in re.findall(r"^([\d.]+),[^,]*,([\w-]+)", report["perf"], re.MULTILINE):
        if event in counters:
            counters[event] = float(value)
    return counters
