# SPDX-License-Identifier: GPL-2.0
"""The user's own config and workload, and what boot refuses. No kernel is built here."""

import socket

import pytest

from harness.base import kconfig
from harness.kernel import allocators, build, machines
from harness.measure import loads, user_config

SMP = machines.load_profile("smp")
FULL = """CONFIG_INIT_ENV_ARG_LIMIT=32
CONFIG_X86_64=y
CONFIG_KERNEL_ZSTD=y
CONFIG_PRINTK=y
CONFIG_IPV6=y
# CONFIG_UNIX is not set
CONFIG_SERIAL_8250=m
CONFIG_SERIAL_8250_RUNTIME_UARTS=1
CONFIG_INITRAMFS_SOURCE="/home/me/root"
CONFIG_SLUB=y
CONFIG_SLUB_CPU_PARTIAL=y
"""


@pytest.fixture
def read(tmp_path):
    def config(text):
        (tmp_path / "config").write_bytes(text.encode())
        return user_config.load(tmp_path / "config", SMP)

    return config


def recipe(config, allocator):
    return config.applied_to(build.recipe_for(None, SMP, allocators.BY_NAME[allocator]))


def test_a_full_config_gets_what_the_guest_needs_and_no_more(read):
    config = read(FULL)
    changes = kconfig.parse("\n".join(config.changed))
    expected = {"UNIX": "y", "SERIAL_8250": "y", "TMPFS": "y", "INITRAMFS_SOURCE": '""'}
    expected |= {"SERIAL_8250_RUNTIME_UARTS": "2", "KERNEL_ZSTD": "n", "KERNEL_GZIP": "y"}
    assert expected.items() <= changes.items()
    assert changes.keys().isdisjoint({"PRINTK", "IPV6", "SMP", "VMAP_STACK", "PHYSICAL_START"})

    ours = recipe(config, "segregated")
    assert "CONFIG_IPV6=y" in ours.starting_config
    assert "CONFIG_SLUB" not in ours.starting_config
    assert "CONFIG_SLUB_CPU_PARTIAL=y" in recipe(config, "slub").wanted
    assert config.fitted(SMP).max_cpus == 1


def test_what_kconfig_dropped_is_listed(read):
    built = FULL.replace("CONFIG_IPV6=y\n", "").replace("CONFIG_SLUB", "#")
    assert read(FULL).outcome(built)["dropped"] == ["CONFIG_IPV6=y"]


def test_a_fragment_is_added_to_the_profile(read):
    config = read("CONFIG_IPV6=y\r\n# CONFIG_PROC_FS is not set\r\nCONFIG_SLUB_TINY=y\r\n")
    assert config.changed == ["CONFIG_PROC_FS=y"]
    wanted = kconfig.parse(recipe(config, "slub").wanted)
    assert [wanted[name] for name in ("IPV6", "PROC_FS", "SMP", "SLUB_TINY")] == list("yyyn")
    assert config.fitted(SMP) == SMP


@pytest.mark.parametrize(
    ("allocator", "expected"),
    [
        ("segregated", {"SLOB_SLABINFO": "n", "SLAB_MERGE_DEFAULT": "n"}),
        ("slub", {"SLUB_STATS": "y", "SLAB_MERGE_DEFAULT": "n"}),
        ("slub-tiny", {}),
    ],
)
def test_an_allocator_gets_only_its_own_options(allocator, expected, read):
    settings = {"SLOB_SLABINFO": "n", "SLUB_STATS": "y", "SLAB_MERGE_DEFAULT": "n"}
    made = recipe(read(kconfig.render(settings)), allocator)
    assert kconfig.parse(made.allocator_options) == expected
    assert made.options == build.options_for(SMP.arch, SMP.configs)


def test_a_workload_from_windows_loses_its_returns(tmp_path):
    (tmp_path / "load.sh").write_bytes(b"\xef\xbb\xbfls\r\nls\r\n")
    assert loads.read_workload(tmp_path / "load.sh") == "ls\nls\n"


BAD_INPUT = [
    ("compare --config file", b"hello\n", "not a kernel config"),
    ("compare --config nowhere", b"", "No such file"),
    ("compare --config file --profile i386", FULL.encode(), "no CONFIG_X86_32=y"),
    ("compare --config file --cpus 2", FULL.encode(), "at most 1 CPU"),
    ("compare --config file", b"CONFIG_KMSAN=y\n", "does not support CONFIG_KMSAN"),
    ("compare --config file --rivals slub-tiny", b"CONFIG_KASAN=y\n", "with CONFIG_KASAN"),
    ("compare --profile hardened --rivals slub-tiny", b"", "cannot be built with"),
    ("compare --workload file", b"\n", "not a shell script"),
    ("compare --workload file", b"\x7fELF\0", "not a shell script"),
    ("compare --workload file", b":\n" * 40000, "larger than 64 kB"),
    ("compare --workload file --profile nommu", b"ls", "no MMU, which --workload"),
    ("compare --bench --profile nommu", b"", "no MMU, which --bench"),
    ("compare --kernel 6.1.170 --profile rt", b"", "needs Linux 6.12"),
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
