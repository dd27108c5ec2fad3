# SPDX-License-Identifier: GPL-2.0
"""The worst case of each critical section: the longest path through its x86_64 machine code.

Every branch counts as possible, so no run can take longer, and some paths cannot be taken.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from ..base.errors import SlobError
from ..results.schema import Section
from .disassembly import Code, Instruction

ARCH = "x86_64"
OURS = re.compile(r"slob_|get_slabinfo|_*kmem_cache_(alloc|free|shrink)|__kmem_obj_info")
# The loops under a lock, by the function that the compiler put them in.
CARVING, CARVING_ROUNDS = re.compile(r"slob_carve\b"), 6  # slob_runs()
BATCHING = re.compile(
    r"slob_(take_many|give_back_many|refill|take_batch|evict|flush)|kmem_cache_(alloc|free)_bulk"
)
# Its inner loop counts the objects of all the slabs that its outer loop visits.
ONE_COUNT = re.compile(r"slob_take_many")
# SLOB_BATCH, with and without PREEMPT_RT.
RT_BATCH, BATCH = 4, 16
# Waiting for another CPU or another task is stated apart.
WAITING = re.compile(r"(native_)?queued_spin_lock_slowpath|preempt_schedule")
PREEMPT_COUNT = re.compile(r"<(pcpu_hot\+0x8|__preempt_count)>")
LOCK, UNLOCK = "_raw_spin_lock_irqsave", "_raw_spin_unlock_irqrestore"
LONGEST_PATH = 20000


@dataclass(frozen=True)
class Place:
    address: int
    callers: tuple[int, ...] = ()
    depth: int = 0  # of nested sections


def _nesting(instruction: Instruction, off: str) -> int:
    """Interrupts count as off from the call that locks to the return from unlocking."""
    if off == "interrupts":
        leaves = instruction.operation == "ret" and instruction.function == UNLOCK
        return (instruction.callee == LOCK) - leaves
    if not PREEMPT_COUNT.search(instruction.text):
        return 0
    return {"incl": 1, "decl": -1}.get(instruction.operation, 0)


def _following(code: Code, place: Place, off: str) -> Iterator[Place | None]:
    """None is the end of the section."""
    at = code[place.address]
    place = replace(place, depth=place.depth + _nesting(at, off))
    if not place.depth:
        yield None
    elif at.operation == "ret" or (at.operation == "jmp" and WAITING.match(at.callee)):
        if not place.callers:
            raise SlobError(f"{at.function}() may return with {off} off")
        yield replace(place, address=place.callers[-1], callers=place.callers[:-1])
    elif at.operation in ("call", "jmp") and at.target is None:
        raise SlobError(f"{at.function}() branches through a pointer with {off} off")
    elif at.operation == "call" and at.target and not WAITING.match(at.callee):
        yield replace(place, address=at.target, callers=(*place.callers, at.next))
    elif at.operation != "ud2":
        if at.operation.startswith("j") and at.target:
            yield replace(place, address=at.target)
        if at.operation != "jmp":
            yield replace(place, address=at.next)


def _rounds(function: str, batch: int) -> int:
    if CARVING.match(function):
        return CARVING_ROUNDS
    if BATCHING.match(function):
        return batch
    raise SlobError(f"{function}() has a loop under a lock, and no bound is known for it")


def longest_path(code: Code, start: int, off: str, batch: int) -> int:
    order: dict[Place, int] = {}
    repeats: set[tuple[Place, Place]] = set()
    path: set[Place] = set()

    def find_loops(place: Place) -> None:
        order[place] = len(order)
        path.add(place)
        for following in filter(None, _following(code, place, off)):
            if following in path:
                repeats.add((place, following))
            elif following not in order:
                find_loops(following)
        path.remove(place)

    @cache
    def longest(place: Place | None, repeated: tuple[int, ...]) -> float:
        """`repeated` has the head of a loop for each time that it has been returned to."""
        if place is None:
            return 0
        lengths = [float("-inf")]
        for following in _following(code, place, off):
            if following and (place, following) in repeats:
                head, function = order[following], code[following.address].function
                if repeated.count(head) < _rounds(function, batch):
                    # Elsewhere, the loops inside this one start afresh.
                    kept = [each for each in repeated if each <= head or ONE_COUNT.match(function)]
                    lengths.append(longest(following, tuple(sorted([*kept, head]))))
            else:
                lengths.append(longest(following, repeated))
        return 1 + max(lengths)

    sys.setrecursionlimit(max(sys.getrecursionlimit(), LONGEST_PATH))
    find_loops(Place(start))
    return int(longest(Place(start), ()))


def measure(code: Code, preempt_rt: bool) -> list[Section]:
    """For each function that begins a section, the longest one."""
    batch = RT_BATCH if preempt_rt else BATCH
    worst: dict[tuple[str, str], int] = {}
    for off in ("interrupts", "preemption"):
        for at in code.instructions_of(OURS):
            if _nesting(at, off) > 0:
                key = off, at.function.partition(".")[0]
                worst[key] = max(worst.get(key, 0), longest_path(code, at.address, off, batch))
    if not worst:
        raise SlobError("this kernel calls no lock: its sections need SMP or PREEMPT_RT")
    return [Section(off=off, function=name, instructions=n) for (off, name), n in worst.items()]
