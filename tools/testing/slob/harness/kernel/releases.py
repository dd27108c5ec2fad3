# SPDX-License-Identifier: GPL-2.0
"""The point releases of Linux that Debian offers as source."""

import argparse
import re

from ..base.errors import SlobError
from ..base.lines import SUPPORTED_LINES
from . import debian

# Debian's 6.1 with the PREEMPT_RT patches of its source package.
REALTIME_6_1 = "6.1-rt"


def line_of(release: str) -> str:
    return ".".join(release.removesuffix("-rt").split(".")[:2])


def name(text: str) -> str:
    """A line or a point release, as the type of an option."""
    if text == REALTIME_6_1:
        return text
    if not re.fullmatch(r"[0-9]+\.[0-9]+(\.[0-9]+)?", text) or line_of(text) not in SUPPORTED_LINES:
        lines = ", ".join(SUPPORTED_LINES)
        raise argparse.ArgumentTypeError(
            f"{text} is not {lines}, a point release or {REALTIME_6_1}"
        )
    return text


def offered(line: str) -> dict[str, debian.Offer]:
    """Point release -> its package, a binary one if there is one. Oldest first."""
    offers = sorted(debian.offers(f"linux-source-{line}"), key=lambda offer: offer.built)
    found = {match[0]: o for o in offers if (match := re.match(r"\d+\.\d+\.\d+", o.version))}
    return dict(sorted(found.items(), key=lambda item: int(item[0].split(".")[2])))


def offer_of(release: str) -> debian.Offer:
    offers = offered(line_of(release))
    if release not in offers:
        raise SlobError(
            f"Debian does not offer Linux {release}; it has {', '.join(offers) or 'none'}. "
            "For any other, use --tarball or --tree"
        )
    return offers[release]
