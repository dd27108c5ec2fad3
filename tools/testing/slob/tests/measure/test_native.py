# SPDX-License-Identifier: GPL-2.0
"""compare --native. A script that prints a saved log stands in for each kernel."""

import re
from types import SimpleNamespace

import pytest

import saved_boots
from harness.base import process
from harness.kernel import bench_kernel
from harness.measure import native
from harness.results import native_loads, storage
from support import rows_of
from support_cli import refused, slob

LOG = (saved_boots.FOLDER / "native.log").read_text()
COMPARE = ["compare", "--native", "--rivals", "slub", "--repeats", "2"]


def with_time(nanoseconds):
    """The saved log, as if each pair on one thread took this long, and three times that on two."""

    def line(found):
        return f"{found[1]} {found[2]} 1000 {1000 * nanoseconds * (2 * int(found[2]) - 1)}"

    return re.sub(r"(slab_native: \S+) (\d) \d+ \d+", line, LOG)


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    """Allocator -> what its kernel prints, and then the shell command that it ends with."""
    chosen = {"segregated": (with_time(30), ""), "slub": (with_time(20), "")}

    def linked(recipe, _):
        name = recipe.allocator.name
        log, last = chosen[name]
        image = tmp_path / name
        record = f'echo "{name} $*" >> {tmp_path}/boots'
        image.write_text(f"#!/bin/sh\n{record}\ncat <<'END'\n{log}END\n{last}\n")
        image.chmod(0o755)
        return SimpleNamespace(image=image)

    with saved_boots.without_kernels(tmp_path / "saved"), monkeypatch.context() as changes:
        changes.setattr(bench_kernel, "linked", linked)
        changes.setattr(process, "cpu_count", lambda: 2)
        changes.setattr(native, "_seconds_of_others", lambda: 0)
        (tmp_path / "source/linux/arch/um/kernel").mkdir(parents=True)
        (tmp_path / "source/linux/arch/um/kernel/smp.c").touch()
        yield chosen


def test_a_real_log_has_every_load():
    assert len(native_loads.read(LOG, 2)) == 13


def test_the_kernels_take_turns_and_the_table_can_be_shown_again(kernels, tmp_path):
    table = slob(*COMPARE, "-o", tmp_path / "out").stdout
    rows = {title: cells for title, *cells in rows_of(table)}
    assert rows["Pair, ns, 1 thread: hot pair"] == ["30.0 +-0.0%", "20.0 +-0.0%", "1.500"]
    assert rows["Pair, ns, 2 threads: handed to the other CPU"][0] == "90.0 +-0.0%"
    assert "Warning" not in table

    boots = (tmp_path / "boots").read_text().splitlines()
    assert [boot.split()[0] for boot in boots] == 2 * ["segregated", "slub"]
    assert all("ncpus=2" in boot for boot in boots)
    assert slob("show", tmp_path / "out").stdout == table
    for kernel in storage.load(tmp_path / "out")["kernels"]:
        assert "CONFIG_SMP=y" in kernel["config"]


def test_a_line_without_smp_gets_one_thread(kernels, tmp_path):
    (tmp_path / "source/linux/arch/um/kernel/smp.c").unlink()
    table = slob(*COMPARE, "-o", tmp_path / "out").stdout
    assert table.count("1 thread:") == 6
    assert "2 threads" not in table
    assert "ncpus" not in (tmp_path / "boots").read_text()


def test_a_busy_host_is_pointed_out(kernels, tmp_path):
    readings = iter([0, 10**6])
    with pytest.MonkeyPatch.context() as changes:
        changes.setattr(native, "_seconds_of_others", lambda: next(readings))
        assert "Warning: other work took" in slob(*COMPARE, "-o", tmp_path / "out").stdout


@pytest.mark.parametrize(
    ("log", "last", "reason"),
    [
        (re.sub(".*bursts 2.*\n", "", LOG), "", "no time for bursts on 2 thread"),
        (LOG + "WARNING: CPU: 0 PID: 1 at mm/slob.c\n", "", "WARNING: CPU"),
        (LOG, "exit 1", "User Mode Linux failed"),
        (LOG, "sleep 100", "still ran after 5 s"),
    ],
    ids=["missing load", "warning", "status", "hang"],
)
def test_a_kernel_in_trouble_ends_the_run(log, last, reason, kernels, tmp_path):
    kernels["segregated"] = (log, last)
    timeout = ["--timeout", "5"] if "sleep" in last else []
    assert reason in refused(*COMPARE, *timeout, "-o", tmp_path / "out")
    assert not (tmp_path / "out/results.json").exists()
