# SPDX-License-Identifier: GPL-2.0
"""Helpers that several test files share."""

import re
import subprocess
import sys

import pytest

from harness.base.paths import ROOT, TOOLS

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
SLOB = [sys.executable, ROOT / "scripts/slob"]
VERSION_1 = TOOLS / "tests/data/results-v1.json"


def only_in_full(*values, **options):
    """A test parameter that the usual run leaves out."""
    return pytest.param(*values, marks=pytest.mark.full, **options)


def slob(*arguments, **options):
    return subprocess.run([*SLOB, *arguments], capture_output=True, text=True, **options)


def refusal_of(done):
    """The message of a command that has to fail cleanly."""
    assert done.returncode in (1, 2), done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def refused(*arguments, **options):
    return refusal_of(slob(*arguments, timeout=60, **options))


def rows_of(table):
    return [re.split(r" {2,}", line.strip()) for line in table.splitlines()]


def shown_rows(results_file):
    return rows_of(slob("show", results_file, check=True).stdout)


def contents(root):
    """Every file with its mode and bytes, and every folder, without git's and quilt's own."""
    return {
        str(path.relative_to(root)): path.is_file() and (path.stat().st_mode, path.read_bytes())
        for path in root.rglob("*")
        if path.relative_to(root).parts[0] not in (".git", ".pc")
    }
