# SPDX-License-Identifier: GPL-2.0
"""The guest's machine, and the allocators that can be built for it."""

import shutil

from harness.base import kconfig
from harness.kernel import allocators, machines


def test_cpus_and_memory_are_spread_over_the_nodes():
    machine = machines.load_profile("numa").machine(cpus=1, memory_mb=129)
    assert machine.nodes == (machines.Node(1, 65), machines.Node(0, 64))


def test_rivals_that_lack_an_option_are_left_out():
    hardened = kconfig.parse(kconfig.fragments(["hardened"]))
    names = [each.name for each in allocators.select("6.12", None, hardened)]
    assert names == ["segregated", "slub", "slub-debug"]
    assert len(allocators.select("6.12", None, dict.fromkeys(hardened, "n"))) == 4


def test_a_users_profile_can_name_its_own_lines(tmp_path, monkeypatch):
    for folder in ("arch", "profiles"):
        shutil.copytree(machines.TOOLS / folder, tmp_path / folder)
    i386 = (tmp_path / "profiles/i386.toml").read_text()
    (tmp_path / "profiles/board.toml").write_text(i386 + 'lines = ["6.1"]\n')
    monkeypatch.setattr(machines, "TOOLS", tmp_path)
    assert machines.load_profile("board").lines == ["6.1"]
