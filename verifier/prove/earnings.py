"""Bounds on a score or a purse, by what it is earned from: "the score is at most 13 for each tile on the wall".

What it is earned from goes only one way, and not for ever. Both may be put back when a turn ends.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from verifier.prove.laws import in_words, weighted_sum
from verifier.prove.linear_programs import minimised
from verifier.prove.measures import Measures
from verifier.prove.resets import constants_among
from verifier.prove.statements import Guess, Tier
from verifier.prove.step_effects import Passage, StepEffects
from verifier.prove.system import System
from verifier.smt.evaluate import Numbers
from verifier.smt.state import PHASE
from verifier.smt.terms import Op, Term, high, low, slots_in

_MOST_GENEROUS = 16
_NEXT_FACTOR = 0.9


class _Source(NamedTuple):
    """A feature that only rises, or with the `sign` -1 only falls: by at most `room`, from `least` after the sign."""

    column: int
    sign: int
    least: int
    room: int


class _Course(NamedTuple):
    """How a number goes through the game, in the `locations` from which it may grow before it is set anew."""

    column: int
    locations: Sequence[int]
    keeping: Sequence[Passage]
    setting: Sequence[Passage]


class _Bound(NamedTuple):
    """On the number in a `column`: what one of each source earns, and for each location what comes on top."""

    column: int
    weights: Mapping[_Source, int]
    extras: Mapping[int, int]

    @property
    def most(self) -> int:
        return max(self.extras.values()) + sum(weight * source.room for source, weight in self.weights.items())


class Earnings:
    def __init__(self, system: System, measures: Measures, effects: StepEffects, start: Sequence[int]) -> None:
        self._system, self._effects, self._features = system, effects, effects.features
        self._start, self._at_the_start = start, effects.measured(np.array([start], system.number_type))[0]
        self._supplies = {count.term: tally.total for tally in measures.tallies.each for count in tally.counts}
        self._measures, slots = measures, system.program.slots
        self._numbers = {
            column: term
            for column, feature in enumerate(self._features)
            if isinstance(term := feature.term, Term) and term.op is Op.SLOT
            if feature.is_number and slots[term.data].role == "value"
        }
        self._bounds: dict[tuple[int, int], _Bound | None] = {}
        """By the number's column, and the location in which a bound was needed."""
        self._factors: dict[tuple[int, int], float] = {}

    def against(self, row: Sequence[int], causes: Collection[int]) -> dict[int, Guess]:
        """For each location, a bound on one of the `causes`: a slot that is higher here than in any sample."""
        for column, number in self._numbers.items():
            seen = (each.results[:, column].max() for each in self._effects.passages)
            if number.data in causes and row[number.data] > max(seen, default=number.high):
                if (key := (column, row[PHASE])) not in self._bounds:
                    self._bounds[key] = self._shortest(self._course(column, number, row[PHASE]))
                if bound := self._bounds[key]:
                    return self._guesses(bound, self._next_factor(key, bound, row[number.data]))
        return {}

    def _course(self, column: int, number: Term, needed_in: int) -> _Course:
        keeping, setting = list[Passage](), list[Passage]()
        for each in self._effects.passages:
            constants = constants_among(each.transition.after.get(number.data, number))
            is_set = not np.ptp(each.results[:, column]) and each.results[0, column] in constants
            (setting if is_set else keeping).append(each)
        graph = nx.DiGraph([(each.transition.phase, each.target) for each in keeping])
        graph.add_node(needed_in)
        growing = {needed_in, *(each.transition.phase for each in keeping if each.effects[:, column].max() > 0)}
        locations = sorted(growing.union(*(nx.ancestors(graph, at) for at in growing)))
        return _Course(
            column, locations, *([each for each in own if each.target in locations] for own in (keeping, setting))
        )

    def _sources(self, course: _Course) -> Iterator[_Source]:
        effects = np.concatenate([each.effects for each in course.keeping])
        own = slots_in([self._features[course.column].term])
        for column, feature in enumerate(self._features):
            rises, falls, term = effects[:, column].max() > 0, effects[:, column].min() < 0, feature.term
            if rises != falls and own.isdisjoint(slots_in([term])):
                most = self._measures.highest(self._supplies[term]) if term in self._supplies else high(term)
                most = min(most, high(term))
                yield _Source(column, 1 if rises else -1, low(term) if rises else -most, most - low(term))

    def _shortest(self, course: _Course) -> _Bound | None:
        """One total makes the shortest bound. Only if that is too high are several tried, and then kinds of card."""
        sources = list(self._sources(course)) if course.keeping else []
        totals = [each for each in sources if each.column not in self._effects.of_one_kind]
        gains = np.concatenate([own.effects[own.effects[:, course.column] > 0] for own in self._effects.passages])
        alone = sorted((each for each in totals if gains[:, each.column].all()), key=lambda each: each.room)
        found = (self._lowest(course, own) for own in (alone[:1], totals, sources) if own)
        return next((each for each in found if each and each.most <= high(self._features[course.column].term)), None)

    def _lowest(self, course: _Course, sources: Sequence[_Source]) -> _Bound | None:
        """By linear programming. The unknowns are the weights, the extras and the highest extra."""
        columns, signs = [each.column for each in sources], np.array([each.sign for each in sources])
        least, places = np.array([each.least for each in sources]), np.identity(len(course.locations))
        at = {location: places[number] for number, location in enumerate(course.locations)}

        def demands(measured: Numbers, since: Any, places: Any) -> Any:
            earned = np.unique(
                np.column_stack([since - signs * measured[:, columns], measured[:, course.column]]), axis=0
            )
            return np.column_stack([earned[:, :-1], np.tile([*places, 0], (len(earned), 1)), -earned[:, -1]])

        rows = [demands(each.effects, 0, at[each.transition.phase] - at[each.target]) for each in course.keeping]
        rows += [demands(each.results, least, -at[each.target]) for each in course.setting]
        if self._start[PHASE] in at:
            rows.append(demands(self._at_the_start[np.newaxis], least, -at[self._start[PHASE]]))
        below_the_highest = np.column_stack([np.zeros((len(at), len(sources))), places, [[-1, 0]] * len(at)])
        table = np.vstack([*rows, below_the_highest])
        costs = np.array([*(each.room + 0.01 for each in sources), *[0.001] * len(at), 1])
        lowest = (
            low(self._features[course.column].term) - int(np.abs(table[:, -1]).max()) - sum(s.room for s in sources)
        )
        limits = [(0, None)] * len(sources) + [(lowest, None)] * (len(at) + 1)
        found = minimised(self._system.budget, costs, table[:, :-1], table[:, -1], limits, whole=True)
        if found is None:
            return None
        whole = np.round(found).astype(int).tolist()
        weights = {source: weight for source, weight in zip(sources, whole, strict=False) if weight}
        return _Bound(course.column, weights, dict(zip(course.locations, whole[len(sources) :], strict=False)))

    def _next_factor(self, key: tuple[int, int], bound: _Bound, too_high: int) -> float:
        """Samples seldom show the most that a step can earn. So each source counts for more, if there is room.

        Where the last factor has left too much, the next is well below it.
        """
        last = self._factors.get(key, math.inf)
        factor = min(max((too_high - 1) / max(bound.most, 1), 1), _MOST_GENEROUS)
        if factor >= last:
            return last
        self._factors[key] = max(min(factor, last * _NEXT_FACTOR), 1)
        return self._factors[key]

    def _guesses(self, bound: _Bound, factor: float) -> dict[int, Guess]:
        system, guesses = self._system, {}
        weights = {source: math.floor(weight * factor) for source, weight in bound.weights.items()}
        parts = [(1, self._features[bound.column])]
        parts += [(-weight * source.sign, self._features[source.column]) for source, weight in weights.items()]
        for location, extra in bound.extras.items():
            most = extra - sum(weight * source.least for source, weight in weights.items())
            term = system.given(system.fixed[location])(system.terms.at_most(weighted_sum(system.terms, parts), most))
            guesses[location] = Guess([term], in_words(parts, "<=", most), Tier.RELATION)
        return guesses
