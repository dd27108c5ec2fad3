# SPDX-License-Identifier: GPL-2.0
"""Reading the benchmark, the plugin's counts and cyclictest."""

import pytest

from harness.base.errors import SlobError
from harness.measure import bench, latency, operations
from harness.results import bench_cases

CASE = """calls 201 objects_per_call 1
alloc within 40 98
alloc within 90 1
alloc pages 990 1
free within 30 100
"""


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
