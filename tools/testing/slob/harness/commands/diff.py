# SPDX-License-Identifier: GPL-2.0
"""Compare two captures or dumps of meminfo, slabinfo or slabtop from a board."""

import argparse
import json
from pathlib import Path

from ..base import decoding
from ..base.errors import SlobError
from ..base.progress import say
from ..board import difference, dumps, pasted
from ..board.dump_tables import PAGE_SIZES


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    limit = f"at most {decoding.MAX_BYTES >> 20} MB and {pasted.MAX_LINES} lines"
    add("before", type=Path, metavar="A", help=f"before: a capture or a console log, {limit}")
    add("after", type=Path, metavar="B", help="after")
    default = f"default: what a capture recorded, or {PAGE_SIZES[0]}"
    add("--page-size", type=int, choices=PAGE_SIZES, metavar="BYTES", help=default)
    names = "a number from 1, 'last', 'before' or 'after'; one for both files, or one for each"
    add("--snapshot", metavar="WHICH[,WHICH]", help=f"if there are several: {names}")
    add("--json", action="store_true", help="print JSON, with every cache, in bytes")


def _side(file: Path, which: str | None, page_bytes: int | None) -> difference.Side:
    try:
        with file.open("rb") as stream:
            snapshot = dumps.choose(dumps.snapshots(stream), which)
    except SlobError as error:
        raise SlobError(f"{file}: {error}") from None
    return difference.side(str(file), snapshot, page_bytes)


def run(args: argparse.Namespace) -> int:
    choices = (args.snapshot or "").split(",")
    if len(choices) > 2:
        raise SlobError(f"--snapshot takes one or two names, not {args.snapshot!r}")
    found = difference.between(
        _side(args.before, choices[0] or None, args.page_size),
        _side(args.after, choices[-1] or None, args.page_size),
    )
    for note in found.notes:
        say(f"slob: warning: {note}")
    print(
        json.dumps(difference.as_json(found), indent=1) if args.json else difference.as_text(found)
    )
    return 0
