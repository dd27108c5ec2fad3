# SPDX-License-Identifier: GPL-2.0
"""The longest path through a critical section, in code that is short enough to count."""

import pytest

from harness.base import process
from harness.base.errors import SlobError
from harness.measure import sections
from harness.measure.disassembly import Code

KERNEL = """
.bss
other: .long 0
__preempt_count: .long 0
.text
_raw_spin_lock_irqsave: cli; jz 1f; call queued_spin_lock_slowpath; 1: ret
_raw_spin_unlock_irqrestore: sti; ret
queued_spin_lock_slowpath: jmp queued_spin_lock_slowpath
helper: nop; nop; ret
_raw_spin_lock: jnz 1f; ret; 1: jmp queued_spin_lock_slowpath
"""
LOCK, UNLOCK = "call _raw_spin_lock_irqsave", "call _raw_spin_unlock_irqrestore"
# The two calls, four instructions to lock and two to unlock.
EMPTY = 8


@pytest.fixture
def measure(tmp_path):
    def run(body, function="slob_flush"):
        (tmp_path / "k.s").write_text(f"{KERNEL}{function}: nop; {body}; nop; ret\nend: ret\n")
        process.run(["gcc", "-nostdlib", "-static", "-Wl,-e0", "k.s", "-o", "k"], cwd=tmp_path)
        return {s["off"]: s["instructions"] for s in sections.measure(Code(tmp_path / "k"), True)}

    return run


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("nop", 1),
        ("jz 1f; nop; nop; nop; jmp 2f; 1: nop; 2:", 5),
        ("jz 1f; nop; jmp 2f; 1: nop; nop; nop; nop; 2:", 5),
        ("call helper; call helper", 8),
        (f"{LOCK}; {UNLOCK}; nop", EMPTY + 1),
        ("1: jz 2f; nop; jmp 1b; 2:", 4 * 3 + 1),
        ("1: jz 3f; 2: jz 4f; jmp 2b; 4: jmp 1b; 3:", 4 * (2 + 4 * 2 + 1) + 1),
        ("jz 1f; nop; nop; ud2; 1:", 1),
        ("call _raw_spin_lock", 3),
    ],
    ids=["straight", "first", "second", "calls", "nested", "loop", "inner loop", "bug", "wait"],
)
def test_the_longest_path_is_found(body, expected, measure):
    assert measure(f"{LOCK}; {body}; {UNLOCK}") == {"interrupts": EMPTY + expected}


def test_the_objects_of_a_batch_count_once_over_all_its_slabs(measure):
    loops = "1: jz 3f; 2: jz 4f; jmp 2b; 4: jmp 1b; 3:"
    found = measure(f"{LOCK}; {loops}; {UNLOCK}", "slob_take_many")
    assert found == {"interrupts": EMPTY + 4 * 3 + 4 * 2 + 1}


def test_preemption_is_off_until_its_count_is_back(measure):
    up, down = (f"{change} __preempt_count(%rip)" for change in ("incl", "decl"))
    assert measure(f"{up}; {up}; {down}; nop; {down}") == {"preemption": 5}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f"{LOCK}; 1: jz 1b; {UNLOCK}", "no bound is known"),
        (f"{LOCK}; call *%rax; {UNLOCK}", "through a pointer"),
        (f"{LOCK}; jz 1f; {UNLOCK}; 1:", "may return with interrupts off"),
        ("nop", "calls no lock"),
    ],
)
def test_what_has_no_bound_is_an_error(body, reason, measure):
    with pytest.raises(SlobError, match=reason):
        measure(body, "slob_grow")
