# SPDX-License-Identifier: GPL-2.0
"""What each patch makes of each file of one tree, worked out in memory.

A tree keeps no record of an installation. Its files say whether the series is
there, and whether with the harness, so it does not matter whether apply, git am
or quilt put it there.
"""

from contextlib import suppress
from dataclasses import dataclass

from ..base.errors import SlobError
from ..base.files import Files
from . import edits, patches
from .edits import Edit
from .patches import HARNESS, Patch
from .tree import Tree

OUR_MARKS = (b"SLOB_SEGREGATED", b"SEGREGATED FREELISTS", b"slob_options.h")
OTHER_RELEASE = (
    "It was changed, or it is from another release of the series: "
    "undo the change, or run --revert with that release"
)


@dataclass(frozen=True)
class Plan:
    current: Files  # as the tree has them: all that the series and its harness touch or probe
    original: Files  # without the series
    steps: list[tuple[Patch, Files]]  # after each patch
    symbols: list[str]  # the Kconfig symbols that those patches add

    @property
    def patched(self) -> Files:
        return self.steps[-1][1]


def _undone(path: str, content: bytes, changes: list[Edit]) -> bytes:
    for edit in reversed(changes):
        if edit.path == path:
            content = edit.undo(content)
    return content


def _without_edits(path: str, content: bytes | None, whole: list[Edit], bare: list[Edit]) -> bytes:
    """Undo the edits of the whole series, or those of the series without its harness, or none."""
    if content is None:
        raise SlobError(f"{path} is missing")
    with suppress(SlobError):
        return _undone(path, content, whole)
    with suppress(SlobError):
        undone = _undone(path, content, bare)
        # A symbol of the harness would be left behind by an edit that the user has changed.
        left_out = (
            name for each in patches.PATCHES if each.name == HARNESS for name in each.symbols
        )
        if not any(symbol.encode() in undone for symbol in left_out):
            return undone
    if any(mark in content for mark in OUR_MARKS):
        raise SlobError(f"{path} holds other edits than ours. {OTHER_RELEASE}")
    return content


def _without_series(
    current: Files,
    series: list[Patch],
    installed: list[dict[str, bytes]],
    whole: list[Edit],
    bare: list[Edit],
) -> Files:
    """`installed` has our files with the harness, and then without it."""
    original: Files = dict.fromkeys(current)
    for old, new in (patch.move for patch in series if patch.move):
        moved = current[new] or current[old]
        if moved is None or moved == installed[0][old]:
            raise SlobError(f"the kernel's own {old} is missing")
        original[old] = moved
    for path in installed[0]:
        if current[path] not in (None, original[path], *(ours.get(path) for ours in installed)):
            raise SlobError(f"{path} exists and differs from ours. {OTHER_RELEASE}")
    for path in {edit.path: None for edit in whole}:
        original[path] = _without_edits(path, current[path], whole, bare)
    return original


def _edits_of(series: list[Patch], fitting: list[Edit]) -> list[Edit]:
    every_edit = fitting + patches.maintainers_edits(series)
    return [edit for patch in series for edit in every_edit if edit.patch == patch.name]


def _plan(tree: Tree, harness: bool) -> Plan:
    series = patches.for_line(tree.line, harness=True)
    every_edit = edits.for_patches([patch.name for patch in series])
    if strays := {edit.patch for edit in every_edit} - {patch.name for patch in series}:
        raise SlobError(
            f"patches.toml gives {tree.line} no patch named {', '.join(sorted(strays))}"
        )
    conditions = dict.fromkeys(each for edit in every_edit for each in edit.conditions)
    answers = {each: each.holds(tree.read) for each in conditions}
    fitting = [edit for edit in every_edit if all(answers[each] for each in edit.conditions)]
    lean = patches.for_line(tree.line, harness=False)
    whole, bare = _edits_of(series, fitting), _edits_of(lean, fitting)
    with_harness, without_harness = list(patches.our_files(series)), list(patches.our_files(lean))
    added = with_harness[-1]
    moved = [path for patch in series for path in patch.move or ()]

    touched = {path: tree.read(path) for path in [*added, *moved, *(e.path for e in whole)]}
    probed = {condition.path: tree.read(condition.path) for condition in answers}
    current = probed | touched
    installed = [added, without_harness[-1]]
    files = original = probed | _without_series(touched, series, installed, whole, bare)
    chosen, changes = (series, whole) if harness else (lean, bare)
    steps = []
    for patch, ours in zip(chosen, with_harness if harness else without_harness, strict=True):
        files = dict(files)
        if patch.move:
            old, new = patch.move
            files[new], files[old] = files[old], None
        files.update(ours)
        for edit in changes:
            if edit.patch == patch.name:
                files[edit.path] = edit.apply(files[edit.path] or b"")
        steps.append((patch, files))
    for condition, answer in answers.items():
        if condition.holds(files.get) != answer:
            raise SlobError(f"the edits change whether {condition.path} has {condition.text}")
    return Plan(current, original, steps, [name for patch in chosen for name in patch.symbols])


def plan_for(tree: Tree, harness: bool = True) -> Plan:
    try:
        return _plan(tree, harness)
    except SlobError as error:
        raise SlobError(f"the series does not fit {tree.path}: {error}") from None
