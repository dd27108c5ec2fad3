# SPDX-License-Identifier: GPL-2.0
"""One table of caches from a dump, and the signs that it is not all there."""

import re
from dataclasses import dataclass, field

from ..results import cache_comparison, slabinfo
from ..results.cache_comparison import Caches, CacheSize
from .pasted import BadLine, Line
from .unwrapping import PLAIN_WORD, SLABINFO, SLABTOP, Record, Shape

# Every allocator creates it first, and slabinfo lists the newest cache first.
OLDEST_CACHE = "kmem_cache"
PAGE_SIZES = [4096 << shift for shift in range(7)]

# The start or the end of a row. A kernel message differs by its colon or its words.
FRAGMENTS = {
    SLABINFO: re.compile(r"(?:[^\s\[]\S*+(?<!:) )?\d++ \d|\S++(?<!:) \d++$"),
    SLABTOP: re.compile(r"\d++ \d++(?:$| \d++$| \d++%)|(?:\d++ ){0,2}\d++K "),
}
ELISION = re.compile(r"\W{0,8}(?:\.{3}|\u2026|snip)", re.IGNORECASE)


def damaged(line: Line) -> BadLine:
    excerpt = " ".join(line.text[:200].split())[:80]
    return BadLine(line.number, f"this row is cut short or damaged: {excerpt!r}")


@dataclass
class Table:
    shape: Shape
    line: int
    has_header: bool = False
    announced_slabs: int | None = None  # by slabtop's summary
    rows: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _by_name: dict[str, Record] = field(default_factory=dict)
    _repeated: str | None = None  # the last row's name, if it was not new
    _early_strays: list[Line] = field(default_factory=list)
    _elided: int | None = None  # the line of a "[...]"
    _lone_word: int | None = None  # the line of one, since the last row

    def _name(self, row: Record) -> str:
        return slabinfo.row(row.words).name if self.shape is SLABINFO else row.words[-1]

    def _slabs(self, row: Record) -> int:
        return slabinfo.row(row.words).slabs if self.shape is SLABINFO else int(row.words[4])

    @property
    def ended(self) -> bool:
        names = map(self._name, self.rows[-1:])
        return self.shape is SLABINFO and OLDEST_CACHE in names

    def is_followed_by(self, row: Record) -> bool:
        """True if `row` starts another table, which has no header."""
        if row.shape is not self.shape:
            return True
        return self.ended and self._name(row) in self._by_name

    def add(self, row: Record) -> None:
        name, number = self._name(row), row.line.number
        if self.rows and len(row.prefix) != len(self.rows[0].prefix):
            other = self.rows[0].line.number
            raise BadLine(number, f"this row and line {other} do not start alike; one is damaged")
        earlier = self._by_name.get(name)
        if earlier:
            self._check_namesake(row, earlier)
        self._repeated = name if earlier else None
        self._by_name[name] = row
        self.rows.append(row)
        for line in self._early_strays:
            self.add_stray(line)
        self.notes += self._lone_word_doubt()
        self._early_strays, self._lone_word = [], None

    def add_stray(self, line: Line) -> None:
        """A line that is no row, where one could stand."""
        if not self.rows:  # only a row shows what stands before each line
            self._early_strays.append(line)
            return
        if line.stamped and not self.rows[-1].line.stamped:
            return  # a kernel message
        text = " ".join(line.text.split()[len(self.rows[0].prefix) :])
        if FRAGMENTS[self.shape].match(text):
            raise damaged(line)
        if ELISION.match(text):
            self._elided = line.number
        elif PLAIN_WORD.fullmatch(text) and (self.shape is SLABINFO or text.isdecimal()):
            if line.unterminated:
                raise damaged(line)
            self._lone_word = line.number

    def _lone_word_doubt(self) -> list[str]:
        number = self._lone_word
        return [f"line {number}: if this was a row, its cache is missing"] if number else []

    def _check_namesake(self, row: Record, earlier: Record) -> None:
        """Two caches can have one name, but so has a row that was pasted twice."""
        name, number = self._name(row), row.line.number
        same = row.words == earlier.words and self._slabs(row)
        starts_over = name == self._name(self.rows[0]) and len(self._by_name) > 1
        goes_on = self._repeated not in (None, name) and self._slabs(row)
        twice = f"{name} is also in line {earlier.line.number}"
        if (
            same
            or starts_over
            or goes_on
            or (self.shape is SLABINFO and OLDEST_CACHE in self._by_name)
        ):
            raise BadLine(number, f"{twice}; keep one table, or rename one if there are two caches")
        if self._slabs(row):
            self.notes.append(f"line {number}: {twice}, and the two are added up")

    def shortfall(self) -> str | None:
        """Why this is only a part of the kernel's table, if it is."""
        end = f"line {self.rows[-1].line.number}: the table is cut short or filtered"
        if self.announced_slabs is not None:
            found = sum(map(self._slabs, self.rows))
            wrong = found != self.announced_slabs
            return f"{end}: it has {found} of {self.announced_slabs} slabs" if wrong else None
        if self._elided:
            return f"line {self._elided}: rows of the table were left out here"
        return None if OLDEST_CACHE in self._by_name else f"{end}: it has no row {OLDEST_CACHE}"

    def doubts(self, page_bytes: int) -> list[str]:
        found = list(self.notes)
        if self.shape is SLABTOP and self.announced_slabs is None:  # nothing marks its end
            found += self._lone_word_doubt()
        if not self.has_header:
            found.append(f"line {self.line}: the table has no header; see that it starts here")
        if self.shape is SLABINFO:
            needed, number = max(map(_least_page, self.rows))
            if needed > page_bytes or (needed < page_bytes and self.ended):
                found.append(
                    f"line {number}: these slabs are made for pages of {needed} bytes, "
                    f"not {page_bytes}; check --page-size"
                )
        return found

    def _size(self, row: Record, page_bytes: int) -> CacheSize:
        if self.shape is SLABINFO:
            cache = slabinfo.row(row.words)
            return CacheSize(cache.object_bytes, cache.slabs * cache.pages_per_slab * page_bytes)
        object_kb = float(row.words[3][:-1].replace(",", "."))
        return CacheSize(round(object_kb * 1024), int(row.words[6][:-1]) * 1024)

    def sizes(self, page_bytes: int) -> Caches:
        rows = ((self._name(row), self._size(row, page_bytes)) for row in self.rows)
        return cache_comparison.added_up(rows)


def _least_page(row: Record) -> tuple[int, int]:
    cache = slabinfo.row(row.words)
    slab_bytes = cache.object_bytes * cache.objects_per_slab
    used = max(-(-slab_bytes // max(cache.pages_per_slab, 1)), PAGE_SIZES[0])
    return 1 << (used - 1).bit_length(), row.line.number
