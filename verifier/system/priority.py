"""Letting a process or a thread give way to those that a person is waiting for."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from pathlib import Path

import psutil

BEHIND, IN_THE_BACKGROUND = 5, 10
"""As `nice` counts."""

_TRIES, _SECONDS_BETWEEN_TRIES = 5, 0.1


def lower(pid: int, steps: int) -> None:
    """Also for all that it goes on to start. Where the system does not allow it, nothing happens."""
    with contextlib.suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            psutil.Process(pid).nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            niceness = min(psutil.Process().nice() + steps, 19)
            psutil.Process(pid).nice(niceness)
            if sys.platform == "linux" and os.getsid(pid) == pid:
                _lower_session(pid, niceness)


def lower_this_thread(steps: int) -> None:
    """Also for the threads that it goes on to start. Only Linux gives each thread a priority of its own."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.nice(steps)


def _lower_session(leader: int, niceness: int) -> None:
    """Linux may share the processor evenly between sessions, and heed `nice` only within each."""
    for _ in range(_TRIES):
        try:
            Path(f"/proc/{leader}/autogroup").write_text(str(niceness), encoding="ascii")
            return
        except BlockingIOError:  # It takes only ten such changes a second.
            time.sleep(_SECONDS_BETWEEN_TRIES)
