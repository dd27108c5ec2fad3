# SPDX-License-Identifier: GPL-2.0
"""scripts/slob apply."""

import re
import subprocess
from pathlib import Path

import pytest

from harness.base.paths import ROOT
from kernels import on_every_line
from support import contents
from support_cli import refused, slob

WITH, WITHOUT = "--with-harness", "--without-harness"
either_kind = pytest.mark.parametrize("kind", [WITH, WITHOUT])
either_way = pytest.mark.parametrize(("first", "second"), [(WITH, WITHOUT), (WITHOUT, WITH)])


@on_every_line
@either_kind
def test_revert_gives_back_the_same_tree(tree, kind):
    before = contents(tree)
    assert slob("apply", kind, tree).returncode == 0
    assert "void *slob_grow(" in (tree / "mm/slob.c").read_text()
    assert "config SLOB_SEGREGATED" in (tree / "mm/slob/Kconfig").read_text()
    assert '\nsource "mm/slob/Kconfig"\n' in (tree / "mm/Kconfig").read_text()
    assert slob("apply", "--revert", tree).returncode == 0
    assert contents(tree) == before


@pytest.mark.parametrize(("options", "harness"), [([], True), ([WITH], True), ([WITHOUT], False)])
def test_the_harness_is_installed_unless_it_is_declined(tree, options, harness):
    slob("apply", *options, tree)
    for name in ("scripts/slob", "tools/testing/slob", "mm/slab_bench.c"):
        assert (tree / name).exists() == harness
        assert (f"F:\t{name}" in (tree / "MAINTAINERS").read_text()) == harness
    for name in ("mm/slob/Kconfig", "mm/Makefile"):
        assert ("SLAB_BENCH" in (tree / name).read_text()) == harness
    for name in ("mm/slob_kunit/.kunitconfig", "Documentation/mm/slob.rst"):
        assert (tree / name).exists()


@either_kind
def test_maintainers_names_exactly_the_files_that_were_added(tree, kind):
    before = set(contents(tree))
    slob("apply", kind, tree)
    entry = (tree / "MAINTAINERS").read_text().partition("SEGREGATED FREELISTS\n")[2]
    named = set()
    for pattern in re.findall(r"^F:\t(.+)", entry.partition("\n\n")[0], re.MULTILINE):
        found = list(tree.glob(re.sub("/$", "/**/*", pattern)))
        assert found, pattern
        named |= {str(file.relative_to(tree)) for file in found}
    assert {name for name, file in contents(tree).items() if file} - before <= named


@pytest.mark.parametrize("linux", ["7.3"], indirect=True)
def test_the_whole_series_installs_our_files_as_they_are(tree):
    slob("apply", tree)
    assert (ROOT / "MAINTAINERS").read_text() + "\n" in (tree / "MAINTAINERS").read_text()
    ours = [file for file in (ROOT / "mm/slob").rglob("*") if file.suffix in (".c", ".h")]
    assert ROOT / "mm/slob/compat/alias.c" in ours
    for file in [*ours, ROOT / "mm/slob/Makefile"]:
        assert (tree / file.relative_to(ROOT)).read_bytes() == file.read_bytes()
    entries = (ROOT / "init/Kconfig").read_text().split("\n\nconfig ")[1:]
    installed = (tree / "mm/slob/Kconfig").read_text().split("\n\nconfig ")[1:]
    assert sorted(installed) == sorted(entries)


@either_way
def test_one_kind_of_installation_becomes_the_other(tree, tmp_path, first, second):
    subprocess.run(["cp", "-a", tree, tmp_path / "direct"], check=True)
    slob("apply", second, tmp_path / "direct")
    slob("apply", first, tree)
    before, verb = contents(tree), "added to" if second == WITH else "removed from"
    assert f"The harness can be {verb}" in slob("apply", "--check", second, tree).stdout
    assert contents(tree) == before
    assert f"The harness is {verb}" in slob("apply", second, tree).stdout
    assert contents(tree) == contents(tmp_path / "direct")


@either_way
def test_revert_takes_out_everything_whichever_kind_it_is_told(tree, first, second):
    before = contents(tree)
    slob("apply", first, tree)
    slob("apply", "--revert", second, tree)
    assert contents(tree) == before


@pytest.mark.parametrize("command", [["apply", "."], ["series", "--tree", ".", "-o", "out"]])
def test_the_two_kinds_exclude_each_other(command):
    assert "not allowed with" in refused(*command, WITH, WITHOUT)


@pytest.mark.parametrize("linux", ["6.1"], indirect=True)
def test_the_old_slob_is_moved_unchanged(tree):
    old = (tree / "mm/slob.c").read_bytes()
    slob("apply", tree)
    assert (tree / "mm/slob_legacy.c").read_bytes() == old


@either_kind
def test_repeating_a_command_is_harmless(tree, kind):
    for options, word in (([kind], "already"), (["--revert"], "not in")):
        slob("apply", *options, tree)
        once = contents(tree)
        assert word in slob("apply", *options, tree).stdout
        assert contents(tree) == once


