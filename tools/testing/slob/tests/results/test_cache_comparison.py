# SPDX-License-Identifier: GPL-2.0
"""Matching and adding up the caches of two kernels."""

from harness.results import cache_comparison
from harness.results.cache_comparison import CacheSize

BEFORE = {
    "task_struct": CacheSize(2944, 500),
    "kmalloc-512": CacheSize(512, 200),
    "kmalloc-rcl-192": CacheSize(192, 160),
    "kmalloc-64": CacheSize(64, 8),
    "unused": CacheSize(4000, 0),
}
AFTER = {
    "task_struct": CacheSize(2944, 100),
    "kmalloc-480": CacheSize(480, 270),
    "kmalloc-512": CacheSize(512, 10),
    "dentry": CacheSize(192, 120),
    "kmalloc-64": CacheSize(64, 8),
    "slob-shared": CacheSize(64, 300),
}


def sums(groups):
    return [(group.names, group.before_bytes, group.after_bytes) for group in groups]


def test_a_cache_holds_the_pages_of_its_slabs_and_of_its_namesakes():
    dentry = {"name": "dentry", "object_bytes": 192, "pages_per_slab": 2, "slabs": 3}
    assert cache_comparison.of_saved([dentry], 4) == {"dentry": CacheSize(192, 24 << 10)}
    twins = cache_comparison.of_saved([dentry, {**dentry, "slabs": 1}], 64)
    assert twins == {"dentry": CacheSize(192, 512 << 10)}


def test_caches_that_merge_or_round_differently_are_one_group():
    assert sums(cache_comparison.by_group(BEFORE, AFTER)) == [
        (["task_struct"], 500, 100),
        (["slob-shared"], 0, 300),
        (["kmalloc-480", "kmalloc-512"], 200, 280),
        (["kmalloc-rcl-192", "dentry"], 160, 120),
        (["kmalloc-64"], 8, 8),
    ]


def test_by_name_every_cache_stands_alone():
    changes = [(*group.names, group.change) for group in cache_comparison.by_name(BEFORE, AFTER)]
    assert changes == [
        ("task_struct", -400),
        ("slob-shared", 300),
        ("kmalloc-480", 270),
        ("kmalloc-512", -190),
        ("kmalloc-rcl-192", -160),
        ("dentry", 120),
        ("kmalloc-64", 0),
        ("unused", 0),
    ]


def test_an_empty_cache_is_shown_apart_from_an_absent_one():
    assert [cache_comparison.shown_kb(side, "unused") for side in (BEFORE, AFTER)] == ["0", "-"]
