# SPDX-License-Identifier: GPL-2.0
"""Fetching Debian packages as an ordinary user. The host's package state is not touched."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from ..base import process, store
from ..base.errors import SlobError
from ..base.progress import say, step

# Read after the host's settings, whose hooks would act on the host's own state.
PRIVATE_SETTINGS = """\
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Architectures;
APT::Architecture "{arch}";
APT::Architectures {{ "{arch}"; }};
APT::Sandbox::User "root";
Acquire::Languages "none";
Acquire::Retries "3";
Debug::NoLocking "true";
Dir::State "{state}";
Dir::State::status "{state}/status";
Dir::State::lists "{state}/lists";
Dir::Cache "{state}";
Dir::Cache::archives "{state}/archives";
Dir::Cache::pkgcache "";
Dir::Cache::srcpkgcache "";
"""
OWN_SOURCES = """\
Dir::Etc::sourcelist "{state}/sources.list";
Dir::Etc::sourceparts "-";
"""
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
# A suite of Debian 12 -> those on the same mirror that carry our kernel lines.
SIBLING_SUITES = {
    "bookworm": ("bookworm", "bookworm-backports", "trixie", "trixie-backports"),
    "bookworm-security": ("bookworm-security", "trixie-security"),
}


@dataclass(frozen=True)
class Offer:
    package: str
    version: str
    built: bool  # a source package outlasts the binary ones that it built


def _sibling_sources() -> str:
    with _apt("amd64", all_suites=False) as (options, _):
        form = ["--format", "$(CODENAME) $(REPO_URI)", "Origin: Debian"]
        listed = process.run(["apt-get", *options, "indextargets", *form]).splitlines()
    known = (line.split() for line in listed if line.partition(" ")[0] in SIBLING_SUITES)
    if not (mirrors := dict(known)):
        raise SlobError("this release of Linux needs Debian 12 among apt's sources")
    return "".join(
        f"{kind} [signed-by={KEYRING} target={target}] {uri} {sibling} main\n"
        for kind, target in (("deb", "Packages"), ("deb-src", "Sources"))
        for suite, uri in mirrors.items()
        for sibling in SIBLING_SUITES[suite]
    )


@contextmanager
def _apt(arch: str, all_suites: bool) -> Iterator[tuple[list[str | Path], Path]]:
    """The options for apt's programs, with fresh lists, and the folder for downloads."""
    state = store.directory("apt", f"{arch}-all-suites" if all_suites else arch)
    for folder in ("lists", "archives"):
        (state / folder / "partial").mkdir(parents=True, exist_ok=True)
    options: list[str | Path] = ["-q", "-c", state / "apt.conf"]
    settings = PRIVATE_SETTINGS + (OWN_SOURCES if all_suites else "")

    with store.locked(state):
        (state / "status").touch()
        (state / "apt.conf").write_text(settings.format(arch=arch, state=state))
        process.run(["apt-get", *options, "clean"])
        if all_suites:
            (state / "sources.list").write_text(_sibling_sources())
            # A mirror may lack some of them, and the rest still serve.
            status, output = process.attempt(["apt-get", *options, "update"])
            if status:
                say(f"some of Debian's suites are left out:\n{process.tail(output)}")
        else:
            process.run(["apt-get", *options, "update"])
        yield options, state / "archives"


def unpack(
    packages: list[str], arch: str, into: Path, dependencies: bool, all_suites: bool = False
) -> None:
    """Unpack `packages` for the Debian architecture `arch` into one folder."""
    label = f"downloading {', '.join(packages)} ({arch})"
    with step(label), _apt(arch, all_suites) as (options, archives):
        if dependencies:
            only_fetch = ["-y", "--download-only", "--no-install-recommends"]
            process.run(["apt-get", *options, "install", *only_fetch, *packages])
        else:
            process.run(["apt-get", *options, "download", *packages], cwd=archives)
        fetched = sorted(archives.glob("*.deb"))
        if not fetched:
            raise SlobError(f"apt-get did not put {', '.join(packages)} into {archives}")
        for archive in fetched:
            process.run(["dpkg-deb", "-x", archive, into])
            archive.unlink()


def fetch_source(offer: Offer, part: Literal["tar", "diff"], to: Path) -> bool:
    """Download the upstream tarball or the debian/ folder. Returns whether the mirror has it."""
    wanted = f"{offer.package}={offer.version}"
    with (
        step(f"downloading {wanted}"),
        _apt("amd64", all_suites=True) as (options, _),
        # apt leaves the part of a file that it got.
        TemporaryDirectory(dir=to.parent) as folder,
    ):
        only = ["--download-only", f"--{part}-only", "--only-source", wanted]
        status, output = process.attempt(["apt-get", *options, "source", *only], cwd=Path(folder))
        if not status:
            next(Path(folder).glob("*.tar.xz")).rename(to)
        elif not re.search(r"\s404\s", output):
            raise SlobError(f"cannot download {wanted}:\n{process.tail(output)}")
    return not status


def offers(package: str) -> list[Offer]:
    """Its versions in the sibling suites, and those of the source packages that build it."""
    with step(f"asking Debian for {package}"), _apt("amd64", all_suites=True) as (options, _):
        listing = process.run(["apt-cache", *options, "madison", package])
    rows = re.findall(r"(\S+) +\| +(\S+) +\|.* (Packages|Sources)$", listing, re.MULTILINE)
    return [Offer(name, version, built=kind == "Packages") for name, version, kind in rows]
