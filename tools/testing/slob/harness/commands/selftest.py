# SPDX-License-Identifier: GPL-2.0
"""Setting up the test tools and running pytest, which drives every check."""

import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Literal

from ..base import process, python_packages
from ..base.errors import SlobError
from ..base.paths import TOOLS
from ..base.progress import say

Scope = Literal["usual", "other-lines", "full"]

# What the tests boot without --full.
ARCHES = ("i386", "x86_64")
SOAK_MINUTES = 2
MAX_SOAK_MINUTES = 7 * 24 * 60
TESTS_AT_ONCE = 2
NO_TESTS_SELECTED = 5  # pytest's exit status

MARKS: dict[Scope, str] = {
    "usual": "not full and not other_lines",
    "other-lines": "other_lines and not full",
    "full": "",
}
# The quickest first. A stage that fails ends the run.
STAGES = {
    "the linters": ["tests/test_lint.py"],
    "the tests that boot nothing": [
        "tests",
        "--ignore=tests/test_lint.py",
        "--ignore=tests/system",
    ],
    "the tests that boot a kernel": ["tests/system"],
}


def _cpu_minutes() -> float:
    times = os.times()
    return (times.children_user + times.children_system) / 60


def run(scope: Scope, only: str | None, soak_minutes: int | None) -> int:
    # The tests start the harness hundreds of times, and compiling it is most of a start.
    with tempfile.TemporaryDirectory(prefix="slob-bytecode-") as bytecode:
        return _run_stages(scope, only, soak_minutes, bytecode)


def _run_stages(scope: Scope, only: str | None, soak_minutes: int | None, bytecode: str) -> int:
    requirements = TOOLS / "tests/requirements.txt"
    tools = python_packages.environment("python", requirements, "the Python test tools") / "bin"
    env = {**os.environ, "PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
    env["PATH"] = f"{tools}{os.pathsep}{env.get('PATH', os.defpath)}"
    # A file's tests stay on one worker, since they may share a boot.
    command: list[str | Path] = [tools / "pytest", f"-n{TESTS_AT_ONCE}", "--dist=loadfile"]
    command += ["-m", MARKS[scope]]
    command += ["-k", only] if only else []
    command += [f"--soak={soak_minutes}"] if soak_minutes else []

    def selects_tests(places: list[str]) -> bool:
        status, _ = process.attempt([*command, "--collect-only", *places], TOOLS, env)
        return status != NO_TESTS_SELECTED

    stages = {name: places for name, places in STAGES.items() if selects_tests(places)}
    if not stages:
        raise SlobError("no test is selected")
    for name, places in stages.items():
        started, cpu_before = time.monotonic(), _cpu_minutes()
        with process.started([*command, *places], sys.stdout.fileno(), TOOLS, env) as pytest:
            status = pytest.wait()
        minutes, cpu_minutes = (time.monotonic() - started) / 60, _cpu_minutes() - cpu_before
        say(f"{name} took {minutes:.1f} minutes, and {cpu_minutes:.1f} CPU-minutes")
        if status:
            return status
    return 0
