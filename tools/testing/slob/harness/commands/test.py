# SPDX-License-Identifier: GPL-2.0
"""Run the linters and the host, harness and kernel tests."""

import argparse

from ..base import paths, prerequisites
from ..base.errors import SlobError
from ..kernel import machines
from . import selftest
from .options import add_debian_mirror, add_install_packages


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--full", action="store_true", help="run every test, which takes hours")
    add("--other-lines", action="store_true", help="only boot KUnit on the other lines of CI")
    add = parser.add_argument
    add("--only", metavar="WORDS", help="select tests by name, as pytest -k does")
    add(
        "--soak",
        type=int,
        metavar="MINUTES",
        help=f"with --full: how long each soak lasts (default {selftest.SOAK_MINUTES})",
    )
    add_install_packages(parser)
    add_debian_mirror(parser)


def run(args: argparse.Namespace) -> int:
    paths.require_checkout("test")
    if args.soak is not None and not args.full:
        raise SlobError("--soak needs --full")
    if args.soak is not None and not 1 <= args.soak <= selftest.MAX_SOAK_MINUTES:
        raise SlobError(f"--soak takes from 1 to {selftest.MAX_SOAK_MINUTES} minutes")
    needs = dict(prerequisites.FULL_TEST if args.full else prerequisites.TEST)
    for arch in machines.arch_names() if args.full else selftest.ARCHES:
        needs |= machines.load_arch(arch).packages
    prerequisites.require(needs, args.install_packages)
    scope: selftest.Scope = "full" if args.full else "other-lines" if args.other_lines else "usual"
    return selftest.run(scope, args.only, args.soak)
