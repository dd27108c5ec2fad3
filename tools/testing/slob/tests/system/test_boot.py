# SPDX-License-Identifier: GPL-2.0
"""scripts/slob boot, driven through its console and its gdb stub."""

import re
import socket
import subprocess
import threading

import pytest

from support import SLOB

pytestmark = pytest.mark.full

TIMEOUT = 1800


def read_until(stream, end):
    text = b""
    while not text.endswith(end):
        byte = stream.read(1)
        assert byte, text.decode(errors="replace")
        text += byte
    return text.decode(errors="replace")


def test_the_shell_has_slabtop_and_the_stub_answers():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*SLOB, "boot", "--profile", "i386", "--accel", "tcg", "--gdb", str(port)]
    command += ["--append", "greeting=hello"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as boot:
        watchdog = threading.Timer(TIMEOUT, boot.kill)
        watchdog.start()
        try:
            read_until(boot.stdout, b"/ # ")
            boot.stdin.write(b"cat /proc/cmdline; slabtop\n")
            screen = read_until(boot.stdout, b"dentry")
            assert re.search(r"greeting=hello.*Active / Total Objects", screen, re.DOTALL)

            with socket.create_connection(("127.0.0.1", port), timeout=60) as stub:
                answers = stub.makefile("rb")
                read_until(answers, b"$T02")  # it has stopped the guest
                stub.sendall(b"+$D;1#b0")  # detach
                read_until(answers, b"$OK")

            boot.stdin.write(b"q")
            read_until(boot.stdout, b"/ # ")
            boot.stdin.write(b"exit\n")
            boot.stdout.read()
            assert boot.wait() == 0
        finally:
            watchdog.cancel()
            boot.kill()
