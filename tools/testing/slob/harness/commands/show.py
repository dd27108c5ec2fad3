# SPDX-License-Identifier: GPL-2.0
"""Print the table of a saved comparison."""

import argparse
from pathlib import Path

from ..report import table
from ..results import storage


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS", help="a results.json, or its folder")


def run(args: argparse.Namespace) -> int:
    saved = storage.load(args.results)
    with storage.blamed_on(args.results):
        print(table.render(saved))
    return 0
