# SPDX-License-Identifier: GPL-2.0
"""hackbench and procps, in real kernels."""

import re

import pytest

from harness.results import guest_output, slabinfo
from kernels import GUESTS, WITHOUT_SUITES, named


def guests(wanted):
    return named(*(name for name, guest in GUESTS.items() if wanted(guest)))


def is_ours_with_shell(guest):
    return guest.is_ours and guest.has_shell


@pytest.mark.parametrize("guest", guests(is_ours_with_shell))
def test_hackbench_draws_no_report(guest, tmp_path):
    settings = {"HACKBENCH_ARGUMENTS": "-g 1 -l 20", "SETTLE_SECONDS": "0"}
    boot = guest.boot(tmp_path, "load", "hackbench", ["hackbench"], settings, WITHOUT_SUITES)
    assert guest_output.hackbench_seconds(boot.report()) > 0
    assert ("after slabinfo" in boot.report()) == ("SLOB_SLABINFO" not in guest.extra_options)
    if guest.has("rt"):
        assert "PREEMPT_RT" in boot.console()
    if guest.has("lockdep"):
        assert "Lock dependency validator" in boot.console()


@pytest.mark.parametrize(
    "guest", guests(lambda g: is_ours_with_shell(g) and "SLABINFO" not in g.extra_options)
)
def test_procps_reads_slabinfo_and_nomerge_shows_more_caches(guest, tmp_path):
    def names(name, options):
        programs, cmdline = ["slabtop", "vmstat"], f"{WITHOUT_SUITES} {options}"
        report = guest.boot(tmp_path, name, "monitors", programs, cmdline=cmdline).report()
        caches = {cache["name"]: cache for cache in slabinfo.caches(report["slabinfo"])}
        assert len(caches) == len(report["slabinfo"].splitlines()) - 2
        size = caches["dentry"]["object_bytes"]
        assert re.search(rf"^dentry +\d+ +\d+ +{size} ", report["vmstat"], re.MULTILINE)
        assert re.search(r"K dentry\b", report["slabtop"])
        # Merging brings these with it.
        return {name for name in caches if not re.search("kmalloc-|slob-shared", name)}

    merged, apart = names("merged", ""), names("apart", "slub_nomerge")
    # KASAN forbids merging.
    assert merged == apart if guest.has("kasan") else merged < apart


@pytest.mark.full
def test_slab_debug_is_not_ignored_silently(tmp_path):
    boot = GUESTS["6.1-i386"].boot(tmp_path, "debug", cmdline=f"{WITHOUT_SUITES} slub_debug=FZ")
    assert "SLOB: slab_debug needs CONFIG_SLOB_DEBUG" in boot.console()
