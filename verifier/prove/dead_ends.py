"""Showing that the game cannot end from some position, by an invariant that holds from there on.

The invariant says which values each slot can have. It starts from those that a long play has shown, and gives way
wherever Z3 finds that one step can lead elsewhere. If that never takes in the end, the position is a trap.

The first attempt has one invariant for all phases, and gives up a slot as soon as it is contradicted. That takes few
questions. The second does the same for each phase, and the third takes in value after value. The last is the search
for any invariant that proofs use, as if the game began at that position.
"""

from __future__ import annotations

import contextlib
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

from verifier.explore.monitor import Finding, Trace
from verifier.explore.sample import play_on
from verifier.interpreter.frame import PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.rules import Violation, settle
from verifier.model.game import FindingKind
from verifier.prove import hazards
from verifier.prove.hazards import Hazard
from verifier.prove.induction import Induction
from verifier.prove.ledger import Shown
from verifier.prove.samples import Samples
from verifier.prove.slots import Slots
from verifier.prove.solver import Solver
from verifier.prove.system import System, Transition
from verifier.smt import construction
from verifier.smt.budget import SECOND, OutOfBudget
from verifier.smt.evaluate import Evaluator
from verifier.smt.state import OVER
from verifier.smt.terms import Op, T, high, low, slots_in

_STEPS = 800
_FOR_ANY_INVARIANT = 2 * SECOND
_FEW_VALUES = 16
"""A slot with more is held between two bounds, and not to a set of values."""


class _Invariant:
    def __init__(self, system: System, solver: Solver, rows: dict[int, list[list[int]]]) -> None:
        self._system, self._solver, self._terms, self._state = system, solver, system.terms, system.program.state
        self._values = {location: [set(column) for column in zip(*own, strict=True)] for location, own in rows.items()}
        boxes = (construction.all_pieces(system.program, box) for box in system.game.components)
        self._known = [given.term for given in (*construction.sizes(system.program), *boxes)]

    def _conditions(self, location: int) -> list[T]:
        terms, found = self._terms, list[T]()
        for slot, values in zip(self._state, self._values[location], strict=True):
            if high(slot) - low(slot) < _FEW_VALUES:
                found += [terms.not_(terms.equal(slot, v)) for v in range(low(slot), high(slot) + 1) if v not in values]
            else:
                found += [terms.at_most(min(values), slot), terms.at_most(slot, max(values))]
        return [condition for condition in found if condition != 1]

    def _ask(self, location: int, condition: T) -> str:
        self._solver.begin()
        self._solver.require(
            self._system.given(self._system.fixed[location])(self._terms.all(self._conditions(location)))
        )
        self._solver.require(condition)
        return self._solver.check(SECOND)

    def _with_what_is_known(self, condition: T) -> T:
        """That sizes count the items, and that no component is lost, as far as the condition speaks of those."""
        own = slots_in([condition])
        return self._terms.and_(condition, *(known for known in self._known if own & slots_in([known])))

    def _after(self, transition: Transition) -> list[int]:
        """The moment that follows the solver's model."""
        model = self._solver.model()
        known = {term.data: value for term, value in model.items() if term.op is Op.SLOT}
        before = [known.get(at, min(values)) for at, values in enumerate(self._values[transition.phase])]
        evaluate = Evaluator(before, model, self._system.budget)
        return [evaluate(transition.after.get(at, slot)) for at, slot in enumerate(self._state)]

    def _take_in(self, row: list[int], to: int) -> Iterable[int]:
        """Gives the locations whose invariant has changed."""
        for slot, values, value in zip(
            self._state, self._values.setdefault(to, [{value} for value in row]), row, strict=True
        ):
            if high(slot) - low(slot) >= _FEW_VALUES and not min(values) <= value <= max(values):
                values.add(high(slot) if value > max(values) else low(slot))
            values.add(value)
        return [to]

    def keeps_the_end_away(self) -> bool:
        system, waiting = self._system, dict.fromkeys(self._values)
        while waiting:
            location, _ = waiting.popitem()
            for transition in system.transitions[location]:
                for to, leads_there in transition.targets.items():
                    while True:
                        stays = transition.then(self._terms.all(self._conditions(to))) if to in self._values else 0
                        escapes = self._terms.and_(transition.guard, leads_there, self._terms.not_(stays))
                        answer = self._ask(location, self._with_what_is_known(escapes) if to == OVER else escapes)
                        if answer == "unsat":
                            break
                        if answer == "unknown" or to == OVER:
                            return False
                        waiting |= dict.fromkeys(self._take_in(self._after(transition), to))
        limits = (hazard for hazard in hazards.beyond_limits(system) if hazard.location in self._values)
        return all(self._ask(hazard.location, hazard.when) == "unsat" for hazard in limits)


