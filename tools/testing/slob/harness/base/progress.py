# SPDX-License-Identifier: GPL-2.0
"""Progress messages. They go to stderr, so that stdout holds results alone."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TERMINAL_INTERVAL = 1
LOG_INTERVAL = 30


def say(message: str, end: str = "\n") -> None:
    clear_line = "\r\033[K" if sys.stderr.isatty() else ""
    print(clear_line + message, end=end, file=sys.stderr, flush=True)


@contextmanager
def step(label: str, detail: Callable[[], str] = str) -> Iterator[None]:
    """Announce a long step, and show that it is alive until it ends."""
    start = time.monotonic()
    done = threading.Event()
    terminal = sys.stderr.isatty()

    def tick() -> None:
        while not done.wait(TERMINAL_INTERVAL if terminal else LOG_INTERVAL):
            minutes, seconds = divmod(int(time.monotonic() - start), 60)
            say(f"  {minutes}:{seconds:02} {detail()}".rstrip(), end="" if terminal else "\n")

    say(label)
    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        say("", end="")
