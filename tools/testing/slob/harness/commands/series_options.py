# SPDX-License-Identifier: GPL-2.0
"""The options that choose what the series holds, for apply and series."""

import argparse


def add_to(parser: argparse.ArgumentParser, default: str) -> None:
    """Sets `harness` to True, to False, or to None if neither option is given."""
    group = parser.add_argument_group(f"contents (default: {default})")
    add = group.add_mutually_exclusive_group().add_argument
    everything = "also scripts/slob, tools/testing/slob/ and CONFIG_SLAB_BENCH"
    add("--with-harness", dest="harness", action="store_const", const=True, help=everything)
    alone = "only the allocator, its docs and its KUnit tests"
    add("--without-harness", dest="harness", action="store_const", const=False, help=alone)
