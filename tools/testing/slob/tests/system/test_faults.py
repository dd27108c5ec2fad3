# SPDX-License-Identifier: GPL-2.0
"""A loaded kernel survives faults without a report, and gives its slab memory back."""

import re
from collections import Counter
from dataclasses import replace

import pytest

import checks
from harness.guest import console
from harness.kernel.machines import Node
from harness.results import guest_output
from kernels import GUESTS, named

FAULTS = {"failslab", "fail_page_alloc", "oom", "cpus", "memory", "modules", "caches"}
# What stays from a first use, such as routes and kernel threads, and what fragmentation holds.
FIRST_USE = 1.25
LATER = 1.05
HELD = 4000


def run_faults(guest, folder, seconds, phase_seconds, cmdline="", rounds=2):
    return checks.run(
        guest,
        folder,
        "faults",
        modules=["slab_churn", "slab_probe", "lkdtm"],
        programs=["hackbench"],
        cmdline=cmdline,
        qemu_arguments=checks.memory_module(node=2),
        extra_seconds=seconds + 900,
        ROUNDS=rounds,
        SECONDS_IN_ALL=seconds,
        PHASE_SECONDS=phase_seconds,
    )


def rounds_of(report):
    return [name.split()[1] for name in report if name.startswith("round ")]


def check_survival(boot):
    report, provoked = boot.report(), console.provoked(boot.console())
    rounds = rounds_of(report)
    assert rounds
    done = Counter()
    for number in rounds:
        counts = {
            name: int(n) for name, n in map(str.split, report[f"round {number}"].splitlines())
        }
        assert {name for name in counts if counts[name]} == FAULTS
        done.update(counts)
    print(f"\n{len(rounds)} rounds: {dict(done)}")

    assert not console.BUG.search(provoked["oom"] + provoked["injected"]), boot.console_log
    assert provoked["oom"].count("Killed process") >= done["oom"]
    assert re.search(r"debug_locks: +1\n", report["lockdep"])


def check_slab_comes_back(boot):
    """Not for the usual run: how much fragmentation holds differs from boot to boot."""
    report = boot.report()
    moments = ["boot", *rounds_of(report)]
    at_boot, *slab = (guest_output.snapshot(report, moment)["slab_kb"] for moment in moments)
    print(f"\nSlab at boot: {at_boot} kB, then {slab}")
    assert len(slab) >= 2
    assert slab[0] <= at_boot * FIRST_USE
    assert slab[-1] <= slab[0] * LATER


def test_one_short_round(tmp_path):
    check_survival(run_faults(GUESTS["6.12-rt"], tmp_path, seconds=0, phase_seconds=2, rounds=1))


@pytest.mark.full
def test_a_short_run_gives_its_slab_back(tmp_path):
    boot = run_faults(GUESTS["6.12-rt"], tmp_path, seconds=0, phase_seconds=2)
    check_survival(boot)
    check_slab_comes_back(boot)


@pytest.mark.full
@pytest.mark.parametrize(
    "options", ["debug_objects kfence.sample_interval=10", "slab_debug=FZPU init_on_free=1"]
)
def test_a_short_run_with_the_debuggers(options, tmp_path):
    guest = GUESTS["6.12-rt-hardened"]
    boot = run_faults(guest, tmp_path, seconds=0, phase_seconds=2, cmdline=options)
    check_survival(boot)
    check_slab_comes_back(boot)


@pytest.mark.full
@pytest.mark.parametrize("guest", named("6.12-rt", "6.12-smp"))
def test_soak(guest, tmp_path, pytestconfig):
    seconds = 60 * pytestconfig.getoption("soak")
    boot = run_faults(guest, tmp_path, seconds, phase_seconds=15)
    check_survival(boot)
    check_slab_comes_back(boot)


@pytest.mark.full
def test_a_new_node_serves_slabs_and_can_go_once_they_are_freed(tmp_path):
    guest = replace(GUESTS["6.12-rt"], nodes=(Node(2, 256), Node(0, 0)))
    needs = {"modules": ["slab_probe"], "qemu_arguments": checks.memory_module(node=1)}
    report = checks.run(guest, tmp_path, "new-node", HELD=HELD, **needs).report()
    for number in (1, 2):
        assert int(report[f"held {number}"]) > HELD * 1.9
        assert report[f"in use {number}"] == "refused\n"
        assert report[f"released {number}"] == "offline\n"
