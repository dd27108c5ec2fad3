# SPDX-License-Identifier: GPL-2.0
"""Reading /proc/slabinfo, from a guest or from a board."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..base.errors import SlobError
from .schema import Cache

NAME, NUMBER = r"[0-9]*+[^0-9\s]\S*+", "[0-9]{1,15}"
# A pattern for each word of a row.
WORDS = (NAME, *[NUMBER] * 5, ":", "tunables", *[NUMBER] * 3, ":", "slabdata", *[NUMBER] * 3)
_ROW = re.compile(" ".join(WORDS))


class Row(NamedTuple):
    name: str
    active_objects: int
    objects: int
    object_bytes: int
    objects_per_slab: int
    pages_per_slab: int
    slabs: int


def row(words: Sequence[str]) -> Row:
    """`words` have to match WORDS."""
    return Row._make([words[0], *map(int, words[1:6]), int(words[14])])


def caches(text: str) -> list[Cache]:
    """A guest's whole file, as the results keep it."""
    if not text.startswith("slabinfo - version: 2.1\n"):
        raise SlobError("the guest's slabinfo is not version 2.1")
    found = []
    for line in text.splitlines()[2:]:
        words = line.split()
        if not _ROW.fullmatch(" ".join(words)):
            raise SlobError(f"the guest's slabinfo has a malformed row: {line}")
        cache = row(words)
        found.append(
            Cache(
                name=cache.name,
                active_objects=cache.active_objects,
                objects=cache.objects,
                object_bytes=cache.object_bytes,
                pages_per_slab=cache.pages_per_slab,
                slabs=cache.slabs,
            )
        )
    return found
