# SPDX-License-Identifier: GPL-2.0
"""Splitting a capture or a console log into snapshots of a board's memory."""

import io
import re
from dataclasses import dataclass, field

from ..base import decoding
from ..base.errors import SlobError
from ..base.printable import printable
from . import pasted
from .dump_tables import PAGE_SIZES, Table
from .pasted import BadLine, Line
from .unwrapping import MEMINFO, Record, records

SNAPSHOTS_LISTED = 8

# Text that only a row has, so that a line with it is a row or the wreck of one.
WRECK = re.compile(
    r"\d\s*+:\s*+(?:tunables|slabdata)|(?:tunables|slabdata)(?:\s++\d++){3}"
    r"|\d\s++\d++\s++\d++%\s++\d++[.,]\d\dK"
)
MAIL_ENCODING = re.compile(r"Content-Transfer-Encoding:\s(quoted-printable|base64)", re.I)
QUOTED_PRINTABLE = re.compile(r"=(?:[0-9A-F]{2}|$)")
BANNER = re.compile(r"slabinfo\s-\sversion")
COLUMN_TITLES = re.compile(r"#\sname\s++<active_objs")
SLABINFO_HEADER = re.compile(f"{BANNER.pattern}|{COLUMN_TITLES.pattern}")
# These can take rows from the middle of a table, which does not show in the rest.
FILTER = re.compile(r"(?<![\w./-])(?:[ef]?grep|rg|sed|awk)\s")
ANOTHER_READ = re.compile(r"\S\s++\S*slab(?:info|top)\b")  # the command, behind a prompt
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


def _in_a_mail(encoding: str) -> str:
    return f"this is a mail in the {encoding} encoding; save its text from a mail program"


def _damaged(line: Line) -> BadLine:
    if QUOTED_PRINTABLE.search(line.text):
        return BadLine(line.number, _in_a_mail("quoted-printable"))
    excerpt = printable(" ".join(line.text[:200].split())[:80])
    return BadLine(line.number, f"this row is cut short or damaged: {excerpt}")


class _Reader:
    def __init__(self, header_is_scattered: bool) -> None:
        self.header_is_scattered = header_is_scattered
        self.filtered = False  # by the command that the next rows come from
        self.snapshots: list[Snapshot] = []
        self.table = Table()  # that more rows may follow in
        self.page_bytes: int | None = None
        self.in_capture = self.in_command = False
        self.failure: str | None = None

    def snapshot(self, line: Line, another: bool = False) -> Snapshot:
        if another or not self.snapshots or self.snapshots[-1].check:
            self.snapshots.append(Snapshot(line.number))
        return self.snapshots[-1]

    def end_table(self) -> None:
        table, self.table = self.table, Table()
        if not table.rows:
            return
        table.filtered, self.filtered = self.filtered, False
        open_snapshot = self.snapshot(table.rows[0].line)
        table.captured = open_snapshot.captured and not open_snapshot.table
        for reading in table.readings():
            line = reading.rows[0].line
            self.snapshot(line, another=bool(self.snapshot(line).table)).table = reading

    def record(self, record: Record) -> None:
        line = record.line
        if WRECK.search(" ".join(record.prefix)):
            raise BadLine(line.number, "two rows have run together")
        if record.shape is not MEMINFO:
            summary = self.table.summary_before(record)
            if summary or self.table.ends_before(record):
                self.end_table()
                self.table.summary = summary
            self.table.rows.append(record)
        elif record.prefix[-2:-1] != ("Node",):
            self.end_table()
            key, known = record.words[0][:-1], self.snapshot(line).meminfo
            another = key in known or (key == "MemTotal" and bool(known))
            self.snapshot(line, another).meminfo[key] = record

    def marker(self, line: Line, word: str, section: str, numbers: list[str]) -> None:
        self.end_table()
        self.in_command = word == "command"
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
        if SLABINFO_HEADER.search(line.text):
            if not self.header_is_scattered:
                self.end_table()
                self.table.has_header = True
        elif WRECK.search(line.text):
            raise _damaged(line)
        elif ANOTHER_READ.search(line.text):
            self.end_table()
            commands = re.split(";|&&", line.text)
            self.filtered = any("slabinfo" in each and FILTER.search(each) for each in commands)
        else:
            self.table.other_lines.setdefault(len(self.table.rows), []).append(line)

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


def _header_is_scattered(items: list[Record | Line]) -> bool:
    """Whether the two lines of slabinfo's header have been sorted in among the rows."""

    def letter(item: Record | Line) -> str:
        if isinstance(item, Record):
            return "r"
        return "B" if BANNER.search(item.text) else "C" * bool(COLUMN_TITLES.search(item.text))

    order = "".join(map(letter, items))
    return "B" in order and "C" in order and "BC" not in order


def snapshots(stream: io.BufferedIOBase) -> list[Snapshot]:
    text = decoding.decode(stream)
    items = list(records(list(pasted.lines(text))))
    reader = _Reader(_header_is_scattered(items))
    for item in items:
        reader.read(item)
    reader.end_table()
    found = [each for each in reader.snapshots if each.meminfo or each.table or each.label]
    if not found:
        if mail := MAIL_ENCODING.search(text):
            raise SlobError(_in_a_mail(mail[1]))
        raise SlobError("it has no line of /proc/meminfo, and no row of /proc/slabinfo or slabtop")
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
    if table:
        table.check()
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
