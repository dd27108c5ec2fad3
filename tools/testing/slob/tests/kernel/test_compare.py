# SPDX-License-Identifier: GPL-2.0
"""scripts/slob compare from end to end. The figures are not judged here."""

import json
import re
import subprocess

import pytest
from support import SLOB, slob

from harness import kconfig

ALLOCATOR_OPTIONS = r"SL[AOU]B"


def compare(folder, *options, profile="i386"):
    command = [*SLOB, "compare", "--profile", profile, "-o", folder, *options]
    table = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return table, json.loads((folder / "results.json").read_text())


def test_the_table_and_the_saved_results_agree(tmp_path):
    options = ["--rivals", "slub", "--repeats", "2", "--hackbench=-g 1 -l 20"]
    table, results = compare(tmp_path, *options, "--memory", "48")
    assert slob("show", tmp_path, check=True).stdout == table

    ours, *others = results["kernels"]
    for kernel in results["kernels"]:
        for run in kernel["runs"]:
            log = (tmp_path / run["console_log"]).read_text()
            assert f"Linux version {results['kernel_version']}" in log
            assert ("SLOB: segregated" in log) == (kernel is ours)
            assert "48M" in run["qemu_command"]
            assert ("-icount" in run["qemu_command"]) == ("instructions" in run)
    for other in others:
        difference = kconfig.parse(ours["config"]).items() ^ kconfig.parse(other["config"]).items()
        assert difference
        assert [name for name, _ in difference if not re.search(ALLOCATOR_OPTIONS, name)] == []


def test_perf_stat_runs_in_the_guest(tmp_path):
    options = ["--rivals", "slub", "--repeats", "1", "--hackbench=-g 1 -l 20", "--accel", "tcg"]
    table, results = compare(tmp_path, *options, "--perf", "--memory", "256")
    assert results["kernels"][0]["runs"][0]["perf"]["context-switches"] > 0
    assert re.search(r"^perf cycles +missing +missing +-$", table, re.MULTILINE)


@pytest.mark.full
def test_the_old_slob_is_a_rival_on_6_1(tmp_path):
    options = ["--kernel", "6.1", "--rivals", "old-slob,slub-debug", "--repeats", "1"]
    table, results = compare(tmp_path, *options, "--hackbench=-g 1", profile="smp")
    assert "old SLOB" in table
    assert "Caches that differ most" in table
    assert "\nCONFIG_SLOB=y\n" in results["kernels"][1]["config"]
