# SPDX-License-Identifier: GPL-2.0
"""Running the jobs of guest/checks/ on the kernels that have faults.config."""

import re

from harness.base.paths import TOOLS
from harness.kernel import build
from kernels import WITHOUT_SUITES

FOLDER = TOOLS / "guest/checks"
# Reports come faster than the console takes them.
CMDLINE = "log_buf_len=2M no_hash_pointers"
TAP_RESULT = re.compile(r"^ *(not )?ok \d+ (?:- )?(\S+)( # SKIP)?", re.MULTILINE)


def run(guest, folder, job, *, modules=(), programs=(), files=(), cmdline="", **options):
    """Options in capitals are the job's settings, and the others go to Guest.boot()."""
    name = f"{job}-{guest.allocator}"
    script = folder / f"{name}.sh"
    parts = ("prelude", job, "drain-console")
    script.write_text("".join((FOLDER / f"{part}.sh").read_text() for part in parts))
    files = [*files, *(build.kernel(guest.recipe).module(module) for module in modules)]
    settings = {key: str(options.pop(key)) for key in list(options) if key.isupper()}
    cmdline = f"{WITHOUT_SUITES} {CMDLINE} {cmdline}"
    return guest.boot(folder, name, script, programs, settings, cmdline, files=files, **options)


def memory_module(node):
    """QEMU's arguments for one memory block, which the guest finds offline."""
    backend = ["-object", "memory-backend-ram,id=module,size=128M"]
    return ["-m", "slots=1,maxmem=2G", *backend, "-device", f"pc-dimm,memdev=module,node={node}"]


def tap_results(text):
    """Case -> PASS, SKIP or FAIL. kunit.py reads neither selftests nor 6.1's modules."""
    return {
        name: "FAIL" if failed else "SKIP" if skipped else "PASS"
        for failed, name, skipped in TAP_RESULT.findall(text)
    }
