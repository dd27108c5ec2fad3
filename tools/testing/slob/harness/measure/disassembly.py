# SPDX-License-Identifier: GPL-2.0
"""The functions of an x86 kernel, and their instructions as objdump shows them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..base import process

ROW = re.compile(r"^ *([0-9a-f]+):\t((?:[0-9a-f]{2} )+) *\t(.+)$", re.MULTILINE)
BRANCH = re.compile(r"(?:call|j\w+) +([0-9a-f]+) <([^>+]+)(\+\w+)?>")


@dataclass(frozen=True)
class Instruction:
    address: int
    next: int
    function: str
    text: str
    operation: str
    target: int | None  # of a direct jump or call
    callee: str  # if that is the start of a function


class Code:
    """Each function is disassembled when it is first needed."""

    def __init__(self, vmlinux: Path) -> None:
        self._vmlinux = vmlinux
        rows = map(str.split, process.run(["nm", "--defined-only", vmlinux]).splitlines())
        self.functions = sorted((int(row[0], 16), row[2]) for row in rows if row[1] in "tTW")
        self._instructions: dict[int, Instruction] = {}

    def _index(self, address: int) -> int:
        return bisect_right(self.functions, address, key=lambda function: function[0]) - 1

    def function_at(self, address: int) -> str:
        return self.functions[self._index(address)][1]

    def _disassemble(self, index: int) -> list[Instruction]:
        (start, name), (stop, _) = self.functions[index : index + 2]
        bounds = [f"--start-address={start:#x}", f"--stop-address={stop:#x}"]
        listing = process.run(["objdump", "-d", "--insn-width=16", *bounds, self._vmlinux])
        found = []
        for place, encoding, text in ROW.findall(listing):
            address, branch = int(place, 16), BRANCH.match(text)
            found.append(
                Instruction(
                    address=address,
                    next=address + len(encoding.split()),
                    function=name,
                    text=text,
                    operation=text.split()[0],
                    target=int(branch[1], 16) if branch else None,
                    callee=branch[2] if branch and not branch[3] else "",
                )
            )
        self._instructions |= {each.address: each for each in found}
        return found

    def __getitem__(self, address: int) -> Instruction:
        if address not in self._instructions:
            self._disassemble(self._index(address))
        return self._instructions[address]

    def instructions_of(self, names: re.Pattern[str]) -> Iterator[Instruction]:
        for index, (_, name) in enumerate(self.functions[:-1]):
            if names.match(name):
                yield from self._disassemble(index)
