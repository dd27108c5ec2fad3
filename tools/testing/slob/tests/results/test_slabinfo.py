# SPDX-License-Identifier: GPL-2.0
"""The reader of /proc/slabinfo."""

import pytest

from harness.base.errors import SlobError
from harness.base.paths import TOOLS
from harness.results import slabinfo

HEADER = "slabinfo - version: 2.1\n# name ...\n"
ROW = "dentry 40 42 192 21 2 : tunables 7 8 9 : slabdata 1 3 0\n"


def test_each_column_has_its_field():
    assert slabinfo.row(ROW.split()).objects_per_slab == 21
    assert slabinfo.caches(HEADER + ROW) == [
        {
            "name": "dentry",
            "active_objects": 40,
            "objects": 42,
            "object_bytes": 192,
            "pages_per_slab": 2,
            "slabs": 3,
        }
    ]


@pytest.mark.parametrize("allocator", ["slub", "segregated"])
def test_every_row_of_a_real_file_is_read(allocator):
    dump = (TOOLS / f"tests/data/dump-{allocator}.txt").read_text()
    caches = slabinfo.caches(dump[dump.index("slabinfo - ") :])
    assert len(caches) == dump.count(" : slabdata ") - 1
    assert caches[-1]["name"] == "kmem_cache"


@pytest.mark.parametrize(
    "row", [ROW[:30], ROW[7:], ROW.strip() + ROW, ROW.replace("42", "-42"), "\n", "7" + ROW[6:]]
)
def test_a_malformed_row_is_an_error(row):
    with pytest.raises(SlobError, match="malformed"):
        slabinfo.caches(HEADER + row)


def test_another_version_is_an_error():
    with pytest.raises(SlobError, match=r"not version 2\.1"):
        slabinfo.caches(HEADER.replace("2.1", "2.0") + ROW)
