"""What a piece of logic means, as a term.

Every `def`, action and `let` is written out, so their names and their very existence do not show. Statements are run
on symbols: what a block means is the last value of each state that it writes, and where play goes on. So the order of
statements shows only where one reads or writes what another has written.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import assert_never, cast

from verifier.book.bodies import body_of
from verifier.book.drift import terms
from verifier.book.drift.identities import Identities
from verifier.book.drift.sequences import Sequences
from verifier.book.drift.terms import Term, term, unordered
from verifier.model import ir, waiting
from verifier.model import types as ty
from verifier.model.game import Game, Phase, Step
from verifier.model.ir import Op
from verifier.model.values import NONE, Value, count_values

_EXIT = ir.ControlState.CONTROL
Written = dict[ir.Variable | ir.ControlState, Term]
"""The value of each state that has been written so far, and under `_EXIT` where play goes on."""


@dataclass(frozen=True)
class Context:
    """Bound names are numbered by `depth`. So a local's term depends on how deep in loops it is used."""

    locals: Mapping[ir.Local, Callable[[int], Term]] = field(default_factory=dict)
    written: Written = field(default_factory=dict)
    depth: int = 0

    def binding(self, *new: ir.Local) -> Context:
        symbols = {local: _fixed(term("bound", self.depth + at)) for at, local in enumerate(new)}
        return Context({**self.locals, **symbols}, self.written, self.depth + len(new))


def _fixed(value: Term) -> Callable[[int], Term]:
    return lambda depth: value


