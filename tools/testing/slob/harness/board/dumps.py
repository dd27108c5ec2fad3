# SPDX-License-Identifier: GPL-2.0
"""Splitting a capture or a console log into snapshots of a board's memory."""

import io
import re
from dataclasses import dataclass, field

from ..base import decoding
from ..base.errors import SlobError
from . import pasted
from .dump_tables import PAGE_SIZES, Table, damaged
from .pasted import BadLine, Line
from .unwrapping import MEMINFO, MEMINFO_KEYS, SLABINFO, SLABTOP, Record, Shape, records

SNAPSHOTS_LISTED = 8

_KEYS = "|".join(MEMINFO_KEYS)
# Text that only a row has, so that a line with it is a row or the wreck of one.
WRECK = re.compile(
    r"\d\s*+:\s*+(?:tunables|slabdata)|(?:tunables|slabdata)\s++\d"
    r"|\d%\s++[\d.,]++[KMGB]|\d[.,]\d\dK\s++\d"
    rf"|(?<!\S)(?:{_KEYS}):\s*+\d|^(?:{_KEYS}):"
)
NODE_MEMINFO = re.compile(r"Node\s\d++\s\w++:")
SLABINFO_HEADER = re.compile(r"slabinfo\s-\sversion|#\sname\s++<active_objs")
SLABTOP_HEADER = re.compile(r"Total\sObjects\s\(|OBJS\s++ACTIVE\s++USE")
SLABTOP_TOTAL = re.compile(r"Total\sSlabs\s\(%\sused\)\s*+:\s*+\d++\s/\s(\d{1,15})\s\(")
ZONE = re.compile(r"Node\s++\d++,\s++zone")
MARKER = re.compile(r"(?<!\S)@@\s(\S++)(?:\s([a-z_]++))?((?:\s\d{1,15}){0,3})\s*+$")


@dataclass(frozen=True)
class Check:
    """The line that ends a capture's snapshot."""

    line: int
    free_block_pages: int  # the largest in buddyinfo, or 0
    slab_kb: int
    slab_pages: int


@dataclass
class Snapshot:
    line: int
    label: str = ""  # from a capture
    captured: bool = False
    page_bytes: int | None = None
    meminfo: dict[str, Record] = field(default_factory=dict)
    table: Table | None = None
    check: Check | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def kilobytes(self) -> dict[str, int]:
        return {key: int(record.words[1]) for key, record in self.meminfo.items()}

    @property
    def content(self) -> tuple[object, ...]:
        return self.kilobytes, [row.words for row in self.table.rows] if self.table else None


class _Reader:
    def __init__(self) -> None:
        self.snapshots: list[Snapshot] = []
        self.table: Table | None = None  # that more rows may follow in
        self.page_bytes: int | None = None
        self.in_capture = self.in_command = False
        self.failure: str | None = None

    def snapshot(self, line: Line, another: bool = False) -> Snapshot:
        if another or not self.snapshots or self.snapshots[-1].check:
            self.snapshots.append(Snapshot(line.number))
        return self.snapshots[-1]

    def start_table(self, shape: Shape, line: Line) -> Table:
        snapshot = self.snapshot(line, another=self.snapshot(line).table is not None)
        self.table = snapshot.table = Table(shape, line.number)
        return self.table

    def header(self, shape: Shape, line: Line) -> Table:
        table = self.table
        if not table or table.rows or table.shape is not shape:
            table = self.start_table(shape, line)
        table.has_header = True
        return table

    def record(self, record: Record) -> None:
        line = record.line
        if WRECK.search(" ".join(record.prefix)):
            raise BadLine(line.number, "two rows have run together")
        if record.shape is not MEMINFO:
            table = self.table
            if not table or table.is_followed_by(record):
                table = self.start_table(record.shape, line)
            table.add(record)
        elif record.prefix[-2:-1] != ("Node",):
            key, known = record.words[0][:-1], self.snapshot(line).meminfo
            another = key in known or (key == "MemTotal" and bool(known))
            self.snapshot(line, another).meminfo[key] = record
            self.table = None

    def marker(self, line: Line, word: str, section: str, numbers: list[str]) -> None:
        self.table, self.in_command = None, word == "command"
        if word == "capture":
            self.in_capture, self.failure, self.page_bytes = True, None, None
        elif word == "page" and numbers:
            self.page_bytes = int(numbers[0]) * 1024
            if self.page_bytes not in PAGE_SIZES:
                raise BadLine(line.number, f"{numbers[0]} kB is not the size of a page")
        elif word == "exit" and numbers and int(numbers[0]):
            self.failure = f"line {line.number}: the command failed with status {numbers[0]}"
        elif section == "check" and len(numbers) == 3 and self.snapshots:
            self.snapshots[-1].check = Check(line.number, *map(int, numbers))
        elif section == "meminfo":
            snapshot = self.snapshot(line, another=True)
            snapshot.label, snapshot.page_bytes = word, self.page_bytes
            snapshot.captured = self.in_capture
            snapshot.notes += [self.failure] if self.failure else []

    def other(self, line: Line) -> None:
        text, table = line.text, self.table
        if SLABINFO_HEADER.search(text):
            self.header(SLABINFO, line)
        elif total := SLABTOP_TOTAL.search(text):
            self.header(SLABTOP, line).announced_slabs = int(total[1])
        elif SLABTOP_HEADER.search(text):
            self.header(SLABTOP, line)
        elif WRECK.search(text) and not NODE_MEMINFO.search(text):
            raise damaged(line)
        elif ZONE.search(text):
            self.table = None
        elif table and not table.ended:
            table.add_stray(line)

    def read(self, item: Record | Line) -> None:
        if isinstance(item, Line) and (marker := MARKER.search(item.text)):
            word, section, numbers = marker[1], marker[2] or "", marker[3].split()
            self.marker(item, word, section, numbers)
        elif self.in_command:
            return
        elif isinstance(item, Record):
            self.record(item)
        else:
            self.other(item)


