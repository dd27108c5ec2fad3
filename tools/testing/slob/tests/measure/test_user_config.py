# SPDX-License-Identifier: GPL-2.0
"""The user's own config. No kernel is built here."""

import pytest

from harness.base import kconfig
from harness.kernel import allocators, build, machines
from harness.measure import user_config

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
