# SPDX-License-Identifier: GPL-2.0
"""scripts/slob series."""

import os
import re
import subprocess
from fnmatch import fnmatch
from itertools import dropwhile

import pytest

from harness.base import kconfig
from harness.base.files import write_files
from harness.base.lines import DEFAULT_LINE, LINES
from harness.series.layouts import LAYOUTS
from harness.series.patches import PATCHES, Patch, for_line
from harness.series.stages import kconfig_entries
from kernels import TESTED_LINES, on_every_line
from support import GIT, contents, only_in_full
from support_cli import refused, slob

AUTHOR = "Tést $(User) <user@example.org>"
WITH, WITHOUT = "--with-harness", "--without-harness"
NMI_HEADER = r"^mm/slob_kunit/nmi\.c:\d+: WARNING:INCLUDE_LINUX:"
# Its diff is left empty, so that a patch of nothing but such files is still a patch.
NEW_C_FILE = re.compile(r"(?<=\.[ch]\n)@@ -0,0 .*\n(\+.*\n)+")
HARNESS_PATCH = "tools-testing-slob"
either_kind = pytest.mark.parametrize("kind", [WITH, WITHOUT])
on_the_default_line = pytest.mark.parametrize("linux", [DEFAULT_LINE], indirect=True)


def run(command, cwd, **options):
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL, **options)


def written(tree, folder, *options):
    before = contents(tree)
    slob("series", "--tree", tree, "-o", folder, "--author", AUTHOR, *options)
    assert contents(tree) == before
    return sorted(folder.rglob("*.patch"))


@pytest.fixture(scope="module")
def folders():
    """The folder that holds the patches for each line and choice of options."""
    return {}


@pytest.fixture
def patches_for(linux, tree, folders, tmp_path_factory):
    """The plain series, written once for all the tests that only read it."""

    def patches(*options):
        key = (linux.tree.line, *options)
        if key not in folders:
            folder = tmp_path_factory.mktemp("patches")
            written(tree, folder, *options)
            folders[key] = folder
        return sorted(folders[key].glob("*.patch"))

    return patches


def with_git_am(tree, patches):
    for command in (["init", "-q"], ["add", "-Af"], ["commit", "-qm", "base"], ["am", *patches]):
        run([*GIT, *command], tree)
    authors = subprocess.check_output(["git", "log", "-1", "--format=%an <%ae>"], cwd=tree)
    assert authors.decode().strip() == AUTHOR


def with_quilt(tree, patches):
    env = {**os.environ, "QUILT_PATCHES": str(patches[0].parent)}
    run(["quilt", "--quiltrc", "-", "push", "-a", "--fuzz=0"], tree, env=env)


def with_patch(tree, patches):
    for patch in patches:
        run(["patch", "-p1", "-F0", "-i", patch], tree)


@pytest.mark.parametrize("options", [[], only_in_full([WITHOUT])], ids=["default", WITHOUT])
@pytest.mark.parametrize("tool", [with_git_am, with_quilt, with_patch])
def test_the_patches_give_the_same_tree_as_apply(tree, patches_for, tool, options, tmp_path):
    before = contents(tree)
    run(["cp", "-a", tree, tmp_path / "applied"], tmp_path)
    slob("apply", *options, tmp_path / "applied")
    tool(tree, patches_for(*options))
    assert contents(tree) == contents(tmp_path / "applied")
    slob("apply", "--revert", tree)
    assert contents(tree) == before


def test_the_patches_are_plain_text_and_claim_no_sign_off(linux, patches_for):
    patches = patches_for()
    special = r"^(rename from|copy from|GIT binary|Binary files|old mode|Signed-off|new .* 100755)"
    assert len(patches) == len(for_line(linux.tree.line, harness=True))
    for patch in patches:
        assert not re.search(special, patch.read_text(), re.MULTILINE)


@on_every_line
def test_the_core_is_one_patch_of_at_most_3000_lines(patches_for):
    (core,) = (patch for patch in patches_for(WITHOUT) if "add-an-allocator" in patch.name)
    assert "\n+++ b/mm/slob.c\n" in core.read_text()
    assert len(core.read_text().splitlines()) <= 3000


def test_each_symbol_comes_with_one_patch_and_each_option_with_its_own():
    symbols = [name for patch in PATCHES for name in patch.symbols]
    assert sorted(symbols) == sorted(kconfig_entries())
    several = [patch.name for patch in PATCHES if len(patch.symbols) > 1]
    assert several == ["calls", "percpu", "kunit"]


def test_each_message_says_what_the_patch_costs():
    assert [patch.name for patch in PATCHES if not re.search(r"\bcosts?\b", patch.message)] == []


def checkpatch_cases():
    """The usual run leaves our C files to test_lint.py. No patch of a line is checked twice."""
    yield pytest.param(DEFAULT_LINE, False, False, id="without-our-c-files")
    for line in TESTED_LINES:
        yield only_in_full(line, False, True, id=f"{line}-without-harness")
        yield only_in_full(line, True, True, id=f"{line}-with-harness")


