"""Sums that no step raises, found from the steps' effects by linear programming, as for a Petri net.

"The amber in all purses, plus what the cards not yet played can bring, is at most 90" is one. Each location has a
bound of its own, so that a sum may rise in one step and fall in the next. Where a round begins afresh, a sum may
also jump back up to its bound.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np

from verifier.prove.features import Feature
from verifier.prove.laws import in_words, weighted_sum
from verifier.prove.linear_programs import minimised, whole_numbers
from verifier.prove.measures import Measures
from verifier.prove.statements import Guess, Tier
from verifier.prove.step_effects import FreshStart, StepEffects
from verifier.prove.system import System
from verifier.smt.evaluate import BatchEvaluator, Numbers
from verifier.smt.state import PHASE
from verifier.smt.terms import Op, Term, leaves_of, slots_in

Guesses = dict[int, Guess]
"""For each location, a bound on the same sum."""

_MOST_EFFECTS = 4_000
_MOST_RESULTS = 500
_MOST_LET_OFF = 8
_OFTEN = 20
_MOST_PARTS = 6
_ROUNDING = 1e-6
_RARE = 0.02
_CLOSENESS = 5
_MOST_RARE_NUMBERS = 2
_LARGE = 50
_SEVERAL_GAINS = 3
_COMPARED = 40
_ALLOWANCES = (3, 2, 1.4, 1)


class Inequalities:
    def __init__(
        self, system: System, measures: Measures, start: Sequence[int], rows: Callable[[int], Numbers]
    ) -> None:
        self._system, self._start, self._rows = system, start, rows
        self.effects = StepEffects(system, measures, rows)
        self._features, self._boxes = self.effects.features, measures.tallies.boxes.values()
        self._hopeless: set[tuple[int, int]] = set()
        """The features, each with a sign, that lead no sum."""

    def against(self, row: Sequence[int]) -> Guesses:
        """Of a sum that this moment has too high. Nothing if there is no such sum."""
        return self._guesses(self._solved(self._measured([row]), _spread(self.effects.every, _MOST_EFFECTS)))

    def for_a_rare_number(self, row: Sequence[int], causes: Collection[int]) -> Guesses:
        """The same if one of the `causes`, which are slots, or their total is further out than in nearly all samples.

        The sum has that number, and as little else as will do: first of totals alone, and then of all that is measured.
        """
        samples, barred, rare = BatchEvaluator(self._rows(row[PHASE]), self._system.budget), self._measured([row]), []
        for at, term in ((at, f.term) for at, f in enumerate(self._features) if len(samples) and f.is_number):
            is_plain = isinstance(term, Term) and all(not isinstance(arg, Term) or not arg.args for arg in term.args)
            if is_plain and slots_in([term]).issubset(causes):
                for sign in (1, -1):
                    beyond = sign * (samples(term).astype(np.int64) - barred[0, at])
                    if (share := np.mean(beyond >= 0)) < _RARE:
                        rare.append((share, beyond.max(), at, sign))
        for *_, at, sign in sorted(rare)[:_MOST_RARE_NUMBERS]:
            if (at, sign) not in self._hopeless and (guesses := self._guesses(self._led_by(at, sign, row))):
                return guesses
            self._hopeless.add((at, sign))
        return {}

    def _led_by(self, lead: int, sign: int, row: Sequence[int]) -> Any | None:
        slots = [slots_in([f.term]) for f in self._features]
        totals_of_it = {at for at, own in enumerate(slots) if slots[lead] < own}
        details = (self.effects.details | self._one_place_of_each_box(slots, lead, row[PHASE])) - {lead}
        solvers = [
            partial(self._solved, self._measured([row]), left_out=left_out, led_by=(lead, sign))
            for left_out in (totals_of_it | details, totals_of_it)
        ]
        every = _spread(self.effects.every, _MOST_EFFECTS)
        tries = itertools.chain(
            (solved(every) for solved in solvers),
            map(self._between_fresh_starts, solvers),
            (solved(every, closeness=0) for solved in solvers[1:]),
        )
        return next((found for found in tries if found is not None and _is_short(found[: len(slots)])), None)

    def _one_place_of_each_box(self, slots: Sequence[frozenset[int]], lead: int, location: int) -> set[int]:
        """The features for how much it holds. That follows from the others, and would only make a sum longer."""
        found, measured = set[int](), self.effects.measured(self._rows(location)[:_COMPARED])
        for box in self._boxes:
            places = [at for at, own in enumerate(slots) if own <= box and own.isdisjoint(slots[lead])]
            if totals := [at for at in places if at not in self.effects.details]:
                found.add(max(totals, key=lambda at: int(np.ptp(measured[:, at]))))
        return found

    def for_a_score(self, row: Sequence[int], causes: Collection[int]) -> Guesses:
        """The same if one of them is a score near its top: a bound by how far the game is.

        It allows for larger gains than the samples show, since they seldom have the best that a round can bring.
        """
        effects = _spread(self.effects.every, _MOST_EFFECTS)
        scores = {at for at, feature in enumerate(self._features) if self._is_a_score(feature)}
        for at in (at for at in sorted(scores) if self._is_near_its_top(self._features[at], row, causes)):
            (slot,), gaining = slots_in([self._features[at].term]), effects[effects[:, at] > 0]
            if len(self._rows(row[PHASE])) and len(np.unique(gaining[:, at])) >= _SEVERAL_GAINS:
                rows = np.array(_spread(self._rows(row[PHASE]), _COMPARED))
                rows[:, slot] = row[slot]
                barred = self.effects.measured(rows)
                for allowance in _ALLOWANCES:
                    wider = gaining.copy()
                    wider[:, at] = np.ceil(wider[:, at] * allowance)
                    if found := self._guesses(self._solved(barred, np.vstack([effects, wider]), scores - {at})):
                        return found
                break
        return {}

    def _is_a_score(self, feature: Feature) -> bool:
        slots = self._system.program.slots
        return all(slots[at].role == "value" and slots[at].high > _LARGE for at in slots_in([feature.term]))

    def _is_near_its_top(self, feature: Feature, row: Sequence[int], causes: Collection[int]) -> bool:
        term = feature.term
        return isinstance(term, Term) and term.op is Op.SLOT and term.data in causes and 2 * row[term.data] > term.high

    def _measured(self, rows: Sequence[Sequence[int]]) -> Numbers:
        return self.effects.measured(np.array(rows, self._system.number_type))

    def _between_fresh_starts(self, solved: Callable[[Numbers], Any | None]) -> Any | None:
        """A step that begins something afresh may raise the sum: if that is then always the same, or if it must."""
        let_off = sorted(self.effects.fresh_starts.values(), key=lambda each: -each.times)
        kept, needed = [_spread(self.effects.plain, _MOST_EFFECTS)], list[FreshStart]()

        def allowing(effects: Sequence[Numbers], kinds: Sequence[FreshStart]) -> Any | None:
            return solved(
                np.vstack([*effects, *(_spread(each.results, _MOST_RESULTS // len(kinds)) for each in kinds)])
            )

        def is_in_doubt(kind: FreshStart) -> bool:
            is_always_the_same = kind.times >= _OFTEN and np.ptp(kind.results @ found) < _ROUNDING
            return bool((kind.effects @ found).max() > _ROUNDING) and not is_always_the_same

        found, count = allowing(kept, let_off), len(self._features)
        while found is not None and len(needed) <= _MOST_LET_OFF:
            if (raising := next(filter(is_in_doubt, let_off), None)) is None:
                return found
            let_off, effects = (
                [each for each in let_off if each is not raising],
                _spread(raising.effects, _MOST_RESULTS),
            )
            stricter = allowing([*kept, effects], [*needed, *let_off])
            if stricter is not None and _is_short(stricter[:count]):
                found, kept = stricter, [*kept, effects]
            elif _is_short(found[:count]):
                needed.append(raising)
            else:
                return None
        return None

    def _solved(
        self,
        barred: Numbers,
        allowed: Numbers,
        left_out: Collection[int] = (),
        led_by: tuple[int, int] | None = None,
        closeness: float = _CLOSENESS,
    ) -> Any | None:
        """A weight for each column, which makes the `barred` rows positive, and none that is `allowed`.

        `led_by` is a feature, and the weight that it is to have: 1 or -1.
        """
        used = [at for at in range(len(self._features)) if at not in left_out]
        count, free = len(used), len(self._system.locations)
        matrix = np.vstack([allowed, self._measured([self._start]), -barred]).astype(float)
        matrix = np.hstack([matrix[:, used], -matrix[:, used], matrix[:, -free:]])
        costs = np.array([1 + leaves_of([self._features[at].term]).bit_count() / 100 for at in used])
        bounds: list[tuple[int | None, int | None]] = [(0, None)] * (2 * count) + [(None, None)] * free
        if led_by:
            at, sign = used.index(led_by[0]), led_by[1]
            bounds[at], bounds[count + at] = ((1, 1), (0, 0))[::sign]
            costs *= np.maximum(np.abs(self.effects.plain[:, used]).max(axis=0, initial=0), 1)
        limits = np.append(np.zeros(len(allowed) + 1), [-1] * len(barred))
        # Of two sums that are as short, the one that falls less is the closer.
        plain = len(_spread(self.effects.plain, _MOST_EFFECTS)) if led_by else 0
        falls = -closeness * matrix[:plain].mean(axis=0) if plain else 0
        found = minimised(self._system.budget, np.array([*costs, *costs, *[0] * free]) + falls, matrix, limits, bounds)
        if found is None:
            return None
        weights = np.append(np.zeros(len(self._features)), found[2 * count :])
        weights[used] = found[:count] - found[count : 2 * count]
        return _tightened(weights, np.vstack([allowed, self._measured([self._start])]), free) if led_by else weights

    def _guesses(self, weights: Any | None) -> Guesses:
        system, count = self._system, len(self._features)
        if weights is None or not count or not (whole := whole_numbers(weights[:count])):
            return {}
        parts = [(factor, feature) for factor, feature in zip(whole[0], self._features, strict=True) if factor]
        total, guesses = weighted_sum(system.terms, parts), {}
        for location, bound in zip(system.locations, weights[count:], strict=True):
            most, here = math.floor(bound * whole[1] + 1e-4), system.given(system.fixed[location])
            own = [(factor, feature) for factor, feature in parts if isinstance(here(feature.term), Term)]
            rest = sum(k * value for k, f in parts if isinstance(value := here(f.term), int))
            guesses[location] = Guess(
                [here(system.terms.at_most(total, most))], in_words(own, "<=", most - rest), Tier.COUNT
            )
        return guesses


def _spread(rows: Numbers, most: int) -> Numbers:
    return rows[:: len(rows) // max(most, 1) + 1]


def _tightened(weights: Any, allowed: Numbers, locations: int) -> Any:
    """With the lowest bounds that the rows allow. A row raises the bound of the location that it has -1 for."""
    sums, places = allowed[:, :-locations] @ weights[:-locations], allowed[:, -locations:]
    bounds, targets, sources = np.full(locations, -np.inf), places.argmin(axis=1), places.argmax(axis=1)
    leads_on, has_a_source = places.min(axis=1) < 0, places.max(axis=1) > 0
    for _ in range(locations):
        np.maximum.at(bounds, targets[leads_on], (sums + np.where(has_a_source, bounds[sources], 0))[leads_on])
    return np.append(weights[:-locations], np.where(np.isinf(bounds), weights[-locations:], bounds))


def _is_short(weights: Any) -> bool:
    """Whether a sum has few parts, in whole numbers or halves. Others are mostly accidents of the samples."""
    halves = np.round(2 * weights)
    return bool(np.count_nonzero(halves) <= _MOST_PARTS and np.abs(2 * weights - halves).max() < _ROUNDING)
