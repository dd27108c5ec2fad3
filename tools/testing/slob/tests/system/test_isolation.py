# SPDX-License-Identifier: GPL-2.0
"""An isolated CPU that fills its stacks gets no timer, work item or IPI for the drain."""

import re
from dataclasses import replace

import pytest

import checks
from harness.kernel.machines import Node
from kernels import named
from support import only_in_full

ISOLATED = 1
# With offloaded callbacks, RCU's own lockdep check warns during the boot of an RT kernel.
OPTIONS = {"isolcpus": "", "nohz_full": "loglevel=4"}
EVENT = re.compile(r"^ *(.+-\d+) +\[(\d+)\] (\S+) +[\d.]+: (\w+): (.*)$", re.MULTILINE)


def targets(details):
    if mask := re.search(r"cpumask=([\da-f]+)", details):
        return {cpu for cpu in range(8) if int(mask[1], 16) >> cpu & 1}
    return {int(re.search(r"cpu=(\d+)", details)[1])}


@pytest.mark.parametrize("isolation", ["isolcpus", only_in_full("nohz_full")])
@pytest.mark.parametrize("guest", named("6.12-rt", "7.3-rt"))
def test_the_drain_leaves_an_isolated_cpu_alone(guest, isolation, tmp_path):
    report = checks.run(
        replace(guest, nodes=(Node(cpus=2, memory_mb=256),)),
        tmp_path,
        "isolation",
        programs=["hackbench"],
        cmdline=f"{isolation}={ISOLATED} {OPTIONS[isolation]}",
        ISOLATED=ISOLATED,
    ).report()
    cpus = {"timer_start": [], "timer_expire_entry": [], "workqueue_execute_start": []}
    draining, waiting, woken_by = set(), set(), {}
    ipis = {"from the drain": [], "handing a lock over": [], "from others": []}
    for task, cpu, flags, event, details in EVENT.findall(report["trace"]):
        cpus.get(event, []).append(int(cpu))
        if event == "workqueue_execute_start":
            draining.add(task)
        elif event == "workqueue_execute_end":
            draining.discard(task)
        elif event == "contention_begin":
            waiting.add(task.rpartition("-")[2])
        elif event == "contention_end":
            waiting.discard(task.rpartition("-")[2])
        elif event == "sched_waking":
            woken_by[task] = re.search(r"pid=(\d+)", details)[1]
        elif event.startswith("ipi_send") and ISOLATED in targets(details):
            # The third flag marks a hard interrupt, which may come on top of any task.
            by_drain = task in draining and flags[2] not in "hH"
            kind = "from the drain" if by_drain else "from others"
            # A task that waits for a lock of the page allocator is woken by whoever held it.
            if woken_by.pop(task, None) in waiting and by_drain:
                kind = "handing a lock over"
            ipis[kind].append(details)

    print(f"\nthe CPUs of the drain's events: {cpus}")
    print("IPIs:", {kind: len(sent) for kind, sent in ipis.items()})
    # The isolated CPU asked for drains, so it did keep something.
    assert ISOLATED in cpus["timer_start"]
    assert set(cpus["timer_expire_entry"]) == {0}
    assert set(cpus["workqueue_execute_start"]) == {0}
    assert int(report["drains during the spin"]) >= 2
    # Starting a task there takes an IPI, so the trace does show them.
    assert ipis["from others"] and not ipis["from the drain"]
