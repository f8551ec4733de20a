"""That the game can end from every moment.

The author's `progress` names amounts that some play lowers. Few moments have a single step that does,
so the moments of each phase are covered by regions, working backward. From each moment of a region,
some step ends the game, lowers the amounts, or keeps them and leads into a region found earlier.
Once the regions cover every moment of play, amounts and region together always fall, until the end.

Regions are learned from samples, as short conjunctions, and then proved.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from verifier.core.board import OVER
from verifier.core.evaluate import Column, Moments
from verifier.core.terms import Op, T, Term, inside
from verifier.prove.features import measure
from verifier.prove.hazards import Hazard
from verifier.prove.induction import Failure, Induction
from verifier.prove.pool import Doubt, Lemma
from verifier.prove.system import Transition

Mask = NDArray[np.bool_]

_POINTS = 400
_MOST_INSTANCES = 2_000
_FEW_INSTANCES = 50
_MOST_TESTS = 300
_LONGEST_REGION = 6
_TRIES = 5
_SMALL = 400
"""Terms in a condition, up to which it may serve as a region as it is."""
_MOST_REGIONS = 400


@dataclass(eq=False)
class _Phase:
    """`rows` are moments of it, of which the `needed` ones must be covered. The others only teach."""

    rows: Column
    needed: Mask
    tests: list[T]
    points: Moments = field(init=False)
    regions: list[T] = field(default_factory=list)
    covered: T = 0

    def __post_init__(self) -> None:
        self.points = Moments(self.rows)

    def add(self, moment: Sequence[int], needed: bool) -> None:
        self.rows, self.needed = np.concatenate([self.rows, [moment]]), np.append(self.needed, needed)
        self.points = Moments(self.rows)

    @property
    def open(self) -> Mask:
        return self.needed & (self.points(self.covered) == 0)


class Regions:
    def __init__(self, induction: Induction) -> None:
        self._induction, self._system, self._terms = induction, induction.system, induction.system.terms
        system, progress = self._system, self._system.game.progress
        self.lemmas: list[Lemma] = []
        self._amounts = {
            location: [system.program.read(amount, {}, location).value for amount in progress.amounts]
            if progress
            else []
            for location in system.menus
        }
        self._phases = {location: self._phase(location) for location in system.menus}
        self._exits: dict[T, T | None] = {}
        self._failed: set[tuple[T, int]] = set()
        self._onward: dict[tuple[Transition, tuple[T, ...]], T] = {}

    def _phase(self, location: int) -> _Phase:
        terms, rows = self._terms, self._induction.pools[location].samples.rows
        rows = rows[:: len(rows) // _POINTS + 1]
        tests = [self._system.menus[location].applies(step) for step in self._system.program.phases[location].steps]
        for feature in measure(self._system, location).single:
            if isinstance(term := feature.term, Term) and term.high - term.low <= 12:
                for value in range(term.low, term.high + 1):
                    tests += [terms.equal(term, value), terms.at_most(term, value)]
        return _Phase(rows, np.ones(len(rows), dtype=bool), tests)

    def cover(self) -> Failure | None:
        """The failure has a moment from which no way on was found."""
        checked: set[int] = set()
        while sum(len(phase.regions) for phase in self._phases.values()) < _MOST_REGIONS:
            if self._grow(few=True) or self._grow(few=False):
                continue
            for phase in self._phases.values():
                if phase.open.any():
                    return Failure(
                        Doubt(phase.rows[phase.open.argmax()].tolist(), frozenset(range(phase.rows.shape[1])))
                    )
            for location, phase in self._phases.items():
                if location not in checked:
                    outcome = self._induction.prove(
                        Hazard(location, self._terms.not_(phase.covered), "no way on is known"), 0
                    )
                    if isinstance(outcome, Lemma):
                        self.lemmas.append(outcome)
                        checked.add(location)
                    elif outcome.doubt:
                        phase.add(outcome.doubt.slots, True)
                    else:
                        return outcome
            if len(checked) == len(self._phases):
                return None
        return Failure(None)

    def _grow(self, few: bool) -> bool:
        """Adds the region that covers the largest share of what is open in its phase."""
        options = []
        for location, phase in self._phases.items():
            for transition in self._system.transitions[location] if phase.open.any() else ():
                is_few = not transition.step or transition.step.instances <= _FEW_INSTANCES
                exit_ = self._exit(transition) if is_few == few else None
                if exit_ is not None and (exit_, int(phase.needed.sum())) not in self._failed:
                    gain = (phase.open & (phase.points(exit_) != 0)).sum() / phase.open.sum()
                    options += [(-gain, len(options), transition, exit_)] * bool(gain)
        return any(self._learn(transition, exit_) for _, _, transition, exit_ in sorted(options))

    def _exit(self, transition: Transition) -> T | None:
        """Whether some instance of it ends the game, lowers the amounts, or keeps them and reaches a region."""
        system, terms, here = self._system, self._terms, transition.phase
        targets = system.targets(transition)
        key = (transition, tuple(self._phases[to].covered for to in targets if to != OVER))
        if key not in self._onward:
            ways = [targets.get(OVER, 0)]
            for to, arrives in targets.items():
                if to != OVER:
                    good, *amounts = system.given(transition.after, [self._phases[to].covered, *self._amounts[to]])
                    for before, after in reversed(list(zip(self._amounts[here], amounts, strict=True))):
                        good = terms.or_(terms.less(after, before), terms.and_(terms.equal(after, before), good))
                    ways.append(terms.and_(arrives, good))
            # Where a rule stands beside a `must move`, only the move counts as going on from that position.
            free = terms.not_(system.at_rest(here)) if transition.is_rule else 1
            self._onward[key] = terms.and_(transition.guard, free, terms.any(ways))
        onward = self._onward[key]
        if onward not in self._exits:
            self._exits[onward] = system.for_some(onward, _MOST_INSTANCES)
        return self._exits[onward]

    def _learn(self, transition: Transition, exit_: T) -> bool:
        terms, phase = self._terms, self._phases[transition.phase]
        words = f"`{transition.name}` does not lead on as it should"
        tests = list(dict.fromkeys(test for test in (*phase.tests, *_tests_in(exit_)) if isinstance(test, Term)))
        for _ in range(_TRIES):
            region = self._separate(phase, tests, phase.points(exit_) != 0)
            if region is None:
                break
            outcome = self._induction.prove(Hazard(transition.phase, terms.and_(region, terms.not_(exit_)), words), 0)
            if isinstance(outcome, Lemma):
                self.lemmas.append(outcome)
                return self._add(phase, region)
            if not outcome.doubt:
                break
            phase.add(outcome.doubt.slots, False)
        if len(inside([exit_])) <= _SMALL:
            return self._add(phase, exit_)
        self._failed.add((exit_, int(phase.needed.sum())))
        return False

    def _add(self, phase: _Phase, region: T) -> bool:
        phase.regions.append(region)
        phase.covered = self._terms.any(phase.regions)
        return True

    def _separate(self, phase: _Phase, tests: Sequence[T], good: Mask) -> T | None:
        """A short conjunction that holds at many open points that are good, and at no point that is not good."""
        terms, wanted, barred = self._terms, phase.open & good, ~good
        table = np.array([phase.points(test) != 0 for test in tests], dtype=bool).reshape(len(tests), len(good))
        table = np.concatenate([table, ~table])
        chosen: list[T] = []
        while barred.any():
            kept, left = (table & wanted).sum(axis=1), (table & barred).sum(axis=1)
            removed = barred.sum() - left
            merit = kept * (removed > 0) * (kept / (kept + left + 1e-9) + removed / barred.sum())
            if len(chosen) == _LONGEST_REGION or not merit.any():
                return None
            best = int(merit.argmax())
            chosen.append(tests[best] if best < len(tests) else terms.not_(tests[best - len(tests)]))
            wanted, barred = wanted & table[best], barred & table[best]
        return terms.all(chosen)


def _tests_in(condition: T) -> Iterator[T]:
    """The conditions within one, the earliest made first."""
    order = inside([condition])
    kinds = (Op.EQUAL, Op.AT_MOST, Op.AND, Op.OR, Op.SLOT, Op.SELECT)
    tests = [term for term in order if term.op in kinds and (term.low, term.high) == (0, 1)]
    yield from tests[:_MOST_TESTS]
