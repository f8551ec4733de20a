"""Ctrl-C, and the other ways of asking a command to stop: SIGTERM, by which CI ends a job, SIGHUP and Ctrl-Break."""

from __future__ import annotations

import _thread
import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator

from verifier.cli.exits import Exit

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_SECONDS_FOR_THE_REPORT = 5
"""`timeout` and CI send SIGTERM more than once. For this long, a further one does not cut the report short."""


def _handle_with(handler: Callable[[int, object], None]) -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under `nohup`.
            signal.signal(number, handler)


def exit_at_once() -> None:
    """For as long as there is nothing to report or to remove, as at the start."""

    def leave(number: int, frame: object) -> None:
        with contextlib.suppress(OSError):
            os.write(2, b"Interrupted.\n")
        os._exit(Exit.INTERRUPTED)

    _handle_with(leave)


@contextlib.contextmanager
def as_keyboard_interrupt() -> Iterator[None]:
    """Inside this block each of the signals raises `KeyboardInterrupt`. After it, they do nothing."""
    last = -float("inf")

    def interrupt(number: int, frame: object) -> None:
        nonlocal last
        if number == signal.SIGINT or time.monotonic() > last + _SECONDS_FOR_THE_REPORT:
            last = time.monotonic()
            raise KeyboardInterrupt

    def interrupt_again() -> None:
        time.sleep(0.01)
        _thread.interrupt_main()

    def on_ignored_exception(details: sys.UnraisableHookArgs) -> None:
        """Python drops an exception in a `__del__`, and the work would go on."""
        if issubclass(details.exc_type, KeyboardInterrupt):
            _thread.start_new_thread(interrupt_again, ())
        elif not issubclass(details.exc_type, MemoryError):
            sys.__unraisablehook__(details)

    sys.unraisablehook = on_ignored_exception
    _handle_with(interrupt)
    try:
        yield
    finally:
        _handle_with(lambda number, frame: None)
