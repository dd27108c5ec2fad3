# SPDX-License-Identifier: GPL-2.0
"""Fetching Debian packages as an ordinary user. The host's package state is not touched."""

from pathlib import Path

from . import cache, process
from .errors import SlobError
from .progress import step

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


def unpack(packages: list[str], arch: str, into: Path, dependencies: bool) -> None:
    """Unpack `packages` for the Debian architecture `arch` into one folder."""
    state = cache.directory("apt", arch)
    archives = cache.directory("apt", arch, "archives")
    for folder in ("lists", "archives"):
        cache.directory("apt", arch, folder, "partial")
    apt: list[str | Path] = ["apt-get", "-q", "-c", state / "apt.conf"]

    with cache.locked(state), step(f"downloading {', '.join(packages)} ({arch})"):
        (state / "status").touch()
        (state / "apt.conf").write_text(PRIVATE_SETTINGS.format(arch=arch, state=state))
        process.run([*apt, "clean"])
        process.run([*apt, "update"])
        if dependencies:
            options = ["-y", "--download-only", "--no-install-recommends"]
            process.run([*apt, "install", *options, *packages])
        else:
            process.run([*apt, "download", *packages], cwd=archives)
        fetched = sorted(archives.glob("*.deb"))
        if not fetched:
            raise SlobError(f"apt-get did not put {', '.join(packages)} into {archives}")
        for archive in fetched:
            process.run(["dpkg-deb", "-x", archive, into])
            archive.unlink()