@either_kind
def test_check_changes_nothing(tree, kind):
    before = contents(tree)
    assert "can be installed" in slob("apply", "--check", kind, tree).stdout
    assert contents(tree) == before


def test_other_changes_to_an_edited_file_survive(tree):
    slob("apply", tree)
    with (tree / "mm/Makefile").open("ab") as makefile:
        makefile.write(b"# vendor \xff\n")
    slob("apply", "--revert", tree)
    assert (tree / "mm/Makefile").read_bytes().endswith(b"# vendor \xff\n")


@pytest.mark.parametrize("linux", ["6.12"], indirect=True)
def test_a_vendor_may_add_a_member_to_the_cache(tree):
    header, last = tree / "mm/slab.h", "*node[MAX_NUMNODES];\n"
    extended = last + "\tANDROID_OEM_DATA(1);\n"
    header.write_text(header.read_text().replace(last, extended))
    assert slob("apply", WITHOUT, tree).returncode == 0
    assert extended + "};\n\n#endif /* CONFIG_SLUB */\n" in header.read_text()


def test_a_hard_linked_twin_is_not_changed(tree, tmp_path):
    before = contents(tree)
    subprocess.run(["cp", "-al", tree, tmp_path / "twin"], check=True)
    slob("apply", tmp_path / "twin")
    assert contents(tree) == before


def rewrite(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def set_version(tree, version):
    makefile = tree / "Makefile"
    makefile.write_text(re.sub(r"(?m)^VERSION = \d+", f"VERSION = {version}", makefile.read_text()))


def link_away(file):
    file.symlink_to(file.rename(file.with_suffix(".real")))


MISFITS = {
    "is Linux 5.": lambda t: set_version(t, 5),
    "A newer kernel may ask more": lambda t: set_version(t, 99),
    "not a Linux source tree": lambda t: (t / "Makefile").unlink(),
    "mm/slab.h lacks": lambda t: rewrite(t / "mm/slab.h", "struct slab {", "struct slub {"),
    "more than one copy": lambda t: rewrite(t / "Documentation/mm/index.rst", "shmfs", "slab"),
    "kernel/bounds.c is missing": lambda t: (t / "kernel/bounds.c").unlink(),
    "mm/slab_bench.c exists and differs": lambda t: (t / "mm/slab_bench.c").write_text("mine\n"),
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
    ("kind", "name", "ours"),
    [
        (WITH, "mm/slob.c", "Bounds:"),
        (WITH, "mm/slob/Kconfig", "constant time"),
        (WITH, "MAINTAINERS", "slob_kunit"),
        (WITH, "mm/slob/Kconfig", "Benchmark of the slab"),
        (WITH, "mm/Kconfig", "slob/Kconfig"),
        (WITH, "mm/Makefile", "slab_bench"),
        (WITH, "scripts/slob", "import"),
        (WITHOUT, "mm/slob/Kconfig", "constant time"),
        (WITHOUT, "MAINTAINERS", "slob_kunit"),
    ],
)
def test_a_users_change_is_not_discarded(tree, kind, name, ours):
    slob("apply", kind, tree)
    rewrite(tree / name, ours, "mine")
    before = contents(tree)
    assert name in refused("apply", "--revert", tree)
    assert name in refused("apply", WITHOUT, tree)
    assert contents(tree) == before


@pytest.mark.parametrize(
    ("first", "second"), [(None, WITH), (WITH, "--revert"), (WITH, WITHOUT), (WITHOUT, WITH)]
)
def test_a_failed_write_undoes_the_earlier_ones(tree, monkeypatch, first, second):
    if first:
        slob("apply", first, tree)
    before, write = contents(tree), Path.write_bytes

    def fill_the_disk(file, content):
        if "MAINTAINERS" in file.name:
            write(file, content[:10])
            raise OSError("No space left on device")
        return write(file, content)

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert "No space left" in refused("apply", second, tree)
    assert contents(tree) == before


KBUILD_OUTPUT = ["boot.o", ".boot.o.cmd", "built-in.a", "modules.order", "compat/alias.o"]


def test_revert_takes_our_folders_out_of_a_built_tree(tree):
    before = contents(tree)
    slob("apply", tree)
    for name in KBUILD_OUTPUT:
        (tree / "mm/slob" / name).touch()
    slob("apply", tree)
    assert all((tree / "mm/slob" / name).exists() for name in KBUILD_OUTPUT)
    slob("apply", "--revert", tree)
    assert contents(tree) == before


@pytest.mark.parametrize("name", ["mm/slob/notes.txt", "tools/testing/slob/mine/driver.ko"])
def test_revert_keeps_a_users_file_in_one_of_our_folders(tree, name):
    slob("apply", tree)
    (tree / name).parent.mkdir(exist_ok=True)
    (tree / name).touch()
    slob("apply", "--revert", tree)
    assert (tree / name).exists()
