# SPDX-License-Identifier: GPL-2.0
"""What is run, and what is read from it."""

import pytest

from harness import allocators, compare, console, hackbench, kconfig, machines, readings
from harness.errors import SlobError

HEADER = "slabinfo - version: 2.1\n# name ...\n"
ROW = "dentry 40 42 192 21 2 : tunables 0 0 0 : slabdata 2 3 0\n"


def test_timed_runs_alternate_after_a_warm_up():
    turns = compare.schedule(allocators.select("6.1", None), repeats=2)
    ranked = ["segregated", "slub", "old-slob"]
    kinds = ["warm-up", "timed", "timed", "counted", "counted"]
    expected = [(kind, name) for kind in kinds for name in ranked] + [("slabinfo", "slub-debug")]
    assert [(kind, allocator.name) for kind, _, allocator in turns] == expected


def test_cpus_and_memory_are_spread_over_the_nodes():
    machine = machines.load_profile("numa").machine(cpus=1, memory_mb=129)
    assert machine.nodes == (machines.Node(1, 65), machines.Node(0, 64))


def test_the_timeout_grows_with_the_load():
    assert hackbench.parse("-g4 --loops=200 -p").messages == 4 * 20 * 20 * 200
    assert hackbench.parse(hackbench.PROPOSAL).timeout > 10 * hackbench.parse("-g 4").timeout


def test_free_memory_includes_the_per_cpu_lists():
    report = {
        "boot meminfo": "MemFree:  1000 kB\nSlab:  300 kB\nSReclaimable: 7 kB\n",
        "boot zoneinfo": "    cpu: 0\n      count: 5\n      high: 9\n    cpu: 1\n      count: 2\n",
    }
    assert readings.snapshot(report, "boot") == {"slab_kb": 300, "free_kb": 1028}
    with pytest.raises(SlobError, match="did not report"):
        readings.snapshot(report, "after")


def test_a_caches_size_is_its_slabs_pages():
    (dentry,) = readings.slabinfo(HEADER + ROW)
    assert (dentry["active_objects"], readings.cache_kb(dentry)) == (40, 24)
    with pytest.raises(SlobError, match="malformed"):
        readings.slabinfo(HEADER + ROW[:30])


def test_a_counter_that_the_guest_lacks_is_missing_and_not_zero():
    text = "12.5,msec,task-clock,1,100.00,,\n<not supported>,,cycles,0,100.00,,\n0,,page-faults,1\n"
    counters = readings.perf_counters({"perf": text}, ["task-clock", "cycles", "page-faults"])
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
