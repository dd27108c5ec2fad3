# SPDX-License-Identifier: GPL-2.0
"""The kernels of one comparison have configs that differ only in the allocator."""

import re
from dataclasses import replace

import pytest

from building import OURS
from harness.base import kconfig
from harness.kernel import allocators, build, machines
from harness.measure import hackbench
from harness.measure.experiment import Experiment
from harness.measure.rig import Rig
from kernels import USUAL_FOR_THE_DEFAULT_LINE, debian_source

# SLUB selects the second. The third is a part of it from 6.18 on, which SLUB_TINY lacks too.
OF_AN_ALLOCATOR = "SL[AOU]B|HAVE_ALIGNED_STRUCT_PAGE|KVFREE_RCU_BATCHED"
# What an architecture offers, and no kernel of the comparison uses.
WITH_STACK_TRACES = "^(STACKTRACE|TRACING|LOCK_DEBUGGING)_SUPPORT$"
# It says that the allocator can check copies to and from user space, which the old SLOB cannot.
CAPABILITY = "HAVE_HARDENED_USERCOPY_ALLOCATOR"


def settings(recipe, folder):
    with recipe.source.patched() as patched:
        tree = patched if recipe.needs_series else recipe.source.tree.path
        space = build.Workspace(tree, folder / tree.name, recipe.arch)
        replace(space, stack_traces=recipe.stack_traces).configure(recipe.wanted)
    config = kconfig.parse((space.objects / ".config").read_text())
    return {item for item in config.items() if item[1] != "n"}


@pytest.mark.parametrize("line", USUAL_FOR_THE_DEFAULT_LINE)
def test_the_default_comparison_changes_nothing_else(line, tmp_path):
    profile = machines.load_profile("smp")
    experiment = Experiment(profile, 2, 256, hackbench.parse(profile.hackbench), repeats=1)
    rig = Rig(debian_source(line), experiment, tmp_path)
    ours = settings(rig.compared_recipe(OURS), tmp_path)
    rivals = allocators.select(line, None)[1:]
    assert len(rivals) >= 2
    for rival in rivals:
        theirs = settings(rig.compared_recipe(rival), tmp_path)
        different = {name for name, _ in ours ^ theirs}
        allowed = [OF_AN_ALLOCATOR]
        allowed += [WITH_STACK_TRACES] if rival.name == "slub-debug" else []
        allowed += [CAPABILITY] if rival.name == "old-slob" else []
        assert "SLOB_SEGREGATED" in different
        assert {name for name in different if not re.search("|".join(allowed), name)} == set()
