# SPDX-License-Identifier: GPL-2.0
"""scripts/slob check-config."""

import gzip
import lzma
import re
import subprocess
from dataclasses import replace

import pytest

from harness.base import config_file
from harness.base.lines import LINES
from harness.base.paths import ROOT
from harness.board import architectures, config_costs
from support_cli import attempt, refused

OURS = "SLOB_SEGREGATED=y SLAB_MERGE_DEFAULT=y"


def text_of(settings, version):
    header = f"#\n# Linux/x86 {version} Kernel Configuration\n#\n" if version else ""
    lines = (f"CONFIG_{s}" if "=" in s else f"# CONFIG_{s} is not set" for s in settings.split())
    end = "\n# end of Kernel hacking\n" if version else "\n"
    return header + "\n".join(lines).replace("~", " ") + end


@pytest.fixture
def check(tmp_path):
    def run(settings, version="6.12.11", *options):
        (tmp_path / "config").write_text(text_of(settings, version))
        done = attempt("check-config", tmp_path / "config", *options)
        return done.returncode, done.stdout

    return run


@pytest.fixture
def layers(tmp_path, monkeypatch):
    """Checks files named 1, 2 and so on."""
    monkeypatch.chdir(tmp_path)

    def run(*texts, options=""):
        for number, text in enumerate(texts, 1):
            (tmp_path / str(number)).write_bytes(text.encode())
        return attempt("check-config", *range(1, len(texts) + 1), *options.split())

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
    ("X86_64=y HUGETLBFS=y HUGETLB_PAGE=y", "CONFIG_HUGETLBFS=y\n"),
    ("X86_32=y HUGETLBFS=y HUGETLB_PAGE=y", None),
    ("RISCV=y MEMORY_HOTPLUG=y HAVE_ALIGNED_STRUCT_PAGE=y", "CONFIG_MEMORY_HOTPLUG=y"),
    ("RISCV=y MEMORY_HOTPLUG=y", None),
    ("X86_64=y MEMORY_HOTPLUG=y", None),
    ("ARM64=y MEMORY_HOTPLUG=y", "CONFIG_MEMORY_HOTPLUG=y"),
    ("ARM64=y ARM64_4K_PAGES=y", "CONFIG_ARM64_4K_PAGES=y"),
    ("RISCV=y SPARSEMEM_VMEMMAP=y HAVE_ALIGNED_STRUCT_PAGE=y", "CONFIG_SPARSEMEM_VMEMMAP=y"),
    ("X86_64=y SPARSEMEM_VMEMMAP=y", None),
    ("MIPS=y DMA_NONCOHERENT=y", "DMA alignment"),
    ("MIPS=y", None),
]


@pytest.mark.parametrize(("settings", "cause"), COSTS)
def test_what_reduces_the_gain(check, settings, cause):
    assert (cause or "Nothing in it reduces") in check(f"SLOB_SEGREGATED=y {settings}")[1]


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
        lambda t: t.replace(" ", "\xa0").encode(),
        lambda t: t.replace("end of", "end\xa0of").encode(),
        lambda t: t.replace("\n", "\r\r\n").encode(),
        lambda t: t.replace("\n", "  \n    ").encode(),
    ],
)
def test_a_config_may_be_packed_pasted_or_from_windows(check, tmp_path, save):
    (tmp_path / "other").write_bytes(save(text_of("SLOB_SEGREGATED=y SLAB_MERGE_DEFAULT", "6.1.1")))
    expected = check("SLOB_SEGREGATED=y SLAB_MERGE_DEFAULT", "6.1.1")[1]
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


SELECTED = "CONFIG_SLOB_SEGREGATED=y\n"


def test_a_comment_does_not_hide_an_option(layers):
    done = layers("CONFIG_SLOB_SEGREGATED=y # ours\nCONFIG_KMSAN=y\t# ci\nCONFIG_MEMCG=y \n")
    assert (done.returncode, done.stderr) == (1, "")
    assert "stops its build:\n  CONFIG_KMSAN=y\n" in done.stdout
    assert "    CONFIG_MEMCG=y\n" in done.stdout


