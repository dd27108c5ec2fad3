# SPDX-License-Identifier: GPL-2.0
"""The allocators that can be compared, and the options that select each."""

from dataclasses import dataclass

from .errors import SlobError

OURS = "segregated"


@dataclass(frozen=True)
class Allocator:
    name: str
    label: str
    options: tuple[str, ...]
    objects: str  # a glob for its code under mm/
    lines: tuple[str, ...] = ("6.12", "6.1")
    slabinfo_only: bool = False  # built for its slabinfo, and kept out of the ratios

    @property
    def config(self) -> str:
        """Set every selecting option, so that none is left as tinyconfig had it."""
        every = dict.fromkeys(option for each in ALLOCATORS for option in each.options)
        return "".join(
            f"CONFIG_{option}=y\n" if option in self.options else f"# CONFIG_{option} is not set\n"
            for option in every
        )


MERGE = "SLAB_MERGE_DEFAULT"
ALLOCATORS = (
    Allocator(OURS, "segregated SLOB", ("SLOB_SEGREGATED", MERGE), "slob*.o"),
    Allocator("slub", "SLUB", ("SLUB", MERGE), "slub.o"),
    Allocator("slub-tiny", "SLUB_TINY", ("SLUB", "SLUB_TINY", MERGE), "slub.o", lines=("6.12",)),
    Allocator("old-slob", "old SLOB", ("SLOB",), "slob*.o", lines=("6.1",)),
    Allocator(
        "slub-debug",
        "SLUB with SLUB_DEBUG",
        ("SLUB", "SLUB_DEBUG", MERGE),
        "slub.o",
        slabinfo_only=True,
    ),
)
BY_NAME = {allocator.name: allocator for allocator in ALLOCATORS}


def select(line: str, rivals: list[str] | None) -> list[Allocator]:
    """Ours first, then the named rivals, or all that the kernel line has."""
    offered = [each for each in ALLOCATORS if line in each.lines]
    names = [each.name for each in offered if each.name != OURS]
    for rival in rivals or ():
        if rival not in names:
            raise SlobError(f"Linux {line} has no rival {rival!r}; it has {', '.join(names)}")
    return [each for each in offered if rivals is None or each.name in (OURS, *rivals)]
