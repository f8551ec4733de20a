"""Sums that no step raises, found from the steps' effects by linear programming, as for a Petri net.

"The amber in all purses, plus what the cards not yet played can bring, is at most 90" is one. Each location has a
bound of its own, so that a sum may rise in one step and fall in the next.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from verifier.prove.features import Feature
from verifier.prove.laws import in_words, weighted_sum
from verifier.prove.measures import Measures
from verifier.prove.statements import Guess, Tier
from verifier.prove.successors import affordable_moments, successors
from verifier.prove.system import System
from verifier.prove.unpacking import digests
from verifier.smt.budget import Budget
from verifier.smt.evaluate import BatchEvaluator, Numbers
from verifier.smt.state import PHASE
from verifier.smt.terms import Op, Term, leaves_of, slots_in

_MOMENTS = 1_000
_MOMENTS_IN_ALL = 4_000
_STEPS = 3_000
_MOST_FEATURES = 300
_MOST_EFFECTS = 4_000
_LARGEST_FACTOR = 100_000
_LARGE = 50
_SEVERAL_GAINS = 3
_COMPARED = 40
_ALLOWANCES = (3, 2, 1.4, 1)


def minimised(budget: Budget, costs: Any, matrix: Any, limits: Any, bounds: Any) -> Any | None:
    """The cheapest x within the bounds for which `matrix @ x <= limits`, if there is one."""
    from scipy.optimize import linprog  # It is slow to import, and few games need it.

    budget.spend(800 + matrix.size // 150 + 4 * np.count_nonzero(matrix) // 3)
    result = linprog(costs, matrix, limits, bounds=bounds, method="highs-ds", options={"maxiter": 5_000})
    budget.spend(result.nit * (3 + len(matrix) // 100))
    return result.x if result.status == 0 else None


def whole_numbers(weights: Any) -> tuple[list[int], float] | None:
    """Small whole numbers in the same proportions, and the factor that gives them."""
    largest = float(np.abs(weights).max())
    fractions = [Fraction(weight / largest).limit_denominator(2_000) for weight in weights] if largest > 1e-9 else []
    common = math.lcm(*(fraction.denominator for fraction in fractions))
    return (
        ([int(each * common) for each in fractions], common / largest)
        if fractions and common <= _LARGEST_FACTOR
        else None
    )


class Inequalities:
    def __init__(
        self, system: System, measures: Measures, start: Sequence[int], rows: Callable[[int], Numbers]
    ) -> None:
        self._system, self._start, self._rows = system, start, rows
        small = [member for family in measures.families if len(family.members) <= 12 for member in family.members]
        arguments = [feature for location in system.phases for feature in measures.arguments(location)]
        counts = [count for tally in measures.tallies.each for count in tally.counts] * (
            len(measures.tallies.each) <= 30
        )
        features = [
            *measures.totals,
            *measures.lone,
            *arguments,
            *small,
            *measures.subtotals,
            *(each.total for each in measures.tallies.each if each.type not in measures.tallies.boxes),
            *counts,
        ]
        usable = {f.term: f for f in features[::-1] if (f.is_number or f.is_truth) and isinstance(f.term, Term)}
        self._features: list[Feature] = list(usable.values())[::-1][:_MOST_FEATURES]
        self._effects = np.empty((0, len(self._features) + len(system.locations)), np.int64)
        # A few steps cost as much to measure as some thousand, so they are gathered first.
        before: list[Numbers] = []
        after: list[Numbers] = []
        for location in system.phases:
            own = rows(location)[
                : min(_MOMENTS, _MOMENTS_IN_ALL // len(system.phases), affordable_moments(system.transitions[location]))
            ]
            for steps in successors(system, location, own, _STEPS):
                before.append(own[steps.origins])
                after.append(steps.rows)
                if sum(map(len, after)) > _STEPS:
                    self.allow(np.concatenate(before), np.concatenate(after))
                    before, after = [], []
        if after:
            self.allow(np.concatenate(before), np.concatenate(after))

    def _measured(self, rows: Numbers) -> Numbers:
        """For each moment the features, and then -1 at its location."""
        moments, locations = BatchEvaluator(rows, self._system.budget), self._system.locations
        columns = [
            *(moments(f.term) for f in self._features),
            *(-(rows[:, PHASE] == at).astype(np.int8) for at in locations),
        ]
        self._system.budget.spend(len(rows) * len(columns) // 200)
        return np.array(columns, np.int64).T

    def allow(self, before: Numbers, after: Numbers) -> None:
        """Adds the effects of some steps."""
        effects = np.concatenate([self._effects, self._measured(after) - self._measured(before)])
        self._effects = effects[np.sort(np.unique(digests(effects), return_index=True)[1])]

    def against(self, row: Sequence[int]) -> dict[int, Guess]:
        """For each location a bound on one sum, which this moment breaks. Nothing if there is no such sum."""
        return self._against([row], self._some_effects(), ())

    def for_a_score(self, row: Sequence[int], causes: Collection[int]) -> dict[int, Guess]:
        """The same if one of the `causes`, which are slots, is a score near its top: a bound by how far the game is.

        It allows for larger gains than the samples show, since they seldom have the best that a round can bring.
        """
        effects, samples = self._some_effects(), self._rows(row[PHASE])
        scores = {at for at, feature in enumerate(self._features) if self._is_a_score(feature)}
        for at in (at for at in sorted(scores) if self._is_near_its_top(self._features[at], row, causes)):
            slots, gaining = sorted(slots_in([self._features[at].term])), effects[effects[:, at] > 0]
            if len(samples) and len(np.unique(gaining[:, at])) >= _SEVERAL_GAINS:
                rows = np.array(samples[:: len(samples) // _COMPARED + 1])
                rows[:, slots] = row[slots[0]]
                for allowance in _ALLOWANCES:
                    wider = gaining.copy()
                    wider[:, at] = np.ceil(wider[:, at] * allowance)
                    if found := self._against(rows.tolist(), np.vstack([effects, wider]), scores - {at}):
                        return found
                break
        return {}

    def _some_effects(self) -> Any:
        return self._effects[:: len(self._effects) // _MOST_EFFECTS + 1].astype(float)

    def _is_a_score(self, feature: Feature) -> bool:
        slots = self._system.program.slots
        return all(slots[at].role == "value" and slots[at].high > _LARGE for at in slots_in([feature.term]))

    def _is_near_its_top(self, feature: Feature, row: Sequence[int], causes: Collection[int]) -> bool:
        term = feature.term
        return isinstance(term, Term) and term.op is Op.SLOT and term.data in causes and 2 * row[term.data] > term.high

    def _against(self, rows: Sequence[Sequence[int]], effects: Any, left_out: Collection[int]) -> dict[int, Guess]:
        system, count = self._system, len(self._features)
        measured = self._measured(np.array([self._start, *rows], system.number_type))
        matrix = np.vstack([effects, measured[:1], -measured[1:]]).astype(float)
        costs = [1 + leaves_of([feature.term]).bit_count() / 100 for feature in self._features]
        limits, free = np.append(np.zeros(len(effects) + 1), [-1] * len(rows)), len(system.locations)
        matrix = np.hstack([matrix[:, :count], -matrix[:, :count], matrix[:, count:]])
        bounds = [(0, 0 if at in left_out else None) for at in range(count)] * 2 + [(None, None)] * free
        found = minimised(system.budget, costs + costs + [0] * free, matrix, limits, bounds)
        if found is None or not count or not (whole := whole_numbers(found[:count] - found[count : 2 * count])):
            return {}
        parts = [(factor, feature) for factor, feature in zip(whole[0], self._features, strict=True) if factor]
        total, guesses = weighted_sum(system.terms, parts), {}
        for location, bound in zip(system.locations, found[2 * count :], strict=True):
            most, here = math.floor(bound * whole[1] + 1e-4), system.given(system.fixed[location])
            own = [(factor, feature) for factor, feature in parts if isinstance(here(feature.term), Term)]
            rest = sum(k * value for k, f in parts if isinstance(value := here(f.term), int))
            guesses[location] = Guess(
                [here(system.terms.at_most(total, most))], in_words(own, "<=", most - rest), Tier.COUNT
            )
        return guesses
