# SPDX-License-Identifier: GPL-2.0
"""The options that choose a kernel source and a guest, for compare and boot."""

import argparse
from pathlib import Path

from ..base import kconfig, paths, prerequisites
from ..base.errors import SlobError
from ..base.lines import DEFAULT_LINE, RT_SUFFIX, in_words
from ..base.progress import say
from ..kernel import allocators, machines, releases, source
from ..kernel.allocators import Allocator
from ..kernel.machines import Profile
from ..kernel.source import Source
from ..measure import user_config
from ..measure.experiment import Experiment
from ..measure.user_config import UserConfig
from ..series.tree import open_tree
from .options import RESULTS_FOLDER, number

SHELL_MEMORY_MB = 16
DEFAULT_PROFILE = "smp"


def add_to(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("kernel source").add_mutually_exclusive_group().add_argument
    kinds = in_words(["a line", "a point release", *releases.REALTIME], "or")
    debian = f"Debian's source of {kinds} (default: {DEFAULT_LINE})"
    add("--kernel", type=releases.name, metavar="RELEASE", help=debian)
    add("--tree", type=Path, help="your own source tree, which is left untouched")
    add("--tarball", metavar="FILE_OR_URL", help="a source tarball, such as kernel.org's")

    profiles = [machines.load_profile(name) for name in machines.profile_names()]
    summaries = "; ".join(f"{profile.name}: {profile.summary}" for profile in profiles)
    add = parser.add_argument_group("guest (the profile gives the defaults)").add_argument
    names = [profile.name for profile in profiles]
    summaries += f" (default: {DEFAULT_PROFILE})"
    add("--profile", choices=names, default=DEFAULT_PROFILE, help=summaries)
    add("--config", type=Path, metavar="FILE", help="your full config, or a fragment to add")
    add("--memory", type=number(8, 65536), metavar="MB", help="RAM, 16 (nommu: 8) to 65536")
    add("--cpus", type=number(1, 255), metavar="N", help="CPUs, unless instructions are counted")
    add("--accel", choices=["auto", "kvm", "tcg"], default="auto", help="default: KVM if it works")


def profile_and_config(
    args: argparse.Namespace, profile: Profile | None = None
) -> tuple[Profile, UserConfig | None]:
    profile = profile or machines.load_profile(args.profile)
    if profile.arch.mmu and args.memory and args.memory < SHELL_MEMORY_MB:
        raise SlobError(f"profile {profile.name} needs --memory {SHELL_MEMORY_MB} or more")
    if profile.arch.cross_compile and args.accel == "kvm":
        raise SlobError(f"profile {profile.name} is emulated, and cannot use --accel kvm")
    if not args.config:
        return profile, None
    config = user_config.load(args.config, profile)
    say("\n  ".join([f"changes to {args.config} for the guest:", *(config.changed or ["none"])]))
    return config.fitted(profile), config


def _contestants(
    experiment: Experiment, line: str, supports_rt: bool, rivals: list[str] | None
) -> list[Allocator]:
    profile = experiment.profile
    if not profile.lines:
        raise SlobError(f"no file in {paths.TOOLS / 'lines'} lists the profile {profile.name}")
    if line not in profile.lines and not (supports_rt and line + RT_SUFFIX in profile.lines):
        raise SlobError(f"profile {profile.name} needs Linux {in_words(profile.lines, 'or')}")
    return allocators.select(line, rivals, kconfig.parse(experiment.options))


def _own_tree(args: argparse.Namespace) -> Path | None:
    return paths.ROOT if paths.inside_kernel_tree() else args.tree


def expected_allocators(
    args: argparse.Namespace, experiment: Experiment, rivals: list[str] | None
) -> list[Allocator]:
    """Refuses bad input before any download. A tarball's line is not known until then."""
    if args.tree or args.tarball or args.kernel:
        paths.require_checkout("using another source")
    if tree := _own_tree(args):
        opened = open_tree(tree)
        return _contestants(experiment, opened.line, opened.supports_rt, rivals)
    if args.tarball:
        usual = allocators.select(DEFAULT_LINE, None)
        return usual if rivals is None else usual[: 1 + len(rivals)]
    release = args.kernel or DEFAULT_LINE
    patched = release in releases.REALTIME
    return _contestants(experiment, releases.line_of(release), patched, rivals)


def source_and_allocators(
    args: argparse.Namespace, experiment: Experiment, rivals: list[str] | None, output: Path
) -> tuple[Source, list[Allocator]]:
    expected_allocators(args, experiment, rivals)
    needs = {**prerequisites.BUILD, **experiment.profile.arch.packages}
    prerequisites.require(needs, args.install_packages)

    if tree := _own_tree(args):
        linux = source.from_tree(tree, skip={output, RESULTS_FOLDER.resolve()})
    elif args.tarball:
        linux = source.from_tarball(args.tarball)
    else:
        linux = source.from_debian(args.kernel or DEFAULT_LINE)
    return linux, _contestants(experiment, linux.tree.line, linux.tree.supports_rt, rivals)