IGNORED = [
    ("  CONFIG_KCSAN=y", "it is indented"),
    ("CONFIG_KCSAN = y", "neither CONFIG_NAME=VALUE"),
    ("#CONFIG_SLAB_MERGE_DEFAULT is not set", "neither CONFIG_NAME=VALUE"),
    ("# CONFIG_SLAB_MERGE_DEFAULT is not set # why", 'text follows "is not set"'),
    *((f"CONFIG_KCSAN={value}", "its value is invalid") for value in ("Y", "m", "1", '"y"', "")),
    ("CONFIG_SLAB_MERGE_DEFAULT=0", "its value is invalid"),
    ("\ufeffCONFIG_KCSAN=y", "byte order mark"),
    ("\ufeff# CONFIG_SLAB_MERGE_DEFAULT is not set", "byte order mark"),
    ("CONFIG_SLOB_SEGREGATED=yCONFIG_KCSAN=y", "a line feed is missing"),
    ("# ours\rCONFIG_KCSAN=y", "a line feed is missing"),
]


@pytest.mark.parametrize(("row", "reason"), IGNORED)
def test_what_kconfig_ignores_is_ignored_with_a_warning(layers, row, reason):
    done = layers(f"{row}\n{SELECTED}#CONFIG_KMSAN=y\n# See CONFIG_KMSAN=y\n")
    assert (done.returncode, done.stdout) == (0, layers(SELECTED).stdout)
    (warning,) = done.stderr.splitlines()
    assert warning.startswith("slob: warning: 1: line 1: Kconfig ignores ")
    assert reason in warning


def test_warnings_are_limited(layers):
    warnings = layers(SELECTED + " CONFIG_A=y\n" * 25).stderr.splitlines()
    assert warnings[10:] == ["slob: warning: 1: Kconfig ignores 15 more line(s)"]


def test_a_later_layer_wins_and_is_named(layers):
    generic = text_of("SLAB_FREELIST_HARDENED=y MEMCG=y KCSAN=y", None)
    target = text_of("ARM64=y SLOB_SEGREGATED=y KCSAN MEMCG=n HUGETLBFS=y", None)
    done = layers(generic, "# A subtarget may be empty.\n", target)
    assert done.returncode == 0
    causes = re.findall(r"CONFIG_\w+=y.*", done.stdout)
    assert causes == ["CONFIG_SLAB_FREELIST_HARDENED=y (1)", "CONFIG_HUGETLBFS=y (3)"]
    assert "  CONFIG_KCSAN=y (2)\n" in layers(target, generic).stdout
    undone = layers(target, text_of("SLOB_SEGREGATED", None))
    assert undone.returncode == 1
    assert "CONFIG_SLOB_SEGREGATED is not set (2)" in undone.stdout


def test_an_invalid_value_undoes_an_earlier_layer_but_not_an_earlier_line(layers):
    assert layers(SELECTED + "CONFIG_SLOB_SEGREGATED=1\n").returncode == 0
    assert layers(SELECTED + "CONFIG_A=y\n", "CONFIG_SLOB_SEGREGATED=1\n").returncode == 1


def test_layers_that_do_not_fit_together_are_refused(layers):
    old, new = (text_of(OURS, version) for version in ("6.1.1", "6.12.1"))
    assert "from Linux 6.1 and 6.12; give --kernel" in layers(old, new).stderr
    assert layers(old, new, options="--kernel 6.12").returncode == 0
    assert "2: it is not a kernel config" in layers(new, "kconf hardware my.cfg\n").stderr
    assert "1 and 2: no CONFIG_ line sets anything" in layers("", "# empty\n").stderr
    assert "has CONFIG_ARM=y" in layers("CONFIG_ARM=y\n", options="--arch arm64").stderr
    assert "at most 64 layers" in layers(*[new] * 65).stderr


FINISHED = text_of(f"X86_64=y {OURS}", "6.12.11")


