# SPDX-License-Identifier: GPL-2.0
"""Edits that depend on what a tree contains."""

import pytest

from harness.base.errors import SlobError
from harness.base.paths import ROOT
from harness.series import edits, install
from harness.series.patches import PATCHES
from harness.series.tree import open_tree
from kernels import TESTED_LINES, debian_source
from support import contents

pytestmark = pytest.mark.parametrize("linux", ["6.12"], indirect=True)

ALTERNATIVES = """
@@ allocator mm/slab_common.c if mm/slab.h has int backported(void)
+/* for the new form */
 DEFINE_MUTEX(slab_mutex);

@@ allocator mm/slab_common.c if mm/slab.h lacks int backported(void)
+/* for the old form */
 DEFINE_MUTEX(slab_mutex);
"""


@pytest.fixture
def apply_with(tree, monkeypatch):
    def apply(text, revert=False):
        monkeypatch.setattr(edits, "for_patches", lambda names: edits.parse(text))
        install.apply(open_tree(tree), revert, check=False)

    return apply


@pytest.mark.parametrize(("added", "form"), [("", "old"), ("int backported(void);\n", "new")])
def test_the_tree_chooses_among_alternatives(tree, apply_with, added, form):
    with (tree / "mm/slab.h").open("a") as header:
        header.write(added)
    before = contents(tree)
    apply_with(ALTERNATIVES)
    patched = (tree / "mm/slab_common.c").read_text()
    assert patched.count(" form */") == patched.count(f"for the {form} form") == 1
    apply_with(ALTERNATIVES, revert=True)
    assert contents(tree) == before


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("if mm/slab_common.c lacks brand_new", "change whether mm/slab_common.c has brand_new"),
        ("if mm/nothing.c has text", "mm/nothing.c is missing"),
        ("unless it rains", "malformed"),
    ],
)
def test_a_condition_that_cannot_work_is_refused(tree, apply_with, condition, reason):
    edit = f"@@ allocator mm/slab_common.c {condition}\n+brand_new\n DEFINE_MUTEX(slab_mutex);\n"
    before = contents(tree)
    with pytest.raises(SlobError, match=reason):
        apply_with(edit)
    assert contents(tree) == before


@pytest.mark.parametrize(("second", "applies"), [("has", True), ("lacks", False)])
def test_every_condition_of_an_edit_has_to_hold(tree, apply_with, second, applies):
    condition = f"if mm/slab.h lacks this and that and mm/slab.h {second} struct slab {{"
    apply_with(f"@@ allocator mm/slab_common.c {condition}\n+added\n DEFINE_MUTEX(slab_mutex);\n")
    assert ("added\nDEFINE_MUTEX" in (tree / "mm/slab_common.c").read_text()) == applies


def test_a_misfit_shows_the_nearest_lines_and_the_way_on(tree, apply_with):
    lines = (tree / "mm/slab_common.c").read_text().splitlines()
    number = lines.index("DEFINE_MUTEX(slab_mutex);") + 1
    with pytest.raises(SlobError) as refusal:
        apply_with("@@ allocator mm/slab_common.c\n+added\n DEFINE_MUTEX(slab_mutex_2);\n")
    assert f"nearest are at line {number}:\n    DEFINE_MUTEX(slab_mutex);" in str(refusal.value)
    assert "scripts/slob-edits/allocator.edits" in str(refusal.value)


def test_an_edit_for_a_patch_that_the_line_lacks_is_not_dropped(tree, apply_with):
    with pytest.raises(SlobError, match="no patch named elsewhere"):
        apply_with("@@ elsewhere mm/slab_common.c\n+brand_new\n DEFINE_MUTEX(slab_mutex);\n")


@pytest.mark.parametrize("line", TESTED_LINES)
def test_each_file_of_edits_belongs_to_one_patch_and_closes_what_it_opens(linux, line):
    read = debian_source(line).tree.read
    files = list((ROOT / "scripts/slob-edits").iterdir())
    assert {file.stem for file in files} <= {patch.name for patch in PATCHES}
    for file in files:
        changes = edits.parse(file.read_text())
        assert {edit.patch for edit in changes} == {file.stem}
        fitting = [edit for edit in changes if all(each.holds(read) for each in edit.conditions)]
        assert sum(depth(edit.after) - depth(edit.before) for edit in fitting) == 0, file


def depth(text):
    lines = text.splitlines()
    return sum(line.startswith("#if") - line.startswith("#endif") for line in lines)
