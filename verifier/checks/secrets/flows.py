"""Where the arguments of a step, and the secrets that it reads, end up.

A value is followed through `let`, collections, records, functions and actions, but not through arithmetic or a
comparison: what can be worked out from those is not followed.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Step

_FROM_ALL_OPERANDS = (
    ir.Op.RECORD, ir.Op.COLLECT, ir.Op.CONVERT, ir.Op.PLUS, ir.Op.UNDER, ir.Op.TOP, ir.Op.SUBSETS, ir.Op.WITH_ITEM,
    ir.Op.WITH_FIELD,
)  # fmt: skip
_FROM_THE_FIRST_OPERAND = (ir.Op.MINUS, ir.Op.ITEM, ir.Op.FIELD)

Clause = ir.Bind | ir.Over | ir.Expr


@dataclass(frozen=True)
class Context:
    """The `let`s, loops and conditions around a piece of a step, as far as they can be worked out before the step."""

    clauses: tuple[Clause, ...] = ()
    unknown: frozenset[ir.Local] = frozenset()
    written: frozenset[ir.Variable] = frozenset()
    holds: Mapping[ir.Local, frozenset[Origin]] = field(default_factory=dict)

    def knows(self, expr: ir.Expr) -> bool:
        """Whether it has the same value here as just before the step."""
        return self.written.isdisjoint(effects.reads(expr)) and self.unknown.isdisjoint(effects.locals_read(expr))

    def under(self, condition: ir.Expr) -> Context:
        return replace(self, clauses=(*self.clauses, condition)) if self.knows(condition) else self

    def naming(self, clause: ir.Bind | ir.Over) -> Context:
        local, value = clause.local, clause.value if isinstance(clause, ir.Bind) else clause.source
        named = replace(self, holds={**self.holds, local: origins(value, self)})
        if self.knows(value):
            return replace(named, clauses=(*self.clauses, clause), unknown=self.unknown - {local})
        return replace(named, unknown=self.unknown | {local})

    def calling(self, parameters: Sequence[ir.Local], arguments: Sequence[ir.Expr]) -> Context:
        inner = self
        for parameter, argument in zip(parameters, arguments, strict=True):
            inner = inner.naming(ir.Bind(argument.span, parameter, argument))
        return inner


@dataclass(frozen=True, eq=False)
class Place:
    """A place in the state, as one piece of a step names it."""

    read: ir.Read
    context: Context

    @property
    def variable(self) -> ir.Variable:
        return self.read.variable


Origin = ir.Local | Place
"""A parameter of the step, or a secret."""


class Flow(NamedTuple):
    """With no `target`, the values are passed on by `go` or `end`, which all can see."""

    origins: frozenset[Origin]
    target: Place | None
    context: Context

    @property
    def is_public(self) -> bool:
        return self.target is None or not self.target.variable.secret


class StepFlows:
    def __init__(self, step: Step) -> None:
        self.step = step
        self.stored: list[Flow] = []
        self.taken: list[Flow] = []
        """What is taken out of a collection, which is then the `target`."""
        context = Context(holds={each.local: frozenset({each.local}) for each in step.parameters})
        self.chosen_from = {each.local: origins(each.source, context) for each in step.parameters}
        self.written = self._follow(step.body, context).written

    def _follow(self, block: ir.Block, context: Context) -> Context:
        for statement in block:
            match statement:
                case ir.Bind():
                    context = context.naming(statement)
                case ir.Store():
                    self._store(statement, context)
                case ir.Branch(condition=condition):
                    self._follow(statement.then, context.under(condition))
                    self._follow(statement.otherwise, context.under(negated(condition)))
                case ir.Loop():
                    inner = context.naming(ir.Over(statement.span, statement.local, statement.source))
                    self._follow(statement.body, inner)
                case ir.Do(action=action):
                    self._follow(action.body, context.calling(action.parameters, statement.arguments))
                case ir.Go():
                    passed = [each for to in (statement.target, statement.then) if to for each in to.arguments]
                    self.stored.append(Flow(_of_all(passed, context), None, context))
                case ir.End():
                    self.stored.append(Flow(origins(statement.winners, context), None, context))
            context = replace(context, written=context.written.union(written_by((statement,))))
        return context

    def _store(self, store: ir.Store, context: Context) -> None:
        target, value = Place(store.place, context), store.value
        while isinstance(value, ir.Check):
            value = value.value
        if isinstance(value, ir.Apply) and value.op is ir.Op.MINUS:
            self.taken.append(Flow(origins(value.operands[1], context), target, context))
        added = (each for each in origins(value, context) if not _is_the_place(each, store.place))
        self.stored.append(Flow(frozenset(added), target, context))

    def acts_in_the_open(self, parameter: ir.Local) -> bool:
        """Whether its value has a say in a public state, in a condition, or in where play goes on."""
        depending = {parameter}
        for node in effects.with_actions(self.step.body):
            match node:
                case ir.Bind(value=value) | ir.Loop(source=value) if depending & effects.locals_read(value):
                    depending.add(node.local)
                case ir.Do():
                    pairs = zip(node.action.parameters, node.arguments, strict=True)
                    depending.update(local for local, argument in pairs if depending & effects.locals_read(argument))
                case ir.Store() if not node.place.variable.secret and depending & effects.locals_read(node):
                    return True
                case ir.Branch(condition=part) | ir.End(winners=part) if depending & effects.locals_read(part):
                    return True
                case ir.Target() if depending & effects.locals_read(node):
                    return True
        return False


def _is_the_place(origin: Origin, place: ir.Read) -> bool:
    return isinstance(origin, Place) and origin.variable is place.variable and origin.read.span.text == place.span.text


def written_by(block: ir.Block) -> Iterator[ir.Variable]:
    for node in effects.with_actions(block):
        if isinstance(node, ir.Store | ir.Reset):
            yield node.place.variable if isinstance(node, ir.Store) else node.variable


def negated(condition: ir.Expr) -> ir.Expr:
    return ir.Apply(condition.span, ty.BOOL, ir.Op.NOT, (condition,))


def origins(expr: ir.Expr, context: Context) -> frozenset[Origin]:
    """The parameters and secrets that the value is, holds, or is a part of."""
    match expr:
        case ir.Get():
            return context.holds.get(expr.local, frozenset())
        case ir.Read() if expr.variable.secret:
            return frozenset({Place(expr, context)})
        case ir.Check():
            return origins(expr.value, context)
        case ir.Apply() if expr.op in _FROM_ALL_OPERANDS:
            return _of_all(expr.operands, context)
        case ir.Apply() if expr.op in _FROM_THE_FIRST_OPERAND:
            return origins(expr.operands[0], context)
        case ir.If(condition=condition):
            then = origins(expr.then, context.under(condition))
            return then | origins(expr.otherwise, context.under(negated(condition)))
        case ir.Let():
            return origins(expr.body, context.naming(ir.Bind(expr.span, expr.local, expr.value)))
        case ir.Call(function=function) if effects.reads_secret(expr) or _of_all(expr.arguments, context):
            return origins(function.body, context.calling(function.parameters, expr.arguments))
        case ir.Fold(kind="collect" | "the" | "min" | "max"):
            for clause in expr.clauses:
                context = context.naming(clause) if isinstance(clause, ir.Over) else context.under(clause)
            return origins(expr.body, context)
        case ir.Repeat():
            first = origins(expr.first, context)
            inner = replace(context, holds={**context.holds, expr.local: first}, unknown=context.unknown | {expr.local})
            return first | origins(expr.onward, inner)
    return frozenset()


def _of_all(exprs: Sequence[ir.Expr], context: Context) -> frozenset[Origin]:
    return frozenset[Origin]().union(*(origins(expr, context) for expr in exprs))
