# SPDX-License-Identifier: GPL-2.0
"""Finding trouble in a guest's console log."""

import re

LINE_START = r"^(?:\[[ \d.]+\] )?"
BUG = re.compile(
    rf"{LINE_START}(?:WARNING:|BUG:|Oops:|UBSAN:)"
    r"|Kernel panic|kernel BUG at|general protection fault|watchdog: BUG:|\[ BUG: "
    r"|INFO: (?:task .* blocked|rcu_\w+ .*stall|trying to register non-static key)",
    re.MULTILINE,
)
FAULT = re.compile(
    rf"{BUG.pattern}|{LINE_START}Call Trace:"
    r"|invoked oom-killer|Out of memory|page allocation failure|Initramfs unpacking failed"
)
# What a job asked for: see provoke() in guest/checks/prelude.sh.
PROVOKED = re.compile(
    rf"{LINE_START}provoking: ([^\n]*)\n(.*?){LINE_START}provoking ends$", re.MULTILINE | re.DOTALL
)
LINES_BEFORE = 2
LINES_AFTER = 30


def provoked(log: str) -> dict[str, str]:
    """What the kernel printed under each name that the job gave."""
    reports: dict[str, str] = {}
    for name, text in PROVOKED.findall(log):
        reports[name] = reports.get(name, "") + re.sub(LINE_START, "", text, flags=re.MULTILINE)
    return reports


def first_fault(log: str) -> str | None:
    """The first unprovoked report of trouble with the lines around it, or None."""
    lines = PROVOKED.sub("", log).splitlines()
    for number, line in enumerate(lines):
        if FAULT.search(line):
            excerpt = lines[max(0, number - LINES_BEFORE) : number + LINES_AFTER]
            return "\n".join("  " + line for line in excerpt)
    return None
