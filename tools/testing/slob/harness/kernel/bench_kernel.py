# SPDX-License-Identifier: GPL-2.0
"""A kernel with a benchmark linked in, which the footprint figures never come from."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from ..base import store
from ..base.paths import ROOT
from . import build
from .build import Recipe

SOURCE = ROOT / "mm/slab_bench.c"


@dataclass(frozen=True)
class BenchKernel:
    image: Path
    vmlinux: Path


def linked(recipe: Recipe, source: Path = SOURCE) -> BenchKernel:
    """A rival's tree has no CONFIG_SLAB_BENCH, so every kernel gets the file from outside."""

    def link(into: Path) -> None:
        with build.workspace(recipe) as space:
            copy = space.objects / "bench" / source.name
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(source, copy)
            # The top Makefile links whatever this list names, and finds its source here too.
            addition = f"drivers-m=bench/{source.stem}.o"
            image = Path(recipe.arch.image)
            space.make_image(f"linking the benchmark into {recipe}", addition)
            shutil.copy(space.objects / image, into / "image")
            shutil.copy(space.objects / "vmlinux", into)

    key = store.digest(build.kernel(recipe).folder.name, source.read_bytes())
    folder = store.entry(store.directory("kernels") / key, link)
    return BenchKernel(folder / "image", folder / "vmlinux")
