# SPDX-License-Identifier: GPL-2.0
"""The allocator, and the files of mm/ that see its types, under configs that nobody boots."""

import re

import pytest

from harness.base import config_file, kconfig
from harness.base.progress import step
from harness.kernel import build, machines
from kernels import debian_source

pytestmark = pytest.mark.full

FORCED = {
    "SLOB_SEGREGATED": "y",
    # It hides the allocator.
    "COMPILE_TEST": "n",
    # Warnings in the kernel's own files are not ours to fix.
    "WERROR": "n",
    # They depend on what else the host has installed.
    "GCC_PLUGINS": "n",
    "RUST": "n",
}
# Debian's compiler for 32-bit ARM cannot build for every older CPU.
FORCED_ON = {"arm": {"MMU": "y", "ARCH_MULTIPLATFORM": "y", "ARCH_MULTI_V7": "y"}}
INCLUDES_SLAB_H = re.compile(r'^#include "(\.\./)?slab\.h"', re.MULTILINE)
OUR_WARNING = re.compile(r"^\S*\b(?:mm|linux)/slob\S* warning: .*", re.MULTILINE)


def objects_to_check(linux, space, variables):
    """A dry run says which objects the config has."""
    commands = space.make(*variables, "-n", "mm/")
    stems = set(re.findall(r" -c -o (mm/\S+)\.o \S+\.c\b", commands))

    def concerned(file):
        return file in linux.series or INCLUDES_SLAB_H.search((space.tree / file).read_text())

    return [f"{stem}.o" for stem in sorted(stems) if concerned(f"{stem}.c")]


def check_no_warning(folder, arch, target, *variables):
    linux = debian_source("6.12")
    refused = dict.fromkeys(config_file.unsupported_options(), "n")
    forced = kconfig.render(FORCED | FORCED_ON.get(arch, {}) | refused)
    (folder / "forced.config").write_text(forced)
    with linux.patched() as tree, step(f"compiling for {arch} {target} {' '.join(variables)}"):
        space = build.Workspace(tree, folder, machines.load_arch(arch))
        space.make(*variables, f"KCONFIG_ALLCONFIG={folder}/forced.config", target)
        kconfig.verify(forced, (folder / ".config").read_text())
        variables = (*variables, "W=1")
        space.make(*variables, "prepare")
        objects = objects_to_check(linux, space, variables)
        assert {"mm/slob.o", "mm/slab_common.o"} <= set(objects)
        warnings = OUR_WARNING.findall(space.make(*variables, *objects))
    assert not warnings, "\n".join(warnings)


@pytest.mark.parametrize(("arch", "seed"), [("i386", 1), ("arm", 2), ("arm64", 3), ("x86_64", 4)])
def test_a_random_config_compiles_without_a_warning(arch, seed, tmp_path):
    check_no_warning(tmp_path, arch, "randconfig", f"KCONFIG_SEED={seed}")


def test_clang_compiles_every_option_without_a_warning(tmp_path):
    check_no_warning(tmp_path, "x86_64", "allyesconfig", "CC=clang")
