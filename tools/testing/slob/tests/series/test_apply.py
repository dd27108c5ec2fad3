# SPDX-License-Identifier: GPL-2.0
"""scripts/slob apply."""

import os
import subprocess
from pathlib import Path

import pytest

from harness.base.errors import SlobError
from harness.base.paths import ROOT
from harness.series import install
from harness.series.tree import open_tree
from support import contents, refused, slob


def test_revert_gives_back_the_same_tree(tree):
    before = contents(tree)
    assert slob("apply", tree).returncode == 0
    assert (tree / "mm/slob.c").read_bytes() == (ROOT / "mm/slob.c").read_bytes()
    assert "config SLOB_SEGREGATED" in (tree / "mm/Kconfig").read_text()
    assert slob("apply", "--revert", tree).returncode == 0
    assert contents(tree) == before


@pytest.mark.parametrize("linux", ["6.1"], indirect=True)
def test_the_old_slob_is_moved_unchanged(tree):
    old = (tree / "mm/slob.c").read_bytes()
    slob("apply", tree, check=True)
    assert (tree / "mm/slob_legacy.c").read_bytes() == old


def test_repeating_a_command_is_harmless(tree):
    for options, word in (([], "already"), (["--revert"], "not in")):
        slob("apply", *options, tree, check=True)
        once = contents(tree)
        assert word in slob("apply", *options, tree, check=True).stdout
        assert contents(tree) == once


def test_check_changes_nothing(tree):
    before = contents(tree)
    assert "can be installed" in slob("apply", "--check", tree, check=True).stdout
    assert contents(tree) == before


def test_other_changes_to_an_edited_file_survive(tree):
    slob("apply", tree, check=True)
    with (tree / "mm/Makefile").open("ab") as makefile:
        makefile.write(b"# vendor \xff\n")
    slob("apply", "--revert", tree, check=True)
    assert (tree / "mm/Makefile").read_bytes().endswith(b"# vendor \xff\n")


def test_a_hard_linked_twin_is_not_changed(tree, tmp_path):
    before = contents(tree)
    subprocess.run(["cp", "-al", tree, tmp_path / "twin"], check=True)
    slob("apply", tmp_path / "twin", check=True)
    assert contents(tree) == before


def rewrite(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def link_away(file):
    file.symlink_to(file.rename(file.with_suffix(".real")))


MISFITS = {
    "is Linux 5.": lambda t: rewrite(t / "Makefile", "VERSION = 6", "VERSION = 5"),
    "not a Linux source tree": lambda t: (t / "Makefile").unlink(),
    "mm/slab.h lacks": lambda t: rewrite(t / "mm/slab.h", "Reuses the bits", "Takes the bits"),
    "more than one copy": lambda t: rewrite(t / "Documentation/mm/index.rst", "z3fold", "slub"),
    "kernel/bounds.c is missing": lambda t: (t / "kernel/bounds.c").unlink(),
    "mm/slob.h exists and differs": lambda t: (t / "mm/slob.h").write_text("mine\n"),
    "symbolic link": lambda t: link_away(t / "mm/slab.h"),
}


@pytest.mark.parametrize("reason", MISFITS)
def test_a_tree_that_does_not_fit_is_left_untouched(tree, reason):
    MISFITS[reason](tree)
    before = contents(tree)
    assert reason in refused("apply", tree)
    assert reason in refused("apply", "--check", tree)
    assert contents(tree) == before


@pytest.mark.parametrize(
    ("name", "ours"),
    [("mm/slob.c", "Bounds:"), ("mm/Kconfig", "constant time"), ("MAINTAINERS", "slob_kunit")],
)
def test_revert_does_not_discard_a_users_change(tree, name, ours):
    slob("apply", tree, check=True)
    rewrite(tree / name, ours, "mine")
    before = contents(tree)
    assert name in refused("apply", "--revert", tree)
    assert contents(tree) == before


@pytest.mark.parametrize("revert", [False, True])
def test_a_failed_write_undoes_the_earlier_ones(tree, monkeypatch, revert):
    if revert:
        slob("apply", tree, check=True)
    before, write = contents(tree), Path.write_bytes

    def fill_the_disk(file, content):
        if "MAINTAINERS" in file.name:
            write(file, content[:10])
            raise OSError("No space left on device")
        return write(file, content)

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(SlobError, match="No space left"):
        install.apply(open_tree(tree), revert, check=False)
    assert contents(tree) == before


@pytest.mark.parametrize("files_left", [1, 5, 20])
def test_a_killed_apply_is_finished_by_the_next(tree, tmp_path, files_left):
    subprocess.run(["cp", "-a", tree, tmp_path / "whole"], check=True)
    total = int(slob("apply", tmp_path / "whole").stdout.split(" files")[0].split()[-1])

    if not (child := os.fork()):
        renames, replace = iter(range(total - files_left, -1, -1)), Path.replace
        Path.replace = lambda old, new: replace(old, new) if next(renames) else os._exit(9)
        install.apply(open_tree(tree), revert=False, check=False)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9

    slob("apply", tree, check=True)
    assert contents(tree) == contents(tmp_path / "whole")
