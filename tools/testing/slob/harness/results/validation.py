# SPDX-License-Identifier: GPL-2.0
"""Checking JSON against schema.py, so that what shows results can rely on every field.

A field that the schema does not know is allowed, since a later release may add some.
"""

import json
from collections.abc import Callable, Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

from . import histogram, schema

# Large enough for any counter, and small enough for arithmetic in floating point.
NUMBER_LIMIT = 1 << 64
ORDER_LIMIT = 64
KEY_SHOWN = 40
# For each type of the schema: what JSON may hold, and what a message calls it.
KINDS: dict[object, tuple[tuple[type, ...], str]] = {
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    str: ((str,), "a text"),
    bool: ((bool,), "true or false"),
    list: ((list,), "a list"),
    dict: ((dict,), "an object"),
}

# Each is the path to a field and then its fault, as in ".runs[1].boot is missing".
Problems = Iterator[str]


def _key(name: str) -> str:
    return f"[{json.dumps(name[:KEY_SHOWN])}]"


def _missing(fields: Any, *names: str, at: str = "") -> Problems:
    return (f"{at}.{name} is missing" for name in names if name not in fields)


def _zero(fields: Any, *names: str) -> Problems:
    return (f".{name} is 0" for name in names if not fields[name])


def _pairs(pairs: list[list[int]]) -> Problems:
    return (f"[{n}] is not a pair" for n, pair in enumerate(pairs) if len(pair) != 2)


def _snapshot(snapshot: schema.Snapshot) -> Problems:
    if len(snapshot.get("free_blocks", ())) > ORDER_LIMIT:
        yield f".free_blocks has more than {ORDER_LIMIT} orders"


def _run(run: schema.Run) -> Problems:
    if run["kind"] == "timed":
        yield from _missing(run, "hackbench_seconds")
    if run["kind"] in ("counted", "counted-load"):
        yield from _missing(run, "instructions")


def _calls(calls: schema.Calls) -> Problems:
    if not histogram.count(calls["within"] + calls["pages"]):
        yield " has no samples"


def _latency(latency: schema.Latency) -> Problems:
    if not histogram.count(latency["nanoseconds"]):
        yield ".nanoseconds has no samples"


def _kernel(kernel: schema.KernelResults) -> Problems:
    yield from _missing(kernel["text_bytes"], "allocator", at=".text_bytes")
    if "page_descriptor_bytes" in kernel and kernel["runs"]:
        yield from _missing(kernel["runs"][0]["boot"], "present_pages", at=".runs[0].boot")


def _kernels(kernels: list[schema.KernelResults]) -> Problems:
    """A rival has whatever a table sets beside our figures."""
    if not kernels or kernels[0]["slabinfo_only"]:
        yield " does not start with a kernel that was measured"
        return
    ours = kernels[0]
    events = sorted({event for run in ours["runs"] for event in run.get("perf", ())})
    for k, kernel in enumerate(kernels):
        if "latency" in ours:
            yield from _missing(kernel, "latency", at=f"[{k}]")
        for r, run in enumerate(kernel["runs"]):
            if run["kind"] == "timed":
                lacking = (event for event in events if event not in run.get("perf", ()))
                yield from (f"[{k}].runs[{r}].perf{_key(event)} is missing" for event in lacking)


def _debug_costs(costs: list[schema.DebugCost]) -> Problems:
    if not costs:
        yield " is empty"
        return
    wanted = {"", *(run["flags"] for run in costs[0]["runs"])}
    for n, cost in enumerate(costs):
        for flags in sorted(wanted - {run["flags"] for run in cost["runs"]}):
            yield f"[{n}].runs has none with the flags {json.dumps(flags[:KEY_SHOWN])}"


def _results(results: schema.Results) -> Problems:
    if "usage" not in results:
        return
    runs = results["usage"]["runs"]
    if len(runs) != 1:
        yield ".usage.runs does not have exactly one run"
        return
    yield from _missing(runs[0]["boot"], "usage", at=".usage.runs[0].boot")
    yield from _missing(runs[0]["after"], "usage", at=".usage.runs[0].after")


# What the types cannot say. A rule sees only a value that has its type throughout.
RULES: dict[object, Callable[[Any], Problems]] = {
    list[list[int]]: _pairs,
    schema.Usage: lambda usage: _missing(usage["bytes"], *schema.USAGE_COLUMNS, at=".bytes"),
    schema.Snapshot: _snapshot,
    schema.Run: _run,
    schema.Calls: _calls,
    schema.BenchCase: lambda case: _zero(case, "calls", "objects_per_call"),
    schema.Share: lambda share: _zero(share, "instructions"),
    schema.Latency: _latency,
    schema.KernelResults: _kernel,
    list[schema.KernelResults]: _kernels,
    list[schema.DebugCost]: _debug_costs,
    schema.Results: _results,
}

_fields = cache(get_type_hints)


def _members(value: Any, expected: Any) -> Iterator[tuple[str, object, object]]:
    """The step of the path to each member of `value`, the member, and its type."""
    if is_typeddict(expected):
        fields = _fields(expected).items()
        yield from ((f".{name}", value[name], kind) for name, kind in fields if name in value)
    elif isinstance(value, dict):
        yield from ((_key(name), each, get_args(expected)[1]) for name, each in value.items())
    elif isinstance(value, list):
        yield from ((f"[{n}]", each, get_args(expected)[0]) for n, each in enumerate(value))


def _problems(value: Any, expected: Any) -> Problems:
    """Only the first may be taken, as each check relies on those before it."""
    origin, choices = get_origin(expected), get_args(expected)
    if origin is Literal:
        if value not in choices:
            yield f" is not one of {', '.join(choices)}"
        return
    if origin is UnionType:
        (other,) = set(choices) - {NoneType}
        yield from () if value is None else _problems(value, other)
        return

    types, name = KINDS[dict if is_typeddict(expected) else origin or expected]
    if type(value) not in types:
        yield f" is not {name}"
    if expected in (int, float) and not 0 <= value < NUMBER_LIMIT:
        yield " is out of range"
    if is_typeddict(expected):
        yield from _missing(value, *sorted(expected.__required_keys__))
    for step, member, kind in _members(value, expected):
        yield from (step + problem for problem in _problems(member, kind))
    if expected in RULES:
        yield from RULES[expected](value)


def first_problem(data: dict[str, object]) -> str | None:
    """As in "kernels[0].runs[1].boot is missing", or None if `data` are Results."""
    problem = next(_problems(data, schema.Results), None)
    return problem and problem.removeprefix(".")
