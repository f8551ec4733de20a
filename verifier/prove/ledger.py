"""What counts as proved. Beside the formulas, the hazards and the rankings, this is all that a proof has to trust.

The ledger notes each thing that Z3 has refuted, and from which hypotheses. It accepts a set of invariants only if the
notes show that each holds at the start, and that every step keeps it wherever all of them hold. Whoever looks for
invariants may be wrong in any way: the ledger then refuses them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verifier.errors import InternalError
from verifier.prove.hazards import Hazard
from verifier.prove.solver import Answer, Solver
from verifier.prove.system import System, Transition
from verifier.smt import construction
from verifier.smt.closures import Closures
from verifier.smt.state import PHASE
from verifier.smt.substitution import Substitution, substitute
from verifier.smt.terms import Op, T, Term, parameters_in, slots_in, values_of


class Invariant(NamedTuple):
    """That a condition holds at every moment of play in a location, between rules too. It has no parameters."""

    location: int
    term: T


@dataclass(frozen=True, eq=False)
class StepCheck:
    """That a transition does not break an invariant: the `hazard` is that it does. It must make `after` true."""

    transition: Transition
    after: T
    hazard: Hazard


class Shown(NamedTuple):
    """A hazard that is false wherever some `hypotheses` hold, which are what some `invariants` say."""

    hazard: Hazard
    hypotheses: Sequence[T]
    invariants: Sequence[Invariant]


class Question:
    """Whether a condition is false wherever some hypotheses hold. Z3 gets only the parts that are included.

    It gets them, and the hypotheses, as `loosened` makes them, and with what `closures` knows of their unknowns.
    """

    def __init__(
        self,
        solver: Solver,
        parts: Sequence[T],
        note: Callable[[Sequence[T]], None],
        loosened: Substitution,
        closures: Closures,
        kind: Hashable,
    ) -> None:
        self._solver, self._note, self.loosened = solver, note, loosened
        self.left_out, self._closures = list(parts), closures
        self._offered: dict[T, int] = {}
        self._session = solver.begin(kind)

    def _as_asked(self, term: T) -> T:
        for truth in self._closures.about(loose := self.loosened(term)):
            self._solver.require(truth)
        return loose

    def include(self, part: T) -> None:
        self.left_out.remove(part)
        self._solver.require(self._as_asked(part))

    def check(self, hypotheses: Collection[T], work: float) -> tuple[Answer, list[T]]:
        """If it is `unsat`, also gives the hypotheses that were needed."""
        assert self._session == self._solver.session
        for term in hypotheses:
            if term not in self._offered:
                self._offered[term] = self._solver.offer(self._as_asked(term))
        answer = self._solver.check(work, [self._offered[term] for term in hypotheses])
        if answer != "unsat":
            return answer, []
        offered = list(self._offered)
        self._note(needed := [offered[at] for at in self._solver.core()] if hypotheses else [])
        return answer, needed


class Ledger:
    def __init__(self, system: System, solver: Solver, start: Sequence[int]) -> None:
        """`start` is the moment at which play begins."""
        self.system, self.start, self._solver, self._terms = system, start, solver, system.terms
        self._at_the_start = system.given(dict(enumerate(start)))
        self._refuted: defaultdict[T, list[Sequence[T]]] = defaultdict(list)
        self.proved: dict[Invariant, Sequence[tuple[StepCheck | None, Shown]]] = {}
        """Each with how every step keeps it, or with how it follows from others."""
        program, boxes = system.program, system.game.components
        self.sizes = list(construction.sizes(program))
        self.piece_totals = [construction.all_pieces(program, box) for box in boxes]
        self.piece_counts = [given for box in boxes for given in construction.each_piece(program, box)]
        self.sort_counts = [given for box in boxes for given in construction.each_sort(program, box)]
        known = (*self.sizes, *self.piece_totals, *self.piece_counts, *self.sort_counts)
        self._by_construction = {given.term for given in known}

    def ask(self, condition: T, free: Collection[Term] = (), kind: Hashable = None) -> Question:
        """The terms that are `free` may be anything in their intervals. What is false then is false as it stands."""
        loosened = Substitution(self._terms, {term: self._terms.parameter(term.low, term.high) for term in free})
        parts, note = self._terms.parts(condition), self._refuted[condition].append
        return Question(self._solver, parts, note, loosened, Closures(self._terms), kind)

    def refutations(self, condition: T) -> Sequence[Sequence[T]]:
        """Each set of hypotheses under which it is known to be false, the latest first."""
        return [()] if condition == 0 else self._refuted.get(condition, [])[::-1]

    def cases(self, condition: T, leaf: Term) -> list[T]:
        """The condition for each value of a slot or a parameter."""
        terms = self._terms
        return [
            terms.and_(
                *substitute(terms, [condition], {leaf: value}),
                1 if leaf.op is Op.PARAMETER else terms.equal(leaf, value),
            )
            for value in values_of(leaf)
        ]

    def join_cases(self, condition: T, leaf: Term, hypotheses: Collection[T]) -> None:
        """Notes that a condition is false under hypotheses under which each of its cases is."""
        for case in self.cases(condition, leaf):
            if not any(set(needed) <= set(hypotheses) for needed in self.refutations(case)):
                raise InternalError("a case of a proof is missing")
        self._refuted[condition].append(list(hypotheses))

    def holds_at_the_start(self, invariant: Invariant) -> bool:
        return invariant.location != self.start[PHASE] or self._at_the_start(invariant.term) == 1

    def step_checks(self, invariant: Invariant) -> Iterator[StepCheck]:
        terms = self._terms
        for transition in self.system.into[invariant.location]:
            if (arrives := transition.targets.get(invariant.location)) is not None:
                after = transition.then_in(invariant.location)(invariant.term)
                breaks = terms.and_(transition.guard, arrives, terms.not_(after))
                if breaks != 0:
                    breaks = terms.and_(breaks, *self._boxes_after(transition, invariant))
                    yield StepCheck(transition, after, Hazard(transition.phase, breaks, ""))

    def _boxes_after(self, transition: Transition, invariant: Invariant) -> Iterator[T]:
        """That no piece is lost, if the invariant is about a number of them that the step changes."""
        changed = slots_in([invariant.term]).intersection(transition.effect.updates)
        then = transition.then_in(invariant.location)
        return (then(each.term) for each in self.piece_totals if changed & slots_in([each.term]))

    def denial(self, invariant: Invariant) -> Hazard:
        return Hazard(invariant.location, self._terms.not_(invariant.term), "")

    def accept(self, invariants: Collection[Invariant], implied: Collection[Invariant] = ()) -> None:
        """Takes them all as proved, or none. Those that are `implied` must follow from the others, with no step."""
        kept: dict[Invariant, Sequence[tuple[StepCheck | None, Shown]]] = {}
        by_steps = {invariant for invariant in invariants if invariant not in implied}
        for invariant in invariants:
            if not self.holds_at_the_start(invariant) or parameters_in([invariant.term]):
                raise InternalError("a statement is no invariant")
            if invariant in by_steps:
                kept[invariant] = [(check, self._kept(check, invariants)) for check in self.step_checks(invariant)]
            else:
                kept[invariant] = [(None, self._shown(self.denial(invariant), by_steps, ()))]
        self.proved |= kept

    def _kept(self, check: StepCheck, assumed: Collection[Invariant]) -> Shown:
        before = Invariant(check.hazard.location, check.after)
        if before in assumed or before in self.proved:
            return Shown(check.hazard, [check.after], [before])
        return self._shown(check.hazard, assumed, ())

    def shown(self, hazard: Hazard, in_twin: Collection[Invariant] = ()) -> Shown:
        """From what is proved. Of a hazard that speaks of a second moment too, that meets the invariants `in_twin`."""
        return self._shown(hazard, (), in_twin)

    def _shown(self, hazard: Hazard, assumed: Collection[Invariant], in_twin: Collection[Invariant]) -> Shown:
        twins = {hazard.twin(each.term): each for each in in_twin if hazard.twin and each.location == hazard.location}
        for hypotheses in self.refutations(hazard.when):
            needed = [twins.get(term, Invariant(hazard.location, term)) for term in hypotheses]
            if all(each in assumed or each in self.proved or each.term in self._by_construction for each in needed):
                return Shown(hazard, hypotheses, needed)
        raise InternalError("a step of a proof is missing")

    def under(self, goals: Sequence[Shown]) -> list[Invariant]:
        """Every invariant on which some goals rest, the nearest first."""
        found = list(dict.fromkeys(invariant for goal in goals for invariant in goal.invariants))
        seen = set(found)
        for invariant in found:
            for _, shown in self.proved.get(invariant, ()):
                found += [other for other in dict.fromkeys(shown.invariants) if other not in seen]
                seen.update(shown.invariants)
        return found
