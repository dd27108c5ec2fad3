# SPDX-License-Identifier: GPL-2.0
"""The page of figures, in which each table is an excerpt of the output of its command.

A table is a comment with its name and a pattern for the lines to keep, then a literal block:

    .. figures NAME: PATTERN

    ::

      COMMAND

      LINES

      Measured with version VERSION on DISTRIBUTION
"""

import platform
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ..base import process
from ..base.errors import SlobError
from ..base.files import write_files
from ..base.paths import ROOT
from ..base.version import VERSION

PAGE = ROOT / "Documentation/mm/slob-figures.rst"
HEADING = re.compile(r"^\.\. figures\b", re.MULTILINE)
TABLE = re.compile(
    r"^\.\. figures (?P<name>[\w.-]+): (?P<rows>.+)\n\n::\n\n  (?P<command>\S.*)\n"
    r"(?P<lines>(?:\n*  .*\n)*)",
    re.MULTILINE,
)
ALLOWED = (
    "scripts/slob compare",
    "scripts/slob replay",
    "make -C tools/testing/slob/host bench",
    "make -C tools/testing/slob/host cliffs",
)
COLUMN_TITLES = re.compile(r" +segregated SLOB\b")


@dataclass(frozen=True)
class Table:
    name: str
    rows: re.Pattern[str]
    command: str


def _table(found: re.Match[str]) -> Table:
    name, command = found["name"], found["command"]
    if not f"{command} ".startswith(tuple(f"{each} " for each in ALLOWED)):
        raise SlobError(f"table {name} has to run one of: {', '.join(ALLOWED)}")
    try:
        shlex.split(command)
        return Table(name, re.compile(found["rows"]), command)
    except (re.error, ValueError) as error:
        raise SlobError(f"table {name} is malformed: {error}") from None


def tables(page: str) -> dict[str, Table]:
    found = {match["name"]: _table(match) for match in TABLE.finditer(page)}
    if len(found) != len(HEADING.findall(page)):
        raise SlobError("a table on the page has no command, or has the name of another")
    return found


def _narrowed(lines: list[str]) -> list[str]:
    """Close up the room that longer lines had needed."""
    width = max(map(len, lines))
    padded = [line.ljust(width) for line in lines]
    kept: list[int] = []
    for blank, run in groupby(range(width), lambda at: all(line[at] == " " for line in padded)):
        kept += list(run)[: 2 if blank else None]
    return ["".join(line[at] for at in kept).rstrip() for line in padded]


def excerpt(table: Table, output: str) -> str:
    """The lines that the table asks for, under the titles of their columns."""
    parts: list[tuple[list[str], list[str]]] = [([], [])]
    for line in output.splitlines():
        if COLUMN_TITLES.match(line):
            parts.append(([line], []))
        elif table.rows.match(line):
            parts[-1][1].append(line)
    blocks = [_narrowed(titles + rows) for titles, rows in parts if rows]
    if not blocks:
        raise SlobError(f"no line from '{table.command}' matches the pattern of {table.name}")
    return "".join("\n" + "".join(f"  {line}\n" for line in block) for block in blocks)


def _measure(table: Table) -> str:
    command = shlex.split(table.command)
    interpreter = [sys.executable] if command[0] == "scripts/slob" else []
    # Not process.run(), which would hide the progress of the builds.
    done = subprocess.run(
        process.dying_with_us([*interpreter, *command]),
        cwd=ROOT,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode:
        raise SlobError(f"table {table.name} is left as it was, since its command failed")
    return done.stdout


def regenerate(page: Path, table: Table) -> None:
    host = platform.freedesktop_os_release()["PRETTY_NAME"]
    lines = excerpt(table, _measure(table)) + f"\n  Measured with version {VERSION} on {host}\n"
    # Read it only now: measuring takes long, and the page may have been edited meanwhile.
    text = page.read_text()
    for found in TABLE.finditer(text):
        if _table(found) == table:
            text = text[: found.start("lines")] + lines + text[found.end("lines") :]
            write_files(page.parent, {page.name: text.encode()})
            return
    raise SlobError(f"table {table.name} was changed while it was being measured")
