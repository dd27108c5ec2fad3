# SPDX-License-Identifier: GPL-2.0
"""scripts/slob series."""

import os
import re
import subprocess
from fnmatch import fnmatch

import pytest

from harness.base import kconfig
from harness.series import edits
from harness.series.patches import Patch
from support import GIT, contents, refused, slob

AUTHOR = "Tést $(User) <user@example.org>"


def run(command, cwd, **options):
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL, **options)


@pytest.fixture
def patches(tree, tmp_path):
    before = contents(tree)
    slob("series", "--tree", tree, "-o", tmp_path / "patches", "--author", AUTHOR, check=True)
    assert contents(tree) == before
    return sorted((tmp_path / "patches").glob("*.patch"))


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


@pytest.mark.parametrize("tool", [with_git_am, with_quilt, with_patch])
def test_the_patches_give_the_same_tree_as_apply(tree, patches, tool, tmp_path):
    run(["cp", "-a", tree, tmp_path / "applied"], tmp_path)
    slob("apply", tmp_path / "applied", check=True)
    tool(tree, patches)
    assert contents(tree) == contents(tmp_path / "applied")


def test_the_patches_are_plain_text_and_claim_no_sign_off(patches):
    special = r"^(rename from|copy from|GIT binary|Binary files|old mode|Signed-off|new .* 100755)"
    assert len(patches) == 5
    for patch in patches:
        assert not re.search(special, patch.read_text(), re.MULTILINE)


def test_checkpatch_accepts_the_patches(linux, patches):
    for patch in patches:
        command = ["perl", "scripts/checkpatch.pl", "--no-signoff", "--terse", "--show-types"]
        done = subprocess.run(
            [*command, "--showfile", patch], cwd=linux.tree.path, capture_output=True, text=True
        )
        complaints = [line for line in done.stdout.splitlines() if not line.startswith("total:")]
        if "first-fit" in patch.name:
            # The kernel's own file, moved as it is.
            theirs = r"^mm/slob_legacy\.c:|FILE_PATH_CHANGES"
            assert complaints
            assert [line for line in complaints if not re.search(theirs, line)] == []
        else:
            assert (done.returncode, complaints) == (0, [])


def test_a_second_run_replaces_the_first_and_can_sign_off(tree, patches):
    options = ["--author", AUTHOR, "--signoff"]
    slob("series", "--tree", tree, "-o", patches[0].parent, *options, check=True)
    assert all(f"\nSigned-off-by: {AUTHOR}\n" in patch.read_text() for patch in patches)


def test_other_files_in_the_output_folder_are_safe(tree, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/series").write_text("vendor.patch\n")
    assert "not ours" in refused("series", "--tree", tree, "-o", tmp_path / "out")
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["vendor.patch\n"]


def test_bad_input_writes_nothing(tree, tmp_path):
    command = ["series", "--tree", tree, "-o", tmp_path / "out"]
    assert "Name <address>" in refused(*command, "--author", "nobody")
    slob("apply", tree, check=True)
    assert "already in" in refused(*command)
    assert not (tmp_path / "out").exists()


def laid_out(tree, folder, layout):
    slob("series", "--tree", tree, "-o", folder, "--format", layout, "--author", AUTHOR, check=True)
    return sorted(str(f.relative_to(folder)) for f in folder.rglob("*") if f.is_file())


def as_buildroot_does(tree, folder, line):
    for patch in sorted((folder / "patches/linux").glob("*.patch")):
        assert re.match(r"\d{1,4}-", patch.name)
        assert "\nSubject: [PATCH] " in patch.read_text()
        run(
            ["patch", "-F0", "-g0", "-p1", "--no-backup-if-mismatch", "-t", "-N", "-i", patch], tree
        )
    return folder / "slob.config"


def as_openwrt_does(tree, folder, line):
    for file in sorted((folder / f"patches-{line}").iterdir()):
        assert re.fullmatch(r"9\d\d-[^A-Z]+\.patch", file.name)
        run(["patch", "-f", "-p1", "-i", file], tree)
    settings = kconfig.parse((folder / "slob.config").read_text())
    assert set(edits.kconfig_entries()) <= set(settings)
    assert (settings["SLOB_SLABINFO"], settings["SLOB_USAGE"]) == ("y", "n")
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
    "linux", ["6.1", pytest.param("6.12", marks=pytest.mark.full)], indirect=True
)
@pytest.mark.parametrize("layout", BUILD_SYSTEMS)
def test_each_build_system_gets_the_same_tree_as_apply(linux, tree, layout, tmp_path):
    assert not [
        name for name in laid_out(tree, tmp_path / "out", layout) if name.endswith("series")
    ]
    run(["cp", "-a", tree, tmp_path / "applied"], tmp_path)
    slob("apply", tmp_path / "applied", check=True)
    fragment = BUILD_SYSTEMS[layout](tree, tmp_path / "out", linux.tree.line)
    assert contents(tree) == contents(tmp_path / "applied")
    assert kconfig.parse(fragment.read_text())["SLOB_SEGREGATED"] == "y"


@pytest.mark.parametrize("linux", ["6.12"], indirect=True)
def test_a_layout_is_written_again_unless_its_fragment_was_edited(tree, tmp_path):
    folder = tmp_path / "out"
    assert laid_out(tree, folder, "openwrt") == laid_out(tree, folder, "openwrt")
    (folder / "slob.config").write_text("CONFIG_SLOB_USAGE=y\n")
    assert "slob.config" in refused("series", "--tree", tree, "-o", folder, "--format", "openwrt")
    assert (folder / "slob.config").read_text() == "CONFIG_SLOB_USAGE=y\n"


@pytest.mark.parametrize("linux", ["6.12"], indirect=True)
@pytest.mark.parametrize(
    ("layout", "trap"), [("buildroot", "BR2_LINUX_KERNEL_PATCH"), ("openwrt", "FREELIST_HARDENED")]
)
def test_the_advice_warns_of_what_the_build_system_adds(tree, layout, trap, tmp_path):
    done = slob("series", "--tree", tree, "-o", tmp_path / "out", "--format", layout, check=True)
    assert trap in done.stderr


def test_results_and_backups_stay_out_of_the_series(tmp_path, monkeypatch):
    for name in ("kept.py", "kept.py~", "slob-results/run/results.json", "__pycache__/x.pyc"):
        (tmp_path / "tools" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "tools" / name).touch()
    monkeypatch.setattr("harness.series.patches.ROOT", tmp_path)
    assert list(Patch("harness", "", ("tools/",)).files()) == ["tools/kept.py"]
