# SPDX-License-Identifier: GPL-2.0
"""Recording allocation traces in a guest, and replaying them in the host build."""

from pathlib import Path

from ..base import prerequisites, process, store
from ..base.paths import TOOLS
from ..base.progress import step
from ..guest import initramfs, qemu
from ..kernel import allocators, build
from ..kernel.machines import Profile
from ..kernel.source import Source
from . import loads

RECORD_OPTIONS = "CONFIG_SLOB_RECORD=y\n"
# The replayer's pointers have to be as wide as the kernel's.
REPLAYER_OF = {"i386": "replay32", "x86_64": "replay"}
PACKAGES_OF = {"i386": prerequisites.HOST_32_BIT}


def _replayer(arch: str) -> Path:
    target, folder = REPLAYER_OF[arch], store.directory("host")
    with store.locked(folder), step("building the replayer"):
        jobs = f"-j{process.cpu_count()}"
        process.run(["make", "-s", jobs, "-C", TOOLS / "host", f"O={folder}", target])
    return folder / target / "run"


def _recording(source: Source, profile: Profile, image: Path, load: str, folder: Path) -> qemu.Boot:
    packed = folder / f"initramfs-{load}.cpio"
    if load == "boot":
        initramfs.pack(packed, profile.arch, TOOLS / "guest/idle.sh")
    else:
        initramfs.pack(
            packed, profile.arch, TOOLS / "guest/load.sh", ["load"], {"LOAD": load}, source=source
        )
    return qemu.Boot(
        machine=profile.machine(profile.cpus, profile.memory_mb),
        image=image,
        initramfs=packed,
        accelerator="tcg",
        logs=folder / load,
        timeout=loads.TIMEOUT,
        # Which caches merge depends on the policy, so the replayer decides that.
        cmdline="slab_nomerge",
        qemu_arguments=["-debugcon", f"file:{folder / load}.trace"],
    )


def record_and_replay(source: Source, profile: Profile, names: list[str], folder: Path) -> str:
    """The replayer's table for the boot and for each load. The traces go to `folder`."""
    replayer = _replayer(profile.arch.name)
    ours = allocators.BY_NAME[allocators.OURS]
    image = build.kernel(build.recipe_for(source, profile, ours, RECORD_OPTIONS)).image

    names = ["boot", *names]
    boots = [_recording(source, profile, image, name, folder) for name in names]
    qemu.run("recording", boots, process.cpu_count())
    with step("replaying"):
        return "\n".join(f"{n}\n{process.run([replayer, folder / f'{n}.trace'])}" for n in names)
