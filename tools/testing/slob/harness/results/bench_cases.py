# SPDX-License-Identifier: GPL-2.0
"""The cases of mm/slab_bench.c, and the cost of a pair in one of them."""

from . import histogram
from .schema import BenchCase

PAIR_CASES = ("hot", "kmalloc", "empty", "batch", "kmalloc-batch", "bulk")
REMOTE_CASE = "remote"
SCALING_CASES = ("live-1000", "live-100000", "live-1000000", "caches-10", "caches-1000")


def pair_cost(case: BenchCase) -> float:
    """The mean instructions to allocate and free one object, the page allocator included."""
    means = (
        histogram.mean(each["within"] + each["pages"]) for each in (case["alloc"], case["free"])
    )
    return sum(means) / case["objects_per_call"]
