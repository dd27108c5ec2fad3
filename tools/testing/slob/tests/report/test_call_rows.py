# SPDX-License-Identifier: GPL-2.0
"""The rows of the benchmark, the plugin's counts, cyclictest and slab_debug."""

import pytest

import saved_results
from harness.results import (
    storage,
)
from support import shown_rows


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """Results as --only leaves them."""
    results = saved_results.with_call_costs(saved_results.version_1())
    results["kernels"] = [{**kernel, "runs": []} for kernel in results["kernels"][:2]]
    return shown_rows(storage.save(results, tmp_path_factory.mktemp("show")))


@pytest.mark.parametrize(
    "row",
    [
        ["Pair, instr.: 1,000 live", "40.0", "80.0", "0.500"],
        ["Worst call within: 1,000 live", "45", "90", "0.500"],
        ["Worst call with pages: 1,000 live", "495", "990", "0.500"],
        ["Calls with pages, %: 1,000 live", "0.50", "0.50", "1.000"],
        ["Locked per pair: 1,000 live", "1.00", "2.00", "0.500"],
        ["hackbench in slab calls: % of instr.", "10.00", "20.00", "0.500"],
        ["cyclictest, ns: 99.9%", "1000", "2000", "0.500"],
        ["cyclictest, ns: worst", "8000", "16000", "0.500"],
        ["SLUB has no /proc/slabinfo, so no task was reading it."],
        ["hackbench, added by P, 10^6 instr.", "20.0", "40.0", "0.500"],
    ],
    ids=lambda row: row[0],
)
def test_the_figure_is_shown(row, rows):
    assert row in rows


def test_what_was_not_measured_has_no_row(rows):
    assert [row for row in rows if row[0].startswith(("Slab", "Pair, instr.: hot"))] == []
