# SPDX-License-Identifier: GPL-2.0
"""The cache of sources, packages and builds, outside the checkout."""

import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from .errors import SlobError
from .progress import say


def root() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "slob"
    try:
        path = Path(os.environ.get("SLOB_CACHE") or default).expanduser().resolve()
    except RuntimeError:
        raise SlobError("you have no home folder for the cache; set SLOB_CACHE") from None
    if not re.fullmatch(r"[\w/.+@-]+", str(path)):
        raise SlobError(f"Kbuild cannot work in {path}; set SLOB_CACHE to a plain path")
    return path


@cache
def claim(cache_root: Path) -> int:
    """A shared lock, held until this process ends. Pruning has to have it alone."""
    # Read-only, since a run under sudo may have made the file.
    lock = os.open(cache_root / "in-use.lock", os.O_RDONLY | os.O_CREAT, 0o666)
    fcntl.flock(lock, fcntl.LOCK_SH)
    return lock


def directory(*parts: str) -> Path:
    root().mkdir(parents=True, exist_ok=True)
    claim(root())
    path = root().joinpath(*parts)
    path.mkdir(parents=True, exist_ok=True)
    return path


def digest(*parts: str | bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs of scripts/slob away from `path`."""
    with path.with_name(path.name + ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another run that is using {path}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def entry(path: Path, fill: Callable[[Path], None]) -> Path:
    """Return the folder `path`, made by `fill` if need be. It exists whole or not at all."""
    if path.exists():
        return path
    partial = path.with_name(path.name + ".partial")
    with locked(partial):
        if not path.exists():
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                fill(partial)
                partial.rename(path)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return path
