# SPDX-License-Identifier: GPL-2.0
"""Which boots a comparison has, in which order, and how long each may take."""

from harness.kernel import allocators, machines
from harness.measure import hackbench, loads
from harness.measure.experiment import Experiment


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


def test_a_workload_is_sampled_and_counted_in_separate_boots():
    turns = schedule("i386", repeats=1, rivals=["slub-debug"], workload="ls", main_load=False)
    assert [(turn.kind, turn.sampled) for turn in turns] == [
        ("load", True),
        ("counted-load", False),
    ]


def test_the_timeout_grows_with_the_load():
    assert hackbench.parse("-g4 --loops=200 -p").messages == 4 * 20 * 20 * 200
    assert hackbench.parse(hackbench.PROPOSAL).timeout > 10 * hackbench.parse("-g 4").timeout


def test_a_workload_from_windows_loses_its_returns(tmp_path):
    (tmp_path / "load.sh").write_bytes(b"\xef\xbb\xbfls\r\nls\r\n")
    assert loads.read_workload(tmp_path / "load.sh") == "ls\nls\n"
