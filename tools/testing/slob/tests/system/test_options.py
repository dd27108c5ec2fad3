# SPDX-License-Identifier: GPL-2.0
"""Each option that needs the allocator's help is seen at work."""

import re
from functools import cache

import pytest

import checks
from harness.guest import console
from harness.results import slabinfo
from kernels import GUESTS, named

# As in guest/modules/slab_probe.c.
HELD_SIZE = 2000
SAMPLES = 4096
HELD = 4000
HELD_BYTES = HELD * HELD_SIZE
EVERY_KERNEL = named("6.12-rt", "6.12-rt-hardened", "6.12-kasan", "6.1-kasan")


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    @cache
    def boot(guest):
        folder, cmdline = tmp_path_factory.mktemp("options"), "slub_debug=U,probe-dump"
        return checks.run(
            guest, folder, "options", modules=["slab_probe"], cmdline=cmdline, HELD=HELD
        )

    return boot


def live_objects(boot, pattern):
    caches = slabinfo.caches(boot.report()["slabinfo"])
    return {c["name"] for c in caches if re.match(pattern, c["name"]) and c["active_objects"]}


@pytest.mark.parametrize("guest", EVERY_KERNEL)
def test_a_cgroup_is_charged_and_uncharged(guest, probed):
    def charged(moment):
        report = probed(guest).report()
        stat = re.search(r"^slab_unreclaimable (\d+)", report[f"{moment} memory.stat"], re.M)
        return int(stat[1]), int(report[f"{moment} memory.current"])

    assert charged("before") == (0, 0)
    # Charges are batched, and KASAN's red zones are charged too.
    assert all(0.95 * HELD_BYTES < size < 1.25 * HELD_BYTES for size in charged("held"))
    assert all(size < 0.1 * HELD_BYTES for size in charged("released"))


@pytest.mark.parametrize("guest", EVERY_KERNEL)
def test_failslab_fails_every_kind_of_call(guest, probed):
    reports = console.provoked(probed(guest).console())
    # The kernel may log something else at any time, such as a slow timer interrupt.
    assert "slab_probe: kmalloc 1, cache 1, bulk 2\n" in reports["spared"]
    assert "slab_probe: kmalloc 0, cache 0, bulk 0\n" in reports["failed"]
    for report in (reports["spared"], reports["failed"]):
        assert not console.FAULT.search(report)
        assert not re.search("SLOB|FAULT_INJECTION|provoked status", report)


@pytest.mark.parametrize("guest", EVERY_KERNEL)
def test_mem_dump_obj_names_the_cache_the_object_and_its_user(guest, probed):
    report = console.provoked(probed(guest).console())["dump"]
    # The line is printed in pieces, and another message can come between any two.
    assert re.search(
        r"(?s)object (\w+):.* slab probe-dump\s.*start \1\s.*pointer offset 5\b", report
    )
    assert "probe_dumps" in report


@pytest.mark.parametrize("guest", EVERY_KERNEL)
def test_new_objects_come_in_order_unless_the_freelist_is_random(guest, probed):
    report = console.provoked(probed(guest).console())["order"]
    rising, steps = map(int, re.search(r"(\d+) of (\d+) rising", report).groups())
    assert steps > 0.9 * SAMPLES
    if "FREELIST_RANDOM" in guest.extra_options:
        # Half of the steps rise on average, and the standard deviation is under 1% of them.
        assert steps / 4 < rising < steps * 3 / 4
    else:
        # The slots of a slab are used from the top down.
        assert rising == 0


@pytest.mark.parametrize("guest", named("6.12-rt", "6.12-rt-hardened"))
def test_buckets_have_caches_of_their_own(guest, probed):
    assert "\nmsg_msg-64 " in probed(guest).report()["slabinfo"]
    # Every mount keeps a name that it copied from user space.
    assert live_objects(probed(guest), "memdup_user-")


@pytest.mark.parametrize("guest", named("6.12-kasan"))
def test_kmalloc_spreads_its_callers_over_random_caches(guest, probed):
    assert len(live_objects(probed(guest), r"kmalloc-rnd-\d+-64$")) >= 5


@pytest.mark.parametrize("guest", named("6.12-kasan"))
def test_allocinfo_counts_up_and_down(guest, probed):
    def counted(moment):
        rows = probed(guest).report()[f"{moment} allocinfo"]
        return tuple(map(int, re.search(r"(\d+) +(\d+) .* func:hold\b", rows).groups()))

    assert counted("before") == counted("released") == (0, 0)
    size, calls = counted("held")
    assert calls == HELD
    assert HELD_BYTES <= size < 1.25 * HELD_BYTES


def test_the_oom_killer_names_the_cache_that_holds_the_memory(tmp_path):
    boot = checks.run(GUESTS["6.12-rt"], tmp_path, "oom-report", modules=["slab_probe"])
    report = console.provoked(boot.console())["oom"]
    objects, size = map(int, boot.report()["slabinfo"].split()[1:4:2])
    used_kb = re.search(r"(?s)Unreclaimable slab info:.*?probe-held +(\d+)KB", report)[1]
    assert int(used_kb) == objects * size // 1024 > 0
    assert "Killed process" in report
    assert not console.BUG.search(report)
