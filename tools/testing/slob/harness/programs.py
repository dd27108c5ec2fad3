# SPDX-License-Identifier: GPL-2.0
"""Compiling the guest's own programs, which need no C library."""

from pathlib import Path

from . import cache, process
from .machines import Arch
from .paths import TOOLS

FOLDER = TOOLS / "guest/programs"
SOURCES = {
    "load": ("load.c", "files.c", "forks.c", "sockets.c", "churn.c"),
}
FLAGS = (
    *("-std=gnu11", "-Os", "-Wall", "-ffreestanding", "-fno-stack-protector"),
    *("-fno-asynchronous-unwind-tables", "-nostdlib", "-static", "-Wl,-z,noexecstack"),
)


def compiled(name: str, arch: Arch) -> Path:
    sources = [FOLDER / file for file in ("runtime.c", *SOURCES[name])]
    command = [f"{arch.cross_compile}gcc", *FLAGS, *arch.cflags]

    def build(into: Path) -> None:
        process.run([*command, *sources, "-o", into / name])

    inputs = (file.read_bytes() for file in [*sources, *sorted(FOLDER.glob("*.h"))])
    key = cache.digest(name, *command, *inputs)
    return cache.entry(cache.directory("programs") / key, build) / name
