# SPDX-License-Identifier: GPL-2.0
"""hackbench's arguments, checked before a kernel is built for them."""

import getopt
import shlex
from dataclasses import dataclass

from ..base.errors import SlobError

# What the proposal of 2021 ran, under perf stat.
PROPOSAL = "-g 4 -l 10000"

NUMBERS = {"-g": "groups", "-l": "loops", "-f": "fds", "-s": "datasize"}
SWITCHES = {"-p": "pipe", "-T": "threads", "-P": "process", "-F": "fifo"}
DEFAULTS = {"groups": 10, "loops": 100, "fds": 20, "datasize": 100}
LARGEST_NUMBER = 2**31 - 1

# Generous, as they only have to tell a hang from a slow emulator.
BOOT_SECONDS = 120
SECONDS_PER_MESSAGE = 0.0005


@dataclass(frozen=True)
class Load:
    arguments: list[str]
    messages: int

    @property
    def timeout(self) -> int:
        return BOOT_SECONDS + int(self.messages * SECONDS_PER_MESSAGE)


def parse(text: str) -> Load:
    short = "".join(f"{o[1]}:" for o in NUMBERS) + "".join(o[1] for o in SWITCHES)
    long = [f"{name}=" for name in NUMBERS.values()] + list(SWITCHES.values())
    try:
        arguments = shlex.split(text)
        options, rest = getopt.gnu_getopt(arguments, short, long)
    except (getopt.GetoptError, ValueError) as error:
        raise SlobError(f"--hackbench: {error}") from None
    if rest:
        raise SlobError(f"--hackbench: {rest[0]!r} is not an option of hackbench")

    numbers = dict(DEFAULTS)
    for option, value in options:
        name = NUMBERS.get(option, option.lstrip("-"))
        if name in numbers:
            if not (value.isascii() and value.isdigit() and 0 < float(value) <= LARGEST_NUMBER):
                raise SlobError(f"--hackbench: {option} wants a positive number, not {value!r}")
            numbers[name] = int(value)
    return Load(arguments, numbers["groups"] * numbers["fds"] ** 2 * numbers["loops"])
