# SPDX-License-Identifier: GPL-2.0
"""Debian's PREEMPT_RT config works with one line added."""

import re

import pytest

from debian_config import GUEST, shipped
from harness.base import kconfig
from harness.kernel import build
from harness.results import guest_output
from suites import check_beside_slub, kmem, stress_ng

pytestmark = pytest.mark.full

UNTOUCHED = re.compile(
    "SLAB|KMALLOC|KFENCE|CGROUP|MEMCG|CPUSET|PREEMPT_RT"
    "|HARDENED|FORTIFY|INIT_ON_|INIT_STACK|STACKPROTECTOR|RANDOMIZE|DATA_CORRUPTION"
)
SELECTED_BY_BTRFS = {"BLK_CGROUP_PUNT_BIO"}


def turned_on(config):
    return {name for name, value in config.items() if value == "y" and UNTOUCHED.search(name)}


def test_slab_hardening_and_cgroup_options_are_as_shipped():
    built, original = kconfig.parse(build.kernel(GUEST.recipe).config), shipped()
    assert built["SLOB_SEGREGATED"] == "y"
    assert turned_on(original) >= {"PREEMPT_RT", "MEMCG", "SLAB_FREELIST_HARDENED"}
    assert turned_on(built) - {"SLOB_SLABINFO"} == turned_on(original) - SELECTED_BY_BTRFS


def test_hackbench(tmp_path):
    settings = {"HACKBENCH_ARGUMENTS": "-g 2 -l 50"}
    boot = GUEST.boot(tmp_path, "load", "hackbench", ["hackbench"], settings)
    assert guest_output.hackbench_seconds(boot.report()) > 0
    assert "SLOB: segregated freelists" in boot.console()
    assert "PREEMPT_RT" in boot.console()


@pytest.mark.parametrize("suite", [kmem, stress_ng])
def test_suites_that_others_wrote(suite, tmp_path):
    check_beside_slub(suite, GUEST, tmp_path)
