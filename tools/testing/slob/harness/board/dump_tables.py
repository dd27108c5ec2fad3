# SPDX-License-Identifier: GPL-2.0
"""One table of caches from a dump, and what proves that it is whole and from one time."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile

from ..results import cache_sizes, slabinfo
from ..results.cache_sizes import Caches, CacheSize
from .pasted import BadLine, Line
from .unwrapping import SLABINFO, SLABTOP, Record

PAGE_SIZES = [4096 << shift for shift in range(7)]
UNITS = "BKMGT"

# slabinfo lists the newest cache first, so it ends in kmalloc's and the allocator's own.
OLDEST_CACHE = "kmem_cache"
FROM_BOOT = re.compile(r"kmem_cache|slob|(?:dma-)?kmalloc-|size-")
BASIC_CLASS = re.compile(r"(?:kmalloc|size)-(?:32|64|96|128|192|256|512|\dk)")

# In every language, slabtop's summary has this for objects, then slabs, then caches.
SLABTOP_TOTAL = re.compile(r":\s*+\d++\s*+/\s*+(\d{1,15})\s*+\(")
# "[...]", or a row that lost its end.
GAP = re.compile(r"\W{0,8}(?:\.{3}|\u2026|snip)|[\w.()-]++(?: \d++){2,5}(?: :.{0,9})?$", re.I)
MAYBE_A_ROW = re.compile(r"[\w.()-]++(?: \d++)?")


def _name(row: Record) -> str:
    return row.words[0 if row.shape is SLABINFO else -1]


def _also_in(row: Record, twin: Record) -> str:
    return f"{_name(row)} is also in line {twin.line.number}"


def _slabs(row: Record) -> int:
    return slabinfo.row(row.words).slabs if row.shape is SLABINFO else int(row.words[4])


def _bytes(size: str) -> float:
    """From slabtop's "0,19K", "800K" or "1.2Mi"."""
    size = size.removesuffix("i").replace(",", ".")
    return float(size[:-1]) * (1 << 10 * UNITS.index(size[-1]))


def _size(row: Record, page_bytes: int) -> CacheSize:
    if row.shape is SLABINFO:
        cache = slabinfo.row(row.words)
        size = cache.slabs * cache.pages_per_slab * page_bytes
        slots = cache.slabs * cache.objects_per_slab
        return CacheSize(cache.object_bytes, size, cache.objects, slots)
    held, slabs = _bytes(row.words[6]), _slabs(row)
    if row.words[6].endswith("i") and held and slabs:
        # --human rounds by up to a tenth, and the size of a slab is a power of two.
        held = slabs * 2 ** round(math.log2(held / slabs))
    objects, slots = int(row.words[0]), slabs * int(row.words[5])
    return CacheSize(round(_bytes(row.words[3])), int(held), objects, slots)


