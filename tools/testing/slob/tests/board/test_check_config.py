# SPDX-License-Identifier: GPL-2.0
"""scripts/slob check-config."""

import gzip
import lzma
import re
import subprocess

import pytest

from harness.base import config_file
from harness.base.paths import ROOT
from harness.board import config_costs
from support_cli import attempt, refused

OURS = "SLOB_SEGREGATED=y SLAB_MERGE_DEFAULT=y"


def text_of(settings, version):
    header = f"#\n# Linux/x86 {version} Kernel Configuration\n#\n" if version else ""
    lines = (f"CONFIG_{s}" if "=" in s else f"# CONFIG_{s} is not set" for s in settings.split())
    return header + "\n".join(lines).replace("~", " ") + "\n"


@pytest.fixture
def check(tmp_path):
    def run(settings, version="6.12.11", *options):
        (tmp_path / "config").write_text(text_of(settings, version))
        done = attempt("check-config", tmp_path / "config", *options)
        return done.returncode, done.stdout

    return run


VERDICTS = [
    (OURS, "6.12.11", 0, "Selected: this config gives the segregated SLOB"),
    (OURS, "6.1.141-rt52", 0, "Selected: "),
    (OURS, None, 0, "Kconfig has yet to process it"),
    (f"SLUB=y {OURS}", "6.12.11", 0, "Kconfig has yet to process it"),
    (f"{OURS} SLOB_SEGREGATED", None, 1, "Not selected"),
    ("SLOB_SEGREGATED=m", None, 1, "Set CONFIG_SLOB_SEGREGATED=y"),
    ("SLOB_SEGREGATED SLUB=y SLUB_TINY=y", "6.12.11", 1, "gives SLUB_TINY.\nSet CONFIG"),
    ("SLUB=y", "6.12.11", 1, "the series is not in that tree"),
    (f"{OURS} COMPILE_TEST=y", None, 1, "CONFIG_COMPILE_TEST=y hides"),
    (OURS, "6.6.30", 0, "Selected: "),
    (OURS, "7.3.8", 0, "Selected: "),
    (OURS, "5.15.3", 1, "not 5.15"),
    ("SLOB=y", "6.12.11", 1, "gives SLUB."),
    ("SLOB=y", "6.1.141", 1, "gives the old first-fit SLOB."),
    ("SLOB=y", None, 1, "6.6 drops the line without a word, and then uses SLUB"),
    ("SLAB=y", None, 1, "gives SLAB on Linux 6.6 or 6.1 and SLUB on 6.12, 7.3"),
    ("SLUB=y SLUB_TINY=y", "6.1.141", 1, "gives SLUB."),
]


@pytest.mark.parametrize(("settings", "version", "status", "words"), VERDICTS)
def test_the_verdict(check, settings, version, status, words):
    got, report = check(settings, version)
    assert got == status
    assert words in report


def test_an_old_config_can_be_checked_for_the_newer_line(check):
    assert "gives SLUB.\nSet CONFIG" in check("SLOB=y", "6.1.141", "--kernel", "6.12")[1]


def test_exactly_the_options_that_stop_the_build_are_refused(check):
    header = ROOT / "include/linux/slob_options.h"
    named = set(re.findall(r"CONFIG_(\w+)", header.read_text())) - {"SLOB_SEGREGATED"}
    assert config_file.unsupported_options()
    for name in named | set(config_costs.EFFECTS):
        defines = ["-DCONFIG_SLOB_SEGREGATED", f"-DCONFIG_{name}"]
        stops = subprocess.run(["gcc", "-E", *defines, header], capture_output=True).returncode
        status, report = check(f"{OURS} {name}=y")
        assert (status, "will not build" in report) == (stops, bool(stops)), name


COSTS = [
    ("SLAB_MERGE_DEFAULT", "CONFIG_SLAB_MERGE_DEFAULT is not set"),
    ('SLAB_MERGE_DEFAULT CMDLINE="slab_merge"', None),
    ('CMDLINE="quiet~slab_merge~slab-nomerge"', "slab_nomerge in CONFIG_CMDLINE"),
    ('CMDLINE="slab_merge~slub_nomerge"', "slub_nomerge in CONFIG_CMDLINE"),
    ('SLAB_MERGE_DEFAULT CMDLINE="slub_merge"', None),
    ('CMDLINE="quiet~--~slab_nomerge"', None),
    ('CMDLINE="slub_debug=FZ"', "slub_debug in CONFIG_CMDLINE"),
    ('CMDLINE="slab_debug=-"', None),
    ("MEMCG=y", "CONFIG_MEMCG=y"),
    ("MEMCG KASAN", None),
    ("X86_64=y HUGETLB_PAGE=y", "CONFIG_HUGETLB_PAGE=y"),
    ("X86_32=y HUGETLB_PAGE=y", None),
    ("X86_64=y MEMORY_HOTPLUG=y", None),
    ("ARM64=y MEMORY_HOTPLUG=y", "CONFIG_MEMORY_HOTPLUG=y"),
    ("MIPS=y DMA_NONCOHERENT=y", "DMA alignment"),
    ("MIPS=y", None),
]


@pytest.mark.parametrize(("settings", "cause"), COSTS)
def test_what_reduces_the_gain(check, settings, cause):
    assert (cause or "Nothing in it reduces") in check(f"{OURS} {settings}")[1]


def test_merging_is_on_unless_the_config_says_otherwise(check):
    assert "MERGE" not in check("SLOB_SEGREGATED=y", None)[1]
    # The old SLOB hides the symbol, which comes back with its default.
    assert "MERGE" not in check("SLOB=y", "6.1.141")[1]


@pytest.mark.parametrize(
    "save",
    [
        lambda t: gzip.compress(t.encode()),
        lambda t: lzma.compress(t.encode()),
        lambda t: t.replace("\n", "\r\n").encode("utf-16"),
        lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_a_config_may_be_packed_or_from_windows(check, tmp_path, save):
    (tmp_path / "other").write_bytes(save(text_of(f"{OURS} SLAB_MERGE_DEFAULT", "6.1.1")))
    expected = check(f"{OURS} SLAB_MERGE_DEFAULT", "6.1.1")[1]
    assert attempt("check-config", tmp_path / "other").stdout == expected


def test_what_is_no_config_is_refused(tmp_path):
    packed = gzip.compress(b"CONFIG_A=y\n" * 100)
    openwrt = b"# Automatically generated file; DO NOT EDIT.\n# OpenWrt Configuration\nCONFIG_A=y\n"
    for content, reason in (
        (b"hello\n", "no CONFIG_ line"),
        (packed[:-9], "ended before"),
        (lzma.compress(b"CONFIG_A=y\n")[:12] + b"damaged" * 99, "Corrupt"),
        (openwrt, "the config of OpenWrt"),
    ):
        (tmp_path / "file").write_bytes(content)
        assert reason in refused("check-config", tmp_path / "file")
    assert "larger than" in refused("check-config", "/dev/zero")
