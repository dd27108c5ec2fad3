# SPDX-License-Identifier: GPL-2.0
"""The loads besides hackbench. Their code is in guest/programs/."""

from pathlib import Path

from ..base.errors import SlobError

NAMES = ("files", "forks", "sockets", "churn")
# The one load of a guest without an MMU, which its init runs.
NOMMU = "small"
# The user's script travels in the environment, where Linux allows 128 kB for a string.
MAX_WORKLOAD_BYTES = 64 << 10
MEMORY_MB = 64
# The old SLOB searches its heap, and these loads make the heap large.
TIMEOUT = 1200


def select(text: str) -> list[str]:
    names = {"all": list(NAMES), "none": []}.get(text, text.split(","))
    for name in names:
        if name not in NAMES:
            raise SlobError(f"--loads: there is no load {name!r}; there are {', '.join(NAMES)}")
    return list(dict.fromkeys(names))


def read_workload(file: Path) -> str:
    with file.open("rb") as stream:
        data = stream.read(MAX_WORKLOAD_BYTES + 1)
    if len(data) > MAX_WORKLOAD_BYTES:
        raise SlobError(f"--workload: {file} is larger than {MAX_WORKLOAD_BYTES >> 10} kB")
    try:
        script = data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        script = ""
    if "\0" in script or not script.strip():
        raise SlobError(f"--workload: {file} is not a shell script in UTF-8")
    return script
