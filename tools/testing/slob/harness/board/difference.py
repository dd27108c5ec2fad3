# SPDX-License-Identifier: GPL-2.0
"""What changed between two snapshots of a board, as text and as JSON."""

from dataclasses import dataclass, replace

from ..base.columns import columns
from ..base.errors import SlobError
from ..results import cache_comparison
from ..results.cache_comparison import Comparison, Group
from ..results.cache_sizes import Caches, Reading, held
from .dump_tables import PAGE_SIZES
from .dumps import Snapshot
from .unwrapping import SLABTOP

FORMAT_VERSION = 1
LONGEST_NAME = 60
TITLES = {
    "Slab": "Slab",
    "SReclaimable": "  SReclaimable",
    "SUnreclaim": "  SUnreclaim",
    "caches": "All caches",
    "Percpu": "Percpu",
    "MemTotal": "MemTotal",
    "MemFree": "MemFree",
    "MemAvailable": "MemAvailable",
    "largest_free_block": "Largest free block",
}


@dataclass(frozen=True)
class Side:
    name: str
    totals: dict[str, int]  # bytes, by the keys of TITLES
    caches: Caches
    page_bytes: int
    rounded: bool  # slabtop gives the size of an object to 10 bytes
    shortfall: str | None
    notes: list[str]
    caches_counted: int = 0


@dataclass(frozen=True)
class Difference:
    totals: dict[str, tuple[int, int]]
    before: Caches  # as slabinfo has them
    after: Caches
    comparison: Comparison | None  # None unless both sides have caches
    partial: bool
    notes: list[str]


def side(name: str, snapshot: Snapshot, page_bytes: int | None) -> Side:
    page_bytes = page_bytes or snapshot.page_bytes or PAGE_SIZES[0]
    totals = {key: size * 1024 for key, size in snapshot.kilobytes.items()}
    # Nothing in a raw buddyinfo shows that a zone is missing, so only a capture is trusted.
    if snapshot.check and snapshot.check.free_block_pages:
        totals["largest_free_block"] = snapshot.check.free_block_pages * page_bytes
    if not (table := snapshot.table):
        return Side(name, totals, {}, page_bytes, False, None, snapshot.notes)
    caches = table.sizes(page_bytes)
    totals["caches"] = held(caches, *caches)
    notes = [*snapshot.notes, *table.doubts(page_bytes)]
    rounded = table.rows[0].shape is SLABTOP
    counted = table.caches_counted
    return Side(name, totals, caches, page_bytes, rounded, table.shortfall, notes, counted)


def _as_slabtop_rounds(caches: Caches) -> Caches:
    return {
        name: replace(cache, object_bytes=round(round(cache.object_bytes / 1024, 2) * 1024))
        for name, cache in caches.items()
    }


def _reading(own: Side, other: Side) -> Reading:
    caches = _as_slabtop_rounds(own.caches) if other.rounded else own.caches
    return Reading(caches, own.page_bytes, own.totals.get("Slab"), whole=not own.shortfall)


def _shortfalls(a: Side, b: Side) -> list[str]:
    found = [f"{each.name}: {each.shortfall}" for each in (a, b) if each.shortfall]
    # Two excerpts may be meant, but against a whole table the missing rows would look freed.
    if len(found) == 1:
        raise SlobError(f"{found[0]}; give the whole table as it was printed, or two excerpts")
    return found


def _missing_middles(a: Side, b: Side) -> list[str]:
    """SLUB's count alone is no evidence, as it includes free objects and cgroups' caches."""
    return [
        f"{own.name}: it lists {len(own.caches)} caches, and kmem_cache counts "
        f"{own.caches_counted}; check that no rows are missing from its middle"
        for own, other in ((a, b), (b, a))
        if 2 * len(own.caches) < min(own.caches_counted, len(other.caches))
    ]


def between(a: Side, b: Side) -> Difference:
    totals = {k: (a.totals[k], b.totals[k]) for k in TITLES if k in a.totals and k in b.totals}
    if "Slab" not in totals and "caches" not in totals:
        meminfo, table = (b, a) if a.caches else (a, b)
        raise SlobError(
            f"{meminfo.name} has only meminfo and {table.name} has only caches, which leave "
            "out large blocks; add /proc/meminfo to it"
        )
    notes = [f"{each.name}: {note}" for each in (a, b) for note in each.notes]
    if "caches" not in totals:
        return Difference(totals, {}, {}, None, False, notes)

    shortfalls = _shortfalls(a, b)
    notes += _missing_middles(a, b)
    compared = cache_comparison.compare(_reading(a, b), _reading(b, a))
    return Difference(totals, a.caches, b.caches, compared, bool(shortfalls), notes + shortfalls)


def _line(title: str, before: int, after: int) -> list[str]:
    ratio = f"{after / before:.3f}" if before > 0 <= after else "-"
    if len(title) > LONGEST_NAME:
        title = title[: LONGEST_NAME - 3] + "..."
    return [title, str(before >> 10), str(after >> 10), f"{(after - before) >> 10:+}", ratio]


def _group_lines(group: Group, comparison: Comparison) -> list[list[str]]:
    lines = [_line(group.title, group.before_bytes, group.after_bytes)]
    for name in group.names if len(group.names) > 1 else ():
        sides = comparison.before, comparison.after
        kilobytes = (str(held(caches, name) >> 10) if name in caches else "-" for caches in sides)
        lines.append([_line(f"  {name}", 0, 0)[0], *kilobytes, "", ""])
    return lines


def as_text(difference: Difference) -> str:
    heads = ["before", "after", "change", "ratio"]
    rows = [["kB", *heads], *(_line(TITLES[key], *pair) for key, pair in difference.totals.items())]
    if comparison := difference.comparison:
        changed = [group for group in comparison.groups if group.change]
        rows += [[], ["cache, kB", *heads]]
        for group in (*comparison.rows(changed), comparison.total):
            rows += _group_lines(group, comparison)
        legend = [] if changed else ["No cache changed."]
        legend += comparison.legend(("before", "after"))
    else:
        legend = ["Caches are compared only if both sides have slabinfo."]
    if difference.partial:
        legend.append("Both tables are incomplete, and a missing row counts as 0.")
    lines = [line.rstrip() for line in columns(rows)]
    return "\n".join([*lines, "", *legend] if legend else lines)


def _pair(before: int, after: int) -> dict[str, object]:
    return {"before_bytes": before, "after_bytes": after}


def _costs(comparison: Comparison) -> dict[str, object]:
    return {
        "rows": [
            {"title": row.title, "names": row.names, **_pair(row.before_bytes, row.after_bytes)}
            for row in comparison.rows(comparison.groups)
        ],
        "total": _pair(comparison.total.before_bytes, comparison.total.after_bytes),
        "estimated": dict(zip(("before", "after"), comparison.estimated, strict=True)),
    }


def as_json(difference: Difference) -> dict[str, object]:
    def listed(*names: str) -> dict[str, object]:
        return _pair(held(difference.before, *names), held(difference.after, *names))

    comparison = difference.comparison
    return {
        "format_version": FORMAT_VERSION,
        "totals": {key: _pair(*sizes) for key, sizes in difference.totals.items()},
        "caches": {name: listed(name) for name in sorted({*difference.before, *difference.after})},
        "groups": [
            {"names": group.names, **listed(*group.names)}
            for group in (comparison.groups if comparison else ())
            if len(group.names) > 1
        ],
        "costs": _costs(comparison) if comparison else None,
        "partial": difference.partial,
    }
