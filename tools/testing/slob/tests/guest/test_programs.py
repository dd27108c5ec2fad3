# SPDX-License-Identifier: GPL-2.0
"""The guest's own programs build with the nolibc of each kernel line."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from harness.base import prerequisites
from harness.base.errors import SlobError
from harness.base.lines import DEFAULT_LINE
from harness.guest import programs
from harness.kernel import machines
from kernels import debian_source

ARCHES = [
    pytest.param(name, marks=pytest.mark.full if machines.load_arch(name).cross_compile else ())
    for name in machines.arch_names()
]


def strict(name):
    arch = machines.load_arch(name)
    compiler = f"{arch.cross_compile}gcc"
    prerequisites.require({compiler: arch.packages.get(compiler, "gcc")})
    return replace(arch, cflags=[*arch.cflags, "-Werror", "-Wl,--fatal-warnings"])


def run(program, *arguments, **options):
    command = [program, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@pytest.fixture
def other_tree(tmp_path):
    """An empty tree under the default line's name, which spares exporting the headers again."""
    linux = debian_source(DEFAULT_LINE)
    return replace(linux, tree=replace(linux.tree, path=tmp_path / linux.home.name / "linux"))


@pytest.mark.parametrize("name", ARCHES)
def test_every_program_compiles_without_a_warning(linux, name):
    arch = strict(name)
    for program in programs.SOURCES:
        binary = programs.compiled(program, linux, arch).read_bytes()
        assert binary.startswith(b"\x7fELF" if arch.mmu else b"bFLT")


def test_a_program_gets_its_arguments_and_returns_its_status(linux):
    load = programs.compiled("load", linux, strict("x86_64"))
    assert run(load, "exit").returncode == 0
    refused = run(load, "nothing")
    assert refused.returncode == 1
    assert refused.stderr.startswith("usage: ")


def test_a_failed_call_is_named_with_its_errno(linux, tmp_path):
    load = programs.compiled("load", linux, strict("x86_64"))
    # A function of nolibc: the pipe that a lingering child writes to is not open.
    assert run(load, "linger").stderr == "write failed with errno 9\n"
    # A system call that nolibc lacks: nothing can be made in a deleted folder.
    (gone := tmp_path / "gone").mkdir()
    script = 'rmdir "$PWD" && exec "$0" files'
    assert run("sh", "-c", script, load, cwd=gone).stderr == "mkdirat failed with errno 2\n"


def test_another_nolibc_is_not_served_from_the_cache(other_tree):
    linux, nolibc = debian_source(DEFAULT_LINE), other_tree.tree.path / programs.NOLIBC
    programs.compiled("watch", linux, strict("x86_64"))
    shutil.copytree(linux.tree.path / programs.NOLIBC, nolibc)
    with (nolibc / "nolibc.h").open("a") as header:
        header.write("#error this is the other nolibc\n")
    with pytest.raises(SlobError, match="this is the other nolibc"):
        programs.compiled("watch", other_tree, strict("x86_64"))


def test_a_tree_without_nolibc_is_refused(other_tree):
    with pytest.raises(SlobError, match="lacks tools/include/nolibc"):
        programs.compiled("watch", other_tree, strict("x86_64"))


@pytest.mark.full
def test_a_flat_program_may_hold_no_initialised_pointer(linux, tmp_path, monkeypatch):
    file = tmp_path / "pointer.c"
    file.write_text('char *text = "text"; int main(void) { return *text; }\n')
    monkeypatch.setitem(programs.SOURCES, "pointer", (str(file),))
    with pytest.raises(SlobError, match="nothing relocates initialised pointers"):
        programs.compiled("pointer", linux, strict("riscv"))
