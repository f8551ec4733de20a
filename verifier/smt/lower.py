"""Puts a game's program together, and writes out whatever else an engine wants to ask of its moments."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from functools import partial

from verifier.kernel import Unsupported
from verifier.kernel.selection import seated_steps
from verifier.model import game as model
from verifier.model import ir
from verifier.model.game import Game, Property, Scope, StepKind
from verifier.model.values import Value
from verifier.smt import shapes
from verifier.smt.containers import collection
from verifier.smt.faults import Fault, fails, merged, only_if
from verifier.smt.program import Effect, Evaluation, Parameter, Phase, Step
from verifier.smt.shapes import Bag, Record, Shape, lift
from verifier.smt.state import OVER, StateLayout
from verifier.smt.statements import Statements
from verifier.smt.terms import T, Terms

MOST_INSTANCES = 50_000


class Program:
    """Making one, or asking it for a reading, raises `Unsupported` if the game is too large to write out."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.terms = Terms()
        self.layout = StateLayout(game)
        self._run = Statements(self.terms, self.layout)
        self._arguments: dict[Step, list[Shape]] = {}
        self._states: dict[int | None, tuple[T, ...]] = {}
        for step in (step for phase in game.phases for step in phase.steps if step.once and not step.each):
            self._enter(step.phase.number)
            parameters, on_offer, _, _ = self._parameters(step)
            if on_offer != 0:
                self.layout.add_spent(step, itertools.product(*(parameter.values for parameter in parameters)))
            self._states.clear()
        self.slots = self.layout.slots
        self.state = self._state(None)
        """A term for each slot."""
        self.first = self.layout.first()
        """The slots before `start`."""
        self._run.state = tuple(self.first)
        self.start = self._effect((game.start,), self._run.state)
        """Its terms are constants."""
        self.phases = tuple(map(self._phase, game.phases))

    def _state(self, phase: int | None) -> tuple[T, ...]:
        if phase not in self._states:
            fixed = {} if phase is None else self.layout.fixed(phase)
            self._states[phase] = tuple(
                fixed[number] if number in fixed else self.terms.slot(number, slot.low, slot.high)
                for number, slot in enumerate(self.layout.slots)
            )
        return self._states[phase]

    def _enter(self, phase: int | None) -> None:
        run = self._run
        run.state = self._state(phase)
        for local in self.game.phases[phase].head.parameters if phase is not None and phase != OVER else ():
            run.locals[local] = run.held(self.layout.now.place(local))

    def _phase(self, phase: model.Phase) -> Phase:
        number = phase.head.number
        if number not in self.layout.stacks:
            return Phase(phase, (), None, self.layout.fixed(number))  # No `go` leads there.
        steps = tuple(itertools.starmap(self._step, seated_steps(phase, self.game.players)))
        self._enter(number)
        then = self._effect((phase.then,), self._run.state) if phase.then else None
        return Phase(phase, steps, then, self.layout.fixed(number))

    def _effect(self, block: ir.Block, before: Sequence[T]) -> Effect:
        run = self._run
        done, faults = run.apart(partial(run.run, block))
        updates = {slot: new for slot, (old, new) in enumerate(zip(before, run.state, strict=True)) if old != new}
        return Effect(updates if done else {}, merged(self.terms, faults))

    def _parameters(self, step: model.Step) -> tuple[list[Parameter], T, T, list[Fault]]:
        """Binds them. Also gives whether they are on offer, in how many ways, and the faults of their sources."""
        run, terms = self._run, self.terms
        parameters: list[Parameter] = []
        faults: list[Fault] = []
        on_offer: T = 1
        ways: T = 1
        for written in step.parameters:
            source, own = run.apart(partial(run.of, written.source)) if on_offer != 0 else (None, [])
            faults += only_if(terms, on_offer, merged(terms, own))
            counted = source and run.collections.convert(collection(source), "bag", written.local.type)
            if not (isinstance(counted, Bag) and counted.copies):
                parameters.append(Parameter(0, ()))
                on_offer = 0
                continue
            index, values = terms.parameter(0, len(counted.copies) - 1), tuple(counted.copies)
            parameters.append(Parameter(index, values))
            argument = shapes.choose(terms, index, [lift(value, written.local.type) for value in values])
            assert argument is not None
            run.locals[written.local] = argument
            copies = terms.select(index, list(counted.copies.values()))
            on_offer = terms.and_(on_offer, terms.not_(fails(terms, own)), terms.less(0, copies))
            ways = terms.multiply(ways, copies) if step.kind is StepKind.CHANCE else 1
        if on_offer == 0:
            # It keeps one instance that is never on offer, so that the faults of its sources are still looked at.
            parameters = [p if p.values else Parameter(0, (None,)) for p in parameters]
        return parameters, on_offer, ways, faults

    def _step(self, step: model.Step, seat: int) -> Step:
        run, terms = self._run, self.terms
        self._enter(step.phase.number)
        before = run.state
        if step.each:
            run.locals[step.each] = seat
        parameters, so_far, ways, faults = self._parameters(step)
        if math.prod(len(parameter.values) for parameter in parameters) > MOST_INSTANCES:
            raise Unsupported(f"`{step.label}` has too many instances", step.span)
        arguments = [run.locals[parameter.local] for parameter in step.parameters] if so_far != 0 else []

        def part(expr: ir.Expr | None, default: T) -> T:
            nonlocal so_far
            if expr is None or so_far == 0:
                return default
            value, own = run.apart(partial(run.number, expr))
            faults.extend(only_if(terms, so_far, merged(terms, own)))
            so_far = terms.and_(so_far, terms.not_(fails(terms, own))) if value is not None else 0
            return default if value is None else value

        flags = list(self.layout.spent.get(step, {}).values())
        instance = shapes.numbered(terms, Record(tuple(p.index for p in parameters)), MOST_INSTANCES)[0] if flags else 0
        if flags:
            so_far = terms.and_(so_far, terms.not_(terms.select(instance, [before[flag] for flag in flags])))
        when = part(step.when, 1)
        holds = so_far = terms.and_(so_far, when)
        weight = part(step.weight, 1)
        faults += only_if(terms, so_far, [Fault(terms.less(weight, 0), (step.weight or step).span, False)])
        so_far = terms.and_(so_far, terms.less(0, weight))
        player = part(step.by, seat)

        effect = Effect({}, ())
        if so_far != 0:
            run.write((flag, terms.or_(before[flag], terms.equal(instance, at))) for at, flag in enumerate(flags))
            effect = self._effect(step.body, before)
        weight = terms.multiply(weight, ways)
        lowered = Step(step, seat, tuple(parameters), merged(terms, faults), holds, so_far, weight, player, effect)
        self._arguments[lowered] = arguments
        return lowered

    # ---- Readings

    def read(self, expr: ir.Expr, bound: Mapping[ir.Local, Value], phase: int | None = None) -> Evaluation:
        """A number or a condition at any moment, or at any in one phase. That may be OVER."""
        self._enter(phase)
        self._run.bind(list(bound), list(bound.values()))
        return self._reading(expr)

    def _reading(self, expr: ir.Expr) -> Evaluation:
        value, faults = self._run.apart(partial(self._run.number, expr))
        return Evaluation(0 if value is None else value, merged(self.terms, faults))

    def read_in_scope(
        self, claim: Property, case: Sequence[Value], scope: Scope, step: Step | None = None
    ) -> Evaluation:
        """A property in one of its scopes. If that is a step, `step` is one made from it, whose parameters it sees."""
        if step and step.offered == 0:
            return Evaluation(0, ())
        run = self._run
        self._enter(scope.phase.number)
        in_sight = [run.locals[local] for local in scope.phase.parameters]
        in_sight += [*self._arguments[step], step.seat] if step else []
        run.locals.update(zip(claim.seen, [in_sight[at] for at in scope.positions], strict=True))
        run.bind(claim.parameters, case)
        return self._reading(claim.condition)

    def read_with(self, claim: Property, case: Sequence[Value], seen: Sequence[Shape]) -> Evaluation:
        """A property at any moment, with these as the arguments in sight."""
        self._enter(None)
        self._run.locals.update(zip(claim.seen, seen, strict=True))
        self._run.bind(claim.parameters, case)
        return self._reading(claim.condition)

    def sees(self, audience: model.Audience, player: int, key: Sequence[Value], phase: int | None = None) -> Evaluation:
        """Whether a player sees one place of a secret."""
        locals_ = (audience.viewer, *audience.variable.indexes)
        return self.read(audience.condition, dict(zip(locals_, (player, *key), strict=True)), phase)
