"""Every figure of a game from its whole state graph: as a fraction if that is within reach, else between bounds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf, nextafter
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verifier.native.compiler import Unavailable
from verifier.odds.bounds import Bounds, bounds
from verifier.odds.fractional import Solver, TooHard
from verifier.odds.graph import ROOT, Graph
from verifier.odds.problem import EVEN, LEAST, MOST, WEIGHTED, Problem
from verifier.odds.results import Figure
from verifier.odds.tallies import Sheet

Play = Literal["random", "best", "worst", "perfect"]

SMALL_GAME = 250_000
"""Positions up to which fractions are tried."""
FRACTION_WORK = 500_000
_WORK_AFTER_FAILING = 20_000
_WORK_WITHOUT_BOUNDS = 10_000_000
_TINY_GAME = 200
_UNSURE = 4
"""In place of a pick: the player takes some of these moves, and bounds cannot tell which."""
_SPREAD_WORK = 2_000_000_000


class Range(NamedTuple):
    """A worth, which is known if the two are equal."""

    low: Fraction | float
    high: Fraction | float

    def __sub__(self, other: Range) -> Range:
        return Range(_minus(self.low, other.high, -inf), _minus(self.high, other.low, inf))


def _minus(a: Fraction | float, b: Fraction | float, unknown: float) -> Fraction | float:
    if abs(a) == inf or abs(b) == inf:
        return unknown if a == b else a if abs(a) == inf else -b
    return Fraction(a) - Fraction(b)


class Solution:
    """Raises `Unavailable` where fractions are out of reach and there is no compiler."""

    def __init__(self, graph: Graph, sheet: Sheet, play: Play) -> None:
        self._sheet = sheet
        self._work = FRACTION_WORK if graph.positions <= SMALL_GAME else 0
        self._graph = graph
        pick = {"best": MOST, "worst": LEAST}.get(play, WEIGHTED)
        self._picks = np.where(graph.mover == 0, np.uint8(WEIGHTED), np.uint8(pick))
        self._pick = pick
        if play == "perfect":
            self._play_perfectly()

    def figure(self, number: int | None) -> Figure:
        """That of a column, or `never_ends`."""
        column = self._sheet.column(number)
        tallies = [0 if number is None else label.tallies[number] for label in self._graph.labels]

        def worth(picks: NDArray[np.uint8], pick: int, beyond: int) -> Range:
            if column.kind == "average":
                return self._average(picks, pick, tallies)
            stops = [tally != 0 for tally in tallies]
            return self._worth(Problem(self._graph, picks, tallies, stops, int(number is None), beyond))

        low, high = worth(*self._sure(LEAST), 0)
        if self._pick == _UNSURE or (self._graph.goes_beyond and column.kind == "chance"):
            high = worth(*self._sure(MOST), 1).high
        if self._graph.goes_beyond and column.kind == "average":
            low, high = low if column.only_grows else -inf, inf

        figure = Figure(column.name, column.kind, None, text=column.text)
        if low == high:
            return replace(figure, value=_float(low), exact=Fraction(low) if -inf < low < inf else None)
        ends = _float(low, -inf), _float(high, inf)
        bounded = -inf < ends[0] and ends[1] < inf
        return replace(figure, value=(ends[0] + ends[1]) / 2 if bounded else None, interval=ends)

    def _sure(self, doubt: int) -> tuple[NDArray[np.uint8], int]:
        """The picks with every doubt settled one way, and how those pick who have a choice."""
        if self._pick != _UNSURE:
            return self._picks, self._pick
        return np.where(self._picks == _UNSURE, np.uint8(doubt), self._picks), doubt

    def _average(self, picks: NDArray[np.uint8], pick: int, amounts: Sequence[int]) -> Range:
        def total(parts: Sequence[int], side: int) -> Range:
            own = picks if side == pick else np.where(picks >= MOST, np.uint8(side), picks)
            minimising = side == LEAST and min(parts) >= 0
            return self._worth(Problem(self._graph, own, parts, [False] * len(parts), minimising=minimising))

        gains, losses = ([max(sign * amount, 0) for amount in amounts] for sign in (1, -1))
        least, most = (LEAST, MOST) if pick >= MOST else (pick, pick)
        if not any(losses):
            return total(gains, pick)
        if not any(gains):
            return Range(0, 0) - total(losses, most if pick == least else least)
        if total(list(map(abs, amounts)), most).high < inf:
            return total(amounts, pick)
        # Amounts can come for ever. Only bounds on the gains and on the losses can say anything of their difference.
        gained, lost = (Range(total(parts, least).low, total(parts, most).high) for parts in (gains, losses))
        return gained - lost

    def _worth(self, problem: Problem) -> Range:
        if not any(problem.amounts) and not problem.forever and not problem.beyond:
            return Range(0, 0)
        known, solver = self._solved(problem)
        if solver:
            return Range(solver.worth[ROOT], solver.worth[ROOT])
        assert known is not None
        return Range(*known[ROOT].tolist())

    def _solved(self, problem: Problem, everywhere: bool = False) -> tuple[Bounds | None, Solver | None]:
        """Bounds, fractions, or both."""
        if problem.graph.positions <= _TINY_GAME and (solver := self._fractions(problem, None, self._work)):
            return None, solver
        try:
            known = bounds(problem)
        except Unavailable:
            if solver := self._fractions(problem, None, _WORK_WITHOUT_BOUNDS):
                return None, solver
            raise
        return known, self._fractions(problem, known, self._work, everywhere)

    def _fractions(self, problem: Problem, known: Bounds | None, work: int, everywhere: bool = False) -> Solver | None:
        solver = Solver(problem, known, work, everywhere)
        try:
            solver.solve()
        except TooHard:
            self._work = min(self._work, _WORK_AFTER_FAILING)
            return None
        return solver

    def _play_perfectly(self) -> None:
        """Leaves each player only the moves that are best if a win counts 1, a loss -1 and anything else 0.

        To take any of these, each as likely, is perfect play: it also makes headway wherever a win needs it.
        """
        graph = self._graph
        picks = np.select([graph.mover == 1, graph.mover == 2], [MOST, LEAST], WEIGHTED).astype(np.uint8)
        scores = [label.tallies[0] - label.tallies[1] for label in graph.labels]
        problem = Problem(graph, picks, scores, [score != 0 for score in scores])
        if graph.goes_beyond:
            known = bounds(replace(problem, beyond=-1))
            known[:, 1] = bounds(replace(problem, beyond=1))[:, 1]
        else:
            known = self._ranked(*self._solved(problem, everywhere=True))

        counts = np.diff(graph.first)
        starts, counts = graph.first[:-1][counts > 0], counts[counts > 0]
        owners = np.flatnonzero(np.diff(graph.first))
        score = np.array(scores, float)[graph.label]
        low, high = (np.where(score == 0, known[graph.to, end], score) for end in (0, 1))
        second = np.repeat(picks[owners] == LEAST, counts)
        low, high = np.where(second, -high, low), np.where(second, -low, high)
        # NaN marks what was not solved, since perfect play is sure not to get there.
        sure = np.repeat(np.fmax.reduceat(low, starts), counts)
        kept = (high >= sure) | np.repeat(picks[owners] == WEIGHTED, counts)
        left, doubts = np.zeros(len(picks), np.uint32), np.zeros(len(picks), bool)
        left[owners] = np.add.reduceat(kept, starts, dtype=np.uint32)
        doubts[owners] = np.logical_or.reduceat(kept & (low != high), starts)
        first = np.concatenate([[0], np.cumsum(left)]).astype(np.uint32)
        self._graph = replace(graph, first=first, to=graph.to[kept], label=graph.label[kept])
        self._picks = np.select([picks == WEIGHTED, doubts & (left > 1)], [WEIGHTED, _UNSURE], EVEN).astype(np.uint8)
        if (self._picks[self._reached()] == _UNSURE).any():
            self._pick = _UNSURE
        else:
            self._picks[self._picks == _UNSURE] = EVEN

    def _ranked(self, known: Bounds | None, solver: Solver | None) -> Bounds:
        """Bounds that order the nodes as their worth does, between -1 and 1 and equal to those only where it is."""
        if solver is None:
            assert known is not None
            return known
        values = sorted({-1, 1, *solver.worth.values()})
        ranks = dict(zip(values, np.linspace(-1, 1, len(values)).tolist(), strict=True))
        ranked = np.full((len(self._graph.mover), 2), np.nan)
        nodes = [node for node in solver.worth if node >= 0]
        ranked[nodes] = np.array([[ranks[solver.worth[node]]] for node in nodes])
        return ranked

    def _reached(self) -> NDArray[np.int32]:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import breadth_first_order

        graph, nodes = self._graph, len(self._picks)
        matrix = csr_array(
            (np.ones(len(graph.to)), graph.to.astype(np.int32), graph.first.astype(np.int32)), (nodes, nodes)
        )
        reached: NDArray[np.int32] = breadth_first_order(matrix, ROOT, return_predecessors=False)
        return reached

    def lengths(self) -> dict[int, float]:
        """The share of games that end after each number of steps, until little is left or it has taken too long."""
        from scipy.sparse import csr_array

        graph, nodes, counts = self._graph, len(self._picks), np.diff(self._graph.first)
        chances = np.array([float(label.chance) for label in graph.labels])[graph.label]
        chances = np.where(np.repeat(self._picks == WEIGHTED, counts), chances, 1 / np.repeat(counts, counts))
        over = np.array([any(label.tallies[: self._sheet.length]) for label in graph.labels])[graph.label]
        reached = np.sort(self._reached())
        matrix = csr_array((chances, graph.to.astype(np.int32), graph.first.astype(np.int32)), (nodes, nodes))
        onward = matrix[reached][:, reached].T.tocsr()
        ends = np.flatnonzero(np.isin(reached, graph.to[over]))
        shares, lengths, total = np.zeros(len(reached)), {}, 0.0
        shares[ROOT] = 1
        ending = 1 - (self.figure(None).value or 0)
        for steps in range(_SPREAD_WORK // (onward.nnz + 20_000)):
            shares = onward @ shares
            if share := float(shares[ends].sum()):
                lengths[steps] = share
                total += share
            if total >= 0.999 * ending:
                break
        return lengths


def _float(number: Fraction | float, toward: float | None = None) -> float:
    """The nearest float, or the nearest on the side `toward`."""
    try:
        near = float(number)
    except OverflowError:
        near = nextafter(inf, 0) if number > 0 else -nextafter(inf, 0)
    if toward is not None and (near < number if toward > 0 else near > number):
        return nextafter(near, toward)
    return near
