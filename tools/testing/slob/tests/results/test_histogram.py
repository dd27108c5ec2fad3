# SPDX-License-Identifier: GPL-2.0
"""Distributions."""

from harness.results import histogram


def test_a_percentile_is_a_value_that_occurred():
    values = histogram.of([7] * 98 + [500, 9])
    assert values == [[7, 98], [9, 1], [500, 1]]
    assert [histogram.percentile(values, p) for p in (50, 98, 99, 99.9, 100)] == [7, 7, 9, 500, 500]
    assert histogram.percentile([], 100) is None


def test_merged_histograms_add_their_counts():
    both = histogram.merged([[[1, 2], [9, 1]], [[1, 1], [4, 1]]])
    assert both == [[1, 3], [4, 1], [9, 1]]
    assert (histogram.count(both), histogram.mean(both)) == (5, 3.2)