def snapshots(stream: io.BufferedIOBase) -> list[Snapshot]:
    reader = _Reader()
    for item in records(pasted.lines(decoding.decode(stream))):
        reader.read(item)
    found = [each for each in reader.snapshots if each.meminfo or each.table or each.label]
    if not found:
        raise SlobError("it has no line of /proc/meminfo, /proc/slabinfo or slabtop")
    return found


def _default(found: list[Snapshot]) -> list[Snapshot]:
    labels = [each.label for each in found]
    if labels[-1] == "before":
        raise BadLine(found[-1].line, "the capture is cut short: no snapshot follows this one")
    if all(labels) and len(set(labels)) == len(labels) and "after" in labels:
        return [found[labels.index("after")]]
    first = found[0].content
    return found[:1] if all(each.content == first for each in found) else found


def choose(found: list[Snapshot], which: str | None) -> Snapshot:
    """`which` is a number from 1, "last", or a capture's label."""
    if which is None:
        chosen = _default(found)
    else:
        names = (((str(n), each.label), each) for n, each in enumerate(found, 1))
        chosen = found[-1:] if which == "last" else [each for own, each in names if which in own]
    if len(chosen) == 1:
        return _checked(chosen[0])

    places = [f"{n} at line {s.line} {s.label}".strip() for n, s in enumerate(found, 1)]
    if len(places) > SNAPSHOTS_LISTED:
        places[SNAPSHOTS_LISTED - 1 : -1] = ["..."]
    advice = f"choose with --snapshot: {', '.join(places)}"
    if chosen:
        raise BadLine(chosen[1].line, f"another snapshot starts here; {advice}")
    raise SlobError(f"it has no snapshot {which!r}; {advice}")


def _checked(snapshot: Snapshot) -> Snapshot:
    table, kilobytes = snapshot.table, snapshot.kilobytes
    if table and not table.rows:
        raise BadLine(table.line, "no row follows this header")
    if snapshot.captured and not snapshot.check:
        raise BadLine(snapshot.line, "the snapshot that starts here is cut short")
    if "Slab" not in kilobytes and (kilobytes or not table):
        last = max((r.line.number for r in snapshot.meminfo.values()), default=snapshot.line)
        raise BadLine(last, "meminfo is cut short or damaged: it has no line Slab")

    if check := snapshot.check:
        pages = sum(size.bytes for size in table.sizes(1).values()) if table else 0
        if (check.slab_kb, check.slab_pages) != (kilobytes.get("Slab"), pages):
            raise BadLine(
                check.line,
                f"the board sent Slab {check.slab_kb} kB and {check.slab_pages} pages of slabs, "
                f"but {kilobytes.get('Slab')} kB and {pages} pages arrived",
            )
        if check.free_block_pages.bit_count() > 1:
            raise BadLine(check.line, "this line is damaged")
    parts = [kilobytes.get(key) for key in ("SReclaimable", "SUnreclaim")]
    if None not in parts and sum(filter(None, parts)) != kilobytes["Slab"]:
        number = snapshot.meminfo["Slab"].line.number
        snapshot.notes.append(f"line {number}: Slab is not SReclaimable plus SUnreclaim")
    return snapshot
