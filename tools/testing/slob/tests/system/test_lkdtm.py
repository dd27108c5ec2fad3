# SPDX-License-Identifier: GPL-2.0
"""LKDTM's heap and usercopy cases, on the kernels with a hardened freelist."""

import re

import pytest

import checks
from harness.guest import console
from kernels import named

TRAPPED = "Call Trace:"
REFUSED = "usercopy: Kernel memory (exposure|overwrite) attempt detected"
WIPED = "Memory correctly poisoned"
INITIALISED = "Memory appears initialized"
# Boot options -> case -> what the kernel has to print.
CASES = {
    "init_on_alloc=1": {
        "USERCOPY_SLAB_SIZE_TO": REFUSED,
        "USERCOPY_SLAB_SIZE_FROM": REFUSED,
        "USERCOPY_SLAB_WHITELIST_TO": REFUSED,
        "USERCOPY_SLAB_WHITELIST_FROM": REFUSED,
        "USERCOPY_STACK_FRAME_TO": REFUSED,
        "USERCOPY_STACK_FRAME_FROM": REFUSED,
        "USERCOPY_STACK_BEYOND": REFUSED,
        # Whatever the allocator, the guard page may stop this copy before any check does.
        "USERCOPY_VMALLOC": rf"{REFUSED}|Good, copy_to_user\(\) failed",
        "USERCOPY_FOLIO": REFUSED,
        "USERCOPY_KERNEL": REFUSED,
        "SLAB_INIT_ON_ALLOC": INITIALISED,
        "BUDDY_INIT_ON_ALLOC": INITIALISED,
        "VMALLOC_LINEAR_OVERFLOW": TRAPPED,
        "SLAB_FREE_CROSS": TRAPPED,
        "SLAB_FREE_PAGE": TRAPPED,
        # Last, since SLUB stops the task with a lock held.
        "SLAB_FREE_DOUBLE": TRAPPED,
    },
    "init_on_free=1 kfence.sample_interval=100": {
        "READ_AFTER_FREE": WIPED,
        "READ_BUDDY_AFTER_FREE": WIPED,
        "KFENCE_READ_AFTER_FREE": "BUG: KFENCE: use-after-free read",
    },
    "slub_debug=FZP": {
        "SLAB_LINEAR_OVERFLOW": TRAPPED,
        "WRITE_AFTER_FREE": TRAPPED,
        "SLAB_FREE_DOUBLE": TRAPPED,
    },
}
NEW_IN_6_12 = {"KFENCE_READ_AFTER_FREE"}


def missed(guest, options, folder):
    cases = {
        name: expected
        for name, expected in CASES[options].items()
        if guest.line == "6.12" or name not in NEW_IN_6_12
    }
    # KASAN reports only its first finding, unless it is asked for all.
    cmdline = f"{options} kasan_multi_shot" if guest.has("kasan") else options
    boot = checks.run(
        guest, folder, "lkdtm", modules=["lkdtm"], cmdline=cmdline, CASES=" ".join(cases)
    )
    reports = console.provoked(boot.console())
    print(f"\n{guest.allocator}: {len(reports)} cases")
    for name in cases:
        assert f"Performing direct entry {name}" in reports[name]
    return {name for name, expected in cases.items() if not re.search(expected, reports[name])}


@pytest.mark.parametrize("options", CASES)
@pytest.mark.parametrize("guest", named("6.12-rt-hardened", "6.1-kasan"))
def test_every_case_is_caught(guest, options, tmp_path):
    assert missed(guest, options, tmp_path) == set()


@pytest.mark.full
@pytest.mark.parametrize("options", CASES)
@pytest.mark.parametrize("guest", named("6.12-rt-hardened"))
def test_slub_catches_the_same(guest, options, tmp_path):
    assert missed(guest.twin, options, tmp_path) == set()


@pytest.mark.parametrize("guest", named("6.12-rt"))
def test_usercopy_is_checked_with_sharing_on(guest, tmp_path):
    cases = [name for name in CASES["init_on_alloc=1"] if name.startswith("USERCOPY_SLAB")]
    boot = checks.run(guest, tmp_path, "lkdtm", modules=["lkdtm"], CASES=" ".join(cases))
    reports = console.provoked(boot.console())
    for name in cases:
        # Each case makes a good copy first.
        assert re.search(f"(?s)attempting bad .*{REFUSED}", reports[name]), name
