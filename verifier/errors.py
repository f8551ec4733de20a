"""Places in source files, and the errors that ruleproof raises.

Every mistake in the input is a `Problem` with a stable `Code`. They travel together in one
`RulesError`, so that a single run can report several.
"""

from __future__ import annotations

import difflib
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one file, with `\\n` for every line end."""

    path: str
    text: str

    @cached_property
    def line_starts(self) -> list[int]:
        starts = [0]
        for line in self.text.split("\n")[:-1]:
            starts.append(starts[-1] + len(line) + 1)
        return starts

    def line(self, number: int) -> str:
        start = self.line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]


@dataclass(frozen=True)
class Span:
    """A stretch of a file. Lines and columns count from 1."""

    source: Source
    start: int
    end: int

    @property
    def file(self) -> str:
        return self.source.path

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.line_starts[self.line - 1] + 1

    @property
    def end_place(self) -> tuple[int, int]:
        """The line and the column just after its last character."""
        end = Span(self.source, max(self.start, self.end), self.end)
        return end.line, end.column

    @property
    def text(self) -> str:
        """What is written there, on one line."""
        return " ".join(self.source.text[self.start : self.end].split())

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Code(StrEnum):
    """The kinds of mistake in an input. docs/commands.md describes each."""

    FILE = "file"
    SYNTAX = "syntax"
    UNKNOWN_NAME = "unknown-name"
    DUPLICATE = "duplicate"
    MISSING = "missing"
    TYPE = "type"
    CONSTANT = "constant"
    CYCLE = "cycle"
    MISPLACED = "misplaced"
    ORDER = "order"
    READING = "reading"
    SETTING = "setting"
    TABLE = "table"
    LIMIT = "limit"
    PLAY = "play"
    USAGE = "usage"


@dataclass(frozen=True)
class Problem:
    """One mistake in the input, with a way to mend it. Only mistakes in the call itself have no place."""

    code: Code
    message: str
    span: Span | None
    hint: str
    related: tuple[Span, ...] = ()

    def __str__(self) -> str:
        place = f"{self.span}: " if self.span else ""
        return f"{place}{self.message}. {self.hint}"


class RuleproofError(Exception):
    """The base of every exception that ruleproof raises on purpose."""


class RulesError(RuleproofError):
    """The input or the call is wrong."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        unique = dict.fromkeys(problems)
        self.problems = tuple(sorted(unique, key=lambda p: (p.span.file, p.span.start) if p.span else ("", 0)))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class InternalError(RuleproofError):
    """A fault in ruleproof itself, such as a reported play that does not replay."""


def mistake(code: Code, message: str, span: Span | None, hint: str, *related: Span) -> RulesError:
    """An error of one problem, ready to be raised."""
    return RulesError(Problem(code, message, span, hint, related))


def suggest(word: str, known: Iterable[str], fallback: str) -> str:
    """A hint that names the closest known word, if one is close."""
    by_lower = {name.lower(): name for name in sorted(known) if name != word}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.65)
    return f"Did you mean `{by_lower[close[0]]}`?" if close else fallback


def at_most(words: Iterable[str], most: int, rest: str = "{:,} more") -> list[str]:
    """No more than `most` items, of which the last may say how many were left out."""
    items = list(words)
    return items if len(items) <= most else [*items[: most - 1], rest.format(len(items) - most + 1)]


def listed(words: Iterable[str], last: str = "and") -> str:
    """`a`, `a and b`, or `a, b and c`."""
    items = list(words)
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def ticked(words: Iterable[str], last: str = "and") -> str:
    """The same, for names from a file."""
    return listed((f"`{word}`" for word in words), last)


def counted(number: int, noun: str) -> str:
    """`1 position`, `5,478 positions`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
