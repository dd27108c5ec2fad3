# SPDX-License-Identifier: GPL-2.0
"""Fetching Debian packages as an ordinary user. The host's package state is not touched."""

from pathlib import Path

from . import cache, process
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
Dir::Cache "{state}";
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
        for archive in sorted(archives.glob("*.deb")):
            process.run(["dpkg-deb", "-x", archive, into])
            archive.unlink()
