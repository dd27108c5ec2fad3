# SPDX-License-Identifier: GPL-2.0
"""A stand-in for QEMU, whose -kernel is a folder of saved boots.

Asked to write NAME.log and NAME.report, it copies the files of those names. If there is a
NAME.hangs, it then stays. It locks NAME.running for as long as it lives.
"""

import fcntl
import sys
import time
from itertools import pairwise
from pathlib import Path

# Only a stand-in that nobody ends gets this old.
LONGEST_HANG_SECONDS = 300


def main():
    if "--version" in sys.argv:
        print("QEMU stand-in\nsecond line")
        return
    options = list(pairwise(sys.argv))
    saved = Path(dict(options)["-kernel"])
    ports = [Path(value.removeprefix("file:")) for name, value in options if name == "-serial"]
    console = ports[0]
    if not (saved / console.name).exists():
        sys.exit(f"qemu: could not open kernel file '{saved}'")

    with console.with_suffix(".running").open("w") as running:
        fcntl.flock(running, fcntl.LOCK_EX)
        for port in ports:
            text = (saved / port.name).read_bytes() if (saved / port.name).exists() else b""
            port.write_bytes(text.replace(b"\n", b"\r\n"))
        if (saved / console.name).with_suffix(".hangs").exists():
            console.with_suffix(".hanging").touch()
            time.sleep(LONGEST_HANG_SECONDS)
            console.with_suffix(".abandoned").touch()


if __name__ == "__main__":
    main()
