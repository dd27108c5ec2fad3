# SPDX-License-Identifier: GPL-2.0
"""Where the project's own files are."""

from pathlib import Path

from .errors import SlobError

TOOLS = Path(__file__).resolve().parents[1]
ROOT = TOOLS.parents[2]


def inside_kernel_tree() -> bool:
    """True if this is the copy that the series installed."""
    return (ROOT / "Kbuild").exists()


def require_checkout(action: str) -> None:
    if inside_kernel_tree():
        raise SlobError(f"{action} needs the project's checkout, not the copy in a kernel tree")
