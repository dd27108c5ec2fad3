# SPDX-License-Identifier: GPL-2.0
"""Matching the caches of two kernels, which merge and round differently.

A merged cache goes by the name of its first user, and nothing in slabinfo says
who the others are. What they have in common is the size of their objects.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

SHARED_PAGES = "slob-shared"
KMALLOC_CLASS = re.compile(r"kmalloc-\d+k?")


@dataclass(frozen=True)
class CacheSize:
    object_bytes: int
    bytes: int


Caches = Mapping[str, CacheSize]


@dataclass(frozen=True)
class Group:
    """Caches that can be compared only as a whole."""

    names: list[str]
    object_bytes: int  # the largest
    before_bytes: int
    after_bytes: int

    @property
    def change(self) -> int:
        return self.after_bytes - self.before_bytes


def held(caches: Caches, name: str) -> int:
    return caches[name].bytes if name in caches else 0


def _coarser_classes(own: Caches, other: Caches) -> dict[int, int]:
    """For each kmalloc class that `other` lacks, the size of the one that it uses instead."""
    theirs = sorted(c.object_bytes for name, c in other.items() if KMALLOC_CLASS.fullmatch(name))
    lacking = (
        c.object_bytes for n, c in own.items() if KMALLOC_CLASS.fullmatch(n) and n not in other
    )
    places = {size: bisect_left(theirs, size) for size in lacking}
    return {size: theirs[place] for size, place in places.items() if place < len(theirs)}


def groups(before: Caches, after: Caches) -> list[Group]:
    """All that hold memory, the largest change first."""
    coarser = _coarser_classes(before, after) | _coarser_classes(after, before)
    sizes = {name: cache.object_bytes for name, cache in {**after, **before}.items()}
    bucket: dict[str, int | str] = {name: coarser.get(size, size) for name, size in sizes.items()}
    bucket[SHARED_PAGES] = SHARED_PAGES  # its objects are granules

    # A name on one side only may be hiding in any cache of its size on the other.
    mixed: set[int | str] = set()
    for own, other in ((before, after), (after, before)):
        alone = {bucket[name] for name in own if name not in other}
        mixed |= alone & {bucket[name] for name in other}

    members: dict[int | str, list[str]] = defaultdict(list)
    for name in sorted(sizes):
        if held(before, name) or held(after, name):
            members[bucket[name] if bucket[name] in mixed else name].append(name)
    found = [
        Group(
            sorted(names, key=lambda name: -abs(held(after, name) - held(before, name))),
            max(sizes[name] for name in names),
            sum(held(before, name) for name in names),
            sum(held(after, name) for name in names),
        )
        for names in members.values()
    ]
    return sorted(found, key=lambda group: (-abs(group.change), group.names))
