# SPDX-License-Identifier: GPL-2.0
"""The allocators that can be compared, and the options that select each."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..base import kconfig
from ..base.errors import SlobError
from ..base.lines import LINES

OURS = "segregated"


@dataclass(frozen=True)
class Allocator:
    name: str
    label: str
    options: tuple[str, ...]
    objects: str  # a regular expression for the paths of its code under mm/
    slabinfo_only: bool = False  # built for its slabinfo, and kept out of the ratios
    lacks: tuple[str, ...] = ()  # options that Kconfig does not offer with it

    @property
    def is_full_slub(self) -> bool:
        return "SLUB" in self.options and "SLUB_TINY" not in self.options

    @property
    def config(self) -> str:
        """Set every selecting option, so that none is left as tinyconfig had it."""
        every = (option for each in ALLOCATORS for option in each.options)
        return kconfig.render({option: "y" if option in self.options else "n" for option in every})


MERGE = "SLAB_MERGE_DEFAULT"
FULL_SIZE_ONLY = ("SLAB_FREELIST_HARDENED", "SLAB_FREELIST_RANDOM", "KASAN")
ALLOCATORS = (
    Allocator(OURS, "segregated SLOB", ("SLOB_SEGREGATED", MERGE), r"slob(/.+)?\.o"),
    Allocator("slub", "SLUB", ("SLUB", MERGE), r"slub\.o"),
    Allocator(
        "slub-tiny",
        "SLUB_TINY",
        ("SLUB", "SLUB_TINY", MERGE),
        r"slub\.o",
        lacks=(
            *FULL_SIZE_ONLY,
            "SLAB_BUCKETS",
            "RANDOM_KMALLOC_CACHES",
            "KMALLOC_PARTITION_CACHES",
        ),
    ),
    Allocator(
        "old-slob",
        "old SLOB",
        ("SLOB",),
        r"slob(_legacy)?\.o",
        lacks=(*FULL_SIZE_ONLY, "HARDENED_USERCOPY", "KFENCE", "FAILSLAB"),
    ),
    Allocator(
        "slub-debug",
        "SLUB with SLUB_DEBUG",
        ("SLUB", "SLUB_DEBUG", MERGE),
        r"slub\.o",
        slabinfo_only=True,
    ),
)
BY_NAME = {allocator.name: allocator for allocator in ALLOCATORS}


def select(
    line: str, rivals: list[str] | None, settings: Mapping[str, str] | None = None
) -> list[Allocator]:
    """Ours first, then the named rivals, or all that the kernel line has with these settings."""
    offered = [each for each in ALLOCATORS if each.name in (OURS, *LINES[line].rivals)]
    names = [each.name for each in offered if each.name != OURS]
    turned_on = {name for name, value in (settings or {}).items() if value == "y"}
    for rival in rivals or ():
        if rival not in names:
            raise SlobError(f"Linux {line} has no rival {rival!r}; it has {', '.join(names)}")
        if lacking := sorted(turned_on.intersection(BY_NAME[rival].lacks)):
            raise SlobError(f"the rival {rival} cannot be built with CONFIG_{lacking[0]}")
    fitting = [each for each in offered if turned_on.isdisjoint(each.lacks)]
    return [each for each in fitting if rivals is None or each.name in (OURS, *rivals)]
