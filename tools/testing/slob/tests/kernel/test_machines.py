# SPDX-License-Identifier: GPL-2.0
"""The guest's machine, and the allocators that can be built for it."""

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