def _least_page(row: Record) -> tuple[int, int]:
    cache = slabinfo.row(row.words)
    slab_bytes = cache.object_bytes * cache.objects_per_slab
    used = max(-(-slab_bytes // max(cache.pages_per_slab, 1)), PAGE_SIZES[0])
    return 1 << (used - 1).bit_length(), row.line.number


def _sort_keys(row: Record) -> tuple[int, ...]:
    """What people sort slabinfo by. Names go by their first letter, as locales differ after it."""
    name, active, objects, size, per_slab, pages, slabs = slabinfo.row(row.words)
    letters = ord(name[0]), ord(name.lower()[0])
    return *letters, active, objects, size, per_slab, slabs, objects * size, slabs * pages


def _in_kernel_order(rows: list[Record]) -> bool:
    names = list(map(_name, rows))
    end = list(dropwhile(lambda name: not BASIC_CLASS.fullmatch(name), names))
    if end[-1:] != [OLDEST_CACHE] or not all(map(FROM_BOOT.match, end)):
        return False
    columns = (list(keys) for keys in zip(*map(_sort_keys, rows), strict=True))
    return not any(sorted(keys) in (keys, keys[::-1]) for keys in columns)


@dataclass
class Table:
    has_header: bool = False  # slabinfo's
    summary: list[int] = field(default_factory=list)  # slabtop's totals of slabs and of caches
    captured: bool = False  # a capture's sums will vouch for it
    filtered: bool = False  # the command above it has grep or the like
    rows: list[Record] = field(default_factory=list)
    # The lines that are no rows, by the index of the row that follows them.
    other_lines: dict[int, list[Line]] = field(default_factory=dict)

    def _lines_before(self, at: int, row: Record) -> list[Line]:
        """Without kernel messages."""
        return [ln for ln in self.other_lines.get(at, ()) if row.line.stamped or not ln.stamped]

    def summary_before(self, row: Record) -> list[int]:
        """The totals of slabs and of caches, if slabtop's summary leads up to this next row."""
        text = "".join(line.text for line in self._lines_before(len(self.rows), row))
        totals = SLABTOP_TOTAL.findall(text) if row.shape is SLABTOP else []
        return list(map(int, totals[-2:])) if len(totals) > 1 else []

    def ends_before(self, row: Record) -> bool:
        if not self.rows or self.rows[0].shape is not row.shape:
            return bool(self.rows)
        # The kernel's table ends in its oldest cache, where a sorted one goes straight on.
        ended = row.shape is SLABINFO and _name(self.rows[-1]) == OLDEST_CACHE
        return ended and bool(self._lines_before(len(self.rows), row))

    def _interruptions(self) -> Iterator[tuple[int, int, str]]:
        """For each line between the rows: the index of the next row, its number and its text."""
        for at, row in enumerate(self.rows):
            for line in self._lines_before(at, row):
                yield at, line.number, " ".join(line.text.split()[len(row.prefix) :])

    def _twins(self) -> Iterator[tuple[int, int]]:
        """The indexes of two rows that have one name, and slabs to add up."""
        seen: dict[str, int] = {}
        for at, row in enumerate(self.rows):
            if _slabs(row):
                if _name(row) in seen:
                    yield seen[_name(row)], at
                seen[_name(row)] = at

    @cached_property
    def shortfall(self) -> str | None:
        """Why this may be only a part of the kernel's table, or None if it is proven whole."""
        first, last = (f"line {self.rows[at].line.number}: the table" for at in (0, -1))
        if self.captured:
            return None
        if self.rows[0].shape is SLABTOP:
            if not self.summary:
                return f"{first} may be cut short: slabtop's summary is missing"
            slabs, caches = self.summary
            # slabtop reads the kernel's table again for its summary, so the slabs can differ.
            if len(self.rows) == caches or sum(map(_slabs, self.rows)) == slabs:
                return None
            return f"{last} is cut short or filtered: it has {len(self.rows)} of {caches} caches"
        if OLDEST_CACHE not in map(_name, self.rows):
            return f"{last} is cut short or filtered: it has no row {OLDEST_CACHE}"
        if not _in_kernel_order(self.rows):
            return f"{last} is sorted or filtered, so nothing shows that it has every row"
        if self.filtered or all(FROM_BOOT.match(_name(row)) for row in self.rows):
            return f"{last} is filtered, so nothing shows that it has every row"
        if not self.has_header:
            return f"{first} may be cut short: slabinfo's header is missing"
        gaps = (number for _, number, text in self._interruptions() if GAP.match(text))
        return next((f"line {number}: the table has a gap here" for number in gaps), None)

    @property
    def caches_counted(self) -> int:
        """The objects of kmem_cache, if only its ends show that this table is whole, or else 0."""
        if self.captured or self.shortfall or self.rows[0].shape is SLABTOP:
            return 0
        return slabinfo.row(self.rows[-1].words).active_objects

    def readings(self) -> list["Table"]:
        """Unless the table is whole, an interruption or a repeated name starts another reading."""
        if not self.shortfall:
            return [self]
        repeats = len(set(map(_name, self.rows))) < len(self.rows)
        breaks = {at for at, _, text in self._interruptions() if repeats or not GAP.match(text)}
        parts = [Table(self.has_header, self.summary, filtered=self.filtered)]
        names: set[str] = set()
        for at, row in enumerate(self.rows):
            if names and (at in breaks or _name(row) in names):
                parts.append(Table())
                names = set()
            parts[-1].other_lines[len(names)] = self.other_lines.get(at, [])
            parts[-1].rows.append(row)
            names.add(_name(row))
        return parts

    def check(self) -> None:
        """Refuse rows that have run together, and namesakes that may be one cache at two times."""
        for row in self.rows:
            if len(row.prefix) != len(self.rows[0].prefix):
                other = f"line {self.rows[0].line.number}"
                raise BadLine(
                    row.line.number, f"this row and {other} do not start alike; one is damaged"
                )
        if self.captured or self.summary[1:] == [len(self.rows)]:
            return
        breaks = {at for at, _, _ in self._interruptions()}
        names = set()
        for earlier, at in self._twins():
            twin, row = self.rows[earlier], self.rows[at]
            names.add(_name(row))
            apart = not breaks.isdisjoint(range(earlier + 1, at + 1))
            if apart or len(names) > 1 or row.words == twin.words:
                advice = "keep one table, or rename one if there are two caches"
                raise BadLine(row.line.number, f"{_also_in(row, twin)}; {advice}")

    def doubts(self, page_bytes: int) -> Iterator[str]:
        for earlier, at in self._twins():
            twin, row = self.rows[earlier], self.rows[at]
            yield f"line {row.line.number}: {_also_in(row, twin)}, and the two are added up"
        if self.rows[0].shape is SLABTOP:
            return
        for _, number, text in self._interruptions():
            if MAYBE_A_ROW.fullmatch(text) and not (self.captured or self.shortfall):
                yield f"line {number}: if this was a row, its cache is missing"
        needed, number = max(map(_least_page, self.rows))
        if needed > page_bytes or (needed < page_bytes and not self.shortfall):
            yield (
                f"line {number}: these slabs are made for pages of {needed} bytes, "
                f"not {page_bytes}; check --page-size"
            )

    def sizes(self, page_bytes: int) -> Caches:
        return cache_sizes.added_up((_name(r), _size(r, page_bytes)) for r in self.rows)
