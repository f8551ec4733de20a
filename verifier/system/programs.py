"""Running another program, such as the C compiler, so that nothing of it is left if ruleproof is stopped."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

_SECONDS_BETWEEN_LOOKS = 0.05
_exiting = threading.Event()


class Cancelled(Exception):
    """The process is about to exit, and nobody waits for the program's result."""


def cancel_all() -> None:
    """Ends the programs that other threads are running, and any that they go on to start."""
    _exiting.set()


def run(
    command: Sequence[str], timeout: float, given: bytes = b"", environment: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs a program to its end, with `given` as its input and with more variables in its `environment`.

    At Ctrl-C, at `cancel_all` and at the timeout, which raises `TimeoutExpired`, it is killed with all that it has
    started. Its temporary files go into a folder of their own, which is removed in any case.
    """
    deadline = time.monotonic() + timeout
    with (
        tempfile.TemporaryDirectory(prefix="ruleproof-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile(dir=folder) as stdin,
    ):
        stdin.write(given)
        stdin.seek(0)
        variables = {**os.environ, **temporary_files_in(folder), **(environment or {})}
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=stdin, stdout=pipe, stderr=pipe, env=variables) as process:
            try:
                while not _exiting.is_set():
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        out, err = process.communicate(timeout=_SECONDS_BETWEEN_LOOKS)
                        return subprocess.CompletedProcess(command, process.returncode, out, err)
                    if time.monotonic() > deadline:
                        raise subprocess.TimeoutExpired(command, timeout)
                raise Cancelled
            finally:
                kill(process)


def kill(process: subprocess.Popen[bytes]) -> None:
    """Kills a process that still runs, and its descendants."""
    if process.poll() is None:
        kill_tree(process.pid)
        process.kill()
        process.wait()


def kill_tree(pid: int) -> None:
    """The same for a process that somebody else waits for."""
    import psutil

    with contextlib.suppress(psutil.Error):
        _kill_tree(psutil.Process(pid))


def _kill_tree(parent: psutil.Process) -> None:
    import psutil

    parent.suspend()  # Or it could start another child after they have been listed.
    for child in parent.children():
        with contextlib.suppress(psutil.Error):
            _kill_tree(child)
    parent.kill()


def temporary_files_in(folder: str) -> dict[str, str]:
    """Environment variables that make a program keep its temporary files there."""
    return dict.fromkeys(("TMPDIR", "TMP", "TEMP"), folder)


def python_path() -> dict[str, str]:
    """Environment variables under which another Python imports what this one does.

    It imports nothing from the folder in which it starts: a game's folder may come from a stranger.
    """
    return {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
