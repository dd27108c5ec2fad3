# SPDX-License-Identifier: GPL-2.0
"""The kernel lines that the series fits. Each is a data file in lines/."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from .paths import TOOLS

RT_SUFFIX = "-rt"


@dataclass(frozen=True)
class Line:
    name: str  # the file's name
    patches: list[str]  # which of the optional patches in patches.toml it needs
    revealed: list[str]  # its own symbols that SLUB's options hide until the series is in
    allocator_symbols: list[str]  # the symbols that select its own allocators
    rivals: list[str]  # which of the allocators in kernel/allocators.py it has
    debug_parameter: str  # how it spells slab_debug
    profiles: list[str]  # the profiles that it can build
    debian: Literal["stable", "backports", "none"] = "stable"  # where Debian has its source
    # Short-lived lines that this file serves too. The tests compile for them, and boot none.
    serves: list[str] = field(default_factory=list)
    rt_profiles: list[str] = field(default_factory=list)  # those that need the PREEMPT_RT patches
    debian_rt: bool = False  # "--kernel NAME-rt" adds those patches from Debian's source package
    # Where the allocator has been booted, by the names in board/architectures.py.
    booted: list[str] = field(default_factory=list)
    lacks: list[str] = field(default_factory=list)  # options that check-config knows from others
    text_after_unset: bool = False  # its Kconfig allows text after "is not set"
    default: bool = False  # true of exactly one line


def _load() -> list[Line]:
    """The default line first, then the others from the newest to the oldest."""
    files = (TOOLS / "lines").glob("[0-9]*.toml")
    found = [Line(name=file.stem, **tomllib.loads(file.read_text())) for file in files]
    served = [(line, name) for line in found for name in line.serves]
    found += [replace(line, name=name, default=False, booted=[]) for line, name in served]
    return sorted(found, key=lambda x: (x.default, *map(int, x.name.split("."))), reverse=True)


LINES = {line.name: line for line in _load()}
SUPPORTED_LINES = tuple(LINES)
DEFAULT_LINE = SUPPORTED_LINES[0]


def in_words(names: Iterable[str], conjunction: str) -> str:
    """A list for a message: "a", "a or b", "a, b or c"."""
    *others, last = names
    return f"{', '.join(others)} {conjunction} {last}" if others else last
