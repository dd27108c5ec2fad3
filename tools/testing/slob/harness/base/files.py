# SPDX-License-Identifier: GPL-2.0
"""Changing several files: all of them or none."""

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .errors import SlobError

Files = dict[str, bytes | None]  # None: the file does not exist


@contextmanager
def _uninterrupted() -> Iterator[None]:
    stoppers = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, stoppers)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _beside(file: Path, suffix: str) -> Path:
    return file.with_name(f".{file.name}.slob-{suffix}")


def _make_parents(file: Path, undo: ExitStack) -> None:
    for folder in reversed(file.parents):
        if not folder.exists():
            folder.mkdir()
            undo.callback(folder.rmdir)


def _swap(file: Path, content: bytes | None, undo: ExitStack) -> None:
    """Replace by renaming, so that a tree that shares hard links is not changed too."""
    new, old = _beside(file, "new"), _beside(file, "old")
    existed = file.exists()
    _make_parents(file, undo)
    for scratch in (new, old):
        undo.callback(_remove_if_present, scratch)
    if existed:
        shutil.copy2(file, old)

    if content is None:
        file.unlink()
    else:
        new.write_bytes(content)
        if existed:
            shutil.copymode(file, new)
        new.replace(file)
    if existed:
        undo.callback(old.replace, file)
    else:
        undo.callback(file.unlink)


def _remove_if_present(file: Path) -> None:
    if os.path.lexists(file):
        file.unlink()


def write_files(root: Path, files: Files) -> None:
    # New files first and removals last: even after a power cut, a moved file
    # is in one of its two places, and running the command again finishes.
    order = sorted(files, key=lambda name: (files[name] is None, (root / name).exists()))
    with _uninterrupted():
        try:
            with ExitStack() as undo:
                for name in order:
                    _swap(root / name, files[name], undo)
                undo.pop_all()
        except OSError as error:
            raise SlobError(f"{root} is left as it was: {error}") from None

        for name in order:
            _remove_if_present(_beside(root / name, "old"))
            if files[name] is None:
                with suppress(OSError):
                    os.removedirs((root / name).parent)


def remove_leftovers(root: Path, files: Files) -> None:
    """Remove what a killed write_files() left beside the files that it had finished."""
    for name in files:
        for suffix in ("new", "old"):
            _remove_if_present(_beside(root / name, suffix))
