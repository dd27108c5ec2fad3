# SPDX-License-Identifier: GPL-2.0
"""Judging the console log of a boot that ran the suites of mm/slob_kunit/."""

import json
import re
import sys

from harness.base import process


def read_cases(log, linux, folder):
    """suite.case -> PASS, SKIP, FAIL or ERROR, as the parser in the tree `linux` reads `log`."""
    tool, parsed = linux / "tools/testing/kunit/kunit.py", folder / "kunit.json"
    status, output = process.attempt([sys.executable, "-B", tool, "parse", log, f"--json={parsed}"])
    # The tool of Linux 6.1 exits with 0 after a crash, and says so only in its summary.
    crashed = re.search(r"Testing complete\..*\b(crashed|errors): ", output)
    assert status == 0 and not crashed, f"KUnit did not pass:\n{output}"
    return dict(_cases(json.loads(parsed.read_text()), ""))


def _cases(group, prefix):
    for case in group["test_cases"]:
        yield prefix + case["name"], case["status"]
    for subgroup in group["sub_groups"]:
        yield from _cases(subgroup, f"{prefix}{subgroup['name']}.")


def judge(log, linux, folder, skips, is_ours):
    """Exactly the cases `skips` were skipped, and the rest passed. Returns read_cases()."""
    cases = read_cases(log, linux, folder)
    passed = {name for name, status in cases.items() if status == "PASS"}
    skipped = {name for name, status in cases.items() if status == "SKIP"}
    problems = {
        "failed": cases.keys() - passed - skipped,
        "skipped without cause": skipped - skips,
        "not skipped as predicted": skips - skipped,
    }
    listed = [f"{what}: {name}" for what, names in problems.items() for name in sorted(names)]
    assert not listed, "\n".join([*listed, f"Console log: {log}"])
    assert any(name.startswith("slab_contract") for name in passed), "no contract case passed"
    assert any(name.startswith("slob") for name in passed) == is_ours, "wrong allocator's suites"
    return cases
