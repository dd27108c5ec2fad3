# SPDX-License-Identifier: GPL-2.0
"""Reading what a guest reports."""

import pytest

import saved_boots
from harness.base.errors import SlobError
from harness.results import guest_output


def test_a_real_report_is_read():
    report = saved_boots.report("segregated-timed-1")
    snapshot = guest_output.snapshot(report, "boot")
    assert len(snapshot.pop("caches")) == 12
    assert snapshot == {
        "slab_kb": 2620,
        "free_kb": 233304 + 4 * (838 + 652),
        "percpu_kb": 328,
        "present_pages": 65406,
    }
    sampled = saved_boots.report("segregated-warm-up-1")
    assert guest_output.hackbench_seconds(sampled) == 7.956
    assert guest_output.nanoseconds(sampled) == 8531185663
    assert guest_output.timeline(sampled)[0] == [0, 0xA30]


@pytest.mark.parametrize(
    ("read", "section"),
    [
        (lambda report: guest_output.snapshot(report, "peak"), "peak meminfo"),
        (lambda report: guest_output.snapshot(report, "peak"), "peak zoneinfo"),
        (guest_output.hackbench_seconds, "hackbench"),
        (guest_output.nanoseconds, "nanoseconds"),
        (guest_output.timeline, "timeline"),
        (lambda report: guest_output.perf_counters(report, ["cycles"]), "perf"),
    ],
)
def test_a_section_that_is_missing_is_an_error(read, section):
    report = {**saved_boots.report("segregated-warm-up-1"), "perf": ""}
    assert read(report)
    del report[section]
    with pytest.raises(SlobError, match="did not report"):
        read(report)


def test_a_snapshot_has_the_optional_files_of_its_moment():
    report = {
        **saved_boots.report("segregated-timed-1"),
        "after buddyinfo": "Node 0, zone   Normal   10    3 \n",
        "after slob_usage": "slob_usage - version: 1.0\n# name ...\ndentry 5 4 3 2 1\n",
    }
    boot, after = (guest_output.snapshot(report, moment) for moment in ("boot", "after"))
    assert after.keys() - boot.keys() == {"free_blocks", "usage"}
    assert (after["free_blocks"], after["usage"][0]["name"]) == ([10, 3], "dentry")


def test_free_memory_includes_the_per_cpu_lists():
    report = {
        "boot meminfo": "MemFree:  1000 kB\nSlab:  300 kB\nSReclaimable: 7 kB\nPercpu: 32 kB\n",
        "boot zoneinfo": "  present 90\n  cpu: 0\n   count: 5\n   high: 9\n  cpu: 1\n   count: 2\n"
        "  spanned 20\n  present 10\n",
    }
    expected = {"slab_kb": 300, "free_kb": 1028, "percpu_kb": 32, "present_pages": 100}
    assert guest_output.snapshot(report, "boot") == expected
    with pytest.raises(SlobError, match="did not report"):
        guest_output.snapshot(report, "after")


def test_larger_pages_count_for_more():
    report = {
        "boot meminfo": "MemFree:  1000 kB\nSlab:  300 kB\nPercpu: 32 kB\n",
        "boot zoneinfo": "  present 90\n   count: 5\n",
        "boot memory.stat": "slab_reclaimable 1024\nslab 3072\n",
    }
    snapshot = guest_output.snapshot(report, "boot", page_kb=64)
    assert (snapshot["free_kb"], snapshot["charged_kb"]) == (1320, 3)


def test_free_blocks_are_summed_over_the_zones():
    text = "Node 0, zone    DMA32    1    0    2 \nNode 0, zone   Normal   10    3    0 \n"
    assert guest_output.free_blocks(text) == [11, 3, 2]
    with pytest.raises(SlobError, match="no zone"):
        guest_output.free_blocks("")


def test_usage_is_read_column_by_column():
    header = "slob_usage - version: 1.0\n# name ...\n"
    (row,) = guest_output.slob_usage(header + "dentry  5 4 3 2 1\n")
    assert row["bytes"] == {"live": 5, "rounding": 4, "free": 3, "tail": 2, "metadata": 1}
    with pytest.raises(SlobError, match="malformed"):
        guest_output.slob_usage(header + "dentry 5 4 -3 2 1\n")
    with pytest.raises(SlobError, match="not version"):
        guest_output.slob_usage(header.replace("1.0", "2.0"))


def test_a_counter_that_the_guest_lacks_is_missing_and_not_zero():
    text = "12.5,msec,task-clock,1,100.00,,\n<not supported>,,cycles,0,100.00,,\n0,,page-faults,1\n"
    counters = guest_output.perf_counters({"perf": text}, ["task-clock", "cycles", "page-faults"])
    assert counters == {"task-clock": 12.5, "cycles": None, "page-faults": 0}


def test_the_timeline_starts_at_its_first_sample():
    text = "00000400 9.99 1.00\n00001000 10.05 1.00\n"
    assert guest_output.timeline({"timeline": text}) == [[0, 1024], [60, 4096]]