@pytest.mark.parametrize(
    ("linux", "harness", "whole"), list(checkpatch_cases()), indirect=["linux"]
)
def test_checkpatch_accepts_the_patches(linux, patches_for, harness, whole):
    patches = patches_for(WITHOUT)
    if harness:
        patches = list(dropwhile(lambda patch: HARNESS_PATCH not in patch.name, patches_for()))
    assert patches
    for patch in patches:
        command = ["perl", "scripts/checkpatch.pl", "--no-signoff", "--terse", "--show-types"]
        # test_apply.py checks that MAINTAINERS covers the new files.
        command += ["--ignore=FILE_PATH_CHANGES"]
        text = patch.read_text() if whole else NEW_C_FILE.sub("", patch.read_text())
        done = subprocess.run(
            [*command, "--showfile"],
            input=text,
            cwd=linux.tree.path,
            capture_output=True,
            text=True,
        )
        complaints = [line for line in done.stdout.splitlines() if not line.startswith("total:")]
        # <linux/nmi.h> includes <asm/nmi.h> only under options that these tests do not need.
        complaints = [line for line in complaints if not re.search(NMI_HEADER, line)]
        if "first-fit" in patch.name:
            # The kernel's own file, moved as it is.
            theirs = r"^mm/slob_legacy\.c:"
            assert complaints
            assert [line for line in complaints if not re.search(theirs, line)] == []
        else:
            assert (done.stderr, complaints) == ("", [])


@on_the_default_line
def test_a_second_run_replaces_the_first_and_can_sign_off(tree, patches_for, tmp_path):
    run(["cp", "-a", patches_for(WITHOUT)[0].parent, tmp_path / "out"], tmp_path)
    patches = written(tree, tmp_path / "out", WITHOUT, "--signoff")
    assert [patch.name for patch in patches] == [patch.name for patch in patches_for(WITHOUT)]
    assert all(f"\nSigned-off-by: {AUTHOR}\n" in patch.read_text() for patch in patches)


@on_the_default_line
@pytest.mark.parametrize("layout", ["openwrt", only_in_full("quilt"), only_in_full("yocto")])
def test_one_kind_of_series_replaces_the_other(tree, layout, tmp_path):
    folder = tmp_path / "out"
    bare = written(tree, folder, "--format", layout, WITHOUT)
    first = contents(folder)
    whole = written(tree, folder, "--format", layout, WITH)
    assert len(whole) == len(bare) + 1
    assert [HARNESS_PATCH in patch.name for patch in whole].count(True) == 1
    written(tree, folder, "--format", layout, WITHOUT)
    assert contents(folder) == first


