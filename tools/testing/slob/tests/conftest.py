# SPDX-License-Identifier: GPL-2.0
"""Fixtures that several test files share."""

import os
import shutil
import sys

import pytest

from harness.commands.selftest import SOAK_MINUTES
from kernels import USUAL_FOR_THE_DEFAULT_LINE, debian_source
from support import refused


def pytest_addoption(parser):
    parser.addoption("--soak", type=int, default=SOAK_MINUTES, metavar="MINUTES")


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    # pytest-xdist drops what its workers write to stdout. Their own reports may stay dropped.
    if hasattr(config, "workerinput"):
        sys.stdout = sys.stderr


@pytest.fixture(params=USUAL_FOR_THE_DEFAULT_LINE)
def linux(request):
    return debian_source(request.param)


@pytest.fixture
def tree(linux, tmp_path):
    """Those files of a real kernel that the series touches."""
    root = tmp_path / "my linux"
    for name in ["Makefile", "tools/testing/kunit/kunit.py", "scripts/config", *linux.series]:
        if (linux.tree.path / name).exists():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            # Some tarballs let the group write, a mode that git am would not keep.
            mode = (linux.tree.path / name).stat().st_mode & ~0o022
            shutil.copyfile(linux.tree.path / name, root / name).chmod(mode)
    return root


@pytest.fixture
def refusal(tmp_path):
    """The message of a command that has to fail before it downloads or writes anything."""

    def message(*arguments, file=b""):
        (tmp_path / "file").write_bytes(file)
        env = {**os.environ, "SLOB_CACHE": str(tmp_path / "cache")}
        text = refused(*arguments, cwd=tmp_path, env=env)
        assert [each.name for each in tmp_path.iterdir()] == ["file"]
        return text

    return message
