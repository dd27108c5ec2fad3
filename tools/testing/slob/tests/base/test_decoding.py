# SPDX-License-Identifier: GPL-2.0
"""A user's file as text."""

import io

import pytest

from harness.base import decoding


@pytest.mark.parametrize(
    "data",
    [
        *("Slab: 1000 kB".encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be")),
        b"\x1b]0;title\x07\x1b[1;32mSlab:\x1b[m 1000 kB",
        b"Slab:\x1b[9C10\x1b[2b kB",
    ],
    ids=["utf-8", "utf-16", "unmarked", "colours", "curses"],
)
def test_only_the_text_is_left(data):
    assert decoding.decode(io.BytesIO(data)) == "Slab: 1000 kB"
