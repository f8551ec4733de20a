"""What `diff` and `questions` find. `report.comparisons` fills in each `message`, `covered`, `flags` and `facts`."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from verifier.loading.rules import Request
from verifier.results.extents import Extent
from verifier.results.places import Location, ToldStep

NOBODY, CHANCE = -1, 0
"""Who acts, beside the players."""


class Likeness(enum.StrEnum):
    DIFFER = "differ"
    SAME = "same"
    UNDECIDED = "undecided"


class Option(NamedTuple):
    """It has several calls where several players pick at once."""

    calls: tuple[str, ...]
    chance: Fraction | None = None


class Choosing(NamedTuple):
    """Who has which options: `all` that there are, those `only` in this version, or those that it `lacks`."""

    which: Literal["all", "only", "lacks"]
    actors: tuple[int, ...]
    options: tuple[Option, ...]


class Halt(NamedTuple):
    """Why nobody has a choice. `detail` is the outcome of the game, or the reason for a fault or a mistake."""

    why: Literal["over", "gap", "endless", "fault", "size ruled out", "size allowed"]
    detail: str | None = None


class Value(NamedTuple):
    place: str
    value: str


class SeenBy(NamedTuple):
    what: str | Option
    players: tuple[int, ...]


Trait = Choosing | Halt | Value | SeenBy | Option
"""Something in which one version differs from the other."""

Aspect = Literal[
    "fault", "kind of fault", "end", "winners", "table", "actor", "secret", "options", "chances", "step", "size"
]
"""In what two versions differ first."""


@dataclass(frozen=True)
class ComparedSize:
    """How far versions were compared at one size."""

    size: str
    settings: Mapping[str, int | bool | str]
    label: str
    extent: Extent
    covered: str = ""


@dataclass(frozen=True)
class Branch:
    """How one version goes on. `play` is None if it cannot be played at that size."""

    name: str
    game: str
    play: tuple[str, ...] | None
    traits: tuple[Trait, ...]
    """How things stand then, as far as they differ. Each goes with the trait at the same place in the other."""
    steps: tuple[ToldStep, ...] = ()
    request: Request = field(default_factory=Request)
    flags: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Difference:
    """`play` goes as far as the last choice that the two share, in the words of the first. So do the `steps`."""

    aspect: Aspect
    play: tuple[str, ...]
    shortest: bool
    steps: tuple[ToldStep, ...]
    branches: tuple[Branch, ...]
    message: str = ""


@dataclass(frozen=True)
class Compared:
    """`sizes` are those at which the verdict was shown or proved. At those in `looked_at`, neither was."""

    verdict: Likeness
    message: str = ""
    sizes: tuple[ComparedSize, ...] = ()
    looked_at: tuple[ComparedSize, ...] = ()
    difference: Difference | None = None
    out_of_memory: bool = False
    """Whether a search was stopped for that."""
    both_stop: bool = False
    """Whether some plays stop at a fault in both versions."""


@dataclass(frozen=True)
class Frequency:
    """In how many random games under the first reading some other parts from it."""

    size: ComparedSize
    games: int
    share: float
    interval: tuple[float, float]
    rate: float


@dataclass(frozen=True)
class Answer:
    name: str
    text: str
    where: Location
    readings: Mapping[str, str]
    """What each says, first the one in force."""
    ruling: str | None
    compared: Compared
    frequency: Frequency | None
    unclear: bool
    """Whether `check` finds it so."""


@dataclass(frozen=True)
class Answers:
    """Those that matter most come first."""

    game: str
    title: str
    questions: tuple[Answer, ...]


class PartlyAnswered(KeyboardInterrupt):
    """Ctrl-C. `answers` has the questions that were done."""

    def __init__(self, answers: Answers) -> None:
        super().__init__()
        self.answers = answers
