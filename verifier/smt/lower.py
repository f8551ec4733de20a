"""Writes out the parts of a game, each when it is first asked for, and whatever else is to be asked of its moments."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from verifier.errors import Span
from verifier.kernel import Unsupported, check_declared_numbers
from verifier.kernel.overflow import might_pass_a_limit
from verifier.kernel.selection import seated_steps
from verifier.model import game as model
from verifier.model import ir
from verifier.model.game import Game, Property, PropertyScope, StepKind
from verifier.model.values import Value
from verifier.smt import shapes
from verifier.smt.budget import Budget, OutOfBudget
from verifier.smt.containers import collection
from verifier.smt.expressions import TooCostly
from verifier.smt.faults import Fault, exclusive, fails, merged, only_if
from verifier.smt.maker import Terms
from verifier.smt.parts import as_a_part
from verifier.smt.program import Effect, Evaluation, Head, Parameter, Phase, Step
from verifier.smt.shapes import Bag, Record, lift
from verifier.smt.splitting import BetterWhole, Case, by_cases
from verifier.smt.state import OVER, StateLayout
from verifier.smt.statements import Statements
from verifier.smt.substitution import Substitution
from verifier.smt.terms import Op, T, Term, inside

R = TypeVar("R")
Results = dict[Hashable, T]
Offer = tuple[list[Parameter], T, T, list[Fault]]

_MOST_ONCE = 50_000
_SHORT_ENOUGH = 500
_MOST_CHECKS = 24
"""For one place in the file. Further rounds of a loop share them."""
_TIMES_SHORTER = 4
_MOST_POINTED = 130
"""A state without indexes and with up to so many values may be split on, as an argument may."""


class Program:
    """Whatever cannot be written out raises `Unsupported`, and all of it may raise `OutOfBudget`."""

    def __init__(self, game: Game, budget: Budget | None = None) -> None:
        check_declared_numbers(game)
        self.game = game
        self.terms = Terms(budget)
        self.layout = layout = StateLayout(game)
        self.might_pass_a_limit = might_pass_a_limit(game)
        self._run = Statements(self.terms, layout, self.might_pass_a_limit)
        self._states: dict[Hashable, tuple[T, ...]] = {}
        self._refused: dict[Hashable, Unsupported] = {}
        self._readings: dict[Hashable, Evaluation] = {}
        self._flagged: dict[model.Step, Offer] = {}
        """For each step with `once`, the parameters for which its flags were laid out."""
        for step in (step for phase in game.phases for step in phase.steps if step.once and not step.each):
            self._flagged[step] = self._piece(step, step.span, partial(self._parameters, step, 0))
            parameters, on_offer, _, _ = self._flagged[step]
            if on_offer != 0:
                layout.add_spent(step, itertools.product(*(parameter.values for parameter in parameters)))
            self._states.clear()
        self.slots = layout.slots
        self.state = self._state(None, {})
        """A term for each slot."""
        self.first = layout.first()
        """The slots before `start`."""
        self.start = self._piece("start", game.start.span, self._start)
        """Its terms are constants, unless a part of it is too costly to write out."""
        self.phases = tuple(map(self._phase, game.phases))
        lone = [s for variable, own in layout.places.items() if not variable.indexes for s in own[()].slots]
        pointers = (self.state[slot] for slot in (*layout.now.slots, *lone) if self.slots[slot].role == "value")
        self.pointers = [term for term in pointers if isinstance(term, Term) and term.high - term.low < _MOST_POINTED]
        """The arguments of phases and the states without indexes, where they have few values."""

    @property
    def skipped(self) -> Sequence[Span]:
        """The expressions that were too costly to write out, so that they count as anything."""
        return [node.span for node in self._run.skipped]

    @property
    def results_of_defs(self) -> Collection[Term]:
        return self._run.results

    def _phase(self, phase: model.Phase) -> Phase:
        is_reached = phase.head.number in self.layout.stacks
        seated = seated_steps(phase, self.game.players) if is_reached else []
        return Phase(phase, tuple(Step(*each, self) for each in seated), self.layout.fixed(phase.head.number), self)

    # ---- One piece of work

    def _piece(self, key: Hashable, span: Span, work: Callable[[], R]) -> R:
        if key not in self._refused:
            try:
                with self.terms.budget.aside(f"writing out {span.file}:{span.line}"):
                    self._run.begin()
                    return work()
            except Unsupported as reason:
                self._refused[key] = reason if reason.span else Unsupported(str(reason), span)
        raise self._refused[key]

    def _state(self, phase: int | None, case: Case) -> tuple[T, ...]:
        known = tuple((leaf.data, value) for leaf, value in case.items() if leaf.op is Op.SLOT)
        if (phase, known) not in self._states:
            if known:
                state, changes = list(self._state(phase, {})), dict(known)
            else:
                state = [self.terms.slot(number, slot.low, slot.high) for number, slot in enumerate(self.layout.slots)]
                changes = {} if phase is None else self.layout.fixed(phase)
            for slot, value in changes.items():
                state[slot] = value
            self._states[phase, known] = tuple(state)
        return self._states[phase, known]

    def _enter(self, phase: int | None, case: Case) -> None:
        run = self._run
        run.state, run.case = self._state(phase, case), case
        for local in self.game.phases[phase].head.parameters if phase is not None and phase != OVER else ():
            run.locals[local] = run.held(self.layout.now.place(local))

    def _bind(self, step: model.Step, seat: int, parameters: Sequence[Parameter], case: Case) -> None:
        if step.each:
            self._run.locals[step.each] = seat
        for written, own in zip(step.parameters, parameters, strict=True):
            at = case.get(own.index) if isinstance(own.index, Term) else None
            assert own.argument is not None
            self._run.locals[written.local] = own.argument if at is None else lift(own.values[at], written.local.type)

    def _in_cases(
        self, phase: int | None, parameters: Sequence[Parameter], work: Callable[[Case], Results]
    ) -> tuple[dict[Any, T], tuple[Fault, ...], tuple[Fault, ...]]:
        """The results of some work, its faults, and its checks as `Effect` has them.

        A slot that is a key keeps its content where a case has none.
        """
        run, terms, before = self._run, self.terms, self._state(phase, {})

        was_split = False

        def one(case: Case) -> Results:
            nonlocal was_split
            was_split = was_split or bool(case)
            self._enter(phase, case)
            results, faults = run.apart(partial(work, case))
            results, kinds = results or {}, dict[Hashable, list[T]]()
            for fault in exclusive(terms, merged(terms, faults)):
                kinds.setdefault((fault.span, fault.beyond, None), []).append(fault.when)
            rounds = Counter[Span]()
            for fault in merged(terms, faults):
                rounds[fault.span] += 1
                kinds.setdefault((fault.span, fault.beyond, rounds[fault.span] % _MOST_CHECKS), []).append(fault.when)
            return results | {kind: terms.any(whens) for kind, whens in kinds.items()}

        def whole() -> Mapping[Any, T]:
            nonlocal was_split
            try:
                return by_cases(terms, one, lambda key: before[key] if isinstance(key, int) else 0)
            except BetterWhole:
                run.pointers, was_split = (), False
                return one({})

        run.pointers = [*self.pointers, *(own.index for own in parameters if isinstance(own.index, Term))]
        skipped, began = len(run.skipped), terms.budget.spent
        try:
            results = whole()
        except TooCostly:
            results = None
        # What came before an expression was given up still has it written out, at great length.
        if results is None or len(run.skipped) > skipped:
            run.begin(anew=results is not None)
            results = whole()
        elif was_split:
            results = self._if_far_shorter(whole, results, terms.budget.spent - began)
        failing = [
            (Fault(when, *key[:2]), key[2]) for key, when in results.items() if isinstance(key, tuple) and when != 0
        ]
        return (
            {key: term for key, term in results.items() if not isinstance(key, tuple)},
            tuple(fault for fault, round_ in failing if round_ is None),
            tuple(fault for fault, round_ in failing if round_ is not None),
        )

    def _if_far_shorter(
        self, write_out: Callable[[], Mapping[Any, T]], in_cases: Mapping[Any, T], work: int
    ) -> Mapping[Any, T]:
        """The same results with no cases. Cases only multiply the work where some index stays unknown in each."""
        run, budget, size = self._run, self.terms.budget, len(inside(in_cases.values()))
        if size < _SHORT_ENOUGH:
            return in_cases
        run.pointers, skipped = (), dict(run.skipped)
        with contextlib.suppress(OutOfBudget, Unsupported), budget.share(work / budget.scale / 2):
            whole = write_out()
            if run.skipped == skipped and _TIMES_SHORTER * len(inside(whole.values())) <= size:
                return whole
        if run.skipped != skipped:
            run.skipped = skipped
            run.begin(anew=True)
        return in_cases

    # ---- Steps

    def _start(self) -> Effect:
        run = self._run
        run.state = tuple(self.first)
        updates, faults = run.apart(partial(self._changes, (self.game.start,), run.state))
        return Effect({slot: new for slot, new in (updates or {}).items() if isinstance(slot, int)}, faults)

    def _changes(self, block: ir.Block, before: Sequence[T]) -> Results:
        self._run.run(block)
        return {slot: new for slot, (old, new) in enumerate(zip(before, self._run.state, strict=True)) if old != new}

    def then(self, phase: model.Phase) -> Effect:
        assert phase.then
        block = (phase.then,)
        work = partial(self._in_cases, phase.head.number, (), lambda _: self._changes(block, self._run.state))
        return Effect(*self._piece(phase, phase.then.span, work))

    def _parameters(self, step: model.Step, seat: int) -> Offer:
        """Also gives whether they are on offer, in how many ways, and the faults of their sources."""
        run, terms = self._run, self.terms
        self._enter(step.phase.number, {})
        if step.each:
            run.locals[step.each] = seat
        parameters: list[Parameter] = []
        faults: list[Fault] = []
        on_offer: T = 1
        ways: T = 1
        for written in step.parameters:
            earlier = math.prod(len(own.values) for own in parameters)
            may_be_a_part = on_offer != 0 and not step.once and step.kind is not StepKind.CHANCE
            part, own = run.apart(partial(as_a_part, run, written.source, earlier)) if may_be_a_part else (None, [])
            if part and part.argument:
                faults += only_if(terms, on_offer, merged(terms, own))
                run.locals[written.local] = part.argument
                parameters.append(part)
                on_offer = terms.and_(on_offer, terms.not_(fails(terms, own)), part.is_there)
                continue
            source, own = run.apart(partial(run.of, written.source)) if on_offer != 0 else (None, [])
            faults += only_if(terms, on_offer, merged(terms, own))
            counted = source and run.collections.convert(collection(source), "bag", written.local.type)
            if not (isinstance(counted, Bag) and counted.copies):
                parameters.append(Parameter(0, ()))
                on_offer = 0
                continue
            index, values = terms.parameter(0, len(counted.copies) - 1), tuple(counted.copies)
            terms.budget.spend(3 * len(values))
            argument = shapes.choose(terms, index, [lift(value, written.local.type) for value in values])
            assert argument is not None
            run.locals[written.local] = argument
            copies = list(counted.copies.values())
            is_there = terms.select(index, [terms.less(0, each) for each in copies])
            has_any = terms.less(0, shapes.size_of(terms, counted)) if shapes.has_short_size(counted) else None
            parameters.append(Parameter(index, values, argument, is_there, has_any))
            on_offer = terms.and_(on_offer, terms.not_(fails(terms, own)), is_there, 1 if has_any is None else has_any)
            ways = terms.multiply(ways, terms.select(index, copies)) if step.kind is StepKind.CHANCE else 1
        if on_offer == 0:
            # It keeps one instance that is never on offer, so that the faults of its sources are still looked at.
            parameters = [p if p.values else Parameter(0, (None,)) for p in parameters]
        return parameters, on_offer, ways, faults

    def _instance(self, step: model.Step, parameters: Sequence[Parameter]) -> T:
        """Which of its flags for `once` is this instance's."""
        indexes = Record(tuple(parameter.index for parameter in parameters))
        return shapes.numbered(self.terms, indexes, _MOST_ONCE)[0] if self.layout.spent.get(step) else 0

    def head(self, step: Step) -> Head:
        return self._piece((step, "head"), step.source.span, partial(self._head, step.source, step.seat))

    def _head(self, step: model.Step, seat: int) -> Head:
        run, terms = self._run, self.terms
        parameters, on_offer, ways, faults = self._parameters(step, seat)
        first = self._flagged.get(step)
        if first and [own.values for own in first[0]] != [own.values for own in parameters]:
            # A `def` in a source has been given up since then, and its values no longer match the flags.
            parameters, on_offer, ways, faults = *first[:3], list(first[3])
        if flags := list(self.layout.spent.get(step, {}).values()):
            is_spent = terms.select(self._instance(step, parameters), [run.state[flag] for flag in flags])
            on_offer = terms.and_(on_offer, terms.not_(is_spent))

        def work(case: Case) -> Results:
            so_far: T = 1

            def part(expr: ir.Expr | None, default: T) -> T:
                nonlocal so_far
                if expr is None or so_far == 0:
                    return default
                value, own = run.apart(partial(run.number, expr))
                run.faults += only_if(terms, so_far, merged(terms, own))
                so_far = terms.and_(so_far, terms.not_(fails(terms, own))) if value is not None else 0
                return default if value is None else value

            self._bind(step, seat, parameters, case)
            when = part(step.when, 1)
            holds = so_far = terms.and_(so_far, when)
            weight = part(step.weight, 1)
            run.faults += only_if(terms, so_far, [Fault(terms.less(weight, 0), (step.weight or step).span, False)])
            so_far = terms.and_(so_far, terms.less(0, weight))
            player = part(step.by, seat)
            return {"holds": holds, "offered": so_far, "weight": weight, "player": player}

        if on_offer == 0:
            return Head(tuple(parameters), merged(terms, faults), 0, 0, 1, seat)
        results, own, _ = self._in_cases(step.phase.number, parameters, work)
        holds, offered = (terms.and_(on_offer, results[key]) for key in ("holds", "offered"))
        faults += only_if(terms, on_offer, own)
        weight = terms.multiply(results["weight"], ways)
        return Head(tuple(parameters), merged(terms, faults), holds, offered, weight, results["player"])

    def effect(self, step: Step) -> Effect:
        run, terms, head, source = self._run, self.terms, step.head, step.source

        def work(case: Case) -> Results:
            here, before = Substitution(terms, case), run.state
            if here(head.offered) == 0:
                return {}
            self._bind(source, step.seat, head.parameters, case)
            instance, flags = here(self._instance(source, head.parameters)), self.layout.spent.get(source, {}).values()
            run.write((flag, terms.or_(before[flag], terms.equal(instance, at))) for at, flag in enumerate(flags))
            return self._changes(source.body, before)

        return Effect(
            *self._piece(step, source.span, partial(self._in_cases, source.phase.number, head.parameters, work))
        )

    def comes_to(self, step: Step, statement: ir.Statement) -> T:
        """Whether its body gets as far as that statement, or else fails. It counts only where the step is offered."""
        self._run.stop_at = statement
        try:
            return fails(self.terms, self.effect(step).faults)
        finally:
            self._run.stop_at = None

    # ---- Readings

    def _reading(
        self, key: Hashable, expr: ir.Expr, phase: int | None, step: Step | None, bind: Callable[[], object]
    ) -> Evaluation:
        parameters = step.head.parameters if step else ()

        def work(case: Case) -> Results:
            if step:
                self._bind(step.source, step.seat, parameters, case)
            bind()
            return {"value": self._run.number(expr)}

        if (key := (expr, phase, step, key)) not in self._readings:
            results, faults, _ = self._piece(key, expr.span, partial(self._in_cases, phase, parameters, work))
            self._readings[key] = Evaluation(results.get("value", 0), faults)
        return self._readings[key]

    def read(self, expr: ir.Expr, bound: Mapping[ir.Local, Value], phase: int | None = None) -> Evaluation:
        """A number or a condition at any moment, or at any in one phase. That may be OVER."""
        bind = partial(self._run.bind, list(bound), list(bound.values()))
        return self._reading(tuple(bound.items()), expr, phase, None, bind)

    def read_in_scope(
        self, claim: Property, case: Sequence[Value], scope: PropertyScope, step: Step | None = None
    ) -> Evaluation:
        """A property in one of its scopes. If that is a step, `step` is one made from it, whose parameters it sees."""
        if step and step.head.offered == 0:
            return Evaluation(0, ())
        run = self._run

        def bind() -> None:
            in_sight = [run.locals[local] for local in scope.phase.parameters]
            in_sight += [*(run.locals[each.local] for each in step.source.parameters), step.seat] if step else []
            run.locals.update(zip(claim.seen, [in_sight[at] for at in scope.positions], strict=True))
            run.bind(claim.parameters, case)

        return self._reading((scope, tuple(case)), claim.condition, scope.phase.number, step, bind)

    def sees(self, audience: model.Audience, player: int, key: Sequence[Value], phase: int | None = None) -> Evaluation:
        """Whether a player sees one place of a secret."""
        locals_ = (audience.viewer, *audience.variable.indexes)
        return self.read(audience.condition, dict(zip(locals_, (player, *key), strict=True)), phase)
