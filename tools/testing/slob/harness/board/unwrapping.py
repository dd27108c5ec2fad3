# SPDX-License-Identifier: GPL-2.0
"""Finding the rows of slabinfo, slabtop and meminfo among other lines, wrapped or not.

A break in a row stands for a space or lies inside a word. Both readings are
followed, and the fixed shape of the row rules all but one out.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..results import slabinfo
from .pasted import BadLine, Line

MEMINFO_KEYS = (
    "MemTotal",
    "MemFree",
    "MemAvailable",
    "Slab",
    "SReclaimable",
    "SUnreclaim",
    "Percpu",
)
MAX_PIECES = 6

Words = tuple[str, ...]


class Field:
    def __init__(self, whole: str, beginning: str = "") -> None:
        self.whole = re.compile(whole)
        self.beginning = re.compile(f"{whole}|{beginning}")


def _literal(*words: str) -> Field:
    beginnings = (word[:length] for word in words for length in range(1, len(word)))
    return Field("|".join(words), "|".join(beginnings))


def _with_unit(pattern: str) -> Field:
    return Field(pattern, r"[0-9.,]{1,15}")


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    fields: tuple[Field, ...]
    fewest_to_open: int = 1

    def begins(self, words: Words) -> bool:
        if len(words) > len(self.fields):
            return False
        earlier = zip(self.fields, words[:-1], strict=False)
        last = self.fields[len(words) - 1].beginning.fullmatch(words[-1])
        return bool(last) and all(field.whole.fullmatch(word) for field, word in earlier)

    def fits(self, words: Words) -> bool:
        pairs = zip(self.fields, words, strict=False)
        return len(words) == len(self.fields) and all(f.whole.fullmatch(w) for f, w in pairs)


NUMBER, NAME = Field(slabinfo.NUMBER), Field(slabinfo.NAME)
VARIABLE = {slabinfo.NUMBER: NUMBER, slabinfo.NAME: NAME}
PERCENT, KILOBYTES = _with_unit("[0-9]{1,3}%"), _with_unit("[0-9]{1,15}K")
FRACTION = _with_unit("[0-9]{1,9}[.,][0-9]{2}K")

SLABINFO = Shape("slabinfo", tuple(VARIABLE.get(word) or _literal(word) for word in slabinfo.WORDS))
SLABTOP = Shape("slabtop", (NUMBER, NUMBER, PERCENT, FRACTION, NUMBER, NUMBER, KILOBYTES, NAME), 3)
MEMINFO = Shape("meminfo", (_literal(*(f"{k}:" for k in MEMINFO_KEYS)), NUMBER, _literal("kB")))
SHAPES = (MEMINFO, SLABTOP, SLABINFO)

# What a cache is usually called, and a prompt is not.
PLAIN_WORD = re.compile(r"[\w.:()-]+")


@dataclass(frozen=True)
class Record:
    shape: Shape
    words: Words
    line: Line  # its first
    prefix: Words = ()  # what stood in front of it


@dataclass(frozen=True)
class _Unfinished:
    readings: list[tuple[Shape, Words]]
    pieces: list[Line]


def _words(line: Line) -> Words:
    # 6.1's SLAB can add statistics.
    return tuple(line.text.partition(" : globalstat")[0].split())


def _whole(line: Line, words: Words) -> Record | None:
    for shape in SHAPES:
        if shape.fits(tail := words[-len(shape.fields) :]):
            return Record(shape, tail, line, words[: -len(shape.fields)])
    return None


def _opening(line: Line, words: Words) -> _Unfinished | None:
    if not words or (len(words) == 1 and not PLAIN_WORD.fullmatch(words[0])):
        return None
    readings = [(s, words) for s in SHAPES if len(words) >= s.fewest_to_open and s.begins(words)]
    return _Unfinished(readings, [line]) if readings else None


def _plausible(shape: Shape, words: Words) -> bool:
    """A row without tunables ends in 0. One that does not was joined wrongly, or is cut."""
    if shape is SLABINFO and len(words) == len(shape.fields):
        return words[8:11] != ("0", "0", "0") or words[-1] == "0"
    return True


def _continued(row: _Unfinished, line: Line, more: Words) -> _Unfinished | None:
    if not more or len(row.pieces) == MAX_PIECES:
        return None
    last = row.pieces[-1]
    readings = []
    for shape, words in row.readings:
        joinings = [words + more]
        # Any word could be the start of a name, so that takes a sign of a cut.
        in_name = shape.fields[len(words) - 1] is NAME
        if last.open_ended or not (in_name or last.text[-1].isspace()):
            joinings.append((*words[:-1], words[-1] + more[0], *more[1:]))
        readings += [(shape, j) for j in joinings if shape.begins(j) and _plausible(shape, j)]
    return _Unfinished(readings, [*row.pieces, line]) if readings else None


def _finished(row: _Unfinished) -> Record | None:
    fitting = [(shape, words) for shape, words in row.readings if shape.fits(words)]
    if len(fitting) > 1:
        raise BadLine(row.pieces[0].number, "this wrapped row can be read in more than one way")
    line = row.pieces[0]._replace(open_ended=row.pieces[-1].open_ended)
    return Record(*fitting[0], line) if fitting else None


def _joined(lines: Iterable[Line]) -> Iterator[Record | Line]:
    row: _Unfinished | None = None
    for line in lines:
        words = _words(line)
        record = _whole(line, words)
        if row and (longer := _continued(row, line, words)):
            finished = _finished(longer)
            row = None if finished else longer
            yield from [finished] if finished else []
        elif row and line.stamped and not row.pieces[0].stamped and not record:
            continue  # a kernel message between two pieces
        else:
            yield from row.pieces if row else []
            row = None if record else _opening(line, words)
            yield from [] if row else [record or line]
    yield from row.pieces if row else []


def records(lines: Iterable[Line]) -> Iterator[Record | Line]:
    """Each row as a record, and everything else as it came."""
    # A row of slabtop ends in its name, so it looks whole even if it goes on.
    held: Record | None = None
    for item in _joined(lines):
        if held and isinstance(item, Line) and PLAIN_WORD.fullmatch(rest := item.text.rstrip()):
            yield replace(held, words=(*held.words[:-1], held.words[-1] + rest))
            held = None
            continue
        yield from [held] if held else []
        ends_open = isinstance(item, Record) and item.shape is SLABTOP and item.line.open_ended
        held = item if isinstance(item, Record) and ends_open else None
        yield from [] if held else [item]
    yield from [held] if held else []
