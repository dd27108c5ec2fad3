# SPDX-License-Identifier: GPL-2.0
"""One row of the table: its title, and how to find its figure in a kernel's results."""

from collections.abc import Callable
from dataclasses import dataclass

from ..results.schema import KernelResults

Samples = Callable[[KernelResults], list[float]]


@dataclass(frozen=True)
class Row:
    title: str
    samples: Samples
    decimals: int = 0
    optional: bool = True  # left out if it was not measured, as in an older file


def once(read: Callable[[KernelResults], float | None]) -> Samples:
    return lambda kernel: [] if (value := read(kernel)) is None else [value]
