"""Writing to the terminal: results to standard output, and progress to standard error."""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from verifier.explore.search import Progress
from verifier.report.pieces import harmless

_QUIET_SECONDS = 1.0


def say(text: str = "") -> None:
    print(harmless(text))


def complain(text: str) -> None:
    print(harmless(text), file=sys.stderr)


@contextmanager
def progress_line() -> Iterator[Progress | None]:
    """One line that rewrites itself, only on a terminal and only once the work has taken a while."""
    began, shown = time.monotonic(), 0

    def show(message: str) -> None:
        nonlocal shown
        elapsed = time.monotonic() - began
        if elapsed >= _QUIET_SECONDS:
            line = harmless(f"{elapsed:.0f} s  {message}")[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:<{shown}}", end="", file=sys.stderr, flush=True)
            shown = len(line)

    try:
        yield show if sys.stderr.isatty() else None
    finally:
        if shown:
            print(f"\r{'':<{shown + 2}}\r", end="", file=sys.stderr, flush=True)
