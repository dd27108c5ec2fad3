# SPDX-License-Identifier: GPL-2.0
"""Installing Python packages in the cache, so that the host's Python stays as it is."""

import sys
from pathlib import Path

from . import process, store
from .progress import step


def environment(folder: str, requirements: Path, what: str) -> Path:
    """A virtual environment with `requirements`, under `folder` in the cache."""
    home = store.directory(folder) / store.digest(requirements.read_bytes(), sys.version)
    # Its scripts name its path, so it cannot be made elsewhere and moved.
    ready = home / "ready"
    with store.locked(home):
        if not ready.exists():
            with step(f"installing {what} in the cache"):
                process.run([sys.executable, "-m", "venv", "--clear", home])
                process.run([home / "bin/pip", "install", "-q", "-r", requirements])
            ready.touch()
    return home
