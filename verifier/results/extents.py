"""How much of a game a verdict rests on. `report.extents` puts it into words."""

from __future__ import annotations

import enum
from typing import Literal, NamedTuple


class Explored(NamedTuple):
    """How far search and random play got at one size."""

    positions: int
    depth: int
    """Every play of this many steps was followed."""
    complete: bool
    """Whether every play was followed to its end."""
    exhausted: bool
    """Whether search had nothing left to do. It may have stopped at an `open` bound."""
    search_out_of_memory: bool
    games: int
    steps: int
    play_out_of_memory: bool
    interrupted: bool
    guided: int = 0
    """Plays that went on from rare positions, or headed for a fault."""


class Z3Alone(NamedTuple):
    out_of_memory: bool


class SecrecyDoubt(NamedTuple):
    """Why two versions that go alike for an umpire may yet differ for a player who cannot see everything."""

    about: Literal["choice", "knowledge", "pairing", "seen by", "memory"]
    player: int = 0
    calls: tuple[str, ...] = ()
    """The option at which it shows."""


class Paired(NamedTuple):
    """How far two versions were played side by side at one size. Random play is counted in `choices` or in `games`."""

    positions: int = 0
    proved: bool = False
    exhausted: bool = False
    choices: int = 0
    games: int = 0
    out_of_memory: bool = False
    doubt: SecrecyDoubt | None = None


class Sizes(NamedTuple):
    number: int
    complete: bool


class Several(NamedTuple):
    """Each part has the label of its size, if the sizes differ."""

    parts: tuple[tuple[str | None, Extent], ...]


class Whole(enum.Enum):
    """An extent that needs no counting."""

    POSITIONS = enum.auto()
    POSITIONS_BY_INDUCTION = enum.auto()
    QUESTIONS = enum.auto()
    DECLARATIONS = enum.auto()
    SETTINGS = enum.auto()
    OWN_PLAY = enum.auto()
    SAME_LOGIC = enum.auto()
    UP_TO_A_FAULT = enum.auto()
    NOTHING_FOR_LACK_OF_MEMORY = enum.auto()


Extent = Explored | Z3Alone | Paired | Sizes | Several | Whole
NOTHING = Several(())
