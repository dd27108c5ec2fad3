# SPDX-License-Identifier: GPL-2.0
"""Building a kernel for each allocator and running hackbench on each."""

import shlex
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from . import build, initramfs, process, qemu, readings
from .allocators import Allocator
from .build import Kernel, Recipe
from .errors import SlobError
from .hackbench import Load
from .machines import Machine, Profile
from .paths import TOOLS
from .qemu import Boot
from .results import FORMAT_VERSION, KernelResults, Results, Run, RunKind
from .source import Source

PERF_EVENTS = [
    "task-clock",
    "context-switches",
    "cpu-migrations",
    "page-faults",
    "cycles",
    "instructions",
    "branches",
    "branch-misses",
    "cache-references",
    "cache-misses",
]
SETTLE_SECONDS = 0.5


@dataclass(frozen=True)
class Experiment:
    profile: Profile
    cpus: int
    memory_mb: int
    load: Load
    repeats: int
    perf: bool
    accelerator: str  # or "auto"
    timeout: float

    def machine(self, kind: RunKind = "timed") -> Machine:
        # QEMU runs counted CPUs in turn, so a second one would count waits for locks.
        return self.profile.machine(1 if kind == "counted" else self.cpus, self.memory_mb)


Turn = tuple[RunKind, int, Allocator]


def schedule(allocators: list[Allocator], repeats: int) -> list[Turn]:
    """Round after round over all kernels, so that a drifting host affects each alike."""
    ranked = [allocator for allocator in allocators if not allocator.slabinfo_only]
    rounds = range(1, repeats + 1)
    turns: list[Turn] = [("warm-up", 1, allocator) for allocator in ranked]
    turns += [("timed", number, allocator) for number in rounds for allocator in ranked]
    turns += [("counted", number, allocator) for number in rounds for allocator in ranked]
    turns += [("slabinfo", 1, allocator) for allocator in allocators if allocator.slabinfo_only]
    return turns


def _pack(output: Path, experiment: Experiment, perf: bool) -> Path:
    settings = {
        "HACKBENCH_ARGUMENTS": shlex.join(experiment.load.arguments),
        "PERF_EVENTS": ",".join(PERF_EVENTS) if perf else "",
        "SETTLE_SECONDS": str(SETTLE_SECONDS),
    }
    programs = ["hackbench", "perf"] if perf else ["hackbench"]
    job = TOOLS / "guest/hackbench.sh"
    return initramfs.pack(output, experiment.profile.arch, job, programs, settings)


def _choose_accelerator(experiment: Experiment, kernel: Kernel) -> str:
    if experiment.accelerator != "tcg" and qemu.kvm_works(experiment.machine(), kernel.image):
        return "kvm"
    if experiment.accelerator == "kvm":
        raise SlobError(
            "/dev/kvm is missing, closed to you or cannot boot a guest; try --accel tcg"
        )
    return "tcg"


def _read_run(kind: RunKind, boot: Boot, perf: bool) -> Run:
    report = boot.report()
    run = Run(
        kind=kind,
        qemu_command=boot.command,
        console_log=boot.console_log.name,
        boot=readings.snapshot(report, "boot"),
        after=readings.snapshot(report, "after"),
    )
    if kind == "counted":
        run["instructions"] = readings.nanoseconds(report)
    else:
        run["hackbench_seconds"] = readings.hackbench_seconds(report)
        if perf:
            run["perf"] = readings.perf_counters(report, PERF_EVENTS)
    return run


def compare(
    source: Source, allocators: list[Allocator], experiment: Experiment, folder: Path
) -> Results:
    """Console logs, and the initramfs that the QEMU commands name, go to `folder`."""
    profile = experiment.profile
    measured = _pack(folder / "initramfs.cpio", experiment, experiment.perf)
    counted = measured
    if experiment.perf:
        counted = _pack(folder / "initramfs-counted.cpio", experiment, perf=False)

    options = build.options_for(profile.arch, profile.configs, profile.defconfig)
    kernels = {
        each: build.kernel(Recipe(source, profile.arch, options, each, defconfig=profile.defconfig))
        for each in allocators
    }
    accelerator = _choose_accelerator(experiment, kernels[allocators[0]])

    boots = {
        (kind, number, allocator): Boot(
            machine=experiment.machine(kind),
            image=kernels[allocator].image,
            initramfs=counted if kind == "counted" else measured,
            accelerator="icount" if kind == "counted" else accelerator,
            logs=folder / f"{allocator.name}-{kind}-{number}",
            timeout=experiment.timeout,
            cmdline="panic_on_warn=1",
        )
        for kind, number, allocator in schedule(allocators, experiment.repeats)
    }

    def of_kind(*kinds: RunKind) -> list[Boot]:
        return [boot for (kind, _, _), boot in boots.items() if kind in kinds]

    # Only the timed boots need the host to themselves.
    qemu.run("warming up", of_kind("warm-up", "slabinfo"), at_once=process.cpu_count())
    qemu.run("timing hackbench", of_kind("timed"))
    qemu.run("counting instructions", of_kind("counted"), at_once=process.cpu_count())

    return Results(
        format_version=FORMAT_VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        kernel_version=source.tree.version,
        source=source.origin,
        profile=profile.name,
        arch=profile.arch.name,
        cpus=experiment.cpus,
        nodes=profile.nodes,
        memory_mb=experiment.memory_mb,
        hackbench=experiment.load.arguments,
        repeats=experiment.repeats,
        accelerator=accelerator,
        compiler=build.compiler_version(profile.arch),
        qemu=qemu.version(experiment.machine()),
        kernels=[
            KernelResults(
                allocator=allocator.name,
                label=allocator.label,
                slabinfo_only=allocator.slabinfo_only,
                config=kernel.config,
                text_bytes=kernel.text_bytes,
                runs=[
                    _read_run(kind, boot, experiment.perf)
                    for (kind, _, whose), boot in boots.items()
                    if whose == allocator
                ],
            )
            for allocator, kernel in kernels.items()
        ],
    )
