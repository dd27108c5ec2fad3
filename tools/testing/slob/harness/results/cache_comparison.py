# SPDX-License-Identifier: GPL-2.0
"""Comparing the caches of two kernels, which merge and round differently.

A merged cache goes by the name of its first user, and nothing in slabinfo says
who the others are. What they have in common is the size of their objects.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .schema import Cache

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

    names: list[str]  # the largest change first
    object_bytes: int  # the largest
    before_bytes: int
    after_bytes: int

    @property
    def change(self) -> int:
        return self.after_bytes - self.before_bytes


def held(caches: Caches, *names: str) -> int:
    return sum(caches[name].bytes for name in names if name in caches)


def shown_kb(caches: Caches, name: str) -> str:
    """For a table, which tells a cache that is empty from one that does not exist."""
    return str(caches[name].bytes >> 10) if name in caches else "-"


def added_up(rows: Iterable[tuple[str, CacheSize]]) -> Caches:
    """Caches of one name count as one, with the object size of the first."""
    caches: dict[str, CacheSize] = {}
    for name, size in rows:
        first = caches.get(name, size)
        caches[name] = CacheSize(first.object_bytes, held(caches, name) + size.bytes)
    return caches


def of_saved(caches: Iterable[Cache], page_kb: int) -> Caches:
    return added_up(
        (c["name"], CacheSize(c["object_bytes"], c["slabs"] * c["pages_per_slab"] * page_kb << 10))
        for c in caches
    )


def _coarser_classes(own: Caches, other: Caches) -> dict[int, int]:
    """For each kmalloc class that `other` lacks, the size of the one that it uses instead."""
    theirs = sorted(c.object_bytes for name, c in other.items() if KMALLOC_CLASS.fullmatch(name))
    lacking = (
        c.object_bytes for n, c in own.items() if KMALLOC_CLASS.fullmatch(n) and n not in other
    )
    places = {size: bisect_left(theirs, size) for size in lacking}
    return {size: theirs[place] for size, place in places.items() if place < len(theirs)}


def _object_bytes(before: Caches, after: Caches) -> dict[str, int]:
    return {name: cache.object_bytes for name, cache in {**after, **before}.items()}


def _matched(before: Caches, after: Caches) -> Iterable[list[str]]:
    """The names of the caches that hold memory, with those together that may stand for another."""
    coarser = _coarser_classes(before, after) | _coarser_classes(after, before)
    sizes = _object_bytes(before, after)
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
    return members.values()


def _compared(before: Caches, after: Caches, members: Iterable[list[str]]) -> list[Group]:
    sizes = _object_bytes(before, after)
    groups = [
        Group(
            sorted(names, key=lambda name: -abs(held(after, name) - held(before, name))),
            max(sizes[name] for name in names),
            held(before, *names),
            held(after, *names),
        )
        for names in members
    ]
    return sorted(groups, key=lambda group: (-abs(group.change), group.names))


def by_group(before: Caches, after: Caches) -> list[Group]:
    """All caches that hold memory, like with like, the largest change first."""
    return _compared(before, after, _matched(before, after))


def by_name(before: Caches, after: Caches) -> list[Group]:
    """Every cache as a group of its own, the largest change first."""
    return _compared(before, after, ([name] for name in {*before, *after}))
