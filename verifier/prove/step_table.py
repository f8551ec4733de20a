"""Some moments and the steps from them, as arrays: what rankings are guessed from."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from verifier.prove.rankings import Aim, Plays
from verifier.prove.successors import Steps, successors
from verifier.prove.system import Transition
from verifier.smt.evaluate import BatchEvaluator, Numbers
from verifier.smt.state import PHASE
from verifier.smt.terms import T

Mask = NDArray[np.bool_]
Batch = tuple[Numbers, Sequence[Steps]]
"""Moments of one location, and the steps from them."""

_STEPS_FROM_A_MOMENT = 40
_STEPS_FROM_A_FEW = 3_000


def batch(aim: Aim, location: int, rows: Numbers, left_out: Collection[Transition]) -> Batch:
    """Of those moments from which the plays have yet to get there."""
    system = aim.system
    moments = BatchEvaluator(rows, system.budget)
    rows = rows[moments.holds(aim.is_under_way(location))]
    moments, found = BatchEvaluator(rows, system.budget), []
    most = max(_STEPS_FROM_A_MOMENT * len(rows), _STEPS_FROM_A_FEW)
    for steps in successors(system, location, rows, most, lambda each: aim.counts(each) and each not in left_out):
        kept = moments.holds(aim.usable(steps.transition) if aim.plays is Plays.SOME else 1)[steps.origins]
        found.append(Steps(steps.transition, steps.origins[kept], steps.parameters[kept], steps.rows[kept]))
    return rows, found


class StepTable:
    def __init__(self, aim: Aim, batches: Sequence[Batch], left_out: Collection[Transition]) -> None:
        self.left_out = left_out
        system = self._system = aim.system
        empty = np.empty((0, len(system.start)), system.number_type)
        firsts = np.cumsum([0, *(len(rows) for rows, _ in batches)])
        every = [(first, steps) for first, (_, own) in zip(firsts, batches, strict=False) for steps in own]
        self.transitions = list(dict.fromkeys(steps.transition for _, steps in every))
        self.moments = BatchEvaluator(
            np.asfortranarray(np.concatenate([empty, *(rows for rows, _ in batches)])), system.budget
        )
        self.results = BatchEvaluator(
            np.asfortranarray(np.concatenate([empty, *(s.rows for _, s in every)])), system.budget
        )
        """The moment after each step."""
        system.budget.spend(self.results.rows.size // 500 + 20 * len(every))
        self.locations = self.moments.rows[:, PHASE]
        self.origins = np.concatenate([np.empty(0, np.intp), *(first + steps.origins for first, steps in every)])
        """For each step, the number of the moment from which it is taken."""
        self.sources, self.targets = self.locations[self.origins], self.results.rows[:, PHASE]
        lengths = [len(steps.origins) for _, steps in every]
        self.kinds = np.repeat([self.transitions.index(steps.transition) for _, steps in every], lengths).astype(
            np.intp
        )
        """For each step, the number of its transition."""
        self.is_choice = np.array([aim.is_choice(each) for each in self.transitions], bool)[self.kinds]
        self._parameters = [steps.parameters for _, steps in every]
        self._parts: dict[tuple[bool, int], tuple[Numbers, BatchEvaluator]] = {}
        self.arrives = self.leads_to(aim.is_there)
        """For each step, whether it gets there."""

    @cached_property
    def parameters(self) -> list[tuple[int, ...]]:
        self._system.budget.spend(len(self.kinds) // 10)
        return [tuple(row) for own in self._parameters for row in own.tolist()]

    def change(self, amount: T) -> Numbers:
        """How much each step adds to an amount."""
        self._system.budget.spend(5 + len(self.kinds) // 500)
        changes: Numbers = self.results(amount).astype(np.int64) - self.moments(amount)[self.origins]
        return changes

    def at(self, location: int, after: bool = False) -> tuple[Numbers, BatchEvaluator]:
        """The moments of a location, or the steps that lead there: their numbers, and the moments themselves."""
        if (after, location) not in self._parts:
            whole = self.results if after else self.moments
            numbers = np.flatnonzero(whole.rows[:, PHASE] == location)
            own = BatchEvaluator(np.asfortranarray(whole.rows[numbers]), self._system.budget)
            self._parts[after, location] = (numbers, own)
        return self._parts[after, location]

    def meets(self, conditions: Mapping[int, T], after: bool = False) -> Mask:
        """For each moment, whether it meets the condition of its location."""
        found = np.zeros(len(self.results if after else self.moments), bool)
        for location, condition in conditions.items():
            if condition != 0:
                numbers, moments = self.at(location, after)
                found[numbers] = moments(condition)
        return found

    def leads_to(self, conditions: Mapping[int, T]) -> Mask:
        """For each step, whether the moment after it does."""
        return self.meets(conditions, after=True)

    def has(self, steps: Mask) -> Mask:
        """For each moment, whether one of these steps is taken from it."""
        self._system.budget.spend(3 + len(steps) // 2_000)
        found = np.zeros(len(self.moments), bool)
        found[self.origins[steps]] = True
        return found

    def moves_on(self, good: Mask) -> Mask:
        """For each moment, whether it is enough that these steps lower the rank."""
        is_served = self.has(good & self.is_choice) | ~self.has(self.is_choice)
        found: Mask = is_served & ~self.has(~good & ~self.is_choice) & self.has(good)
        return found
