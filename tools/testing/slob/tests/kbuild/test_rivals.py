# SPDX-License-Identifier: GPL-2.0
"""The kernels of one comparison have configs that differ only in the allocator."""

import re

import pytest

from building import OURS, USUAL_FOR_THE_DEFAULT_LINE
from harness.base import kconfig
from harness.kernel import allocators, build, machines
from kernels import debian_source

# SLUB selects the second.
OF_AN_ALLOCATOR = "SL[AOU]B|HAVE_ALIGNED_STRUCT_PAGE"
SELECTED_BY_SLUB_DEBUG = "STACKDEPOT"
# It says that the allocator can check copies to and from user space, which the old SLOB cannot.
CAPABILITY = "HAVE_HARDENED_USERCOPY_ALLOCATOR"


def settings(recipe, folder):
    with recipe.source.patched() as patched:
        tree = patched if recipe.needs_series else recipe.source.tree.path
        build.Workspace(tree, folder / tree.name, recipe.arch).configure(recipe.wanted)
    config = kconfig.parse((folder / tree.name / ".config").read_text())
    return {item for item in config.items() if item[1] != "n"}


@pytest.mark.parametrize("line", USUAL_FOR_THE_DEFAULT_LINE)
def test_the_default_comparison_changes_nothing_else(line, tmp_path):
    linux, profile = debian_source(line), machines.load_profile("smp")
    ours = settings(build.recipe_for(linux, profile, OURS), tmp_path)
    rivals = allocators.select(line, None)[1:]
    assert len(rivals) >= 2
    for rival in rivals:
        theirs = settings(build.recipe_for(linux, profile, rival), tmp_path)
        different = {name for name, _ in ours ^ theirs}
        allowed = [OF_AN_ALLOCATOR]
        allowed += [SELECTED_BY_SLUB_DEBUG] if rival.name == "slub-debug" else []
        allowed += [CAPABILITY] if rival.name == "old-slob" else []
        assert "SLOB_SEGREGATED" in different
        assert {name for name in different if not re.search("|".join(allowed), name)} == set()
