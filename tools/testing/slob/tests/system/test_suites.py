# SPDX-License-Identifier: GPL-2.0
"""Tests that others wrote. Whatever passes on SLUB has to pass here, on the same config."""

import pytest

from harness.kernel.machines import Node
from kernels import GUESTS, Guest
from suites import (
    check_beside_slub,
    kasan,
    kfence,
    kmem,
    maple_tree,
    rcuscale,
    stress_ng,
    xarray,
)

pytestmark = pytest.mark.full

SUITES = {
    "6.12-rt": (kfence, kmem, stress_ng, rcuscale),
    "6.12-kasan": (kasan, kmem, stress_ng),
    "6.1-kasan": (kasan, kfence, kmem),
    "7.3-rt": (kfence,),
    "7.3-kasan": (kasan,),
}
# Without lockdep, which makes these suites too slow to emulate.
TREES = "smp faults stress trees lean twin"


@pytest.mark.parametrize(
    ("guest", "suite"),
    [
        pytest.param(GUESTS[name], suite, id=f"{name}-{suite.__name__}")
        for name, suites in SUITES.items()
        for suite in suites
    ],
)
def test_all_that_slub_passes(guest, suite, tmp_path):
    check_beside_slub(suite, guest, tmp_path)


@pytest.mark.parametrize("suite", [xarray, maple_tree])
@pytest.mark.parametrize("line", ["6.12", "7.3"])
def test_tree_suites(line, suite, tmp_path):
    check_beside_slub(suite, Guest(line, "x86_64", TREES, (Node(2, 512),)), tmp_path)
