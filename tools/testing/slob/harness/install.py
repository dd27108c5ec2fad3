# SPDX-License-Identifier: GPL-2.0
"""Changing the files of a tree: all of them or none."""

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .errors import SlobError
from .plan import Files, plan_for
from .tree import Tree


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


def apply(tree: Tree, revert: bool, check: bool) -> str:
    """Install or remove the series, and return what to tell the user."""
    plan = plan_for(tree)
    goal = plan.original if revert else plan.patched
    changes = {name: content for name, content in goal.items() if content != plan.current[name]}
    where = f"{tree.path} (Linux {tree.version})"

    if not check:
        # What a killed run left beside the files that it had finished.
        for name in goal:
            for suffix in ("new", "old"):
                _remove_if_present(_beside(tree.path / name, suffix))
    if not changes:
        return f"The series is {'not' if revert else 'already'} in {where}; nothing to do."
    verb = "removed from" if revert else "installed in"
    if check:
        for name in changes:
            folder = next(parent for parent in (tree.path / name).parents if parent.exists())
            if not os.access(folder, os.W_OK):
                raise SlobError(f"{folder} is not writable")
        return f"The series can be {verb} {where}: {len(changes)} files would change."

    write_files(tree.path, changes)
    hint = "" if revert else " Select it with CONFIG_SLOB_SEGREGATED=y."
    return f"The series is {verb} {where}: {len(changes)} files changed.{hint}"
