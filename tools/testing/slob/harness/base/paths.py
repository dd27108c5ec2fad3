# SPDX-License-Identifier: GPL-2.0
"""Where the project's own files are."""

from pathlib import Path

from .errors import SlobError

TOOLS = Path(__file__).resolve().parents[2]
ROOT = TOOLS.parents[2]


def inside_kernel_tree() -> bool:
    """True if this is the copy that the series installed."""
    return (ROOT / "Kbuild").exists()


def is_litter(path: Path) -> bool:
    """What tools, editors and our own commands leave behind. `path` is relative to ROOT."""
    hidden = any(part.startswith(".") and part != ".kunitconfig" for part in path.parts[1:])
    made = any(part in ("__pycache__", "slob-results") for part in path.parts)
    return hidden or made or path.name.endswith(("~", ".orig", ".rej", ".tar.gz"))


def require_checkout(action: str) -> None:
    if inside_kernel_tree():
        raise SlobError(f"{action} needs the project's checkout, not the copy in a kernel tree")
