"""Verdicts, as plain data that holds nothing of the game or the engines."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field

from verifier.errors import Span
from verifier.loading.rules import Request, Variant
from verifier.model import types as ty
from verifier.model.values import show


class Verdict(enum.StrEnum):
    PROVED = "proved"
    FAILED = "failed"
    ACCEPTED = "accepted"
    UNDECIDED = "undecided"


class Engine(enum.StrEnum):
    SEARCH = "search"
    RANDOM_PLAY = "random-play"
    Z3 = "z3"
    ANALYSIS = "analysis"
    INTERPRETER = "interpreter"


class Shortage(enum.StrEnum):
    """What kept an engine from using its whole budget. Another run of the same check may get further."""

    MEMORY = "memory"
    TIME = "time"
    """The clock stopped Z3."""
    COMPILER = "compiler"
    """The C compiler failed."""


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


@dataclass(frozen=True)
class ToldStep:
    """One line of a play as it is told. A rule that the play does not name has no `number`."""

    number: int | None
    text: str
    changes: tuple[str, ...]


@dataclass(frozen=True)
class Story:
    """What a person needs beside the message: the play told step by step, how things stand then, and what to do."""

    beats: tuple[ToldStep, ...] = ()
    table: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    hint: str = ""
    question: str = ""
    """For an ambiguity, a `question` to paste, whose readings are the ways in which it could go."""


@dataclass(frozen=True)
class Result:
    """The verdict on one check at one size. docs/commands.md describes the fields."""

    game: str
    size: str
    settings: Mapping[str, int | bool | str]
    check: str
    name: str | None
    verdict: Verdict
    by: Engine
    covered: str
    message: str
    where: tuple[Location, ...] = ()
    play: tuple[str, ...] | None = None
    shortest: bool = False
    steps: tuple[str, ...] = ()
    other_play: tuple[str, ...] | None = None
    flags: tuple[str, ...] = ()
    story: Story = field(default_factory=Story)
    readings: Mapping[str, str] = field(default_factory=dict)
    """With `--all-readings`, the readings that were tried in place of the rulings."""
    invariants: tuple[str, ...] = ()
    """What a verdict of Z3's rests on, in the game's own names."""
    reasons: tuple[str, ...] = ()
    """For a `possible` that fails, the few invariants that rule it out."""
    request: Request = field(default_factory=Request, repr=False, compare=False)
    """What `flags` spells."""


@dataclass(frozen=True)
class Coverage:
    """How far one size of one game was explored."""

    game: str
    size: str
    label: str
    """The size's name, and what tells it from others of that name."""
    covered: str
    complete: bool
    advice: str = ""
    """How the search could be made faster, if the interpreter had to do it."""
    shortages: frozenset[Shortage] = frozenset()


@dataclass(frozen=True)
class Tracing:
    """How a game stands to its draft: the sentences that nothing quotes and the steps that rest on nothing."""

    sentences: int
    unformalised: tuple[tuple[str, Location], ...]
    unfounded: tuple[tuple[str, Location], ...]


@dataclass(frozen=True)
class GameReport:
    path: str
    title: str
    sizes: tuple[Coverage, ...]
    results: tuple[Result, ...]
    remarks: tuple[str, ...] = ()
    tracing: Tracing | None = None


@dataclass(frozen=True)
class Report:
    games: tuple[GameReport, ...]
    interrupted: bool = False

    @property
    def results(self) -> tuple[Result, ...]:
        return tuple(result for game in self.games for result in game.results)

    @property
    def shortages(self) -> frozenset[Shortage]:
        return frozenset(shortage for game in self.games for size in game.sizes for shortage in size.shortages)

    @property
    def failed(self) -> tuple[Result, ...]:
        return tuple(result for result in self.results if result.verdict is Verdict.FAILED)

    @property
    def undecided(self) -> tuple[Result, ...]:
        return tuple(result for result in self.results if result.verdict is Verdict.UNDECIDED)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a check. `report` has what was covered until then."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


def blank_result(variant: Variant, check: str, covered: str) -> Result:
    """An undecided result, to be filled in."""
    game = variant.game
    settings = {
        s.name: s.value if isinstance(s.type, ty.IntType | ty.BoolType) else show(s.value, s.type)
        for s in game.settings
    }
    return Result(
        game.span.file,
        game.size,
        settings,
        check,
        None,
        Verdict.UNDECIDED,
        Engine.SEARCH,
        covered,
        "",
        flags=variant.flags,
        request=variant.request,
    )
