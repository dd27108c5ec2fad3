# SPDX-License-Identifier: GPL-2.0
"""Saved results and their table. Every release has to read data/results-v1.json as it is."""

import re
from pathlib import Path

import pytest

from support import refused, slob

VERSION_1 = Path(__file__).parent / "data/results-v1.json"


@pytest.fixture(scope="module")
def rows():
    table = slob("show", VERSION_1, check=True).stdout
    return [re.split(r" {2,}", line.strip()) for line in table.splitlines()]


def test_figures_are_medians_without_the_warm_up(rows):
    assert ["Slab after boot, kB", "1000 +-5.0%", "2000", "0.500"] in rows
    assert ["hackbench time, s", "1.000 +-0.0%", "2.000", "0.500"] in rows
    assert ["hackbench, 10^6 instr.", "250.0", "200.0", "1.250"] in rows


def test_the_debug_kernel_has_no_ratio(rows):
    assert ["segregated SLOB", "SLUB", "ratio"] in rows


def test_a_missing_counter_is_shown_as_missing(rows):
    assert ["perf cycles", "missing", "missing", "-"] in rows


def test_caches_are_listed_by_how_much_they_differ(rows):
    first = rows.index(["cache", "segregated SLOB", "SLUB with SLUB_DEBUG", "difference"]) + 1
    assert rows[first : first + 4] == [
        ["only_slub", "-", "64", "-64"],
        ["filp", "8", "-", "+8"],
        ["dentry", "20", "24", "-4"],
        [""],
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{", "is not JSON"),
        ("[]", "no format_version"),
        ('{"format_version": 2}', "has format version 2"),
        ('{"format_version": 1}', "is damaged"),
    ],
)
def test_a_bad_file_is_refused(text, reason, tmp_path):
    (tmp_path / "results.json").write_text(text)
    assert reason in refused("show", tmp_path)
