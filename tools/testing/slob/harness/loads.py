# SPDX-License-Identifier: GPL-2.0
"""The loads besides hackbench. Their code is in guest/programs/."""

from .errors import SlobError

NAMES = ("files", "forks", "sockets", "churn")
# The one load of a guest without an MMU, which its init runs.
NOMMU = "small"
MEMORY_MB = 64
# The old SLOB searches its heap, and these loads make the heap large.
TIMEOUT = 1200


def select(text: str) -> list[str]:
    names = {"all": list(NAMES), "none": []}.get(text, text.split(","))
    for name in names:
        if name not in NAMES:
            raise SlobError(f"--loads: there is no load {name!r}; there are {', '.join(NAMES)}")
    return list(dict.fromkeys(names))
