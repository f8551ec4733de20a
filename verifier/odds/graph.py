"""The state graph with its chances and tallies, in compressed rows, and the interpreter's way to fill it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verifier.explore.monitor import Trace
from verifier.explore.search import Progress
from verifier.interpreter.frame import Moment
from verifier.interpreter.menu import Menu
from verifier.odds.steps import Arrival, Stepper, chances
from verifier.odds.tallies import Tallies

ROOT, BEYOND, FIRST_POSITION = 0, 1, 2
"""Node 0 has one edge, the start. Node 1 stands for all that lies beyond an `open` bound or a limit."""

SEVERAL, NOBODY = -1, -2
"""Who moves, beside chance (0) and the seats: several players at once, or nobody, since the node has no edges."""

_STEPS_PER_POSITION = 50
_LEAST_STEPS = 20_000


class Label(NamedTuple):
    """`chance` is that of the edge under random play."""

    chance: Fraction
    tallies: Tallies


@dataclass(frozen=True)
class Graph:
    """The edges of node n are those from `first[n]` up to `first[n + 1]`. Each has a number in `labels`."""

    first: NDArray[np.uint32]
    to: NDArray[np.uint32]
    label: NDArray[np.uint32]
    mover: NDArray[np.int8]
    labels: Sequence[Label]
    goes_beyond: bool

    @property
    def positions(self) -> int:
        return len(self.mover) - FIRST_POSITION


def interpreted(
    stepper: Stepper, max_positions: int, progress: Progress | None = None, start: Trace | None = None
) -> Graph | None:
    """All that can follow the start, or the position `start`. None if that is too much. Raises `Obstacle`."""
    numbers: dict[Moment, int] = {}
    traces: list[Trace] = []
    labels: dict[Label, int] = {}
    shares: dict[Menu, list[Fraction]] = {}
    to: list[int] = []
    label: list[int] = []

    def add(chance: Fraction, arrival: Arrival) -> None:
        trace = arrival.trace
        if trace and trace.moment and trace.moment not in numbers:
            numbers[trace.moment] = FIRST_POSITION + len(traces)
            traces.append(trace)
        to.append(numbers[trace.moment] if trace and trace.moment else BEYOND)
        label.append(labels.setdefault(Label(chance, arrival.tallies), len(labels)))

    add(Fraction(1), Arrival(start, (0,) * len(stepper.sheet.columns)) if start else stepper.take(None))
    first, mover = [0, 1, 1], [0, NOBODY]
    for trace in traces:
        menu = stepper.menu(trace)
        if len(to) + prod(map(len, menu.by_player.values())) > _STEPS_PER_POSITION * max_positions + _LEAST_STEPS:
            return None
        if menu not in shares:
            shares[menu] = [chance for _, chance in chances(menu)]
        for choice, chance in zip(menu.choices(), shares[menu], strict=True):
            add(chance, stepper.take(trace, choice))
        first.append(len(to))
        mover.append(SEVERAL if len(menu.by_player) > 1 else next(iter(menu.by_player), NOBODY))
        if len(traces) > max_positions:
            return None
        if progress and len(mover) % 5000 == 0:
            progress(f"{len(traces):,} positions")
    rows = (np.array(numbers, np.uint32) for numbers in (first, to, label))
    return Graph(next(rows), next(rows), next(rows), np.array(mover, np.int8), list(labels), BEYOND in to)
