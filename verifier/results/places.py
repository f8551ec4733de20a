"""What a result points to: places in a file, the steps of a play, and how the table stands."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verifier.errors import Span


@dataclass(frozen=True)
class Location:
    """A place in a file, with the lines to show for it. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    excerpt: tuple[str, ...] = ()
    end: tuple[int, int] | None = field(default=None, compare=False)
    """The line and the column just after it, if they are known."""

    @staticmethod
    def of(span: Span) -> Location:
        """The lines of the span, and the sentence under them if there is one."""
        source, last = span.source, Span(span.source, span.end, span.end).line
        lines = [source.line(number) for number in range(span.line, min(last, span.line + 3) + 1)]
        if last < len(source.line_starts) and len(lines) == last - span.line + 1:
            below = source.line(last + 1)
            lines += [below] if below.lstrip().startswith(('"', "\u201c")) else []
        return Location(span.file, span.line, span.column, tuple(lines), span.end_place)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class ToldStep(NamedTuple):
    """One step of a play, and what it changes. A rule that the play does not name has no `number`."""

    number: int | None
    actor: str
    label: str
    changes: tuple[str, ...]

    @property
    def text(self) -> str:
        return f"{self.actor}: {self.label}"


class Quote(NamedTuple):
    """What the file says in words about a step, a phase, a property or a question."""

    name: str
    text: str


class Grid(NamedTuple):
    """A state on a board of squares or hexagons. `key` says what the short forms in its rows stand for."""

    columns: tuple[str, ...]
    rows: Mapping[str, tuple[str, ...]]
    hexagons: bool
    key: Mapping[str, str]


class State(NamedTuple):
    """A state with the names of its indexes, and its value for each of their values. None stands for `none`."""

    name: str
    indexes: tuple[str, ...]
    values: Mapping[tuple[str, ...], str | None]
    grid: Grid | None = None


class Situation(NamedTuple):
    """The phase with its arguments or else the outcome of the game, and the table."""

    phase: str | None
    outcome: str | None
    states: tuple[State, ...]
