# SPDX-License-Identifier: GPL-2.0
"""Setting up the test tools and running pytest, which drives every check."""

import os
import sys
from pathlib import Path

from ..base import process, python_packages
from ..base.paths import TOOLS

# What the tests boot without --full.
ARCHES = ("i386", "x86_64")
SOAK_MINUTES = 2
MAX_SOAK_MINUTES = 7 * 24 * 60


def run(full: bool, only: str | None, soak_minutes: int | None) -> int:
    requirements = TOOLS / "tests/requirements.txt"
    tools = python_packages.environment("python", requirements, "the Python test tools") / "bin"
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    env["PATH"] = f"{tools}{os.pathsep}{env.get('PATH', os.defpath)}"
    command: list[str | Path] = [tools / "pytest", TOOLS / "tests"]
    command += [] if full else ["-m", "not full"]
    command += ["-k", only] if only else []
    command += [f"--soak={soak_minutes}"] if soak_minutes else []
    with process.started(command, sys.stdout.fileno(), TOOLS, env) as pytest:
        return pytest.wait()
