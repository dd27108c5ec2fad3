# SPDX-License-Identifier: GPL-2.0
"""Compiling the guest's own programs, which need no C library."""

import struct
from pathlib import Path

from ..base import process, store
from ..base.paths import TOOLS
from ..kernel.machines import Arch

FOLDER = TOOLS / "guest/programs"
SOURCES = {
    "load": ("load.c", "files.c", "forks.c", "sockets.c", "churn.c"),
    "watch": ("watch.c",),
    "least-ram-init": ("least_ram_init.c", "init.c"),
    "nommu-init": ("nommu_init.c", "init.c", "files.c"),
}
FLAGS = (
    *("-std=gnu11", "-Os", "-Wall", "-ffreestanding", "-fno-stack-protector"),
    *("-fno-asynchronous-unwind-tables", "-nostdlib", "-static", "-Wl,-z,noexecstack"),
)
# -fpie puts initialised pointers where the linker script can refuse them.
FLAT_FLAGS = ("-fpie", "-Wl,--no-relax,--build-id=none", "-T", str(FOLDER / "flat.lds"))

FLAT_HEADER = struct.Struct(">4s9I24x")
FLAT_REVISION = 4
FLAT_FLAG_RAM = 1
FLAT_STACK_BYTES = 16 << 10
FLAT_DATA_ALIGN = 32


def _convert_to_flat(file: Path, arch: Arch) -> None:
    """Debian has no elf2flt. All of the image counts as text, which is writable in RAM."""
    process.run([f"{arch.cross_compile}objcopy", "-O", "binary", file])
    image = file.read_bytes()
    image += bytes(-len(image) % FLAT_DATA_ALIGN)
    entry, end = FLAT_HEADER.size, FLAT_HEADER.size + len(image)
    # Data, bss and relocations are empty, and all lie at the end.
    fields = (FLAT_REVISION, entry, end, end, end, FLAT_STACK_BYTES, end, 0, FLAT_FLAG_RAM)
    file.write_bytes(FLAT_HEADER.pack(b"bFLT", *fields) + image)


def compiled(name: str, arch: Arch) -> Path:
    sources = [FOLDER / file for file in ("runtime.c", *SOURCES[name])]
    command = [f"{arch.cross_compile}gcc", *FLAGS, *arch.cflags, *(() if arch.mmu else FLAT_FLAGS)]

    def build(into: Path) -> None:
        process.run([*command, *sources, "-o", into / name])
        if not arch.mmu:
            _convert_to_flat(into / name, arch)

    inputs = [*sources, *sorted(FOLDER.glob("*.h")), FOLDER / "flat.lds", Path(__file__)]
    key = store.digest(name, *command, *(file.read_bytes() for file in inputs))
    return store.entry(store.directory("programs") / key, build) / name
