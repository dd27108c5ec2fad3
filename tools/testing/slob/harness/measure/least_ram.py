# SPDX-License-Identifier: GPL-2.0
"""Finding the least RAM in which a kernel boots and finishes a small hackbench."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

from ..guest import initramfs, qemu
from ..guest.qemu import Boot, GuestError
from ..kernel.machines import Machine
from ..kernel.source import Source
from ..results.schema import LeastRam, Trial

HACKBENCH = "-g 1 -l 10"
STEP_KB = 32
# Scheduling moves the result by far less, so later searches start this near the first.
NEAR_KB = 512
# A trial has hung when it takes this much longer than the boot with plenty of RAM.
HANG_FACTOR = 3
HANG_SECONDS = 5


def bisect(enough_kb: int, works: Callable[[int], bool], too_few_kb: int = 0) -> int:
    """A multiple of STEP_KB that works, where one step less does not."""
    too_few, enough = too_few_kb // STEP_KB, enough_kb // STEP_KB
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        if works(middle * STEP_KB):
            enough = middle
        else:
            too_few = middle
    return enough * STEP_KB


def searches(enough_kb: int, works: Callable[[int], bool], repeats: int) -> list[int]:
    """How many messages hackbench has in flight varies, and with it the RAM that is enough."""
    first = bisect(enough_kb, works)
    high, low = min(first + NEAR_KB, enough_kb), max(first - NEAR_KB, 0)

    def again() -> int:
        near = bisect(high, works, low)
        # Neither edge was tried, so a result there proves nothing.
        return near if low + STEP_KB < near < high else bisect(enough_kb, works)

    return [first, *(again() for _ in range(repeats - 1))]


def pack(output: Path, machine: Machine, source: Source) -> Path:
    return initramfs.pack_without_shell(
        output, machine.arch, "least-ram-init", ["hackbench"], source=source
    )


def search(
    machine: Machine, image: Path, packed: Path, logs: Path, timeout: float, repeats: int
) -> LeastRam:
    """`machine` has to have enough. The names of the trials' logs start with `logs`."""
    trials: list[Trial] = []

    def run(kb: int, seconds: float) -> None:
        boot = Boot(
            machine=machine,
            image=image,
            initramfs=packed,
            # How much hackbench has in flight would otherwise depend on the host's speed.
            accelerator="icount",
            logs=logs.with_name(f"{logs.name}-{len(trials)}-{kb}"),
            timeout=seconds,
            # Random addresses would change the page tables of every task by a page or two.
            cmdline=f"panic_on_warn=1 norandmaps -- {HACKBENCH}",
            qemu_arguments=("-m", f"{kb}k"),
        )
        trials.append(Trial(kb=kb, console_log=boot.console_log.name, failure=None))
        qemu.run(f"trying {boot.logs.name} kB", [boot])

    start = time.monotonic()
    run(machine.memory_mb << 10, timeout)
    patience = round(HANG_SECONDS + HANG_FACTOR * (time.monotonic() - start))

    def works(kb: int) -> bool:
        try:
            run(kb, patience)
        except GuestError as error:
            trials[-1]["failure"] = error.problem
        return trials[-1]["failure"] is None

    found = searches(machine.memory_mb << 10, works, repeats)
    return LeastRam(
        kb=round(statistics.median(found)),
        searches_kb=found,
        step_kb=STEP_KB,
        hackbench=HACKBENCH.split(),
        trials=trials,
    )
