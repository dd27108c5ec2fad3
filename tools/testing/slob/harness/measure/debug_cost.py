# SPDX-License-Identifier: GPL-2.0
"""What slab_debug costs, in our kernel and in SLUB's."""

import re
from dataclasses import replace

from ..base import kconfig, process
from ..base.errors import SlobError
from ..base.lines import LINES
from ..guest import qemu
from ..kernel import build
from ..kernel.allocators import BY_NAME, OURS, Allocator
from ..kernel.build import Kernel
from ..results import guest_output
from ..results.schema import DebugCost, DebugRun
from .rig import Rig

RIVAL = "slub-debug"
OUR_OPTION = "CONFIG_SLOB_DEBUG=y\n"
# U unwinds the stack in every call.
SLOWDOWN = 50


def _kernel(rig: Rig, allocator: Allocator) -> Kernel:
    recipe = rig.recipe(allocator)
    if allocator.name == OURS:
        # It changes the unwinder, and with it every object file, so it gets its own folder.
        recipe = replace(recipe, options=recipe.options + OUR_OPTION)
    return build.kernel(recipe)


def _unwinder(kernel: Kernel) -> list[str]:
    settings = kconfig.parse(kernel.config).items()
    return [n for n, value in settings if value == "y" and re.match("UNWINDER_|FRAME_POINTER", n)]


def measure(rig: Rig) -> list[DebugCost]:
    experiment = rig.experiment
    kernels = {BY_NAME[name]: _kernel(rig, BY_NAME[name]) for name in (OURS, RIVAL)}
    ours, theirs = map(_unwinder, kernels.values())
    if ours != theirs:
        raise SlobError(f"the kernels unwind their stacks differently: {ours} and {theirs}")

    packed = rig.pack("initramfs-debug-cost", "debug-cost", ["hackbench", "load"])
    seconds = SLOWDOWN * experiment.hackbench.timeout
    parameter = LINES[rig.source.tree.line].debug_parameter
    boots = {
        (allocator, flags, number): rig.counted_boot(
            f"{allocator.name}-flags-{flags or 'none'}-{number}",
            kernel.image,
            packed,
            seconds,
            f"{parameter}={flags or '-'}",
        )
        for flags in ("", *experiment.debug_flags)
        for number in range(1, experiment.repeats + 1)
        for allocator, kernel in kernels.items()
    }
    qemu.run("counting the cost of slab_debug", list(boots.values()), process.cpu_count())

    costs = {each: DebugCost(allocator=each.name, label=each.label, runs=[]) for each in kernels}
    for (allocator, flags, _), boot in boots.items():
        report = boot.report()
        run = DebugRun(
            flags=flags,
            console_log=boot.console_log.name,
            hackbench=rig.instructions(guest_output.nanoseconds(report, "hackbench nanoseconds")),
            forks_and_files=rig.instructions(guest_output.nanoseconds(report, "loads nanoseconds")),
        )
        costs[allocator]["runs"].append(run)
    return list(costs.values())
