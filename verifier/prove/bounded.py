"""Bounded model checking: Z3 looks for a short play to a hazard that random play has missed.

The play is then gone through in the interpreter, whose monitor says what it shows.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Sequence

from verifier.explore.monitor import Trace
from verifier.interpreter.frame import Moment
from verifier.interpreter.menu import Choice
from verifier.interpreter.operations import Fault
from verifier.prove.hazards import Hazard
from verifier.prove.solver import Solver
from verifier.prove.system import System
from verifier.prove.walks import Walks
from verifier.smt.budget import SECOND
from verifier.smt.evaluate import Evaluator
from verifier.smt.state import PHASE
from verifier.smt.substitution import substitute
from verifier.smt.terms import T, Term, high, low, parameters_in

DEPTH = 60
"""Steps, rules included."""
_QUESTION_LIMIT = SECOND
_MOST_CHOICES = 5_000


class Unrolling:
    """The plays from `origin`, or from the start. `walker` has the monitor that is to see them."""

    def __init__(self, system: System, solver: Solver, walker: Walks, origin: Trace | None) -> None:
        self._system, self._terms, self._solver = system, system.terms, solver
        self._walker, self._origin = walker, origin
        first = walker.slots.of(origin.moment) if origin and origin.moment else system.start
        self._states: list[list[T]] = [list(first)]
        self._locations = [first[PHASE]]

    def seek(self, wanted: list[list[Hazard]]) -> None:
        """Takes out of `wanted` each group of which it reaches one."""
        solver, terms = self._solver, self._terms
        solver.begin()
        while wanted:
            targets = [terms.any(map(self._now, group)) for group in wanted]
            while (any_target := terms.any(targets)) != 0:
                answer = solver.check(_QUESTION_LIMIT, [solver.offer(any_target)])
                if answer == "unknown" or (answer == "unsat" and not solver.core()):
                    return
                if answer == "unsat":
                    break
                values = Evaluator((), solver.model())
                self._show([[values(term) for term in state] for state in self._states])
                wanted[:] = [group for group, target in zip(wanted, targets, strict=True) if not values(target)]
                targets = [target for target in targets if not values(target)]
            if not wanted or len(self._states) > DEPTH or not self._extend():
                return

    def _at(self, roots: Sequence[T]) -> list[T]:
        """The terms in the latest state, with parameters of their own."""
        terms, slots = self._terms, zip(self._system.program.state, self._states[-1], strict=True)
        fresh = {old: terms.parameter(old.low, old.high) for old in parameters_in(roots)}
        return substitute(terms, roots, fresh | {slot: value for slot, value in slots if isinstance(slot, Term)})

    def _now(self, hazard: Hazard) -> T:
        if hazard.location not in self._locations:
            return 0
        return self._terms.and_(self._terms.equal(self._states[-1][PHASE], hazard.location), *self._at([hazard.when]))

    def _extend(self) -> bool:
        system, terms, state = self._system, self._terms, self._states[-1]
        ways, onward = [], set()
        for transition in (own for location in self._locations for own in system.transitions[location]):
            guard, *after = self._at([transition.guard, *transition.after.values()])
            if (guard := terms.and_(terms.equal(state[PHASE], transition.phase), guard)) != 0:
                changes = dict(zip(transition.after, after, strict=True))
                ways.append((guard, changes))
                onward |= {to for to in transition.targets if terms.equal(changes[PHASE], to) != 0}
        if not ways:
            return False
        way = terms.parameter(0, len(ways) - 1)
        self._solver.require(terms.select(way, [guard for guard, _ in ways]))
        following = []
        for slot, old in enumerate(state):
            value = terms.select(way, [changes.get(slot, old) for _, changes in ways])
            following.append(
                terms.parameter(low(value), high(value)) if isinstance(value, Term) and value.args else value
            )
            self._solver.require(terms.equal(following[-1], value))
        self._states.append(following)
        self._locations = sorted(onward)
        return True

    def _show(self, states: list[list[int]]) -> None:
        walker, machine = self._walker, self._walker.machine
        moments = [walker.slots.moment(state) for state in states]
        moves = [
            (moment, choice) for moment, after in itertools.pairwise(moments) if (choice := self._move(moment, after))
        ]
        stops = [*(moment for moment, _ in moves), moments[-1]]
        trace = self._origin or walker.follow(None, (), stops[0])
        for (moment, choice), toward in zip(moves, stops[1:], strict=True):
            # Where a line was too costly to write out, Z3's play may part from the real game.
            trace = walker.follow(trace, choice, toward) if trace and trace.moment == moment else None
        if trace and trace.moment == moments[-1]:
            for choice in itertools.islice(machine.menu(moments[-1]).choices(), _MOST_CHOICES):
                walker.follow(trace, choice)

    def _move(self, moment: Moment, after: Moment) -> Choice | None:
        machine = self._walker.machine
        for choice in itertools.islice(machine.menu(moment).choices(), _MOST_CHOICES):
            self._system.budget.spend(self._walker.work_for_a_step)
            with contextlib.suppress(Fault):
                if machine.apply(moment, choice) == after:
                    return choice
        return None