class Meaning:
    def __init__(self, game: Game, identities: Identities) -> None:
        self._game, self._identities = game, identities
        self._calls: dict[Hashable, Term] = {}
        self.sequences = Sequences(game, self, Context())

    # ---- Declarations

    def step(self, step: Step, phase: Phase) -> Term:
        """With the heads of the steps that it gives way to, or that give way to it."""
        context = Context().binding(*step.phase.parameters, *step.locals)
        above = unordered("gives way to", (self._head(a) for a, b in phase.overrides if b is step))
        below = unordered("overrides", (self._head(b) for a, b in phase.overrides if a is step))
        rivals = unordered(
            "unless", (self._head(each) for each in phase.steps if step.otherwise and not each.otherwise)
        )
        who = (self._optional(part, context) for part in (step.by, step.seen_by))
        flags = (step.kind.value, step.once, step.otherwise, bool(step.each))
        then = (phase.then,) if step.each and phase.then else ()
        body = self.block(body_of(step) + then, context)
        return term(
            "step", self._identities.phase(step.phase), flags, self._head(step), *who, above, below, rivals, body
        )

    def _head(self, step: Step) -> Term:
        """Where it applies."""
        context = Context().binding(*step.phase.parameters, *step.locals)
        sources = (self.expr(parameter.source, context) for parameter in step.parameters)
        when = self.expr(step.when, context) if step.when else terms.TRUE
        return term("head", *sources, when, self.expr(step.weight, context) if step.weight else terms.number(1))

    def state(self, variable: ir.Variable) -> Term:
        pairs = zip(variable.keys, variable.first, strict=True)
        first = {self._keyed(key, variable): self.value(value, variable.type) for key, value in pairs}
        values = tuple(set(first.values())) if len(set(first.values())) == 1 else tuple(sorted(first.items()))
        audiences = (
            self.expr(each.condition, Context().binding(each.viewer, *variable.indexes))
            for each in self._game.audiences
            if each.variable is variable
        )
        types = (self.type(each) for each in (variable.type, *(index.type for index in variable.indexes)))
        return term("state", self._identities.state(variable), *types, values, variable.secret, *audiences)

    def _keyed(self, key: Sequence[Value], variable: ir.Variable) -> Term:
        return term("at", *(self.value(value, index.type) for value, index in zip(key, variable.indexes, strict=True)))

    def callee(self, callee: ir.Function | ir.Action, body: ir.Expr | None = None) -> Term:
        """A `def` or an action by itself. `body` is one cell of a column."""
        context = Context().binding(*callee.parameters)
        if isinstance(callee, ir.Action):
            return self.block(callee.body, context)
        return self.expr(body or callee.body, context)

    def type(self, type_: ty.Type) -> Term:
        match type_:
            case ty.IntType(name="Player"):
                return term("player")
            case ty.IntType():
                return term("number", type_.bounds, type_.open)
            case ty.MaybeType():
                return term("maybe", self.type(type_.inner))
            case ty.RecordType():
                return term("record", *(self.type(inner) for _, inner in type_.fields))
            case ty.CollectionType():
                return term(type_.kind, self.type(type_.item), type_.limit, type_.exact, type_.open)
        return term(type(type_).__name__)

    def value(self, value: Value, type_: ty.Type) -> Term:
        if value is NONE:
            return term("name", None)
        match type_ := ty.certain(type_):
            case ty.BoolType():
                return terms.TRUE if value else terms.FALSE
            case ty.NamesType():
                return term("name", self._identities.member(type_, value))
            case ty.RecordType():
                return term(
                    Op.RECORD.value, *(self.value(part, of) for part, (_, of) in zip(value, type_.fields, strict=True))
                )
            case ty.CollectionType(kind="pile"):
                shuffled, under = value
                top = self.value(shuffled, ty.CollectionType("bag", type_.item))
                return term("pile", top, self.value(under, ty.CollectionType("list", type_.item))) if under else top
            case ty.CollectionType(item=ty.IntType(name="Player")) if type_.kind == "set" and len(
                value
            ) == count_values(type_.item):
                return term("all players")
            case ty.CollectionType():
                return _collected(type_, [self.value(item, type_.item) for item in value])
            case ty.TextType():
                return term("text")
        return terms.number(value)

    # ---- Expressions

    def _optional(self, expr: ir.Expr | None, context: Context) -> Term | None:
        return self.expr(expr, context) if expr else None

    def _given(self, expr: ir.Expr, context: Context) -> Callable[[int], Term]:
        """For a local: the value that this has here."""
        return functools.cache(lambda depth: self.expr(expr, replace(context, depth=depth)))

    def _passing(self, callee: ir.Function | ir.Action, arguments: Sequence[ir.Expr], context: Context) -> Context:
        pairs = zip(callee.parameters, arguments, strict=True)
        return replace(context, locals={local: self._given(argument, context) for local, argument in pairs})

    def _state(self, variable: ir.Variable | ir.ControlState, written: Written) -> Term:
        name = self._identities.state(variable) if isinstance(variable, ir.Variable) else None
        return written.get(variable) or term("as it was", name)

    def expr(self, node: ir.Expr, context: Context) -> Term:
        def of(inner: ir.Expr) -> Term:
            return self.expr(inner, context)

        if isinstance(outcome := cast(object, node), waiting.Outcome):
            return term("result", self.sequences.procedure(outcome.procedure), *map(of, outcome.arguments))
        match node:
            case ir.Const():
                return self.value(node.value, node.type)
            case ir.Get():
                return context.locals[node.local](context.depth)
            case ir.Read():
                return term("read", self._state(node.variable, context.written), *map(of, node.indexes))
            case ir.Winners() | ir.GameOver():
                return term(type(node).__name__)
            case ir.InPhase():
                return term("in phase", self._identities.phase(node.phase), *map(of, node.arguments))
            case ir.Check():
                # That a value is not `none` is checked wherever it is first needed, so that check is left out.
                is_in_range = ty.within(ty.certain(node.value.type), ty.certain(node.type))
                return (
                    of(node.value) if is_in_range else term("within", self.type(ty.certain(node.type)), of(node.value))
                )
            case ir.Call():
                inner = self._passing(node.function, node.arguments, context)
                state = frozenset(
                    (each, value) for each, value in context.written.items() if each in node.function.reads
                )
                key = (
                    node.function,
                    tuple(given(context.depth) for given in inner.locals.values()),
                    state,
                    context.depth,
                )
                if key not in self._calls:
                    self._calls[key] = self.expr(node.function.body, inner)
                return self._calls[key]
            case ir.Apply():
                return self._apply(node, [of(operand) for operand in node.operands])
            case ir.Logic() if waiting.is_pending(node):  # The first procedure may keep the others from being done.
                return term(f"{node.op} then", *map(of, node.operands))
            case ir.Logic():
                return terms.joined("or" if node.op == "or" else "and", map(of, node.operands))
            case ir.If():
                return terms.either(of(node.condition), of(node.then), of(node.otherwise))
            case ir.Pick():
                rows = ty.certain(node.row.type)
                cells = {self.value(at, rows): cell for at, cell in enumerate(node.cells)}
                if (row := of(node.row)) in cells:
                    return of(cells[row])
                return term("cell", row, *sorted((name, of(cell)) for name, cell in cells.items()))
            case ir.Let():
                given = self._given(node.value, context)
                return self.expr(node.body, replace(context, locals={**context.locals, node.local: given}))
            case ir.Fold():
                return self._fold(node, context)
            case ir.Next():
                condition = self.expr(node.condition, context.binding(node.local))
                return term("next", self.order(node.local.type), of(node.start), condition)
            case ir.Repeat():
                return term(
                    "repeat", of(node.times), of(node.first), self.expr(node.onward, context.binding(node.local))
                )
        assert_never(node)

    def order(self, type_: ty.Type) -> Term:
        """The order of names and rows is part of the meaning only where it is used."""
        match type_ := ty.certain(type_):
            case ty.NamesType():
                return term("order", *(self.value(at, type_) for at in range(len(type_.members))))
            case ty.RecordType():
                return term("order", *(self.order(inner) for _, inner in type_.fields))
            case ty.CollectionType():
                return self.order(type_.item)
        return term("order")

    def _apply(self, node: ir.Apply, parts: list[Term]) -> Term:
        first = node.operands[0].type if node.operands else node.type
        match node.op, parts:
            case Op.NOT, [condition]:
                return terms.negation(condition)
            case Op.NEGATE, [value]:
                return terms.total((-1, value))
            case Op.ABS, [value]:
                return term("abs", terms.without_sign(value))
            case Op.ADD | Op.SUBTRACT, [left, right]:
                return terms.total((1, left), (1 if node.op is Op.ADD else -1, right))
            case Op.MULTIPLY, [left, right]:
                return terms.product(left, right)
            case Op.EQUAL | Op.UNEQUAL, [left, right]:
                return _equal(left, right) if node.op is Op.EQUAL else terms.negation(_equal(left, right))
            case Op.LESS | Op.AT_MOST | Op.MORE | Op.AT_LEAST, [left, right]:
                if not isinstance(ty.certain(first), ty.IntType):
                    left, right = (term("rank", self.order(first), side) for side in (left, right))
                holds = terms.at_most(left, right) if node.op in (Op.AT_MOST, Op.MORE) else terms.at_most(right, left)
                return holds if node.op in (Op.AT_MOST, Op.AT_LEAST) else terms.negation(holds)
            case Op.BETWEEN, [value, low, high]:
                return terms.joined("and", (terms.at_most(low, value), terms.at_most(value, high)))
            case Op.MEMBER, [item, whole] if whole.op in ("items", "list"):
                return terms.joined("or", (_equal(item, each) for each in whole.parts))
            case Op.COLLECT, _:
                return _collected(node.type, parts)
            case Op.CONVERT, [whole] if isinstance(node.type, ty.CollectionType):
                return term("sorted", self.order(first), whole) if node.type.kind == "list" else whole
            case Op.FIELD, [record, position] if record.op == Op.RECORD.value:
                part: Term = record.parts[position.parts[0]]
                return part
        return term(node.op.value, *parts)

    def _fold(self, node: ir.Fold, context: Context) -> Term:
        sources, conditions = [], []
        for clause in node.clauses:
            if isinstance(clause, ir.Over):
                sources.append(self.expr(clause.source, context))
                context = context.binding(clause.local)
            else:
                conditions.append(self.expr(clause, context))
        body = self.expr(node.body, context)
        if node.kind in ("all", "any"):
            found = terms.joined("and", [*conditions, body if node.kind == "any" else terms.negation(body)])
            return term("any", *sources, found) if node.kind == "any" else terms.negation(term("any", *sources, found))
        kind = node.type.kind if node.kind == "collect" and isinstance(node.type, ty.CollectionType) else node.kind
        if kind in ("min", "max", "list"):
            sources.append(self.order(node.body.type))
        return term(f"{kind} of", *sources, terms.joined("and", conditions), body)

    # ---- Statements

    def block(self, block: ir.Block, context: Context | None = None) -> Term:
        return (self.sequences.block if waiting.is_pending(block) else self.effect_of)(block, context or Context())

    def effect_of(self, block: ir.Block, context: Context) -> Term:
        """For statements that do not wait."""
        return self._effect(self._run(block, context))

    def _effect(self, written: Written) -> Term:
        return unordered("does", (term("becomes", self._state(each, {}), value) for each, value in written.items()))

    def _run(self, block: ir.Block, context: Context) -> Written:
        for statement in block:
            if isinstance(statement, ir.Bind):
                given = self._given(statement.value, context)
                context = replace(context, locals={**context.locals, statement.local: given})
            else:
                context = replace(context, written={**context.written, **self._writes(statement, context)})
        return context.written

    def _writes(self, node: ir.Statement, context: Context) -> Written:
        def of(*exprs: ir.Expr) -> tuple[Term, ...]:
            return tuple(self.expr(expr, context) for expr in exprs)

        match node:
            case ir.Store(place=place):
                # The range of a state belongs to the meaning of the state.
                value = node.value.value if isinstance(node.value, ir.Check) else node.value
                return {
                    place.variable: term(
                        "store", self._state(place.variable, context.written), *of(*place.indexes, value)
                    )
                }
            case ir.Reset():
                return {node.variable: term("reset", self._state(node.variable, context.written), *of(*node.indexes))}
            case ir.Branch():
                (condition,), then, otherwise = (
                    of(node.condition),
                    self._run(node.then, context),
                    self._run(node.otherwise, context),
                )
                changed = then.keys() | otherwise.keys()
                return {
                    each: terms.either(condition, self._state(each, then), self._state(each, otherwise))
                    for each in changed
                }
            case ir.Loop():
                changed = set(self._run(node.body, replace(context.binding(node.local), written={})))
                so_far = {each: term("so far", context.depth, self._state(each, context.written)) for each in changed}
                after = self._run(
                    node.body, replace(context.binding(node.local), written={**context.written, **so_far})
                )
                loop = term(
                    "for",
                    *of(node.source),
                    self.order(node.local.type),
                    self._effect({each: after[each] for each in changed}),
                )
                return {each: term("after", loop, self._state(each, {})) for each in changed}
            case ir.Do():
                return self._run(node.action.body, self._passing(node.action, node.arguments, context))
            case ir.Go():
                targets = (each for each in (node.target, node.then) if each)
                places = ((self._identities.phase(each.phase), of(*each.arguments)) for each in targets)
                return {_EXIT: term("go on" if node.keeps else "go", *places)}
            case ir.Resume():
                return {_EXIT: term("resume")}
            case ir.End():
                return {_EXIT: term("end", node.shared, *of(node.winners))}
            case ir.Bind():
                return {}
        assert not isinstance(node, ir.Pending)
        assert_never(node)


def _collected(type_: ty.Type, items: list[Term]) -> Term:
    is_list = isinstance(type_, ty.CollectionType) and type_.kind == "list" and len(items) > 1
    return term("list", *items) if is_list else unordered("items", items)


def _equal(left: Term, right: Term) -> Term:
    for one, other in ((left, right), (right, left)):
        if one == term("items"):
            return terms.equal(term(Op.SIZE.value, other), terms.number(0))
        if one in (terms.TRUE, terms.FALSE):
            return other if one == terms.TRUE else terms.negation(other)
    return terms.equal(left, right)