@on_the_default_line
def test_other_files_in_the_output_folder_are_safe(tree, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/series").write_text("vendor.patch\n")
    assert "not ours" in refused("series", "--tree", tree, "-o", tmp_path / "out")
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["vendor.patch\n"]


@either_kind
def test_bad_input_writes_nothing(tree, kind, tmp_path):
    command = ["series", "--tree", tree, "-o", tmp_path / "out"]
    assert "Name <address>" in refused(*command, "--author", "nobody")
    slob("apply", kind, tree)
    assert "already in" in refused(*command, WITH)
    assert "already in" in refused(*command, WITHOUT)
    assert not (tmp_path / "out").exists()


def laid_out(tree, folder, layout, *options):
    written(tree, folder, "--format", layout, *options)
    return sorted(str(f.relative_to(folder)) for f in folder.rglob("*") if f.is_file())


def as_buildroot_does(tree, folder, line):
    for patch in sorted((folder / "patches/linux").glob("*.patch")):
        assert re.match(r"\d{1,4}-", patch.name)
        assert "\nSubject: [PATCH] " in patch.read_text()
        run(
            ["patch", "-F0", "-g0", "-p1", "--no-backup-if-mismatch", "-t", "-N", "-i", patch], tree
        )
    return folder / "slob.config"


def our_symbols(tree):
    declared = re.findall(r"^config (\w+)$", (tree / "mm/slob/Kconfig").read_text(), re.M)
    return set(declared)


def as_openwrt_does(tree, folder, line):
    for file in sorted((folder / f"patches-{line}").iterdir()):
        assert re.fullmatch(r"9\d\d-[^A-Z]+\.patch", file.name)
        run(["patch", "-f", "-p1", "-i", file], tree)
    settings = kconfig.parse((folder / "slob.config").read_text())
    never_asked = {"SLOB_DEPOT", "SLOB_EXTENDED_API", "SLOB_SHARING", "SLOB_SPARES"}
    brought = {name for patch in for_line(line, harness=False) for name in patch.symbols}
    assert brought - never_asked <= set(settings)
    asked = set(our_symbols(tree)) - never_asked
    assert set(settings) == {*asked, *LINES[line].revealed, "SLAB_MERGE_DEFAULT"}
    assert (settings["SLOB_SLABINFO"], settings["SLOB_USAGE"]) == ("y", "n")
    assert settings["SLOB_PERCPU_KB"] == "-1"
    return folder / "slob.config"


def as_yocto_does(tree, folder, line):
    append = (folder / f"recipes-kernel/linux/linux-yocto_{line}.bbappend").read_text()
    place = re.search(r'^FILESEXTRAPATHS:prepend := "\$\{THISDIR\}/(\w+):"$', append, re.M)[1]
    files = [
        folder / "recipes-kernel/linux" / place / n for n in re.findall(r"file://(\S+)", append)
    ]
    patches = [file for file in files if fnmatch(file, "*.patch")]
    for patch in patches:
        message = patch.read_text().partition("\n---\n")[0]
        assert re.search(r"^Upstream-Status: Inappropriate \[.+\]$", message, re.MULTILINE)
    with_git_am(tree, patches)
    (fragment,) = (file for file in files if fnmatch(file, "*.cfg"))
    return fragment


BUILD_SYSTEMS = {"buildroot": as_buildroot_does, "openwrt": as_openwrt_does, "yocto": as_yocto_does}


@pytest.mark.parametrize(
    "linux",
    [pytest.param(line, marks=() if line == "7.3" else pytest.mark.full) for line in TESTED_LINES],
    indirect=True,
)
@pytest.mark.parametrize("options", [[], only_in_full([WITH])], ids=["default", WITH])
@pytest.mark.parametrize("layout", BUILD_SYSTEMS)
def test_each_build_system_gets_the_same_tree_as_apply(linux, tree, layout, options, tmp_path):
    names = laid_out(tree, tmp_path / "out", layout, *options)
    assert not [name for name in names if name.endswith("series")]
    run(["cp", "-a", tree, tmp_path / "applied"], tmp_path)
    slob("apply", *(options or [WITHOUT]), tmp_path / "applied")
    fragment = BUILD_SYSTEMS[layout](tree, tmp_path / "out", linux.tree.line)
    assert contents(tree) == contents(tmp_path / "applied")
    assert kconfig.parse(fragment.read_text())["SLOB_SEGREGATED"] == "y"


@on_the_default_line
def test_a_layout_is_written_again_unless_its_fragment_was_edited(tree, tmp_path):
    folder = tmp_path / "out"
    assert laid_out(tree, folder, "openwrt") == laid_out(tree, folder, "openwrt")
    (folder / "slob.config").write_text("CONFIG_SLOB_USAGE=y\n")
    before = contents(folder)
    for kind in (WITH, WITHOUT):
        command = ["series", "--tree", tree, "-o", folder, "--format", "openwrt", kind]
        assert "slob.config" in refused(*command)
    assert contents(folder) == before


@on_the_default_line
@pytest.mark.parametrize(
    ("layout", "trap"), [("buildroot", "BR2_LINUX_KERNEL_PATCH"), ("openwrt", "FREELIST_HARDENED")]
)
def test_the_advice_warns_of_what_the_build_system_adds(tree, layout, trap, tmp_path):
    done = slob("series", "--tree", tree, "-o", tmp_path / "out", "--format", layout)
    assert trap in done.stderr


OPENWRT_TARGETS = {
    "ath79": ["config-6.12", "generic/config-default", "tiny/config-default"],
    "x86": ["config-6.12", "64/config-6.12", "geode/config-6.12"],
    "ramips": ["mt7620/config-6.12", "mt7621/config-6.12"],
}


@pytest.mark.parametrize("linux", ["6.12"], indirect=True)
def test_openwrts_commands_configure_each_subtarget_once_and_create_no_config(tree, tmp_path):
    advice = slob("series", "--tree", tree, "-o", tmp_path / "my out", "--format", "openwrt").stderr
    commands = "\n".join(re.findall(r"^    (?!make )(.+)", advice, re.MULTILINE))
    for name, configs in OPENWRT_TARGETS.items():
        target = tmp_path / "openwrt/target/linux" / name
        write_files(target, dict.fromkeys(configs, b"CONFIG_MIPS=y\n"))
        run(["sh", "-ec", commands.replace("TARGET", name)], tmp_path / "openwrt")
        assert set(target.rglob("config-*")) == {target / config for config in configs}
        assert list((target / "patches-6.12").glob("*.patch"))
        for subtarget in {(target / config).parent for config in configs} - {target}:
            layers = [*target.glob("config-*"), *subtarget.glob("config-*")]
            text = "".join(layer.read_text() for layer in layers)
            assert text.count("CONFIG_MIPS=y\n") == len(layers)
            assert text.count("CONFIG_SLOB_SEGREGATED=y\n") == 1


@pytest.mark.parametrize("line", LINES)
def test_openwrts_patches_sort_in_their_order(line):
    patches = {f"{n:04}-{each.name}.patch": b"" for n, each in enumerate(for_line(line, True), 1)}
    placed, _ = LAYOUTS["openwrt"].arrange(patches, line, [])
    assert list(placed) == sorted(placed)


def test_results_and_backups_stay_out_of_the_series(tmp_path, monkeypatch):
    for name in ("kept.py", "kept.py~", "slob-results/run/results.json", "__pycache__/x.pyc"):
        (tmp_path / "tools" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "tools" / name).touch()
    monkeypatch.setattr("harness.series.patches.ROOT", tmp_path)
    assert list(Patch("harness", "", ["tools/"]).files()) == ["tools/kept.py"]
