# SPDX-License-Identifier: GPL-2.0
"""The command line of scripts/slob."""

import argparse
import os
import signal
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from . import (
    allocators,
    compare,
    hackbench,
    install,
    loads,
    machines,
    paths,
    prerequisites,
    replay,
    results,
    selftest,
    series,
    source,
    table,
)
from .errors import SlobError
from .experiment import Experiment
from .progress import say
from .tree import SUPPORTED_LINES, open_tree

RESULTS_FOLDER = Path("slob-results")
DEFAULT_REPEATS = 5
SHELL_MEMORY_MB = 16


def _apply(args: argparse.Namespace) -> int:
    paths.require_checkout("apply")
    print(install.apply(open_tree(args.tree), args.revert, args.check))
    return 0


def _series(args: argparse.Namespace) -> int:
    paths.require_checkout("series")
    prerequisites.require(prerequisites.SERIES)
    for name in series.write_series(open_tree(args.tree), args.output, args.author, args.signoff):
        print(args.output / name)
    return 0


def _refuse_what_needs_an_mmu(args: argparse.Namespace) -> None:
    given = {
        "--hackbench": args.hackbench is not None,
        "--proposal": args.proposal,
        "--perf": args.perf,
        "--loads": args.loads != "none",
        "--least-ram": args.least_ram,
    }
    if refused := [option for option, present in given.items() if present]:
        raise SlobError(f"profile {args.profile} has no MMU, which {refused[0]} needs")


def _experiment(args: argparse.Namespace) -> Experiment:
    profile = machines.load_profile(args.profile)
    if not profile.arch.mmu:
        _refuse_what_needs_an_mmu(args)
    elif args.memory and args.memory < SHELL_MEMORY_MB:
        raise SlobError(f"profile {profile.name} needs --memory {SHELL_MEMORY_MB} or more")
    if profile.arch.cross_compile and args.accel == "kvm":
        raise SlobError(f"profile {profile.name} is emulated, and cannot use --accel kvm")
    default_load = hackbench.PROPOSAL if args.proposal else profile.hackbench
    return Experiment(
        profile=profile,
        cpus=args.cpus or profile.cpus,
        memory_mb=args.memory or profile.memory_mb,
        hackbench=hackbench.parse(default_load if args.hackbench is None else args.hackbench),
        repeats=args.repeats or (1 if args.proposal else DEFAULT_REPEATS),
        perf=args.perf or args.proposal,
        accelerator=args.accel,
        timeout=args.timeout,
        loads=tuple(loads.select(args.loads)),
        least_ram=args.least_ram,
        usage=args.usage,
    )


def _contestants(args: argparse.Namespace, line: str) -> list[allocators.Allocator]:
    profile = machines.load_profile(args.profile)
    if line not in profile.lines:
        raise SlobError(f"profile {profile.name} needs Linux {' or '.join(profile.lines)}")
    if args.rivals is None:
        return allocators.select(line, None)
    return allocators.select(line, [] if args.rivals == "none" else args.rivals.split(","))


def _output_folder(args: argparse.Namespace) -> Path:
    stamp = datetime.now().astimezone().strftime("%Y%m%d-%H%M%S")
    folder: Path = (args.output or RESULTS_FOLDER / f"{stamp}-{args.profile}").resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SlobError(f"{folder} exists and is not an empty folder; choose another --output")
    return folder


def _compare(args: argparse.Namespace) -> int:
    experiment = _experiment(args)
    folder = _output_folder(args)

    if args.tree or args.tarball or args.kernel:
        paths.require_checkout("comparing on another source")
    tree = paths.ROOT if paths.inside_kernel_tree() else args.tree
    line = open_tree(tree).line if tree else args.kernel or SUPPORTED_LINES[0]
    if not args.tarball:
        _contestants(args, line)  # refuse bad input before any download
    needs = {**prerequisites.BUILD, **experiment.profile.arch.packages}
    prerequisites.require(needs, args.install_packages)

    if tree:
        linux = source.from_tree(tree, skip={folder, RESULTS_FOLDER.resolve()})
    elif args.tarball:
        linux = source.from_tarball(args.tarball)
    else:
        linux = source.from_debian(line)
    contestants = _contestants(args, linux.tree.line)

    folder.mkdir(parents=True, exist_ok=True)
    measured = compare.compare(linux, contestants, experiment, folder)
    file = results.save(measured, folder)
    print(table.render(measured))
    say(f"\nResults and console logs: {file.parent}")
    return 0


def _replay(args: argparse.Namespace) -> int:
    paths.require_checkout("replay")
    profile, names = machines.load_profile(args.profile), loads.select(args.loads)
    folder = _output_folder(args)
    needs = {**prerequisites.BUILD, **profile.arch.packages}
    needs |= replay.PACKAGES_OF.get(profile.arch.name, {})
    prerequisites.require(needs, args.install_packages)

    linux = source.from_debian(args.kernel)
    folder.mkdir(parents=True, exist_ok=True)
    print(replay.record_and_replay(linux, profile, names, folder), end="")
    say(f"\nTraces: {folder}")
    return 0


def _show(args: argparse.Namespace) -> int:
    saved = results.load(args.results)
    try:
        print(table.render(saved))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise SlobError(f"{args.results} is damaged: {error!r}") from None
    return 0


