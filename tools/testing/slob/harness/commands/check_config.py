# SPDX-License-Identifier: GPL-2.0
"""Say whether a kernel config selects the allocator, and what in it reduces the gain."""

import argparse
from pathlib import Path

from ..base import config_file, decoding
from ..base.lines import SUPPORTED_LINES
from ..board import config_check


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    limit = f"at most {decoding.MAX_BYTES >> 20} MB"
    kinds = f"a .config, defconfig or fragment, also as .gz or .xz; {limit}"
    add("config", type=Path, metavar="CONFIG", help=kinds)
    add(
        "--kernel", choices=SUPPORTED_LINES, help="the line it is for (default: as its header says)"
    )


def run(args: argparse.Namespace) -> int:
    usable, report = config_check.check(config_file.load(args.config, args.kernel))
    print(report)
    return 0 if usable else 1