class _WhatStandsStill(_Invariant):
    """Of the table, it keeps to the slots that do not change in a phase."""

    def __init__(self, system: System, solver: Solver, rows: dict[int, list[list[int]]]) -> None:
        super().__init__(system, solver, rows)
        self._control = set(system.program.layout.control)
        for location in rows:
            self._give_up_what_moves(location)

    def _give_up_what_moves(self, location: int) -> None:
        for at, (slot, values) in enumerate(zip(self._state, self._values[location], strict=True)):
            if len(values) > 1 and at not in self._control:
                _give_up(slot, values)

    def _take_in(self, row: list[int], to: int) -> Iterable[int]:
        changed = super()._take_in(row, to)
        self._give_up_what_moves(to)
        return changed


def _give_up(slot: T, values: set[int]) -> None:
    is_small = high(slot) - low(slot) < _FEW_VALUES
    values.update(range(low(slot), high(slot) + 1) if is_small else (low(slot), high(slot)))


class _SharedInvariant(_Invariant):
    def __init__(self, system: System, solver: Solver, rows: dict[int, list[list[int]]]) -> None:
        super().__init__(system, solver, rows)
        self._shared = [set[int]().union(*column) for column in zip(*self._values.values(), strict=True)]
        self._values = dict.fromkeys(rows, self._shared)
        for slot, values in zip(self._state, self._shared, strict=True):
            if len(values) > 1 and high(slot) - low(slot) >= _FEW_VALUES:
                _give_up(slot, values)

    def _take_in(self, row: list[int], to: int) -> Iterable[int]:
        for slot, values, value in zip(self._state, self._shared, row, strict=True):
            if value not in values:
                _give_up(slot, values)
        self._values[to] = self._shared
        return list(self._values)


def trap_at(system: System, solver: Solver, machine: Machine, trace: Trace) -> Finding | None:
    """The trap at the end of a play, if Z3 can show that it is one. Raises `OutOfBudget`."""
    assert trace.moment
    later = play_on(machine, trace, _STEPS, random.Random(0)).chain()[len(trace.chain()) :]
    moments: list[Moment] = [trace.moment]
    for link in later:
        settled = settle(machine, machine.apply(moments[-1], link.choice))
        assert link.moment
        moments += [*(moment for moment, _ in settled.passed), link.moment]
    if len(later) < _STEPS or moments[-1][PHASE] == OVER:
        return None
    slots, rows = Slots(machine, system.program.layout), defaultdict(list)
    for moment in moments:
        rows[moment[PHASE]].append(slots.of(moment))
    is_trap = any(
        kind(system, solver, rows).keeps_the_end_away() for kind in (_SharedInvariant, _WhatStandsStill, _Invariant)
    )
    if is_trap or _never_ends(system, solver, slots.of(trace.moment), rows):
        return _finding(trace, later[_STEPS // 2 :])
    return None


def _never_ends(system: System, solver: Solver, start: Sequence[int], rows: dict[int, list[list[int]]]) -> bool:
    samples = Samples(system)
    samples.add([row for own in rows.values() for row in reversed(own)])
    induction, terms = Induction(system, solver, start, samples.rows), system.terms
    endings = (
        Hazard(each.phase, terms.and_(each.guard, each.targets.get(OVER, 0)), f"`{each.name}` ends the game")
        for each in system.into[OVER]
    )
    with contextlib.suppress(OutOfBudget), system.budget.share(_FOR_ANY_INVARIANT):
        return all(isinstance(induction.prove(each), Shown) for each in (*endings, *hazards.beyond_limits(system)))
    return False


def _finding(trace: Trace, last: Sequence[Trace]) -> Finding:
    """It names the steps that the play came down to."""
    assert trace.moment
    steps = {move.step: None for link in last for move in link.choice}
    phases = tuple(sorted({step.phase.name for step in steps}))
    return Finding(Violation(FindingKind.TRAP, trace.moment, tuple(steps)), trace, phases=phases)
