"""One line on standard error that says what is being done. It shows only on a terminal, and only after a while."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from verifier.cli.terminal import say
from verifier.report.inert import inert

if TYPE_CHECKING:
    from rich.live import Live
    from rich.text import Text

_QUIET_SECONDS = 1.0


class ProgressLine:
    """It keeps the time by itself, so it moves even while a compiler or Z3 has nothing to report."""

    def __init__(self) -> None:
        self._began, self._message = time.monotonic(), "working"
        self._live: Live | None = None
        self._is_over = False
        self._lock = threading.RLock()
        self._timer = threading.Timer(_QUIET_SECONDS, self._appear)

    def __enter__(self) -> Callable[[str], None] | None:
        """The function that takes each message, if anyone is there to see them."""
        if not sys.stderr.isatty():
            return None
        with contextlib.suppress(RuntimeError):  # There is no memory for a thread.
            self._timer.start()
        return self._update

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_over = True
            self._timer.cancel()
            if self._live:
                self._live.stop()

    def say(self, lines: Sequence[str]) -> None:
        """Prints some results and an empty line while the work goes on. A closed pipe is left to the end of that."""
        with self._lock:
            if self._live:
                self._live.stop()
            with contextlib.suppress(OSError):
                say(*lines, "")
                sys.stdout.flush()
            if self._live:
                self._appear()

    def _update(self, message: str) -> None:
        self._message = message

    def _line(self) -> Text:
        from rich.text import Text

        line = inert(f"{time.monotonic() - self._began:.0f} s  {self._message}")
        return Text(line, no_wrap=True, overflow="crop")

    def _appear(self) -> None:
        with self._lock, contextlib.suppress(MemoryError, RuntimeError):
            if self._is_over:
                return
            from rich.console import Console
            from rich.live import Live

            console = Console(stderr=True)
            self._live = Live(
                get_renderable=self._line, console=console, transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self._live.start(refresh=True)
            console.show_cursor()  # Or a check that is killed, as `--watch` does, would leave the terminal without one.