@pytest.mark.parametrize(
    "texts",
    [
        [SELECTED],
        [FINISHED[: FINISHED.index("CONFIG_SLAB_MERGE")]],
        [FINISHED + SELECTED],
        [FINISHED, "CONFIG_A=y\n"],
    ],
    ids=["fragment", "cut short", "appended to", "with a layer"],
)
def test_only_a_finished_config_is_said_to_cost_nothing(layers, texts):
    claims = ("Nothing in it reduces the gain", "A partial config cannot show")
    assert [claim in layers(FINISHED).stdout for claim in claims] == [True, False]
    assert [claim in layers(*texts).stdout for claim in claims] == [False, True]


def test_a_defconfig_shows_more_with_its_architecture(layers):
    defconfig = text_of("SLOB_SEGREGATED=y MEMORY_HOTPLUG=y MEMCG", None)
    vague = layers(defconfig).stdout
    for words in ("HOTPLUG=y, on arm64 or riscv64\n", "Give --arch", "Give --kernel", "KCSAN"):
        assert words in vague
    assert "MEMCG" not in vague
    arm64 = layers(defconfig, options="--arch arm64 --kernel 6.12").stdout
    assert "HOTPLUG=y\n" in arm64
    assert "on arm64 it is 128 bytes" in arm64
    assert "Give --" not in arm64
    assert "HOTPLUG" not in layers(defconfig, options="--arch x86_64").stdout


@pytest.mark.parametrize(("line", "status"), [("6.1", 1), ("6.12", 0)])
def test_an_option_that_the_line_lacks_counts_for_nothing(check, line, status):
    assert check(f"{OURS} DEBUG_SLAB=y", None, "--kernel", line)[0] == status


@pytest.mark.parametrize(("arch", "costs"), [("ARM=y", True), ("MIPS=y", False)])
def test_padded_strings_cost_only_where_dma_pads(check, arch, costs):
    assert ("Constant strings" in check(f"{OURS} {arch} SLOB_UNPADDED")[1]) == costs


UNTESTED = [
    ("ARM=y", "6.12.1", None),
    ("RISCV=y MMU", "6.12.1", None),
    ("ARM=y MMU", "6.12.1", "arm without an MMU: the allocator has never been booted there."),
    ("MIPS=y 64BIT=y", "6.12.1", "mips64: the allocator has never been booted there."),
    ("PPC=y", "6.12.1", "powerpc: the allocator has never been booted there."),
    ("ARM=y", "6.1.1", "arm: the allocator has been booted there only with Linux 6.12."),
    ("", "7.0.1", "Linux 7.0: the allocator has been compiled for it, but never booted."),
]


@pytest.mark.parametrize(("settings", "version", "caveat"), UNTESTED)
def test_what_is_untested(check, monkeypatch, settings, version, caveat):
    booted = {"6.12": ["arm", "riscv64-nommu"], "6.1": ["i386"]}
    for name, line in LINES.items():
        monkeypatch.setitem(LINES, name, replace(line, booted=booted.get(name, [])))
    status, report = check(f"{OURS} {settings}", version)
    assert status == 0
    assert re.findall(r"Untested:\n  (.*)", report) == [caveat] * bool(caveat)


def test_the_lines_name_known_architectures_and_those_between_have_none():
    for line in LINES.values():
        names = {name.removesuffix(architectures.NO_MMU) for name in line.booted}
        assert names <= set(architectures.SYMBOLS)
        assert not (names and line.name in line.serves)


@pytest.mark.parametrize(
    ("settings", "version", "words"),
    [
        ("RISCV=y MMU", "6.12.1", "without an MMU, it holds less slab memory"),
        ("X86_32=y", "6.12.1", "a little less slab memory, and has less code"),
        ("X86_64=y", "6.1.1", "It has less code"),
        ("X86_64=y", "6.12.1", ""),
    ],
)
def test_where_the_old_slob_is_smaller(check, settings, version, words):
    _, title, text = check(f"{OURS} {settings}", version)[1].partition("SLOB of Linux 6.1 is small")
    assert bool(title) == bool(words)
    assert words in text
