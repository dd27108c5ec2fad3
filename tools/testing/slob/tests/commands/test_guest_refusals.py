# SPDX-License-Identifier: GPL-2.0
"""What compare and boot refuse of a user's config, workload and options."""

import socket

import pytest

FULL = b"CONFIG_INIT_ENV_ARG_LIMIT=32\nCONFIG_X86_64=y\nCONFIG_SLUB=y\n"
BAD_INPUT = [
    ("compare --config file", b"hello\n", "not a kernel config"),
    ("compare --config nowhere", b"", "No such file"),
    ("compare --config file --profile i386", FULL, "no CONFIG_X86_32=y"),
    ("compare --config file --cpus 2", FULL, "at most 1 CPU"),
    ("compare --config file", b"CONFIG_KMSAN=y\n", "does not support CONFIG_KMSAN"),
    ("compare --config file --rivals slub-tiny", b"CONFIG_KASAN=y\n", "with CONFIG_KASAN"),
    ("compare --profile hardened --rivals slub-tiny", b"", "cannot be built with"),
    ("compare --workload file", b"\n", "not a shell script"),
    ("compare --workload file", b"\x7fELF\0", "not a shell script"),
    ("compare --workload file", b":\n" * 40000, "larger than 64 kB"),
    ("compare --workload file --profile nommu", b"ls", "no MMU, which --workload"),
    ("compare --bench --profile nommu", b"", "no MMU, which --bench"),
    ("compare --kernel 6.1.170 --profile rt", b"", "needs Linux 6.12"),
    ("compare --native --bench", b"", "nothing in QEMU, which --bench"),
    ("compare --native --profile arm", b"", "nothing in QEMU, which --profile"),
    ("compare --native --config file", FULL, "takes only a fragment"),
    ("compare --native --rivals slub-debug", b"", "which the rival slub-debug"),
    ("compare --profile arm-rt --kernel 7.0", b"", "needs Linux 7.3, 7.2 or 7.1"),
    ("compare --native --cpus 3", b"", "at most 2 CPU"),
    ("compare --only", b"", "--only needs"),
    ("compare --slab-debug P,X", b"", "sets of F, Z, P and U"),
    ("compare --slab-debug P --profile i386", b"", "--memory 128"),
    ("boot --profile nommu", b"", "no shell"),
    ("boot --gdb 0 --wait", b"", "--wait needs"),
    ("boot --gdb 0 --allocator old-slob", b"", "no rival 'old-slob'"),
]


@pytest.mark.parametrize(("command", "file", "reason"), BAD_INPUT, ids=[b[2] for b in BAD_INPUT])
def test_bad_input_is_refused_at_once(command, file, reason, refusal):
    assert reason in refusal(*command.split(), file=file)


def test_boot_refuses_a_port_that_is_taken(refusal):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "choose another --gdb" in refusal("boot", "--gdb", str(server.getsockname()[1]))
