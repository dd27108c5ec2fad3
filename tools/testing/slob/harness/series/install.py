# SPDX-License-Identifier: GPL-2.0
"""Installing the series in a tree, and taking it out again."""

import os

from ..base.errors import SlobError
from ..base.files import remove_leftovers, write_files
from .plan import plan_for
from .tree import Tree


def apply(tree: Tree, revert: bool, check: bool) -> str:
    """Install or remove the series, and return what to tell the user."""
    plan = plan_for(tree)
    goal = plan.original if revert else plan.patched
    changes = {name: content for name, content in goal.items() if content != plan.current[name]}
    where = f"{tree.path} (Linux {tree.version})"

    if not check:
        remove_leftovers(tree.path, goal)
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
