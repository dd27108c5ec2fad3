# SPDX-License-Identifier: GPL-2.0
"""Distributions, as the results file keeps them."""

from collections import Counter
from collections.abc import Iterable

Histogram = list[list[int]]  # [value, count], by rising value


def of(values: Iterable[int]) -> Histogram:
    return merged([[value, 1]] for value in values)


def merged(histograms: Iterable[Histogram]) -> Histogram:
    counts: Counter[int] = Counter()
    for each in histograms:
        for value, times in each:
            counts[value] += times
    return [[value, times] for value, times in sorted(counts.items())]


def count(histogram: Histogram) -> int:
    return sum(times for _, times in histogram)


def mean(histogram: Histogram) -> float:
    return sum(value * times for value, times in histogram) / count(histogram)


def percentile(histogram: Histogram, percent: float) -> int | None:
    """The least value that `percent` of the samples do not exceed, or None without samples."""
    left = percent * count(histogram) / 100
    for value, times in histogram:
        left -= times
        if left <= 0:
            return value
    return None
