"""What many games add up to, and the figures with their intervals that follow from that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from math import hypot, inf, sqrt

from verifier.odds.results import Figure
from verifier.odds.tallies import Sheet

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2
_UNSEEN = 3.7
"""How many times something may be due in all the games, and yet not happen once: -ln(_TAIL)."""


@dataclass
class Totals:
    """Whole numbers only, so that they come to the same however the games are shared out."""

    games: int = 0
    stuck: int = 0
    """Games that were shown to go on for ever."""
    cut_off: int = 0
    sums: Counter[int] = field(default_factory=Counter)
    squares: Counter[int] = field(default_factory=Counter)
    unsettled: Counter[int] = field(default_factory=Counter)
    """For each column, the games that were cut off while it was 0."""
    endless: set[tuple[int, int]] = field(default_factory=set)
    """Columns that went on changing for ever in some game, each with the sign of the change."""
    lengths: Counter[int] = field(default_factory=Counter)

    def count(self, column: int, values: Iterable[tuple[int, int]]) -> None:
        """Adds each value so many times."""
        for value, times in values:
            self.sums[column] += value * times
            self.squares[column] += value * value * times

    def add(self, other: Totals) -> None:
        self.games += other.games
        self.stuck += other.stuck
        self.cut_off += other.cut_off
        self.endless |= other.endless
        self.sums.update(other.sums)
        self.squares.update(other.squares)
        self.unsettled.update(other.unsettled)
        self.lengths.update(other.lengths)

    def figure(self, sheet: Sheet, number: int | None) -> Figure:
        """A game that was cut off could have gone any way, and the interval allows for that."""
        column, games = sheet.column(number), self.games
        if number is None or column.kind == "chance":
            hits, open_ = (self.stuck, self.cut_off) if number is None else (self.sums[number], self.unsettled[number])
            return Figure(column.name, "chance", hits / games, None, _chance(hits, hits + open_, games), column.text)
        if signs := [sign for sign in (1, -1) if (number, sign) in self.endless]:
            return Figure(column.name, "average", signs[0] * inf if len(signs) == 1 else None, text=column.text)
        mean = Fraction(self.sums[number], games)
        margin = _margin(self.squares[number] - mean * mean * games, games)
        low, high = float(mean) - margin, inf if self.cut_off else float(mean) + margin
        low = max(low, 0.0) if column.only_grows else -inf if self.cut_off else low
        return Figure(column.name, "average", float(mean), None, (low, high), column.text)


def _chance(least: int, most: int, games: int) -> tuple[float, float]:
    """Clopper and Pearson's interval, which holds the true chance at least as often as it claims."""
    from scipy.special import betaincinv

    low = float(betaincinv(least, games - least + 1, _TAIL)) if least else 0.0
    return low, float(betaincinv(most + 1, games - most, 1 - _TAIL)) if most < games else 1.0


def _margin(squared_deviations: Fraction, games: int) -> float:
    """Student's, and a little more for what is too rare to have shown."""
    from scipy.special import stdtrit

    if games < 2:
        return inf
    error = sqrt(squared_deviations / (games - 1) / games)
    return hypot(float(stdtrit(games - 1, 1 - _TAIL)) * error, _UNSEEN / games)
