# SPDX-License-Identifier: GPL-2.0
"""The forms that the allocator's files have part way through the series."""

import re

import pytest

from harness.base.errors import SlobError
from harness.base.lines import DEFAULT_LINE
from harness.series import patches, stages


def earlier(text, path="mm/slob/x.h"):
    return stages.earlier_form(path, text.encode(), {"LATE", "LATER"}, {"mm/slob/late.h"}).decode()


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a\n#ifdef LATE\nb\n#else\nstub\n#endif /* LATE */\n", "a\nstub\n"),
        ("#ifndef LATE\nstub\n#else\nb\n#endif\n", "stub\n"),
        ("#ifdef LATE\n#ifdef NOW\na\n#else\nb\n#endif\n#endif\nc\n", "c\n"),
        (
            "#ifdef NOW\n#ifdef LATE\na\n#endif\n#else\nb\n#endif\n",
            "#ifdef NOW\n#else\nb\n#endif\n",
        ),
        ("#if defined(LATE) || \\\n\tdefined(NOW)\na\n#endif\n", "#if defined(NOW)\na\n#endif\n"),
        ("#if defined(LATE) || defined(LATER)\na\n#endif\nb\n", "b\n"),
        ("#if defined(NOW) && defined(LATE)\na\n#endif\nb\n", "b\n"),
        ("a\n\n#ifdef LATE\nb\n#endif\n\nc\n\n#ifdef LATE\nd\n#endif\n", "a\n\nc\n"),
        ('#include "late.h"\n#include "../slob/late.h"\n#include "a.h"\n', '#include "a.h"\n'),
        ("#ifdef LATELY\na\n#endif\n", "#ifdef LATELY\na\n#endif\n"),
    ],
)
def test_what_comes_later_is_left_out(text, left):
    assert earlier(text) == left


def test_a_makefile_loses_the_lines_of_later_options():
    text = "# if so\nobj-$(NOW) += a.o\nobj-$(LATE) += b.o\n"
    assert earlier(text, "mm/slob/Makefile") == "# if so\nobj-$(NOW) += a.o\n"


@pytest.mark.parametrize(
    "line",
    ["#if !defined(LATE)", "#if defined(LATE) && A || B", "#ifdef NOW\n#elif defined(LATE)"],
)
def test_a_conditional_that_cannot_be_settled_is_refused(line):
    with pytest.raises(SlobError, match="LATE"):
        earlier(f"{line}\n#endif\n")


def test_the_allocator_rules_out_an_option_until_its_patch():
    series = patches.for_line(DEFAULT_LINE, harness=False)
    after = dict(zip((patch.name for patch in series), patches.our_files(series), strict=True))

    def selection(patch):
        return after[patch][stages.KCONFIG].decode().split("\n\nconfig ")[1]

    assert "\tdepends on !NUMA\n" in selection("percpu")
    assert "!NUMA" not in selection("numa")


def test_the_makefile_names_exactly_the_files_that_each_patch_leaves():
    for files in list(patches.our_files(patches.for_line(DEFAULT_LINE, harness=False)))[1:]:
        objects = re.findall(r" (\S+)\.o\b", files["mm/slob/Makefile"].decode())
        sources = {name for name in files if re.fullmatch(r"mm/slob/.*\.c", name)}
        assert {f"mm/slob/{stem}.c" for stem in objects} == sources


def test_a_line_that_needs_the_newer_calls_cannot_select_the_allocator_before_them():
    series = patches.for_line("7.3", harness=False)
    after = dict(zip((patch.name for patch in series), patches.our_files(series), strict=True))
    assert b"\tdepends on BROKEN\n" in after["allocator"][stages.KCONFIG]
    assert b"BROKEN" not in after["calls"][stages.KCONFIG]


def test_a_line_without_the_newer_calls_gets_none_of_their_code():
    files = list(patches.our_files(patches.for_line(DEFAULT_LINE, harness=False)))[-1]
    ours = [name for name in files if patches.ALLOCATOR_FILE.fullmatch(name)]
    assert "mm/slob/slob.h" in ours
    assert [name for name in ours if b"SLOB_EXTENDED_API" in files[name]] == []
