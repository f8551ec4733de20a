"""Verdicts, as plain data that holds nothing of the game or the engines."""

from __future__ import annotations

import enum
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from verifier.loading.rules import Request, Variant
from verifier.model.sizes import ALL
from verifier.results.comparisons import Difference
from verifier.results.extents import NOTHING, Extent
from verifier.results.facts import Beyond, CutShort, Fact, NotSeen, Shortage, Simple, SlowLine, Unproved
from verifier.results.places import Location, Quote, Situation, ToldStep

EXAMPLE, READINGS = "example", "readings"
"""The checks that are neither findings nor properties. The second is that some readings bring no fault of their own."""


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


@dataclass(frozen=True)
class Story:
    """The end of a result's play, step by step, and how things stand then."""

    steps: tuple[ToldStep, ...] = ()
    situation: Situation | None = None
    too_large: bool = False
    """Whether there was too little memory to replay it."""
    question: str = ""
    """For an ambiguity, a `question` to paste, whose readings are the ways in which it could go."""
    open_questions: tuple[str, ...] = ()
    """Those of the file whose ruling may settle it already."""


@dataclass(frozen=True)
class Result:
    """The verdict on one check at one size. docs/commands.md describes the fields up to `reasons`.

    An analysis gives the `fact`, the `extent` and the `request`. From those, `report.wording.worded` makes
    the `message`, `covered` and `flags`.
    """

    game: str
    size: str
    settings: Mapping[str, int | bool | str]
    check: str
    name: str | None
    verdict: Verdict = Verdict.UNDECIDED
    by: Engine = Engine.SEARCH
    covered: str = ""
    message: str = ""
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
    fact: Fact | Difference = Simple.NO_FINDING
    extent: Extent = NOTHING
    request: Request = field(default_factory=Request)
    accepted_because: str | None = None
    quotes: tuple[Quote, ...] = ()
    """The sentences of the file that a fault is about."""
    loop: tuple[str, ...] | None = None
    """For a `stall`, the steps that lead from the end of the play back to there."""

    @property
    def within_bounds(self) -> bool:
        """Whether it is undecided, yet proved for every play that stays within `open` bounds and ruleproof's limits."""
        return isinstance(self.fact, NotSeen) and self.fact.within_bounds

    @property
    def size_label(self) -> str:
        return self.size if self.size == ALL else self.request.label

    @property
    def obstacle(self) -> Beyond | Unproved | CutShort | None:
        """Why it is undecided, if that is known."""
        if isinstance(self.fact, NotSeen):
            return self.fact.obstacle
        return self.fact if isinstance(self.fact, Beyond) else None

    @property
    def identity(self) -> Hashable:
        """Equal for two failed results if they are one fault, though at other sizes or with other arguments."""
        places, readings = frozenset(self.where), tuple(self.readings.items())
        return self.game, self.check, self.subject, places, frozenset(self.steps), readings

    @property
    def title(self) -> str:
        """`gap`, or `always score_fits(1)`."""
        return f"{self.check} {self.name}" if self.name else self.check

    @property
    def subject(self) -> str:
        """The kind of finding, the title of the example, or the name of the property without its arguments."""
        return self.name.partition("(")[0] if self.name and self.check != EXAMPLE else self.name or self.check


@dataclass(frozen=True)
class Coverage:
    """How far one size of one game was explored."""

    label: str
    """The size's name, and what tells it from others of that name."""
    extent: Extent
    complete: bool
    players: int
    advice: str = ""
    """How the search could be made faster, if the interpreter had to do it."""
    shortages: frozenset[Shortage] = frozenset()
    slow_line: SlowLine | None = None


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
    """Those that came up when the readings were applied."""
    tracing: Tracing | None = None
    unchecked_players: tuple[int, ...] = ()
    """The numbers of players that the game allows and no size has covered."""
    sizes_on_request_cover_them: bool = False
    examples_skipped: bool = False
    digest: str = ""
    """Of the logic that was checked."""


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
    def ran_out_of_memory(self) -> bool:
        return Shortage.MEMORY in self.shortages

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


def named(readings: Mapping[str, str]) -> str:
    """The name of a combination of readings."""
    return ", ".join(map("=".join, readings.items())) or "the rulings"


def blank_result(variant: Variant, check: str, extent: Extent) -> Result:
    """An undecided result, to be filled in."""
    game = variant.game
    return Result(game.span.file, game.size, variant.settings, check, None, extent=extent, request=variant.request)
