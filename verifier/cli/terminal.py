"""Writing to the terminal: results to standard output, and errors to standard error."""

from __future__ import annotations

import codecs
import errno
import io
import os
import sys
import unicodedata
from collections.abc import Sequence
from typing import TextIO

from verifier.report.inert import inert
from verifier.report.layout import Marked

_COLOURS = {"strong": "bold", "bad": "bold red", "good": "green", "unsure": "yellow", "code": "cyan"}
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


def say(*lines: str) -> None:
    _write(lines, sys.stdout)


def complain(*lines: str) -> None:
    _write(lines, sys.stderr)


def _write(lines: Sequence[str], stream: TextIO) -> None:
    if not (any(isinstance(line, Marked) for line in lines) and _wants_colour(stream)):
        print(inert("\n".join(lines)), file=stream)
        return
    from rich.console import Console
    from rich.text import Text

    texts = [Text(inert(line)) for line in lines]
    for line, text in zip(lines, texts, strict=True):
        for role, start, end in line.roles if isinstance(line, Marked) else ():
            text.stylize(_COLOURS[role], start, end)
    console = Console(file=stream, force_terminal=True, color_system="standard", soft_wrap=True)
    console.on_broken_pipe = _pipe_is_closed  # type: ignore[method-assign]
    console.print(*texts, sep="\n")


def _wants_colour(stream: TextIO) -> bool:
    """Asked here, so that output to a file or a pipe does not wait for rich to be imported."""
    is_forced = os.environ.get("FORCE_COLOR", "0") not in ("", "0")
    return not os.environ.get("NO_COLOR") and (is_forced or (stream.isatty() and os.environ.get("TERM") != "dumb"))


def _pipe_is_closed() -> None:
    """rich would exit with 1, which means a finding."""
    raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))


def say_data(document: str) -> None:
    """JSON or XML in ASCII. JSON has `#` only in strings, so an escape breaks up a command and keeps the value."""
    say(document.replace("##", "#\\u0023") if document.startswith("{") else document)


def command_the_runner(commands: Sequence[str]) -> None:
    """The one way round `inert`, for commands of our own making. A runner reads UTF-8 on every system."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    for command in commands:
        print(command)
