# SPDX-License-Identifier: GPL-2.0
"""Reading and showing the benchmark, the plugin's counts, cyclictest and slab_debug."""

import json

import pytest

from harness.base.errors import SlobError
from harness.measure import bench, latency, operations
from harness.results import bench_cases, histogram
from support import VERSION_1, shown_rows

CASE = """calls 201 objects_per_call 1
alloc within 40 98
alloc within 90 1
alloc pages 990 1
free within 30 100
"""


def test_a_percentile_is_a_value_that_occurred():
    values = histogram.of([7] * 98 + [500, 9])
    assert values == [[7, 98], [9, 1], [500, 1]]
    assert [histogram.percentile(values, p) for p in (50, 98, 99, 99.9, 100)] == [7, 7, 9, 500, 500]
    assert histogram.percentile([], 100) is None


def test_a_pair_includes_the_page_allocator_and_is_for_one_object():
    assert bench_cases.pair_cost(bench.read_case("hot", CASE)) == 80
    assert bench_cases.pair_cost(bench.read_case("bulk", CASE.replace("call 1", "call 16"))) == 5
    assert bench.read_case("hot", CASE, icount_shift=1)["free"]["within"] == [[15, 100]]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("", "did not report"), (CASE[:-5], "malformed"), (CASE.split("free")[0], "interrupted")],
)
def test_a_case_that_is_cut_short_is_an_error(text, reason):
    with pytest.raises(SlobError, match=reason):
        bench.read_case("hot", text)


def test_operations_are_counted_between_pairs_of_marks():
    counts = """10 999 cli
total 5000
10 2 cli
11 3 lock cmpxchgl %edx, (%rdi)
15 5 xchgl %eax, 8(%rdi)
18 7 xchgw %ax, %ax
1a 11 cmpxchg16b %gs:(%rsi)
20 13 sti
total 100
10 999 cli
total 5000
"""
    (window,) = operations.read_windows(counts)
    assert (window.total, window.by_address.total()) == (100, 41)
    assert (window.locked, window.irq_switches) == (8, 15)


def test_cyclictest_may_not_lose_a_sample():
    lines = ["Thread 0 Interval: 200\n", *(f"   0:   {n}:  {900 + n % 2}\n" for n in range(5))]
    assert latency.read_samples("".join(lines)) == [[900, 3], [901, 2]]
    with pytest.raises(SlobError, match="lost"):
        latency.read_samples("".join(lines[:3] + lines[4:]))
    with pytest.raises(SlobError, match="did not report"):
        latency.read_samples(lines[0])


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """Results as --only leaves them. The rival's figures are twice ours."""
    results = json.loads(VERSION_1.read_text())
    results["kernels"] = results["kernels"][:2]
    results["slab_debug"] = []
    for scale, kernel in enumerate(results["kernels"], start=1):
        case = bench.read_case("hot", CASE, icount_shift=2 - scale)
        case |= {"calls": 200, "locked": 100 * scale, "irq_switches": 0}
        share = {
            "instructions": 10**8,
            "in_allocator": scale * 10**7,
            "locked": 0,
            "irq_switches": 0,
        }
        kernel["runs"] = []
        kernel["bench"] = {"cases": {"live-1000": case}, "hackbench": share}
        kernel["latency"] = {
            "interval_us": 200,
            "slabinfo_read": scale == 1,
            "nanoseconds": [[1000 * scale, 999], [8000 * scale, 1]],
            "maxima": [8000 * scale],
        }
        runs = [
            {"flags": flags, "hackbench": (100 + added * scale) * 10**6, "forks_and_files": 1}
            for flags, added in (("", 0), ("P", 20))
        ]
        results["slab_debug"].append({"label": kernel["label"], "runs": runs})
    file = tmp_path_factory.mktemp("show") / "results.json"
    file.write_text(json.dumps(results))
    return shown_rows(file)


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
