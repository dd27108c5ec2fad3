# SPDX-License-Identifier: GPL-2.0
"""Finding trouble in a guest's console log."""

import re

FAULT = re.compile(
    r"^(?:\[[ \d.]+\] )?(?:WARNING:|BUG:|Oops:|UBSAN:|Call Trace:)"
    r"|Kernel panic|kernel BUG at|general protection fault|watchdog: BUG:|\[ BUG: "
    r"|invoked oom-killer|Out of memory|page allocation failure"
    r"|INFO: (?:task .* blocked|rcu_\w+ .*stall|trying to register non-static key)"
    r"|Initramfs unpacking failed"
)
LINES_BEFORE = 2
LINES_AFTER = 30


def first_fault(log: str) -> str | None:
    """The first report of trouble with the lines around it, or None."""
    lines = log.splitlines()
    for number, line in enumerate(lines):
        if FAULT.search(line):
            excerpt = lines[max(0, number - LINES_BEFORE) : number + LINES_AFTER]
            return "\n".join("  " + line for line in excerpt)
    return None
