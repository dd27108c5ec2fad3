# SPDX-License-Identifier: GPL-2.0
"""A guest whose console is the user's terminal."""

import socket
import subprocess
from dataclasses import replace
from pathlib import Path

from ..base import process
from ..base.errors import SlobError
from ..base.progress import say
from ..guest.qemu import Boot
from ..kernel import bench_kernel, build
from ..kernel.allocators import Allocator
from .compare import choose_accelerator
from .rig import Rig

LOOPBACK = "127.0.0.1"
TERMINAL_DESCRIPTIONS = [Path(top, "terminfo/v/vt100") for top in ("/lib", "/usr/share")]


def check_port(port: int) -> None:
    """Before the build, which QEMU's own complaint would come after."""
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        raise SlobError(
            f"cannot use port {port} ({error.strerror}); choose another --gdb"
        ) from None


def _terminfo() -> str:
    """ncurses takes a whole description from the environment. Without one, use slabtop -o."""
    found = (file for file in TERMINAL_DESCRIPTIONS if file.exists())
    return next((f"hex:{file.read_bytes().hex()}" for file in found), "")


def run(rig: Rig, allocator: Allocator, cmdline: str, gdb_port: int, wait: bool) -> int:
    experiment, recipe = rig.experiment, rig.recipe(allocator)
    programs = ["hackbench", "slabtop", "vmstat", "load"]
    packed = rig.pack("initramfs", "shell", programs, TERM="vt100", TERMINFO=_terminfo())
    kernel = bench_kernel.linked(recipe)
    boot = Boot(
        machine=experiment.machine(),
        image=kernel.image,
        initramfs=packed,
        accelerator=choose_accelerator(experiment, build.kernel(recipe)),
        logs=rig.folder / "shell",
        timeout=0,
        cmdline=f"nokaslr {cmdline}",
    )
    if gdb_port:
        stub = ["-gdb", f"tcp:{LOOPBACK}:{gdb_port}", *(["-S"] if wait else [])]
        boot = replace(boot, qemu_arguments=stub)
        say(f"To debug: gdb {kernel.vmlinux} -ex 'target remote {LOOPBACK}:{gdb_port}'")
    say("To leave: exit, or Ctrl-A X")

    command = ["mon:stdio" if word == f"file:{boot.console_log}" else word for word in boot.command]
    # Not process.run(), which keeps a program away from the terminal.
    status = subprocess.run(process.dying_with_us(command), check=False).returncode
    return 1 if status else 0
