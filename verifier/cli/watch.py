"""`check --watch`: the same command again, whenever a file that it reads is saved.

Each check is a process of its own, so that a long one can be dropped the moment that it is out of date.
"""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import watchfiles

from verifier.cli.exits import Exit
from verifier.cli.terminal import complain
from verifier.editing.workspace import stamp
from verifier.errors import Code, RulesError, mistake
from verifier.syntax import files, text
from verifier.syntax.parse_cache import ParseCache
from verifier.syntax.project import real
from verifier.system import programs

_MILLISECONDS_BETWEEN_LOOKS = 200
"""At whether the check has ended."""
_MILLISECONDS_OF_QUIET = 100
"""A program may save in several steps, so a change counts only when nothing follows it for this long."""
_CLEAR_SCREEN = "\x1b[H\x1b[2J"

_Stamps = dict[Path, tuple[int, int] | None]


def watch(paths: Sequence[Path], argv: Sequence[str]) -> Exit:
    """`argv` is the whole call, with `--watch` in it. Ends at Ctrl-C."""
    memory = ParseCache()
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            with memory.in_use():
                read = _read_by(paths)
            if sys.stdout.isatty() and os.name == "posix" and os.environ.get("TERM") != "dumb":
                print(_CLEAR_SCREEN, end="", flush=True)
            with _started([word for word in argv if word != "--watch"]) as check:
                if not _await_change(check, paths, read):
                    return Exit.PIPE_CLOSED
            complain("")
    return Exit.INTERRUPTED


@contextlib.contextmanager
def _started(arguments: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
    """A check that is killed at the end of the block, and leaves no file behind."""
    with tempfile.TemporaryDirectory(prefix="ruleproof-", ignore_cleanup_errors=True) as folder:
        environment = os.environ | programs.python_path() | programs.temporary_files_in(folder)
        command = [sys.executable, "-m", "verifier", *arguments]
        check = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment, start_new_session=True)
        try:
            yield check
        finally:
            programs.kill(check)


def _await_change(check: subprocess.Popen[bytes], paths: Sequence[Path], read: _Stamps) -> bool:
    """False if nobody reads the results any longer."""
    running = True
    for may_have_changed in _changes(paths, read):
        if may_have_changed and _stamps([*_named(paths), *read]) != read:
            break
        if running and check.poll() is not None:
            running = False
            if check.returncode == Exit.PIPE_CLOSED:
                return False
            complain(f"\nChecked at {time.strftime('%H:%M:%S')}. Waiting for a file to be saved; Ctrl-C stops.")
    return True


def _changes(paths: Sequence[Path], read: _Stamps) -> Iterator[bool]:
    """Every so often: whether something has happened in the folders that hold, or may come to hold, a game's files."""
    while True:
        folders, is_first = _folders(paths, read), True
        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=None,
                step=_MILLISECONDS_OF_QUIET,
                rust_timeout=_MILLISECONDS_BETWEEN_LOOKS,
                yield_on_timeout=True,
                recursive=False,
                ignore_permission_denied=True,
            ):
                # The first look is for what was saved before the watch began.
                if is_first or changes:
                    yield True
                    if _folders(paths, read) != folders:
                        break
                is_first = False
                yield False
        except FileNotFoundError:
            continue  # A folder has just been removed.
        except OSError as error:
            hint = "Set WATCHFILES_FORCE_POLLING=1, or name fewer folders."
            raise mistake(Code.FILE, f"the files cannot be watched: {error}", None, hint) from None


def _folders(paths: Sequence[Path], read: _Stamps) -> set[Path]:
    """Folders are watched, not files: many editors save by putting a new file in the place of the old."""
    holders = {place.parent for path in (*paths, *read) for place in (Path(os.path.abspath(path)), real(path))}
    existing = {next(folder for folder in (holder, *holder.parents) if os.path.isdir(folder)) for holder in holders}
    return existing | {folder for path in paths for folder in _searched_for_games(path)}


def _searched_for_games(path: Path) -> Iterator[Path]:
    for parent, folders, _ in os.walk(path):
        folders[:] = filter(files.may_hold_games, folders)
        yield Path(parent)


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
