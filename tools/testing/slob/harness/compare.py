# SPDX-License-Identifier: GPL-2.0
"""Building a kernel for each allocator and running the same loads on each."""

import shlex
from datetime import UTC, datetime
from pathlib import Path

from . import build, initramfs, least_ram, loads, process, qemu, readings
from .allocators import Allocator
from .build import Kernel
from .errors import SlobError
from .experiment import Experiment, Turn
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
USAGE_OPTIONS = "CONFIG_SLOB_USAGE=y\n"


def _initramfs(turn: Turn, experiment: Experiment, folder: Path) -> Path:
    """Each holds only what its job needs, since every file counts as Slab."""
    arch = experiment.profile.arch
    variant = turn.load or (turn.kind if turn.kind in ("warm-up", "counted") else None)
    output = folder / (f"initramfs-{variant}.cpio" if variant else "initramfs.cpio")
    if output.exists():
        return output
    if turn.load == loads.NOMMU:
        return initramfs.pack_without_shell(output, arch, "nommu-init")
    if turn.load:
        return initramfs.pack(output, arch, TOOLS / "guest/load.sh", ["load"], {"LOAD": turn.load})

    perf = experiment.perf and turn.kind != "counted"
    settings = {
        "HACKBENCH_ARGUMENTS": shlex.join(experiment.hackbench.arguments),
        "PERF_EVENTS": ",".join(PERF_EVENTS) if perf else "",
    }
    programs = ["hackbench", "perf"] if perf else ["hackbench"]
    # Sampling disturbs hackbench, so it is left to the boots whose time is dropped.
    programs += ["watch"] if turn.kind == "warm-up" else []
    return initramfs.pack(output, arch, TOOLS / "guest/hackbench.sh", programs, settings)


def _choose_accelerator(experiment: Experiment, kernel: Kernel) -> str:
    if experiment.accelerator != "tcg" and qemu.kvm_works(experiment.machine(), kernel.image):
        return "kvm"
    if experiment.accelerator == "kvm":
        raise SlobError(
            "/dev/kvm is missing, closed to you or cannot boot a guest; try --accel tcg"
        )
    return "tcg"


def _read_run(turn: Turn, boot: Boot, perf: bool) -> Run:
    report = boot.report()
    run = Run(
        kind=turn.kind,
        qemu_command=boot.command,
        console_log=boot.console_log.name,
        boot=readings.snapshot(report, "boot"),
        after=readings.snapshot(report, "after"),
    )
    if turn.load or turn.kind == "warm-up":
        run["peak"] = readings.snapshot(report, "peak")
    if turn.load:
        run["load"] = turn.load
    elif turn.kind == "counted":
        run["instructions"] = readings.nanoseconds(report)
    else:
        run["hackbench_seconds"] = readings.hackbench_seconds(report)
        if perf:
            run["perf"] = readings.perf_counters(report, PERF_EVENTS)
    return run


def _run_all(boots: dict[Turn, Boot]) -> None:
    def run(label: str, *kinds: RunKind, at_once: int = process.cpu_count()) -> None:
        if chosen := [boot for turn, boot in boots.items() if turn.kind in kinds]:
            qemu.run(label, chosen, at_once)

    run("warming up", "warm-up", "slabinfo", "usage")
    # Only the timed boots need the host to themselves.
    run("timing hackbench", "timed", at_once=1)
    run("counting instructions", "counted")
    run("running the loads", "load")


def _kernel_results(allocator: Allocator, kernel: Kernel, runs: list[Run]) -> KernelResults:
    return KernelResults(
        allocator=allocator.name,
        label=allocator.label,
        slabinfo_only=allocator.slabinfo_only,
        config=kernel.config,
        text_bytes={"allocator": kernel.sizes["text"]},
        data_bytes={"allocator": kernel.sizes["data"]},
        page_descriptor_bytes=kernel.sizes["page_descriptor"],
        runs=runs,
    )


def compare(
    source: Source, allocators: list[Allocator], experiment: Experiment, folder: Path
) -> Results:
    """Console logs, and each initramfs that the QEMU commands name, go to `folder`."""
    profile, ours = experiment.profile, allocators[0]
    turns = experiment.schedule(allocators)
    packed = {turn: _initramfs(turn, experiment, folder) for turn in turns}

    def built(allocator: Allocator, extra: str = "") -> Kernel:
        return build.kernel(build.recipe_for(source, profile, allocator, extra))

    kernels = {allocator: built(allocator) for allocator in allocators}
    accounting = built(ours, USAGE_OPTIONS) if experiment.usage else kernels[ours]
    accelerator = _choose_accelerator(experiment, kernels[ours])

    boots = {
        turn: Boot(
            machine=experiment.machine(turn.kind),
            image=(accounting if turn.kind == "usage" else kernels[turn.allocator]).image,
            initramfs=packed[turn],
            accelerator="icount" if turn.kind == "counted" else accelerator,
            logs=folder / turn.name,
            timeout=experiment.seconds_for(turn.load),
            cmdline="panic_on_warn=1",
        )
        for turn in turns
    }
    _run_all(boots)

    results = Results(
        format_version=FORMAT_VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        kernel_version=source.tree.version,
        source=source.origin,
        profile=profile.name,
        arch=profile.arch.name,
        cpus=experiment.cpus,
        nodes=profile.nodes,
        memory_mb=experiment.memory_mb,
        hackbench=experiment.hackbench.arguments,
        repeats=experiment.repeats,
        accelerator=accelerator,
        compiler=build.compiler_version(profile.arch),
        qemu=qemu.version(experiment.machine()),
        kernels=[_kernel_results(allocator, kernel, []) for allocator, kernel in kernels.items()],
    )
    entries = dict(zip(kernels, results["kernels"], strict=True))
    for turn, boot in boots.items():
        run = _read_run(turn, boot, experiment.perf)
        if turn.kind == "usage":
            results["usage"] = _kernel_results(ours, accounting, [run])
        else:
            entries[turn.allocator]["runs"].append(run)

    if experiment.least_ram:
        machine, seconds = experiment.machine("counted"), experiment.seconds_for(None)
        small = least_ram.pack(folder / "initramfs-least-ram.cpio", machine)
        for allocator, entry in entries.items():
            if not allocator.slabinfo_only:
                image, logs = kernels[allocator].image, folder / f"{allocator.name}-ram"
                entry["least_ram"] = least_ram.search(machine, image, small, logs, seconds)
    return results
