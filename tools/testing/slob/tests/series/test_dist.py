# SPDX-License-Identifier: GPL-2.0
"""scripts/slob dist."""

import subprocess
import tarfile

import pytest

from harness.base.paths import ROOT
from support import refused, slob


def test_the_tarball_rebuilds_itself_and_leaves_litter_out(tmp_path):
    first = tmp_path / slob("dist", cwd=tmp_path, check=True).stdout.strip()
    subprocess.run(["tar", "-xf", first], cwd=tmp_path, check=True)
    root = tmp_path / first.name.removesuffix(".tar.gz")
    for litter in ("mm/slob.c.orig", "mm/.slob.c.swp", "tools/slob-results/results.json", "notes"):
        (root / litter).parent.mkdir(exist_ok=True)
        (root / litter).touch()
    subprocess.run([root / "scripts/slob", "dist", "-o", tmp_path / "again"], check=True)
    assert (tmp_path / "again" / first.name).read_bytes() == first.read_bytes()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_the_tarball_holds_every_file_of_the_repository(tmp_path):
    slob("dist", "--version", "1.0", "-o", tmp_path / "out.tar.gz", check=True)
    with tarfile.open(tmp_path / "out.tar.gz") as archive:
        modes = {member.name: member.mode for member in archive}
    listing = subprocess.check_output(["git", "ls-files", "--stage"], cwd=ROOT, text=True)
    for mode, _, _, name in map(str.split, listing.splitlines()):
        assert modes[f"slob-1.0/{name}"] == int(mode, 8) & 0o777


def test_a_version_cannot_be_a_path(tmp_path):
    assert "--version" in refused("dist", "--version", "../1", cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []
