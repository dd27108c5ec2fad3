# SPDX-License-Identifier: GPL-2.0
"""What an allocator adds to a built kernel: code, data and page descriptors."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypedDict

from ..base import process
from .allocators import Allocator
from .machines import Arch

PROBE = "#include <linux/mm_types.h>\nchar page_descriptor[sizeof(struct page)];\n"


class Sizes(TypedDict):
    text: int
    data: int  # with bss
    page_descriptor: int


def _text_and_data(arch: Arch, files: list[Path]) -> tuple[int, int]:
    totals = process.run([f"{arch.cross_compile}size", "--totals", *files]).splitlines()[-1]
    text, data, bss = map(int, totals.split()[:3])
    return text, data + bss


def _allocator_objects(arch: Arch, objects: Path, allocator: Allocator) -> list[Path]:
    """Ask the archive, since the folder can hold objects that are no longer built."""
    members = process.run([f"{arch.cross_compile}ar", "t", "mm/built-in.a"], cwd=objects).split()
    return [objects / m for m in members if re.fullmatch(f"mm/{allocator.objects}", m)]


def _page_descriptor(arch: Arch, objects: Path, make: Callable[..., str]) -> int:
    """Compile an array of that size, as Kbuild compiles code from outside the tree."""
    with tempfile.TemporaryDirectory(dir=objects.parent) as scratch:
        folder = Path(scratch)
        (folder / "Kbuild").write_text("obj-y := probe.o\n")
        (folder / "probe.c").write_text(PROBE)
        make(f"M={folder}", "probe.o")
        symbols = process.run([f"{arch.cross_compile}nm", "-P", "-t", "d", folder / "probe.o"])
    (row,) = (line for line in symbols.splitlines() if line.startswith("page_descriptor "))
    return int(row.split()[3])


def measure(arch: Arch, objects: Path, allocator: Allocator, make: Callable[..., str]) -> Sizes:
    # Not vmlinux: the padding between its sections swallows a few kB.
    text, data = _text_and_data(arch, _allocator_objects(arch, objects, allocator))
    return Sizes(text=text, data=data, page_descriptor=_page_descriptor(arch, objects, make))
