# SPDX-License-Identifier: GPL-2.0
"""What the series does to a kernel's build."""

import re
import sys

import pytest

from building import I386, OURS, enabled
from harness.base import kconfig, process
from harness.base.paths import ROOT
from harness.base.progress import step
from harness.kernel import allocators, build, machines
from harness.kernel.source import build_environment

# What a config needs before Kconfig offers the unsupported options.
GROUNDWORK = "SYSFS DEBUG_KERNEL"
# Which ones a line has on x86_64 with gcc, if more than KCSAN. The others need arm64 or clang.
UNSUPPORTED_IN = {"6.1": ["KCSAN", "DEBUG_SLAB"]}
UNSUPPORTED = ["DEBUG_SLAB", "KASAN_HW_TAGS", "KASAN_SW_TAGS", "KCSAN", "KMSAN"]


@pytest.mark.full
def test_unsupported_options_stop_the_build_by_name(linux, tmp_path):
    with linux.patched() as tree:
        space = build.Workspace(tree, tmp_path, machines.load_arch("x86_64"))
        options = UNSUPPORTED_IN.get(linux.tree.line, ["KCSAN"])
        space.configure(enabled(f"64BIT {GROUNDWORK} {' '.join(options)}") + OURS.config)
        status, output = process.attempt(space.command("prepare"), env=build_environment())
    assert status != 0
    assert set(re.findall(r"does not support CONFIG_(\w+)", output)) == set(options)


@pytest.mark.parametrize("option", [*UNSUPPORTED, "KASAN_GENERIC"])
def test_the_header_refuses_each_unsupported_option(option):
    defines = ["-DCONFIG_SLOB_SEGREGATED", f"-DCONFIG_{option}"]
    status, output = process.attempt(["gcc", "-E", *defines, ROOT / "include/linux/slob_options.h"])
    assert (
        (status != 0) == (f"does not support CONFIG_{option}:" in output) == (option in UNSUPPORTED)
    )


def test_the_symbol_wins_wherever_it_stands_in_a_config(linux, tmp_path):
    with linux.patched() as tree:
        options = "EXPERT SLOB_SEGREGATED SLUB SLOB SLUB_TINY SLUB_DEBUG SYSFS"
        (tmp_path / ".config").write_text(enabled(options))
        build.Workspace(tree, tmp_path, I386).make("olddefconfig")
    config = kconfig.parse((tmp_path / ".config").read_text())
    chosen = {name for name, value in config.items() if re.match("SL[AOU]B", name) and value == "y"}
    chosen -= {"SLOB_EXTENDED_API", "SLOB_SPARES", "SLOB_PERCPU"}
    assert chosen == {"SLOB_SEGREGATED", "SLOB_SHARING", "SLOB_SLABINFO", "SLAB_MERGE_DEFAULT"}


def test_allmodconfig_keeps_slub(linux, tmp_path):
    with linux.patched() as tree:
        build.Workspace(tree, tmp_path, I386).make("allmodconfig")
    assert kconfig.parse((tmp_path / ".config").read_text()).get("SLUB") == "y"


@pytest.mark.full
def test_the_other_allocators_code_is_unchanged(linux, tmp_path):
    def code(tree, folder, allocator, name):
        space = build.Workspace(tree, tmp_path / folder, I386)
        space.configure(enabled("SYSFS PROC_FS BUG PRINTK") + allocator.config)
        space.make(f"mm/{name}", "mm/slab_common.o")
        dump = process.run(["objdump", "-dr", name, "slab_common.o"], cwd=space.objects / "mm")
        return dump.replace(name, "allocator.o")

    with linux.patched() as patched, step("compiling the rivals with and without the series"):
        for rival in allocators.select(linux.tree.line, None)[1:]:
            name = "slob.o" if rival.name == "old-slob" else "slub.o"
            before = code(linux.tree.path, "before", rival, name)
            assert ".text" in before
            same = before == code(patched, "after", rival, name.replace("slob", "slob_legacy"))
            assert same, rival.label


def test_sphinx_has_no_warning_for_our_pages(linux, tmp_path):
    with linux.patched() as tree, step("building Documentation/mm"):
        command = ["make", "-C", tree, f"O={tmp_path}", "SPHINXDIRS=mm", "htmldocs"]
        output = process.run(command, env=build_environment() | {"PYTHONDONTWRITEBYTECODE": "1"})
    assert re.findall(r".*\bmm/slob.*", output) == []
    for page in ROOT.glob("Documentation/mm/slob*.rst"):
        assert (tmp_path / f"Documentation/output/mm/{page.stem}.html").exists()


@pytest.mark.full
@pytest.mark.parametrize("linux", ["6.12"], indirect=True)
def test_the_kernels_own_kunit_tool_runs_the_suites(linux, tmp_path):
    options = ["--kunitconfig=mm/slob_kunit", "--arch=i386", f"--build_dir={tmp_path}"]
    command = [sys.executable, "-B", "tools/testing/kunit/kunit.py", "run", *options]
    with linux.patched() as tree, step("running kunit.py"):
        status, output = process.attempt(command, cwd=tree, env=build_environment())
    assert status == 0, output
    assert "[PASSED] slab_contract" in output
    assert "[PASSED] slob" in output
    print(re.search(r"Ran \d+ tests.*", output)[0], end=" ")
