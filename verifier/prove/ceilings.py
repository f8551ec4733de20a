"""The highest number that is ever written into a place, such as one box of a score sheet.

Samples seldom show the very best throw. So Z3 is asked for higher and higher ones, until there is none.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from verifier.prove.features import Feature
from verifier.prove.measures import Measures
from verifier.prove.solver import Solver
from verifier.prove.statements import Guess, Tier
from verifier.prove.system import System
from verifier.smt import construction
from verifier.smt.budget import SECOND
from verifier.smt.evaluate import Evaluator
from verifier.smt.terms import Op, T, Term, is_exact, leaves_of, values_of

_WIDE = 16
"""Of a number with no more values, the samples show all that matter."""
_MOST_RAISES = 8
_FOR_A_QUESTION = SECOND // 10


class Ceilings:
    def __init__(self, system: System, measures: Measures) -> None:
        self._system, self._terms, self._measures = system, system.terms, measures
        numbers = (f for family in measures.families for f in family.members if f.is_number)
        self._waiting = {
            f.term: f
            for f in numbers
            if isinstance(f.term, Term) and f.term.op is Op.SLOT and len(values_of(f.term)) > _WIDE
        }
        """The places of variables with indexes that have not been looked at."""

    @cached_property
    def _solver(self) -> Solver:
        """Its own, since this is needed in the middle of another question."""
        return Solver(self._system.budget)

    def against(self, row: Sequence[int], causes: Iterable[Term]) -> Iterator[Guess]:
        """For those of the `causes` that are higher at this moment than in the samples. Each is given only once."""
        for slot in (each for each in causes if each in self._waiting):
            feature = self._waiting[slot]
            if row[slot.data] > (seen := self._measures.highest(feature)):
                most = self._highest_written(slot, seen)
                del self._waiting[slot]
                if most < slot.high:
                    yield _bound(self._terms.at_most(slot, most), feature, most)

    def _highest_written(self, slot: Term, most: int) -> int:
        system, terms = self._system, self._terms
        every = (each for own in system.transitions.values() for each in own)
        writes = [(each, new) for each in every if (new := each.effect.updates.get(slot.data)) is not None]
        if not all(is_exact(new) and _only_replaces(new, slot) for _, new in writes):
            return slot.high
        for transition, new in writes:
            solver = self._solver
            solver.begin()
            for part in (transition.allowed, terms.at_most(slot, most)):
                solver.require(part)
            for size in construction.sizes(system.program):
                solver.require(size.term if leaves_of([size.term]) & leaves_of([new]) else 1)
            for _ in range(_MOST_RAISES):
                solver.require(terms.less(most, new))
                if (answer := solver.check(_FOR_A_QUESTION)) != "sat":
                    break
                most = Evaluator(system.start, solver.model(), system.budget)(new)
            if answer != "unsat":
                return slot.high
        return most


def _bound(term: T, feature: Feature, most: int) -> Guess:
    return Guess([term], feature.guarded(f"{feature.words} <= {most}", True), Tier.FOUND)


def _only_replaces(new: T, old: Term) -> bool:
    """Whether a content is a choice between the old one, and others that are not worked out from it."""
    options = [new]
    for option in options:
        if isinstance(option, Term) and option is not old and option.leaves & old.leaves:
            if option.op not in (Op.IF, Op.SELECT):
                return False
            options += [each for each in dict.fromkeys(option.args[1:]) if each not in options]
    return True
