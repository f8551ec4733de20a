"""The moments of one phase that are known, the regions that cover them so far, and learning one more."""

from __future__ import annotations

import enum
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from verifier.prove.features import measure
from verifier.prove.system import System
from verifier.smt.evaluate import BatchEvaluator, Column
from verifier.smt.terms import Op, T, Term, high, inside, low

Mask = NDArray[np.bool_]

_POINTS = 400
_MOST_TESTS = 300
_SHORT = 16
_LONGEST_REGION = 5


class Role(enum.IntEnum):
    """What a moment is there for."""

    WARNING = 0
    """Z3 found it against a region. Play may never get there."""
    PASSING = 1
    """Covering it may help to cover others."""
    POSITION = 2
    """It has to be covered: a position, or a moment at which a fall of the amounts arrives."""


class Ground:
    def __init__(self, system: System, location: int, samples: Column) -> None:
        self._system, self._terms, self._location = system, system.terms, location
        self.rows = samples[:: len(samples) // _POINTS + 1]
        self.points = BatchEvaluator(self.rows, system.budget)
        self.roles = Role.PASSING + self.points(system.at_rest(location))
        self.regions: list[T] = []
        self.covered: T = 0

    def add(self, moment: Sequence[int], role: Role) -> None:
        self.rows, self.roles = np.concatenate([self.rows, [moment]]), np.append(self.roles, role)
        self.points = BatchEvaluator(self.rows, self._system.budget)

    def include(self, region: T, replacing: Sequence[T] = ()) -> None:
        """The regions that it is `replacing` lie within it."""
        self.regions = [1] if region == 1 else [*(old for old in self.regions if old not in replacing), region]
        self.covered = self._terms.any(self.regions)

    def open(self, role: Role = Role.PASSING) -> Mask:
        """The moments of at least this role that no region covers yet."""
        uncovered: Mask = (self.roles >= role) & (self.points(self.covered) == 0)
        return uncovered

    def separate(self, among: T, good: T) -> T | None:
        """A short conjunction that holds at many open moments that are good, and at none that is not good."""
        terms, counts, is_good = self._terms, self.points(among) != 0, self.points(good) != 0
        wanted, barred = self.open() & counts & is_good, counts & ~is_good
        if not wanted.any():
            return None
        tests = list(dict.fromkeys((*self._tests(), *_tests_in(good))))
        table = np.array([self.points(test) != 0 for test in tests], dtype=bool).reshape(len(tests), len(self.rows))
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

    def _tests(self) -> list[T]:
        terms, tests = self._terms, []
        for feature in measure(self._system, self._location).single:
            if isinstance(term := feature.term, Term) and term.high - term.low <= 12:
                for value in range(term.low, term.high + 1):
                    tests += [terms.at_most(term, value), terms.equal(term, value)]
        return tests


def _tests_in(condition: T) -> Sequence[T]:
    """The short conditions within one, the earliest made first."""
    sizes: dict[T, int] = {}
    for term in inside([condition]):
        sizes[term] = 2 if term.op in (Op.SUM, Op.SELECT, Op.TABLE) else 1 + sum(sizes.get(arg, 0) for arg in term.args)
    short = (term for term, size in sizes.items() if size <= _SHORT and (low(term), high(term)) == (0, 1))
    return [term for term in short if isinstance(term, Term) and term.op is not Op.NOT][:_MOST_TESTS]
