"""Odds, as plain data that holds nothing of the game or the engines. docs/odds.md describes the fields."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from verifier.errors import RuleproofError
from verifier.results.verdicts import Result

Kind = Literal["chance", "average"]


@dataclass(frozen=True)
class Figure:
    """`value` is infinite if the average is, and None if there is none. An end of `interval` may be infinite."""

    name: str
    kind: Kind
    value: float | None
    exact: Fraction | None = None
    interval: tuple[float, float] | None = None
    text: str = ""

    @property
    def family(self) -> str:
        """`wins`, of `wins(1)`."""
        return self.name.partition("(")[0]

    @property
    def arguments(self) -> str:
        """`1`, of `wins(1)`."""
        return self.name.partition("(")[2].removesuffix(")")


class Caveat(NamedTuple):
    """Something to bear in mind when reading the figures. `detail` is a reason, or the names of the secrets."""

    kind: Literal["simulated", "interpreted", "cut off", "secrets seen", "beyond"]
    detail: tuple[str, ...] = ()


@dataclass(frozen=True)
class Odds:
    """Either all `positions` were solved, or `games` were played."""

    title: str
    settings: Mapping[str, int | bool | str]
    play: str
    figures: tuple[Figure, ...]
    positions: int | None = None
    games: int | None = None
    cut_off: int = 0
    seed: int | None = None
    lengths: Mapping[int, float] = field(default_factory=dict)
    """The share of all games that end after each number of steps."""
    notes: tuple[str, ...] = ()
    """The `caveats` in words, which `report.odds.worded` makes."""
    caveats: tuple[Caveat, ...] = ()
    max_steps: int | None = None

    def __getitem__(self, name: str) -> Figure:
        return {figure.name: figure for figure in self.figures}[name]


class NoOdds(RuleproofError):
    """Play meets a point at which the rules do not say how it goes on. `result` is that finding."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        place = f"{self.result.where[0]}: " if self.result.where else ""
        return f"{place}{self.result.check}: {self.result.message}"
