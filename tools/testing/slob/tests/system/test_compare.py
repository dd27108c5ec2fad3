# SPDX-License-Identifier: GPL-2.0
"""scripts/slob compare from end to end. The figures are not judged here."""

import json
import re
import subprocess

import pytest

from harness.base import kconfig, process
from harness.measure import least_ram, operations
from harness.results import bench_cases, histogram, native_loads
from support import SLOB, slob

pytestmark = pytest.mark.full

# SLUB selects the second.
ALLOCATOR_OPTIONS = r"SL[AOU]B|HAVE_ALIGNED_STRUCT_PAGE"


def compare(folder, *options, profile="i386"):
    command = [*SLOB, "compare", "--profile", profile, "-o", folder, *options]
    table = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return table, json.loads((folder / "results.json").read_text())


def options_set(kernel):
    return {item for item in kconfig.parse(kernel["config"]).items() if item[1] != "n"}


def test_the_table_and_the_saved_results_agree(tmp_path):
    options = ["--rivals", "slub-tiny", "--repeats", "2", "--hackbench=-g 1 -l 20"]
    table, results = compare(tmp_path, *options, "--memory", "48")
    assert slob("show", tmp_path, check=True).stdout == table

    ours, rival = results["kernels"]
    for kernel in results["kernels"]:
        for run in kernel["runs"]:
            log = (tmp_path / run["console_log"]).read_text()
            assert f"Linux version {results['kernel_version']}" in log
            assert ("SLOB: segregated" in log) == (kernel is ours)
            assert "48M" in run["qemu_command"]
            assert ("-icount" in run["qemu_command"]) == ("instructions" in run)
        assert kernel["data_bytes"]["allocator"] > 0
        assert kernel["page_descriptor_bytes"] in range(32, 68, 4)
        (sampled,) = (run for run in kernel["runs"] if "peak" in run)
        assert sampled["kind"] == "warm-up"
        assert sampled["peak"]["slab_kb"] > sampled["boot"]["slab_kb"]
    difference = options_set(ours) ^ options_set(rival)
    assert difference
    assert [name for name, _ in difference if not re.search(ALLOCATOR_OPTIONS, name)] == []


def test_perf_stat_runs_in_the_guest(tmp_path):
    options = ["--rivals", "none", "--repeats", "1", "--hackbench=-g 1 -l 20", "--accel", "tcg"]
    table, results = compare(tmp_path, *options, "--perf", "--memory", "256")
    assert results["kernels"][0]["runs"][0]["perf"]["context-switches"] > 0
    assert re.search(r"^perf cycles +missing$", table, re.MULTILINE)


def test_least_ram_works_and_one_step_less_does_not(tmp_path):
    options = ["--rivals", "none", "--repeats", "1", "--hackbench=-g 1 -l 1", "--memory", "32"]
    table, results = compare(tmp_path, *options, "--least-ram")
    least = results["kernels"][0]["least_ram"]
    trials = {trial["kb"]: trial for trial in least["trials"]}
    assert trials[least["kb"] - least_ram.STEP_KB]["failure"]
    log = (tmp_path / trials[least["kb"]]["console_log"]).read_text()
    assert "\nTime: " in log
    assert 0 <= least["kb"] - int(re.search(r"Memory: \d+K/(\d+)K", log)[1]) < 1024
    assert re.search(rf"^Least RAM, kB +{least['kb']}$", table, re.MULTILINE)


def test_usage_comes_from_one_more_kernel(tmp_path):
    options = ["--rivals", "none", "--repeats", "1", "--hackbench=-g 1 -l 1", "--loads", "sockets"]
    table, results = compare(tmp_path, *options, "--usage")
    (ours,) = results["kernels"]
    assert "CONFIG_SLOB_USAGE=y" in results["usage"]["config"]
    assert "CONFIG_SLOB_USAGE=y" not in ours["config"]
    assert "Where the memory goes after boot" in table
    assert "Slab at the peak of the sockets load" in table


def test_nommu_shows_the_largest_free_block(tmp_path):
    table, results = compare(tmp_path, "--rivals", "slub-tiny", "--repeats", "1", profile="nommu")
    assert "hackbench" not in table
    assert re.search(r"^Largest free block after boot, kB +\d+ +\d+ ", table, re.MULTILINE)
    for kernel in results["kernels"]:
        assert "# CONFIG_MMU is not set" in kernel["config"]
        (run,) = kernel["runs"]
        assert run["peak"]["slab_kb"] > run["after"]["slab_kb"]
        blocks = run["boot"]["free_blocks"]
        assert sum(count * 4 << order for order, count in enumerate(blocks)) == pytest.approx(
            run["boot"]["free_kb"], abs=16
        )


def test_the_old_slob_is_a_rival_on_6_1(tmp_path):
    options = ["--kernel", "6.1", "--rivals", "old-slob,slub-debug", "--repeats", "1"]
    table, results = compare(tmp_path, *options, "--hackbench=-g 1", profile="smp")
    assert "old SLOB" in table
    assert "Caches that differ most" in table
    assert "\nCONFIG_SLOB=y\n" in results["kernels"][1]["config"]


