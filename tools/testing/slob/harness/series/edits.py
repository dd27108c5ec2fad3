# SPDX-License-Identifier: GPL-2.0
"""Edits to the kernel's own files, as scripts/slob-edits/ holds them, in a file for each patch.

An edit is a line "@@ PATCH PATH" and then the lines of a unified diff. It has
no line numbers: its context has to occur exactly once in the file, so it fits
every kernel that still contains that text. Empty lines and lines that start
with "#" are ignored.

Where kernels differ, the first line goes on with "if FILE has TEXT" or
"if FILE lacks TEXT", and a pair of those makes alternatives. "and" joins
several conditions. The series must not change an answer, or it could not be
taken out again.
"""

import difflib
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

from ..base.errors import SlobError
from ..base.paths import ROOT

HEADER = re.compile(r"(\S+) +(\S+)(?: +if +(\S+ +(?:has|lacks) +\S.*))?")
AND = re.compile(r" +and +(?=\S+ +(?:has|lacks) +\S)")


def _quoted(text: str) -> str:
    return textwrap.indent(text, "    ").rstrip()


def _nearest(content: bytes, wanted: str) -> str:
    """The lines of `content` around the one that is most like the longest of `wanted`."""
    lines, rows = content.decode(errors="replace").splitlines(), wanted.splitlines()
    longest = max(rows, key=len)
    similar = difflib.get_close_matches(longest, set(lines), n=3)
    starts = [max(n - rows.index(longest), 0) for n, line in enumerate(lines) if line in similar]
    found = {start: "\n".join(lines[start : start + len(rows) + 1]) for start in starts}
    if not found:
        return ""
    start = max(found, key=lambda n: difflib.SequenceMatcher(None, wanted, found[n]).ratio())
    return f"\nThe nearest are at line {start + 1}:\n{_quoted(found[start])}"


@dataclass(frozen=True)
class Condition:
    path: str
    text: str
    present: bool

    def holds(self, read: Callable[[str], bytes | None]) -> bool:
        if (content := read(self.path)) is None:
            raise SlobError(f"{self.path} is missing")
        return (self.text.encode() in content) == self.present


@dataclass(frozen=True)
class Edit:
    patch: str
    path: str
    before: str
    after: str
    conditions: tuple[Condition, ...] = ()

    def apply(self, content: bytes) -> bytes:
        try:
            return self._replace(content, self.before, self.after)
        except SlobError as misfit:
            raise SlobError(
                f"{misfit}{_nearest(content, self.before)}\nTo go on, make that edit in "
                f"scripts/slob-edits/{self.patch}.edits quote the tree's lines, and run this again"
            ) from None

    def undo(self, content: bytes) -> bytes:
        return self._replace(content, self.after, self.before)

    def _replace(self, content: bytes, old: str, new: str) -> bytes:
        # The leading newlines make a match start at the start of a line.
        text, wanted = b"\n" + content, b"\n" + old.encode()
        first = text.find(wanted)
        if first < 0 or text.find(wanted, first + 1) >= 0:
            problem = "lacks" if first < 0 else "has more than one copy of"
            raise SlobError(f"{self.path} {problem} these lines:\n{_quoted(old)}")
        return text.replace(wanted, b"\n" + new.encode())[1:]


def parse(text: str) -> list[Edit]:
    edits = []
    for block in re.split(r"^@@ ", text, flags=re.MULTILINE)[1:]:
        header, *lines = block.splitlines()
        if not (match := HEADER.fullmatch(header.strip())):
            raise SlobError(f"an edit starts with a malformed line: @@ {header}")
        patch, path, clauses = match.groups()
        parts = [clause.split(maxsplit=2) for clause in AND.split(clauses)] if clauses else []
        conditions = tuple(Condition(file, text, verb == "has") for file, verb, text in parts)
        before = after = ""
        for line in lines:
            mark, body = line[:1], line[1:]
            if mark not in ("", "#", " ", "+", "-"):
                raise SlobError(f"the edit to {path} has a line without a mark: {line}")
            if mark in (" ", "-"):
                before += body + "\n"
            if mark in (" ", "+"):
                after += body + "\n"
        edits.append(Edit(patch, path, before, after, conditions))
    return edits


def for_patches(names: list[str]) -> list[Edit]:
    """A patch that changes none of the kernel's own files has no file of edits."""
    files = (ROOT / f"scripts/slob-edits/{name}.edits" for name in names)
    return [edit for file in files if file.exists() for edit in parse(file.read_text())]
