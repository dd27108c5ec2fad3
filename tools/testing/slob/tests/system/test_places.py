# SPDX-License-Identifier: GPL-2.0
"""compare, started from each place where a user may have the project."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from building import kernel_of
from harness.base import process
from harness.kernel import machines
from support import GIT, slob

pytestmark = pytest.mark.full

COMPARE = ["compare", "--profile", "i386", "--rivals", "none", "--repeats", "1", "--accel", "tcg"]
COMPARE += ["--hackbench=-g 1 -l 1"]


def unpacked_tarball(folder):
    slob("dist", "--version", "1", "-o", folder, check=True)
    process.run(["tar", "-xf", "slob-1.tar.gz"], cwd=folder)
    return (folder / "slob-1").rename(folder / "my slob") / "scripts/slob"


def git_clone(folder):
    origin = unpacked_tarball(folder).parents[1]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "all"]):
        process.run([*GIT, *command], cwd=origin)
    process.run(["git", "clone", "-q", origin.as_uri(), folder / "clone"])
    shutil.rmtree(origin)
    return folder / "clone/scripts/slob"


def link_on_path(folder):
    (folder / "bin").mkdir()
    (folder / "bin/slob").symlink_to(os.path.relpath(unpacked_tarball(folder), folder / "bin"))
    return "slob"


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("place", [unpacked_tarball, git_clone, link_on_path])
def test_every_copy_boots_the_checkouts_kernel(place, whole, tmp_path):
    kernel_of(machines.load_profile("i386"))
    env = {**os.environ, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([place(tmp_path), *COMPARE], cwd=tmp_path, env=env, **pipes) as compare:
        output = ""
        for line in compare.stdout:
            output += line
            if line.startswith("building Linux") or (line.startswith("warming up") and not whole):
                compare.terminate()
    assert "cached: Linux" in output
    assert ("Slab after boot" if whole else "warming up") in output


def from_inside(tree, *arguments, **options):
    command = [sys.executable, "../../../scripts/slob", *arguments]
    return subprocess.run(
        command, cwd=tree / "tools/testing/slob", capture_output=True, text=True, **options
    )


@pytest.mark.parametrize("linux", ["6.12"], indirect=True)
def test_the_copy_in_a_kernel_tree_builds_that_tree(linux, tree, tmp_path):
    """Kbuild fails on these few files, so it has to get as far as its first use."""
    shutil.copy(linux.tree.path / "Kbuild", tree)
    shutil.copytree(linux.tree.path / "tools/include/nolibc", tree / "tools/include/nolibc")
    slob("apply", tree, check=True)
    cache = tmp_path / "cache"
    (cache / "downloads").mkdir(parents=True)
    for package in (linux.home.parents[1] / "downloads").glob("*-i386"):
        if package.name.startswith(("busybox", "rt-tests")):
            shutil.copytree(package, cache / "downloads" / package.name, symlinks=True)
    done = from_inside(tree, *COMPARE, env={**os.environ, "SLOB_CACHE": str(cache)})
    assert f"copying {tree} to the cache" in done.stderr
    assert f"exporting the x86 headers of {tree}" in done.stderr
    assert "needs the project's checkout" in from_inside(tree, "dist").stderr


@pytest.mark.parametrize("linux", ["6.12"], indirect=True)
def test_compare_runs_inside_a_patched_kernel_tree(linux, tmp_path):
    linux.link_copy(tmp_path)
    slob("apply", tmp_path, check=True)
    done = from_inside(tmp_path, *COMPARE)
    assert done.returncode == 0, done.stderr
    (saved,) = tmp_path.glob("tools/testing/slob/slob-results/*/results.json")
    assert json.loads(saved.read_text())["source"] == str(tmp_path)
