# SPDX-License-Identifier: GPL-2.0
"""Edits to the kernel's own files, as scripts/slob-edits/ holds them.

An edit is a line "@@ PATCH PATH" and then the lines of a unified diff. It has
no line numbers: its context has to occur exactly once in the file, so it fits
every point release that still contains that text. "+@config NAME" stands for
that entry of our init/Kconfig. Empty lines and lines that start with "#" are
ignored.
"""

import re
from dataclasses import dataclass

from .errors import SlobError
from .paths import ROOT


@dataclass(frozen=True)
class Edit:
    patch: str
    path: str
    before: str
    after: str

    def apply(self, content: bytes) -> bytes:
        return self._replace(content, self.before, self.after)

    def undo(self, content: bytes) -> bytes:
        return self._replace(content, self.after, self.before)

    def _replace(self, content: bytes, old: str, new: str) -> bytes:
        # The leading newlines make a match start at the start of a line.
        text, wanted = b"\n" + content, b"\n" + old.encode()
        first = text.find(wanted)
        if first < 0 or text.find(wanted, first + 1) >= 0:
            problem = "lacks" if first < 0 else "has more than one copy of"
            quoted = "".join("    " + line for line in old.splitlines(keepends=True))
            raise SlobError(f"{self.path} {problem} these lines:\n{quoted.rstrip()}")
        return text.replace(wanted, b"\n" + new.encode())[1:]


def kconfig_entry(name: str) -> str:
    entries = re.split(r"^(?=config )", (ROOT / "init/Kconfig").read_text(), flags=re.MULTILINE)
    for entry in entries:
        if entry.startswith(f"config {name}\n"):
            return entry.rstrip("\n")
    raise SlobError(f"init/Kconfig has no entry {name}")


def parse(text: str) -> list[Edit]:
    edits = []
    for block in re.split(r"^@@ ", text, flags=re.MULTILINE)[1:]:
        header, *lines = block.splitlines()
        patch, path = header.split()
        before = after = ""
        for line in lines:
            mark, body = line[:1], line[1:]
            if mark not in ("", "#", " ", "+", "-"):
                raise SlobError(f"the edit to {path} has a line without a mark: {line}")
            if body.startswith("@config "):
                body = kconfig_entry(body.split()[1])
            if mark in (" ", "-"):
                before += body + "\n"
            if mark in (" ", "+"):
                after += body + "\n"
        edits.append(Edit(patch, path, before, after))
    return edits


def for_line(line: str) -> list[Edit]:
    folder = ROOT / "scripts/slob-edits"
    return [e for name in ("common", line) for e in parse((folder / f"{name}.edits").read_text())]
