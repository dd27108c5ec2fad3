# SPDX-License-Identifier: GPL-2.0
"""User Mode Linux, which runs a kernel as a process on the host's own cores."""

import os
import subprocess
import tempfile
from pathlib import Path

from ..base import process
from ..base.errors import SlobError
from ..kernel.machines import Arch, Machine
from . import console

ARCH = Arch(name="um", debian="", image="vmlinux", qemu=[], cmdline="", report_port="", configs=[])
HOST = "x86_64"
CONSOLE = ("con=null", "stderr=1", "console=stderr")


def has_smp(tree: Path) -> bool:
    return (tree / "arch/um/kernel/smp.c").exists()


def boot(image: Path, machine: Machine, log: Path, seconds: float) -> str:
    """Run a kernel that powers itself off, and return what it printed."""
    smp = [f"ncpus={machine.cpus}", "seccomp=on"] if machine.cpus > 1 else []
    with tempfile.TemporaryDirectory() as scratch, log.open("wb") as file:
        command = [str(image), f"mem={machine.memory_mb}M", f"uml_dir={scratch}", *smp, *CONSOLE]
        # Its RAM is a file that it has to execute. It would choose /dev/shm, often noexec.
        with process.started(command, file, env=os.environ | {"TMPDIR": scratch}) as kernel:
            try:
                status = kernel.wait(seconds)
            except subprocess.TimeoutExpired:
                raise SlobError(f"User Mode Linux still ran after {seconds:g} s: {log}") from None
    text = log.read_text(errors="replace")
    if (fault := console.first_fault(text)) or status:
        raise SlobError(f"User Mode Linux failed:\n{fault or process.tail(text)}\nFull log: {log}")
    return text
