# SPDX-License-Identifier: GPL-2.0
"""A results file is either refused with the name of a field, or can be shown whole."""

import json
import re

import pytest

import saved_results
from harness.report import chart_data, table
from harness.results import validation

GONE = object()
WRONG_VALUES = [GONE, None, 0, True, "other", [], {}]


@pytest.fixture
def results():
    """With every kind of field, and few of each."""
    made = saved_results.with_call_costs(saved_results.with_memory_costs(saved_results.version_1()))
    ours = made["kernels"][0]
    del ours["runs"][2:4], made["usage"]["runs"][0]["boot"]["usage"][1:]
    ours["runs"][0]["timeline"] = [[0, 1000], [500, 4000]]
    ours["sections"] = [{"off": "interrupts", "function": "kfree", "instructions": 9}]
    ours["bench"]["cases"]["batch"] = ours["bench"]["cases"]["live-1000"]
    made["user_config"] = {"file": "config", "changed": ["CONFIG_A=y"], "dropped": []}
    return json.loads(json.dumps({**made, "page_kb": 4}))


def put(holder, key, value):
    if value is GONE:
        del holder[key]
    else:
        holder[key] = value


def places(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places(holder[key])


def test_fields_of_other_releases_are_allowed(results):
    results["kernels"][0]["text_bytes"]["kernel"] = 1 << 20
    assert validation.first_problem({**results, "of_a_later_release": [None]}) is None


DAMAGE = [
    ("cpus", "2", "cpus is not a whole number"),
    ("cpus", True, "cpus is not a whole number"),
    ("cpus", -1, "cpus is out of range"),
    ("cpus", 10**400, "cpus is out of range"),
    ("kernels", [], "kernels does not start with"),
    ("kernels 0 slabinfo_only", True, "kernels does not start with"),
    ("kernels 0 label", None, "kernels[0].label is not a text"),
    ("kernels 0 text_bytes", {}, "kernels[0].text_bytes.allocator is missing"),
    ("kernels 0 text_bytes \x1b[2J", "", r'kernels[0].text_bytes["\u001b[2J"] is not a whole'),
    ("kernels 0 runs 1 kind", "slow", "kernels[0].runs[1].kind is not one of warm-up, timed,"),
    ("kernels 0 runs 1 hackbench_seconds", float("nan"), "kernels[0].runs[1].hackbench_seconds"),
    ("kernels 0 runs 0 timeline 1", [1], "kernels[0].runs[0].timeline[1] is not a pair"),
    ("kernels 0 runs 0 boot free_blocks", [1] * 2000, "kernels[0].runs[0].boot.free_blocks has"),
    ("kernels 1 runs 0 perf cycles", "-", 'kernels[1].runs[0].perf["cycles"] is not a number'),
    ("kernels 1 runs 0 perf", GONE, 'kernels[1].runs[0].perf["cycles"] is missing'),
    ("kernels 2 latency", GONE, "kernels[2].latency is missing"),
    ("kernels 2 latency nanoseconds", [[5, 0]], "kernels[2].latency.nanoseconds has no samples"),
    ("kernels 0 bench cases batch calls", 0, 'kernels[0].bench.cases["batch"].calls is 0'),
    ("slab_debug 1 runs 1", GONE, 'slab_debug[1].runs has none with the flags "P"'),
    ("usage runs 0 after usage", GONE, "usage.runs[0].after.usage is missing"),
]


@pytest.mark.parametrize(("path", "value", "message"), DAMAGE, ids=[each[2] for each in DAMAGE])
def test_the_message_names_the_field(path, value, message, results):
    *steps, last = (int(step) if step.isdigit() else step for step in path.split())
    holder = results
    for step in steps:
        holder = holder[step]
    put(holder, last, value)
    assert validation.first_problem(results).startswith(message)


@pytest.mark.parametrize("value", WRONG_VALUES, ids=["gone", *map(repr, WRONG_VALUES[1:])])
def test_whatever_passes_can_be_shown(value, results):
    refusals = []
    for holder, key in list(places(results)):
        intact = holder.copy()
        put(holder, key, value)
        if problem := validation.first_problem(results):
            refusals.append(problem)
        else:
            table.render(results)
            for section in chart_data.SECTIONS:
                section(results)
        holder.clear()
        holder.update(intact) if isinstance(holder, dict) else holder.extend(intact)
    assert validation.first_problem(results) is None
    assert len(refusals) > 100
    assert [each for each in refusals if not re.match(r"[a-z_]+\S* (is|has|does) ", each)] == []
