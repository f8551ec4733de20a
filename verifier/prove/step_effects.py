"""What sampled steps do to the numbers of a game, as rows from which `inequalities` are found."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from verifier.prove.features import Feature
from verifier.prove.measures import Measures
from verifier.prove.resets import Resets
from verifier.prove.successors import Steps, affordable_moments, successors
from verifier.prove.system import System, Transition
from verifier.prove.unpacking import digests
from verifier.smt.evaluate import BatchEvaluator, Numbers
from verifier.smt.state import PHASE
from verifier.smt.terms import Term

_MOMENTS = 1_000
_MOMENTS_IN_ALL = 4_000
_STEPS = 3_000
_MOST_FEATURES = 300
_SMALL_FAMILY = 12
_FEW_TALLIES = 30


class FreshStart(NamedTuple):
    """The steps that begin something afresh in the same way: what they add to each column, and what they lead to."""

    effects: Numbers
    results: Numbers
    times: int


class Passage(NamedTuple):
    """The steps of one transition that lead to one location: what they add to each feature, and what they lead to."""

    transition: Transition
    target: int
    effects: Numbers
    results: Numbers


class StepEffects:
    """There is a column for each of the `features`, and then one for each location, which is -1 there."""

    def __init__(self, system: System, measures: Measures, rows: Callable[[int], Numbers]) -> None:
        self._system, self.features = system, _features(system, measures)
        totals = {f.term for f in (*measures.totals, *measures.lone, *_worths(measures))}
        self.details = {at for at, feature in enumerate(self.features) if feature.term not in totals}
        """The features that are about one place among several, or one kind of card."""
        sizes = {f.term for f in measures.subtotals if not measures.counts_copies(f)}
        self.of_one_kind = {at for at in self.details if self.features[at].term not in sizes}
        """The same, but for the totals of each player."""
        self.plain = np.empty((0, len(self.features) + len(system.locations)), np.int64)
        """Of the steps that begin nothing afresh."""
        self.fresh_starts: dict[Hashable, FreshStart] = {}
        self.passages: list[Passage] = []
        self._resets = Resets(system)
        # A few steps cost as much to measure as some thousand, so they are gathered first.
        gathered: list[tuple[Numbers, Steps]] = []
        for location in system.phases:
            affordable = affordable_moments(system.transitions[location])
            own = rows(location)[: min(_MOMENTS, _MOMENTS_IN_ALL // len(system.phases), affordable)]
            for steps in successors(system, location, own, _STEPS):
                gathered.append((own[steps.origins], steps))
                if sum(len(before) for before, _ in gathered) > _STEPS:
                    self._take_in(gathered)
                    gathered = []
        if gathered:
            self._take_in(gathered)

    def _take_in(self, gathered: Sequence[tuple[Numbers, Steps]]) -> None:
        kinds = [kind for before, own in gathered for kind in self._resets.kinds(own.transition, before, own.rows)]
        after = np.concatenate([own.rows for _, own in gathered])
        effects, results = self.add(np.concatenate([before for before, _ in gathered]), after, kinds)
        which = np.repeat(np.arange(len(gathered)), [len(before) for before, _ in gathered])
        for at, (_, steps) in enumerate(gathered):
            for target in np.unique(steps.rows[:, PHASE]).tolist():
                own, width = (which == at) & (after[:, PHASE] == target), len(self.features)
                measured = (_different(table[own, :width]) for table in (effects, results))
                self.passages.append(Passage(steps.transition, target, *measured))

    @property
    def every(self) -> Numbers:
        return _different(self.plain, *(each.effects for each in self.fresh_starts.values()))

    def measured(self, rows: Numbers) -> Numbers:
        moments, locations = BatchEvaluator(rows, self._system.budget), self._system.locations
        columns = [
            *(moments(f.term) for f in self.features),
            *(-(rows[:, PHASE] == at).astype(np.int8) for at in locations),
        ]
        self._system.budget.spend(len(rows) * len(columns) // 200)
        return np.array(columns, np.int64).T

    def add(self, before: Numbers, after: Numbers, kinds: Sequence[Hashable] = (None,)) -> tuple[Numbers, Numbers]:
        """`kinds` are as `Resets` gives them. Gives what each step adds to the columns, and what it leads to."""
        results = self.measured(after)
        effects, numbers = results - self.measured(before), {kind: at for at, kind in enumerate(dict.fromkeys(kinds))}
        which = np.array([numbers[kind] for kind in kinds])
        for kind, own in ((kind, which == at) for kind, at in numbers.items()):
            if kind is None:
                self.plain = _different(self.plain, effects[own])
            else:
                old = self.fresh_starts.get(kind, FreshStart(effects[:0], results[:0], 0))
                self.fresh_starts[kind] = FreshStart(
                    _different(old.effects, effects[own]), _different(old.results, results[own]), old.times + own.sum()
                )
        return effects, results


def _features(system: System, measures: Measures) -> list[Feature]:
    tallies = measures.tallies
    features = [
        *measures.totals,
        *measures.lone,
        *(feature for location in system.phases for feature in measures.arguments(location)),
        *(member for family in measures.families if len(family.members) <= _SMALL_FAMILY for member in family.members),
        *measures.subtotals,
        *(each.total for each in tallies.each if each.type not in tallies.boxes),
        *_worths(measures),
        *(count for tally in tallies.each if len(tallies.each) <= _FEW_TALLIES for count in tally.counts),
    ]
    usable = {f.term: f for f in features[::-1] if (f.is_number or f.is_truth) and isinstance(f.term, Term)}
    return list(usable.values())[::-1][:_MOST_FEATURES]


def _worths(measures: Measures) -> list[Feature]:
    return [feature for worth in measures.tallies.worths for feature in worth.of_variables]


def _different(*tables: Numbers) -> Numbers:
    rows = np.concatenate(tables)
    return rows[np.sort(np.unique(digests(rows), return_index=True)[1])]