def test_replay_holds_about_what_the_recorded_kernel_held(tmp_path):
    command = ["replay", "--profile", "i386", "--loads", "churn", "-o", tmp_path]
    tables = slob(*command, "--install-packages", check=True).stdout
    # Recording turns merging off, and with it both other mechanisms.
    peaks = [int(kb) for kb in re.findall(r"^without either +(\d+)", tables, re.MULTILINE)]
    report = (tmp_path / "churn.report").read_text()
    held = max(int(kb) for kb in re.findall(r"^Slab: +(\d+)", report, re.MULTILINE))
    assert len(peaks) == 2
    assert peaks[1] == pytest.approx(held, rel=0.02)


def test_the_benchmark_and_the_plugin_count_the_same_calls(tmp_path):
    options = ["--rivals", "none", "--only", "--operations", "--hackbench=-g 1 -l 5"]
    # A batch has to exceed the budget, or no call would reach the page allocator.
    (tmp_path / "small.config").write_text("CONFIG_SLOB_PERCPU_KB=64\n")
    table, results = compare(tmp_path / "out", *options, "--config", tmp_path / "small.config")
    (ours,) = results["kernels"]
    assert ours["runs"] == []
    cases = ours["bench"]["cases"]
    assert list(cases) == [*bench_cases.PAIR_CASES, *bench_cases.SCALING_CASES]
    assert cases["hot"]["alloc"]["pages"] == []
    assert cases["batch"]["alloc"]["pages"]

    counts = (tmp_path / "out/segregated-operations-1-cpu.counts").read_text()
    seen = operations.read_windows(counts)[0].by_address.total() / (cases["hot"]["calls"] / 2)
    # The clock also sees the arguments being set up, and the call.
    assert 0 < bench_cases.pair_cost(cases["hot"]) - seen < 20
    assert cases["batch"]["irq_switches"] > 0
    share = ours["bench"]["hackbench"]
    assert 0 < share["functions"]["kfree"] < share["in_allocator"] < share["instructions"] / 2
    assert re.search(r"^Pair, instr.: hot +\d", table, re.MULTILINE)


def test_cyclictest_runs_beside_the_loads(tmp_path):
    options = ["--rivals", "none", "--only", "--repeats", "1", "--hackbench=-g 1 -l 20"]
    table, results = compare(tmp_path, *options, "--latency")
    delays = results["kernels"][0]["latency"]
    assert delays["slabinfo_read"]
    assert histogram.count(delays["nanoseconds"]) > 100
    assert re.search(rf"^cyclictest, ns: worst +{delays['maxima'][0]}$", table, re.MULTILINE)


def test_a_workload_is_followed_over_time(tmp_path):
    script, fragment = tmp_path / "my load.sh", tmp_path / "my.config"
    script.write_text("echo '@@ exit'; seq 3000 | xargs touch; sleep 0.1; rm -- *; sleep 0.5\n")
    fragment.write_text("# CONFIG_PROC_FS is not set\n")
    options = ["--rivals", "none", "--only", "--repeats", "1", "--config", fragment]
    table, results = compare(tmp_path / "out", *options, "--workload", script)
    sampled, counted = results["kernels"][0]["runs"]
    slab = [kb for _, kb in sampled["timeline"]]
    assert slab[0] + 1000 < max(slab) == sampled["peak"]["slab_kb"] > slab[-1] + 1000
    assert counted["instructions"] > 0
    assert "@@ exit" in (tmp_path / "out" / sampled["console_log"]).read_text()
    assert results["user_config"]["changed"] == ["CONFIG_PROC_FS=y"]
    assert "Slab at the peak of the workload" in table


def test_a_workload_that_fails_ends_the_comparison(tmp_path):
    (tmp_path / "load.sh").write_text("cat /missing\ntrue\n")
    options = ["--profile", "i386", "--rivals", "none", "--only", "--repeats", "1"]
    done = slob("compare", *options, "--workload", tmp_path / "load.sh", "-o", tmp_path / "out")
    assert done.returncode == 1
    assert "can't open '/missing'" in done.stderr


def test_hackbench_is_charged_to_a_cgroup(tmp_path):
    options = ["--rivals", "none", "--repeats", "1", "--hackbench=-g 1 -l 20"]
    _, results = compare(tmp_path, *options, profile="hardened-memcg")
    assert all(run["after"]["charged_kb"] > 0 for run in results["kernels"][0]["runs"])


def test_slab_debug_is_on_in_both_kernels(tmp_path):
    options = ["--rivals", "none", "--only", "--repeats", "1", "--hackbench=-g 1 -l 20"]
    table, results = compare(tmp_path, *options, "--slab-debug", "P", profile="smp")
    assert [cost["allocator"] for cost in results["slab_debug"]] == ["segregated", "slub-debug"]
    for cost in results["slab_debug"]:
        off, on = cost["runs"]
        assert on["hackbench"] > 1.1 * off["hackbench"]
    assert "forks and files, added by P" in table


@pytest.mark.parametrize(("line", "cpus"), [("7.3", 2), ("6.1", 1)])
def test_native_times_every_load_with_configs_that_differ_in_the_allocator(line, cpus, tmp_path):
    slob("compare", "--native", "--kernel", line, "--repeats", "1", "-o", tmp_path, check=True)
    ours, *rivals = json.loads((tmp_path / "results.json").read_text())["kernels"]
    assert len(rivals) == 2
    for rival in rivals:
        cases = [(each["load"], each["threads"]) for each in rival["native"]]
        assert cases == native_loads.cases(min(cpus, process.cpu_count()))
        different = {name for name, _ in options_set(ours) ^ options_set(rival)}
        assert different
        assert [name for name in different if not re.search(ALLOCATOR_OPTIONS, name)] == []
