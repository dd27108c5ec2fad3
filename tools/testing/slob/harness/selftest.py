# SPDX-License-Identifier: GPL-2.0
"""Setting up the test tools and running pytest, which drives every check."""

import os
import sys
from pathlib import Path

from . import cache, process
from .paths import TOOLS
from .progress import step

# What the tests boot.
ARCHES = ("i386", "x86_64")
FULL_ARCHES = (*ARCHES, "riscv")


def _python_tools() -> Path:
    """A virtual environment in the cache. Returns its bin folder."""
    requirements = TOOLS / "tests/requirements.txt"
    home = cache.directory("python") / cache.digest(requirements.read_bytes(), sys.version)
    # Its scripts name its path, so it cannot be made elsewhere and moved.
    ready = home / "ready"
    with cache.locked(home):
        if not ready.exists():
            with step("installing the Python test tools in the cache"):
                process.run([sys.executable, "-m", "venv", "--clear", home])
                process.run([home / "bin/pip", "install", "-q", "-r", requirements])
            ready.touch()
    return home / "bin"


def run(full: bool, only: str | None) -> int:
    tools = _python_tools()
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    env["PATH"] = f"{tools}{os.pathsep}{env.get('PATH', os.defpath)}"
    command: list[str | Path] = [tools / "pytest", TOOLS / "tests"]
    command += [] if full else ["-m", "not full"]
    command += ["-k", only] if only else []
    with process.started(command, sys.stdout.fileno(), TOOLS, env) as pytest:
        return pytest.wait()
