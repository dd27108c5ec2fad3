# SPDX-License-Identifier: GPL-2.0
"""The host build of the allocator, under the sanitizers."""

import re

from harness import process
from harness.paths import TOOLS


def test_host_build(tmp_path):
    jobs = f"-j{process.cpu_count()}"
    status, output = process.attempt(
        ["make", "-sC", TOOLS / "host", jobs, f"O={tmp_path}", "check"]
    )
    summary = re.search(r"^host: [1-9]\d* passed, 0 failed$", output, re.MULTILINE)
    assert status == 0 and summary, output
    print(summary[0], end=" ")
