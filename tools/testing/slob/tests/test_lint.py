# SPDX-License-Identifier: GPL-2.0
"""The linters and mypy. sparse needs a configured kernel: see kbuild/test_compile.py."""

import pytest

from harness.base import process
from harness.base.paths import ROOT, TOOLS

ENTRY_POINT = ROOT / "scripts/slob"
RUFF = ["--no-cache", "--config", TOOLS / "pyproject.toml", TOOLS, ENTRY_POINT]
CHECKS = {
    "ruff": ["ruff", "check", *RUFF],
    "ruff-format": ["ruff", "format", "--diff", *RUFF],
    "mypy": ["mypy", "--strict", "--cache-dir=/dev/null", "harness", ENTRY_POINT],
    "import-linter": ["lint-imports", "--no-cache"],
    "shellcheck": ["shellcheck", ROOT / ".ci/run", *TOOLS.rglob("*.sh")],
}


@pytest.mark.parametrize("name", CHECKS)
def test_lint(name):
    status, output = process.attempt(CHECKS[name], cwd=TOOLS)
    assert status == 0, output


def test_checkpatch_accepts_our_c_files(linux):
    files = [file for top in ("include", "mm", "tools") for file in (ROOT / top).rglob("*.[ch]")]
    assert ROOT / "mm/slob.c" in files
    script = linux.tree.path / "scripts/checkpatch.pl"
    names = [file.relative_to(ROOT) for file in files]
    status, output = process.attempt(["perl", script, "--no-tree", "-q", "-f", *names], cwd=ROOT)
    assert status == 0, output
