# SPDX-License-Identifier: GPL-2.0
"""KUnit and the kernel's own test_meminit, in real kernels."""

import pytest

from harness.base.lines import DEFAULT_LINE
from kernels import GUESTS, SMALLEST, TESTED_LINES, USUAL, named

BOOT_OPTIONS = [
    "",
    "init_on_free=1",
    pytest.param("init_on_alloc=1", marks=pytest.mark.full),
    pytest.param("slab_nomerge", marks=pytest.mark.full),
]


@pytest.mark.parametrize("options", BOOT_OPTIONS)
@pytest.mark.parametrize("guest", named(*GUESTS))
def test_kunit(guest, options, tmp_path):
    guest.check_kunit(tmp_path, options)


@pytest.mark.full
def test_kunit_without_a_budget(tmp_path):
    GUESTS[USUAL].check_kunit(tmp_path, "slob_percpu_kb=0")


@pytest.mark.other_lines
@pytest.mark.parametrize("line", [line for line in TESTED_LINES if line != DEFAULT_LINE])
def test_kunit_on_the_smallest_kernel_of_another_line(line, tmp_path):
    GUESTS[SMALLEST[line]].check_kunit(tmp_path, "")