def _test(args: argparse.Namespace) -> int:
    paths.require_checkout("test")
    needs = dict(prerequisites.TEST)
    for arch in selftest.FULL_ARCHES if args.full else selftest.ARCHES:
        needs |= machines.load_arch(arch).packages
    prerequisites.require(needs, args.install_packages)
    return selftest.run(args.full, args.only)


def _number(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low} and {high}")
        return int(text)

    return number


def _add_compare_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("kernel source").add_mutually_exclusive_group().add_argument
    add("--kernel", choices=SUPPORTED_LINES, help="Debian's source of this line (default: 6.12)")
    add("--tree", type=Path, help="your own source tree, which is left untouched")
    add("--tarball", metavar="FILE_OR_URL", help="a source tarball, such as kernel.org's")

    profiles = [machines.load_profile(name) for name in machines.profile_names()]
    summaries = "; ".join(f"{profile.name}: {profile.summary}" for profile in profiles)
    add = parser.add_argument_group("guest (the profile gives the defaults)").add_argument
    names = [profile.name for profile in profiles]
    add("--profile", choices=names, default="smp", help=f"{summaries} (default: smp)")
    add("--memory", type=_number(8, 65536), metavar="MB", help="RAM, 16 (nommu: 8) to 65536")
    add("--cpus", type=_number(1, 255), metavar="N", help="CPUs in the timed runs")
    add("--accel", choices=["auto", "kvm", "tcg"], default="auto", help="default: KVM if it works")

    group = parser.add_argument_group("measurement")
    add = group.add_mutually_exclusive_group().add_argument
    add("--hackbench", metavar="ARGS", help="its arguments, as in --hackbench='-g 2 -l 500'")
    add("--proposal", action="store_true", help=f"'{hackbench.PROPOSAL}' with --perf, 1 repeat")
    add = group.add_argument
    add("--perf", action="store_true", help="run hackbench under perf stat")
    some_loads = f"all, none (the default), or some of {', '.join(loads.NAMES)}"
    add("--loads", default="none", metavar="A,B", help=f"besides hackbench: {some_loads}")
    add("--least-ram", action="store_true", help="find the least RAM that runs a small hackbench")
    add("--usage", action="store_true", help="show where our memory goes, cache by cache")
    add("--repeats", type=_number(1, 100), metavar="N", help="boots per figure (default: 5)")
    rivals = ", ".join(name for name in allocators.BY_NAME if name != allocators.OURS)
    add("--rivals", metavar="A,B", help=f"none, or some of {rivals} (default: all that fit)")
    add("--timeout", type=_number(1, 10**7), metavar="SECONDS", help="for each boot")
    add("-o", "--output", type=Path, metavar="DIR", help=f"default: under {RESULTS_FOLDER}/")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="slob",
        description="Install, compare and test the SLOB allocator with segregated freelists.",
        epilog="Downloads and builds are cached in $SLOB_CACHE, or else ~/.cache/slob.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, action: Callable[[argparse.Namespace], int], summary: str
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(action=action)
        return sub

    add = command(
        "apply", _apply, "install the series in a kernel tree, all or nothing"
    ).add_argument
    add("tree", type=Path, metavar="TREE", help="a Linux 6.12.y or 6.1.y source tree")
    add("--check", action="store_true", help="only say whether it would work")
    add("--revert", action="store_true", help="take the series out again")

    add = command("series", _series, "write the series as patches for one kernel tree").add_argument
    add("--tree", type=Path, required=True, help="the tree to fit, which is left untouched")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--author", metavar="'NAME <ADDRESS>'", help="default: your git identity, or your login")
    add("--signoff", action="store_true", help="add the author's Signed-off-by")

    comparing = command("compare", _compare, "compare the allocators' memory and speed in QEMU")
    _add_compare_options(comparing)

    add = command("show", _show, "print the table of a saved comparison").add_argument
    add("results", type=Path, metavar="RESULTS", help="a results.json, or its folder")

    replaying = command("replay", _replay, "record allocations, and show what each mechanism saves")
    add = replaying.add_argument
    add("--kernel", choices=SUPPORTED_LINES, default=SUPPORTED_LINES[0], help="default: 6.12")
    add("--profile", choices=["smp", "i386", "defconfig"], default="smp", help="default: smp")
    add("--loads", default="all", metavar="A,B", help="as for compare (default: all)")
    add("-o", "--output", type=Path, metavar="DIR", help=f"default: under {RESULTS_FOLDER}/")

    testing = command("test", _test, "run the linters and the host, harness and kernel tests")
    testing.add_argument("--full", action="store_true", help="add the slower kernels")
    testing.add_argument("--only", metavar="WORDS", help="select tests by name, as pytest -k does")

    for sub in (comparing, replaying, testing):
        summary = "install missing Debian packages, with sudo unless you are root"
        sub.add_argument("--install-packages", action="store_true", help=summary)
    return parser


def main(arguments: list[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        status: int = args.action(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (SlobError, OSError) as error:
        say(f"slob: {error}")
        return 1
    except KeyboardInterrupt:
        say("slob: interrupted; the same command will resume from what is cached")
        return 128 + signal.SIGINT
