# SPDX-License-Identifier: GPL-2.0
"""Install the series in a kernel tree, all or nothing."""

import argparse
from pathlib import Path

from ..base import paths
from ..series import install
from ..series.tree import open_tree


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tree", type=Path, metavar="TREE", help="a Linux 6.12.y or 6.1.y source tree")
    add("--check", action="store_true", help="only say whether it would work")
    add("--revert", action="store_true", help="take the series out again")


def run(args: argparse.Namespace) -> int:
    paths.require_checkout("apply")
    print(install.apply(open_tree(args.tree), args.revert, args.check))
    return 0
