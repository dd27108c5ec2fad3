# SPDX-License-Identifier: GPL-2.0
"""What is run, and what is read from it."""

import pytest

from harness.base import kconfig
from harness.base.errors import SlobError
from harness.guest import console
from harness.kernel import allocators, machines
from harness.measure import hackbench, least_ram, loads
from harness.measure.experiment import Experiment
from harness.results import cache_comparison, guest_output, slabinfo

HEADER = "slabinfo - version: 2.1\n# name ...\n"
ROW = "dentry 40 42 192 21 2 : tunables 0 0 0 : slabdata 2 3 0\n"


def schedule(profile, line="6.1", rivals=None, **options):
    experiment = Experiment(machines.load_profile(profile), 1, 64, hackbench.parse(""), **options)
    return experiment.schedule(allocators.select(line, rivals))


def test_timed_runs_alternate_after_a_warm_up():
    turns = schedule("i386", repeats=2)
    ranked = ["segregated", "slub", "old-slob"]
    kinds = ["warm-up", "timed", "timed", "counted", "counted"]
    expected = [(kind, name) for kind in kinds for name in ranked] + [("slabinfo", "slub-debug")]
    assert [(turn.kind, turn.allocator.name) for turn in turns] == expected


def test_each_load_has_boots_of_its_own():
    turns = schedule("i386", rivals=["slub"], repeats=1, loads=loads.select("churn,files,churn"))
    names = [turn.name for turn in turns if turn.load]
    assert names == ["segregated-churn-1", "slub-churn-1", "segregated-files-1", "slub-files-1"]


def test_without_an_mmu_nothing_runs_hackbench():
    turns = schedule("nommu", repeats=1, usage=True)
    assert [turn.kind for turn in turns] == ["load", "load", "load", "slabinfo", "usage"]
    assert {turn.load for turn in turns} == {loads.NOMMU}


@pytest.mark.parametrize("need", [1, 9000, 9024, 65536])
def test_bisection_ends_at_the_first_step_that_is_enough(need):
    tried = []
    least = least_ram.bisect(65536, lambda kb: tried.append(kb) or kb >= need)
    assert need <= least < need + least_ram.STEP_KB
    assert len(tried) == 11


def test_each_search_finds_its_own_limit_and_later_ones_are_short():
    needs = iter([12288] * 11 + [12384] * 5 + [12160] * 5)
    assert least_ram.searches(65536, lambda kb: kb >= next(needs), 3) == [12288, 12384, 12160]
    assert list(needs) == []


@pytest.mark.parametrize("later", [8192, 20480])
def test_a_limit_far_from_the_first_is_still_found(later):
    needs = iter([12288] * 11)
    assert least_ram.searches(65536, lambda kb: kb >= next(needs, later), 2) == [12288, later]


def test_cpus_and_memory_are_spread_over_the_nodes():
    machine = machines.load_profile("numa").machine(cpus=1, memory_mb=129)
    assert machine.nodes == (machines.Node(1, 65), machines.Node(0, 64))


def test_the_timeout_grows_with_the_load():
    assert hackbench.parse("-g4 --loops=200 -p").messages == 4 * 20 * 20 * 200
    assert hackbench.parse(hackbench.PROPOSAL).timeout > 10 * hackbench.parse("-g 4").timeout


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


def test_a_caches_size_is_its_slabs_pages():
    (dentry,) = slabinfo.caches(HEADER + ROW)
    assert (dentry["active_objects"], cache_comparison.of_saved([dentry], 4)["dentry"].bytes) == (
        40,
        24 << 10,
    )
    with pytest.raises(SlobError, match="malformed"):
        slabinfo.caches(HEADER + ROW[:30])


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


@pytest.mark.parametrize(
    "line",
    [
        "WARNING: CPU: 0 PID: 1 at mm/slob.c:1",
        "[    1.500000] WARNING: possible circular locking dependency detected",
        "BUG: sleeping function called from invalid context at kernel/locking/spinlock_rt.c:48",
        "[ BUG: Invalid wait context ]",
        "Kernel panic - not syncing: VFS",
        "hackbench invoked oom-killer: gfp_mask=0xcc0",
        "rcu: INFO: rcu_preempt self-detected stall on CPU",
    ],
)
def test_a_fault_is_shown_with_its_surroundings(line):
    excerpt = console.first_fault("far\n" + "ok\n" * 9 + f"{line}\n slob_free+0x1\n")
    assert line in excerpt
    assert "slob_free" in excerpt
    assert "far" not in excerpt


def test_harmless_lines_are_no_fault():
    log = "RETBleed: WARNING: Spectre v2 mitigation\nACPI Error: AE_BAD_PARAMETER\npanic=-1\n"
    assert console.first_fault(log) is None


def test_an_option_that_kconfig_dropped_is_an_error():
    wanted = "CONFIG_A=y\nCONFIG_B=y\n# CONFIG_B is not set\n"
    kconfig.verify(wanted, "CONFIG_A=y\n")
    with pytest.raises(SlobError, match="CONFIG_A is n, not y; CONFIG_B is y, not n"):
        kconfig.verify(wanted, "CONFIG_B=y\n")


def test_rivals_that_lack_an_option_are_left_out():
    hardened = kconfig.parse(kconfig.fragments(["hardened"]))
    names = [each.name for each in allocators.select("6.12", None, hardened)]
    assert names == ["segregated", "slub", "slub-debug"]
    assert len(allocators.select("6.12", None, dict.fromkeys(hardened, "n"))) == 4


def test_a_workload_is_sampled_and_counted_in_separate_boots():
    turns = schedule("i386", repeats=1, rivals=["slub-debug"], workload="ls", main_load=False)
    assert [(turn.kind, turn.sampled) for turn in turns] == [
        ("load", True),
        ("counted-load", False),
    ]


def test_the_timeline_starts_at_its_first_sample():
    text = "00000400 9.99 1.00\n00001000 10.05 1.00\n"
    assert guest_output.timeline({"timeline": text}) == [[0, 1024], [60, 4096]]


def test_larger_pages_count_for_more():
    report = {
        "boot meminfo": "MemFree:  1000 kB\nSlab:  300 kB\nPercpu: 32 kB\n",
        "boot zoneinfo": "  present 90\n   count: 5\n",
        "boot memory.stat": "slab_reclaimable 1024\nslab 3072\n",
    }
    snapshot = guest_output.snapshot(report, "boot", page_kb=64)
    assert (snapshot["free_kb"], snapshot["charged_kb"]) == (1320, 3)
