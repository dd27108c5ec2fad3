# SPDX-License-Identifier: GPL-2.0
"""Finding trouble in a console log."""

import pytest

import saved_boots
from harness.guest import console


@pytest.mark.parametrize(
    "line",
    [
        "WARNING: CPU: 0 PID: 1 at mm/slob.c:1",
        "[    1.500000] WARNING: possible circular locking dependency detected",
        "BUG: sleeping function called from invalid context at kernel/locking/spinlock_rt.c:48",
        "[ BUG: Invalid wait context ]",
        "Kernel panic - not syncing: VFS",
        "hackbench invoked oom-killer: gfp_mask=0xcc0",
        "rcu: INFO: rcu_preempt self-detected stall on CPU",
    ],
)
def test_a_fault_is_shown_with_its_surroundings(line):
    excerpt = console.first_fault("far\n" + "ok\n" * 9 + f"{line}\n slob_free+0x1\n")
    assert line in excerpt
    assert "slob_free" in excerpt
    assert "far" not in excerpt


def test_harmless_lines_are_no_fault():
    log = "RETBleed: WARNING: Spectre v2 mitigation\nACPI Error: AE_BAD_PARAMETER\npanic=-1\n"
    assert console.first_fault(log) is None


def test_a_provoked_report_is_filed_under_its_name_without_times():
    ((name, report),) = console.provoked(saved_boots.console("provoked")).items()
    assert name == "hog"
    assert report.startswith("sh invoked oom-killer: ")
    assert "reboot" not in report


def test_reports_of_one_name_are_joined():
    log = "".join(f"provoking: {n}\n{text}\nprovoking ends\n" for n, text in ("a1", "b2", "a3"))
    assert console.provoked(log) == {"a": "1\n3\n", "b": "2\n"}


def test_only_what_lies_between_the_marks_is_excused():
    log = saved_boots.console("provoked")
    assert console.first_fault(log) is None
    assert "WARNING: staged" in console.first_fault(log + saved_boots.console("warning") + log)
    assert "oom-killer" in console.first_fault(log.replace("provoking ends", ""))
