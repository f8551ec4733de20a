"""`check --watch`: the same command again, whenever a file that it reads is saved.

Each check is a process of its own, so that a long one can be dropped the moment that it is out of date.
"""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from verifier.cli.exits import Exit
from verifier.cli.terminal import complain
from verifier.editing.workspace import stamp
from verifier.errors import RulesError
from verifier.syntax import files, text
from verifier.syntax.memory import Memory

_SECONDS_BETWEEN_LOOKS = 0.2
_CLEAR_SCREEN = "\x1b[H\x1b[2J"

_Stamps = dict[Path, tuple[int, int] | None]


def watch(paths: Sequence[Path], argv: Sequence[str]) -> Exit:
    """`argv` is the whole call, with `--watch` in it. Ends at Ctrl-C."""
    # `-P`: a game's folder may come from a stranger, so no module is to be imported from it.
    command = [sys.executable, "-P", "-m", "verifier", *(word for word in argv if word != "--watch")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    memory = Memory()
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            with memory.in_use():
                read = _read_by(paths)
            if sys.stdout.isatty() and os.name == "posix" and os.environ.get("TERM") != "dumb":
                print(_CLEAR_SCREEN, end="", flush=True)
            check = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment, start_new_session=True)
            try:
                if not _await_change(check, paths, read):
                    return Exit.PIPE_CLOSED
            finally:
                _stop(check)
            complain("")
    return Exit.INTERRUPTED


def _await_change(check: subprocess.Popen[bytes], paths: Sequence[Path], read: _Stamps) -> bool:
    """False if nobody reads the results any longer."""
    running = True
    while (now := _stamps([*_named(paths), *read])) == read:
        if running and check.poll() is not None:
            running = False
            if check.returncode == Exit.PIPE_CLOSED:
                return False
            complain(f"\nChecked at {time.strftime('%H:%M:%S')}. Waiting for a file to be saved; Ctrl-C stops.")
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    # A program may save in several steps, so wait until it has finished.
    before = None
    while now != before:
        time.sleep(_SECONDS_BETWEEN_LOOKS / 2)
        before, now = now, _stamps(list(now))
    return True


def _stop(check: subprocess.Popen[bytes]) -> None:
    if check.poll() is None:
        if sys.platform == "win32":
            check.kill()
        else:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(check.pid, signal.SIGKILL)
        check.wait()


def _named(paths: Sequence[Path]) -> list[Path]:
    found = []
    for path in paths:
        with contextlib.suppress(RulesError):
            found += files.rules_files(path) if os.path.isdir(path) else [path]
    return [Path(os.path.abspath(path)) for path in found]


def _read_by(paths: Sequence[Path]) -> _Stamps:
    """Every file that the games name, missing ones too, each as it was before it was read."""
    stamps = _stamps(_named(paths))

    def note(path: Path) -> None:
        stamps.setdefault(path, stamp(path))

    for path in list(stamps):
        with contextlib.suppress(RulesError, RecursionError):
            files.parse_game(text.read(path), note)
    return stamps


def _stamps(paths: Sequence[Path]) -> _Stamps:
    return {path: stamp(path) for path in paths}
