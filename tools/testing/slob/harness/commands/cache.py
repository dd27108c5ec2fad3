# SPDX-License-Identifier: GPL-2.0
"""Show the size of the cache of downloads and builds, or prune it."""

import argparse
import fcntl
import re
import shutil
from pathlib import Path

from ..base import process, store
from ..base.errors import SlobError
from ..base.printable import printable
from ..base.progress import say

# Only what we name goes, since SLOB_CACHE may be a folder that holds other files too.
ENTRY = "[0-9a-f]" * 16
REBUILT = (f"kernels/{ENTRY}", f"sources/{ENTRY}", "ccache")


def add_options(parser: argparse.ArgumentParser) -> None:
    what = "remove the built kernels, ccache and the unpacked sources, and keep the downloads"
    parser.add_argument("--prune", action="store_true", help=what)


def _prune(root: Path) -> None:
    try:
        fcntl.flock(store.claim(root), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise SlobError(f"another run is using {root}; prune it when that has ended") from None
    for pattern in REBUILT:
        for leftover in list(root.glob(f"{pattern}.partial")):
            shutil.rmtree(leftover)
        # Renamed first, so that an interruption leaves nothing that passes for whole.
        for entry in [path for path in root.glob(pattern) if not path.is_symlink()]:
            shutil.rmtree(entry.rename(f"{entry}.partial"))


def run(args: argparse.Namespace) -> int:
    root = store.directory()
    if args.prune:
        _prune(root)
    folders = sorted(path for path in root.iterdir() if path.is_dir())
    # du counts a file with several links once, and the patched trees consist of such files.
    status, output = process.attempt(["du", "-smc0", *folders]) if folders else (0, "0\ttotal\0")
    rows = re.findall(r"(\d+)\t([^\0]*)\0", output)
    if not rows:
        raise SlobError(f"du failed:\n{process.tail(output)}")
    if status:
        say("some files could not be read or have just gone, and are not counted")
    print(f"{'MB':>8}  in {root}")
    for megabytes, path in rows:
        print(f"{megabytes:>8}  {printable(Path(path).name)}")
    return 0
