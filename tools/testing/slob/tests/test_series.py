# SPDX-License-Identifier: GPL-2.0
"""scripts/slob series."""

import os
import re
import subprocess

import pytest
from support import contents, refused, slob

AUTHOR = "Tést $(User) <user@example.org>"
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]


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
