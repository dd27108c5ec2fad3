# SPDX-License-Identifier: GPL-2.0
"""A guest that goes wrong fails the run, and no QEMU is left behind."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

import kernels
from harness.base.errors import SlobError
from support import SLOB

pytestmark = pytest.mark.full

GUEST = kernels.GUESTS["6.1-i386"]


def qemus_writing_to(folder):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            command = file.read_bytes()
        except OSError:
            continue
        if b"qemu-system" in command.split(b"\0")[0] and bytes(folder) in command:
            found.append(file.parent.name)
    return found


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("script", "cmdline", "message"),
    [
        ("echo cause >&2; exit 3", "", "(?s)failed with status 3.*cause"),
        ("reboot -f", "", "stopped before its job was done"),
        ("x=0123456789; while :; do x=$x$x; done", "", "invoked oom-killer"),
        ("true", "rdinit=/bin/sleep", "Kernel panic"),
        ("echo '<4>WARNING: staged' > /dev/kmsg", "", "WARNING: staged"),
        ("sleep 1000", "", "hung"),
    ],
    ids=["job", "reset", "oom", "panic", "warning", "hang"],
)
def test_trouble_in_the_guest_is_named(script, cmdline, message, tmp_path, monkeypatch):
    if message == "hung":
        monkeypatch.setattr(kernels, "TIMEOUT", 3)
    (tmp_path / "job").write_text(script + "\n")
    with pytest.raises(SlobError, match=message):
        GUEST.boot(
            tmp_path, "trouble", tmp_path / "job", cmdline=f"{kernels.WITHOUT_SUITES} {cmdline}"
        )
    assert qemus_writing_to(tmp_path) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_compare_ends_qemu(number, tmp_path):
    options = ["--profile", "i386", "--rivals", "none", "--accel", "tcg", "--hackbench=-g1 -l99999"]

    def restore_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [*SLOB, "compare", *options, "-o", tmp_path / "out"]
    with subprocess.Popen(command, preexec_fn=restore_ctrl_c) as compare:
        try:
            wait_until(lambda: qemus_writing_to(tmp_path) or compare.poll() is not None, 3600)
            assert compare.poll() is None
        finally:
            compare.send_signal(number)
    assert compare.returncode == (-number if number == signal.SIGKILL else 130)
    wait_until(lambda: not qemus_writing_to(tmp_path), 30)
