# SPDX-License-Identifier: GPL-2.0
"""Reading a kernel source tree."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import SlobError
from ..base.lines import SUPPORTED_LINES, in_words


@dataclass(frozen=True)
class Tree:
    path: Path
    line: str  # VERSION.PATCHLEVEL
    version: str  # VERSION.PATCHLEVEL.SUBLEVEL

    @property
    def supports_rt(self) -> bool:
        return b"select ARCH_SUPPORTS_RT" in (self.read("arch/x86/Kconfig") or b"")

    def read(self, name: str) -> bytes | None:
        """The content of a file, or None if there is none."""
        file = self.path / name
        if file.resolve() != file:
            raise SlobError(f"{name} is, or lies behind, a symbolic link")
        if not file.exists():
            return None
        if not file.is_file():
            raise SlobError(f"{name} is not a regular file")
        return file.read_bytes()


def open_tree(path: Path, shown_as: str = "") -> Tree:
    shown_as = shown_as or str(path)
    if not path.is_dir():
        raise SlobError(f"{shown_as} is not a directory")
    makefile = path / "Makefile"
    text = makefile.read_text(errors="replace") if makefile.is_file() else ""
    numbers = [
        match[1]
        for name in ("VERSION", "PATCHLEVEL", "SUBLEVEL")
        if (match := re.search(rf"^{name} *= *(\d+)", text, re.MULTILINE))
    ]
    if len(numbers) != 3:
        raise SlobError(f"{shown_as} is not a Linux source tree: it has no Makefile with a version")
    line, version = ".".join(numbers[:2]), ".".join(numbers)
    if line not in SUPPORTED_LINES:
        supported = in_words((f"{name}.y" for name in SUPPORTED_LINES), "and")
        newest = max(tuple(map(int, name.split("."))) for name in SUPPORTED_LINES)
        reason = ""
        if tuple(map(int, numbers[:2])) > newest:
            reason = ". A newer kernel may ask more of its allocator than this release knows of"
        raise SlobError(
            f"{shown_as} is Linux {version}, and only {supported} are supported{reason}"
        )
    return Tree(path.resolve(), line, version)
