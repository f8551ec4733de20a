"""Writing to the terminal: results to standard output, and progress to standard error."""

from __future__ import annotations

import codecs
import io
import os
import shutil
import sys
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from verifier.cli import colour as colours
from verifier.explore.search import Progress
from verifier.report.inert import inert

_QUIET_SECONDS = 1.0
_PLAIN = dict.fromkeys("\u2018\u2019\u201a", "'") | dict.fromkeys("\u201c\u201d\u201e", '"')
_PLAIN |= dict.fromkeys("\u2013\u2014\u2212", "-") | {"\u2026": "...", "\xdf": "ss", "\xa0": " "}


def prepare() -> None:
    """Makes the standard streams take any text, in any code page, even if the caller closed them."""
    codecs.register_error("nearest", _nearest)
    for name, mode, errors in (("stdin", "r", "replace"), ("stdout", "w", "nearest"), ("stderr", "w", "nearest")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors=errors)


def _nearest(error: UnicodeError) -> tuple[str, int]:
    """A letter without its accent, plain punctuation, or else `?`."""
    assert isinstance(error, UnicodeEncodeError)
    char = error.object[error.start]
    base = unicodedata.normalize("NFD", char)[0]
    # Nothing may turn into part of a runner's command, once the text has been looked through for those.
    near = base if base.isascii() and base.isalpha() and "##" not in error.object else "?"
    return _PLAIN.get(char, near), error.start + 1


def say(text: str = "", colour: bool = False) -> None:
    _write(text, sys.stdout, colour)


def complain(text: str) -> None:
    _write(text, sys.stderr, colour=True)


def _write(text: str, stream: TextIO, colour: bool) -> None:
    text = inert(text)
    print(colours.painted(text) if colour and colours.wanted(stream) else text, file=stream)


def say_data(document: str) -> None:
    """JSON or XML in ASCII. JSON has `#` only in strings, so an escape breaks up a command and keeps the value."""
    say(document.replace("##", "#\\u0023") if document.startswith("{") else document)


def command_the_runner(commands: Sequence[str]) -> None:
    """The one way round `inert`, for commands of our own making. A runner reads UTF-8 on every system."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    for command in commands:
        print(command)


@contextmanager
def progress_line() -> Iterator[Progress | None]:
    """One line that rewrites itself, only on a terminal and only once the work has taken a while."""
    began, shown = time.monotonic(), 0

    def show(message: str) -> None:
        nonlocal shown
        elapsed = time.monotonic() - began
        if elapsed >= _QUIET_SECONDS:
            line = inert(f"{elapsed:.0f} s  {message}")[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:<{shown}}", end="", file=sys.stderr, flush=True)
            shown = len(line)

    try:
        yield show if sys.stderr.isatty() else None
    finally:
        if shown:
            print(f"\r{'':<{shown + 2}}\r", end="", file=sys.stderr, flush=True)
