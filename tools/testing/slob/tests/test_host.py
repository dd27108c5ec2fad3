# SPDX-License-Identifier: GPL-2.0
"""The host build of the allocator: its cases, its two benchmarks and the trace replayer."""

import os
import re
from typing import NamedTuple

import pytest

from harness.base import process
from harness.base.paths import TOOLS

PAGE_KB = 4
CACHE = "C c0 64 8 -i first\n"
OBJECT = "A a0 c0 0\n"


class Held(NamedTuple):
    peak: int
    end: int


def make(folder, *words):
    jobs = f"-j{process.cpu_count()}"
    return process.attempt(["make", "-sC", TOOLS / "host", jobs, f"O={folder}", *words])


def test_host_build(tmp_path):
    status, output = make(tmp_path, "check")
    summary = re.search(r"^host: [1-9]\d* passed, 0 failed$", output, re.MULTILINE)
    assert status == 0 and summary, output
    print(summary[0], end=" ")


def test_benchmark_measures_every_load_and_loses_no_object(tmp_path):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    status, output = make(tmp_path, "bench", "MS=5")
    assert status == 0, output
    rows = re.findall(r"^(\w.*?) +(on|off) .*\) +\S+$", output, re.MULTILINE)
    loads = ["hot pairs", "batches", "remote frees"]
    assert rows == [(load, stacks) for stacks in ("on", "off") for load in loads]

    status, output = process.attempt([tmp_path / "bench/run", "soon"])
    assert status == 2 and "usage" in output


def test_cliffs_shows_the_known_patterns_and_what_its_search_found(tmp_path):
    status, output = make(tmp_path, "cliffs", "TRIES=2")
    assert status == 0, output
    rows = re.findall(r"^(\w.*?)(?: +[\d.]+){6}$", output, re.MULTILINE)
    assert "sizes drift from 72 to 128" in rows
    assert sum(row.startswith("searched") for row in rows) == 6

    status, output = process.attempt([tmp_path / "cliffs/run", "1", "many"])
    assert status == 2 and '"many" is not a number' in output


@pytest.fixture(scope="module")
def replayer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    status, output = make(folder, "replay")
    assert status == 0, output
    return folder / "replay/run"


@pytest.fixture
def replay(replayer, tmp_path):
    """Return, for each policy, the kB that the objects add to what the caches alone take."""

    def table(lines):
        trace = tmp_path / "trace"
        trace.write_text("".join(f"{line}\n" for line in lines))
        output = process.run([replayer, trace])
        rows = re.findall(r"^(\S.*?) +(\d+) +(\d+) +[\d.]+$", output, re.MULTILINE)
        return {policy: Held(int(peak), int(end)) for policy, peak, end in rows}

    def growth(caches, events):
        before = table(caches)
        return {
            policy: Held(peak - before[policy].end, end - before[policy].end)
            for policy, (peak, end) in table(caches + events).items()
        }

    return growth


def one_object_caches(count, traits):
    caches = [f"C {number:x} 40 8 -{traits} cache{number}" for number in range(count)]
    return caches, [f"A {number:x} {number:x} 0" for number in range(count)]


def test_sharing_saves_pages_for_one_object_caches(replay):
    count = 96
    held = replay(*one_object_caches(count, "c"))
    assert held["without shared pages"].end == held["without either"].end == count * PAGE_KB
    # The shortest small slab is 1/32 of a page.
    assert 0 < held["as built"].end <= count // 32 * PAGE_KB


@pytest.mark.parametrize("trait", ["d", "n", "r"])
def test_special_caches_take_a_page_each(replay, trait):
    assert replay(*one_object_caches(10, "c" + trait))["as built"].end == 10 * PAGE_KB


def test_merging_saves_pages_for_caches_of_one_size(replay):
    held = replay(*one_object_caches(10, "ir"))
    assert (held["as built"].end, held["without merging"].end) == (PAGE_KB, 10 * PAGE_KB)


def test_finer_classes_put_three_blocks_where_there_were_two(replay):
    blocks = [f"A {number:x} c0 1100" for number in range(600)]
    held = replay(["C c0 2048 2048 -ik kmalloc-2k"], blocks)
    assert held["without shared pages"].end == len(blocks) // 3 * PAGE_KB
    assert held["without either"].end == len(blocks) // 2 * PAGE_KB
    assert held["as built"].end < held["without finer classes"].end


def test_finer_classes_have_a_quota_once_the_trace_has_booted(replay):
    blocks = [f"A {number:x} c0 1100" for number in range(600)]
    caches = ["C c0 2048 2048 -ik kmalloc-2k"]
    booting, booted = replay(caches, blocks), replay(caches, ["R", *blocks])
    assert booting["as built"].end < booted["as built"].end < booted["without either"].end


def test_two_pages_hold_three_objects_where_one_holds_one(replay):
    first_slabs = 4
    objects = [f"A {number:x} c0 0" for number in range(first_slabs + 30)]
    held = replay(["C c0 2560 8 -in large"], objects)
    assert held["as built"].end == (first_slabs + 30 // 3 * 2) * PAGE_KB
    assert held["without order 1"].end == len(objects) * PAGE_KB


def test_frees_lower_the_end_but_not_the_peak(replay):
    count = 20
    life = [f"A {number:x} c0 0" for number in range(count)]
    life += [f"F {number:x}" for number in range(count)]
    # The second round uses the same addresses again.
    held = replay(["C c0 4096 8 -in page"], 2 * life)
    assert set(held.values()) == {Held(peak=count * PAGE_KB, end=0)}


BAD_TRACES = {
    "unknown letter": (CACHE + "X a0\n", 2, "not a line of a trace"),
    "missing field": (CACHE + "A a0 c0\n" + OBJECT, 2, "not a line of a trace"),
    "blank line": (CACHE + OBJECT + "\n", 3, "not a line of a trace"),
    "truncated": (CACHE + OBJECT + "F a", 3, "cut short"),
    "long line": (CACHE + "F " + 300 * "0" + "\n", 2, "too long"),
    "no size": ("C c0 0 8 -i first\n", 1, "cannot be replayed"),
    "odd alignment": ("C c0 64 24 -i first\n", 1, "cannot be replayed"),
    "unknown cache": (CACHE + "A a0 c1 0\n", 2, "unknown cache"),
    "large request": (CACHE + "A a0 c0 65\n", 2, "larger than"),
    "double free": (CACHE + OBJECT + "F a0\nF a0\n", 4, "not live"),
}


@pytest.mark.parametrize("name", BAD_TRACES)
def test_replay_names_the_bad_line(replayer, tmp_path, name):
    text, line, complaint = BAD_TRACES[name]
    trace = tmp_path / "trace"
    trace.write_text(text)
    status, output = process.attempt([replayer, trace])
    assert status == 1
    assert re.fullmatch(rf"run: {re.escape(str(trace))}:{line}: .*{complaint}.*\n", output)


def test_replay_names_a_missing_or_empty_trace(replayer, tmp_path):
    trace = tmp_path / "trace"
    assert process.attempt([replayer, trace]) == (1, f"run: {trace}: No such file or directory\n")
    trace.touch()
    assert process.attempt([replayer, trace]) == (1, f"run: {trace} is empty\n")
