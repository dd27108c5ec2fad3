# SPDX-License-Identifier: GPL-2.0
"""On every line the allocator and its suites compile, pass sparse and leave no symbol missing."""

import re
from dataclasses import replace
from functools import cache

import pytest

from building import compile_ours, enabled, missing_symbols
from harness.base.lines import SUPPORTED_LINES
from harness.base.paths import ROOT
from harness.base.progress import step
from harness.kernel import build
from kernels import GUESTS, SMALLEST, USUAL

HARDENING = "SLAB_FREELIST_HARDENED SLAB_FREELIST_RANDOM"
# Line -> guest -> options to add. The first of each has shared pages, and the second has none.
CONFIGS = {
    "6.12": {"6.12-rt": "", "6.12-kasan": f"{HARDENING} SLOB_USAGE"},
    "6.1": {"6.1-i386": "SLOB_RECORD", "6.1-kasan": ""},
}
# A later boot of these reuses the objects. Only --full compiles the suites for the others.
WITH_SUITES = {USUAL, *SMALLEST.values()}
EVERY_CONFIG = [each for line in SUPPORTED_LINES for each in CONFIGS[line].items()]


@cache
def compiled(name, options):
    """The allocator's objects, the complaints about our files, and the missing symbols."""
    guest = replace(GUESTS[name], extra_options=GUESTS[name].extra_options + enabled(options))
    with build.workspace(guest.recipe) as space, step(f"compiling our files for {name}"):
        objects, output = compile_ours(space, "C=2")
        suites = []
        if name in WITH_SUITES:
            output += space.make("mm/slob_kunit/")
            suites = ["--whole-archive", "mm/slob_kunit/built-in.a"]
        missing = missing_symbols(space, [*objects, *suites])
    # The kernel skips a sparse that it finds too old, and says so.
    assert "not up to date" not in output
    return objects, re.findall(r".*\bmm/slob.*", output), missing


@pytest.mark.parametrize(("name", "options"), EVERY_CONFIG, ids=dict(EVERY_CONFIG))
def test_gcc_sparse_and_the_linker_find_nothing(name, options):
    _, complaints, missing = compiled(name, options)
    assert complaints == []
    assert missing == set()


def test_every_file_is_in_one_of_the_configs():
    files = [ROOT / "mm/slob.c", *(ROOT / "mm/slob").rglob("*.c")]
    objects = {each for config in EVERY_CONFIG for each in compiled(*config)[0]}
    assert objects == {str(file.relative_to(ROOT).with_suffix(".o")) for file in files}
