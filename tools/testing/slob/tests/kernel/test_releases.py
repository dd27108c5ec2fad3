# SPDX-License-Identifier: GPL-2.0
"""The names of kernel releases."""

import argparse

import pytest

from harness.base.errors import SlobError
from harness.kernel import debian, releases


def test_a_point_release_is_looked_up_among_debians(monkeypatch):
    built = debian.Offer("linux-source-6.12", "6.12.95-1~bpo12+1", built=True)
    unbuilt = [debian.Offer("linux", each, built=False) for each in ("6.12.107-1", "6.12.95-1")]
    monkeypatch.setattr(debian, "offers", lambda _: [built, *unbuilt])
    assert releases.offer_of(releases.name("6.12.95")) == built
    assert releases.offer_of("6.12.107") == unbuilt[0]
    with pytest.raises(SlobError, match=r"6\.12\.10; it has 6\.12\.95, 6\.12\.107"):
        releases.offer_of("6.12.10")
    for name in ("6.6", "6.12.", "6.12.1/..", "6"):
        with pytest.raises(argparse.ArgumentTypeError):
            releases.name(name)
