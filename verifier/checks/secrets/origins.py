"""Where a value comes from: an argument, or a secret.

A value is followed through `let`, collections, records, functions and actions, and through a test for being in a
secret. What can be worked out from arithmetic or any other comparison is not followed.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Step

KEEPING_ALL = (ir.Op.RECORD, ir.Op.COLLECT, ir.Op.CONVERT, ir.Op.PLUS, ir.Op.UNDER, ir.Op.WITH_ITEM, ir.Op.WITH_FIELD)
_FROM_ALL_OPERANDS = (*KEEPING_ALL, ir.Op.TOP, ir.Op.SUBSETS)
_FROM_THE_FIRST_OPERAND = (ir.Op.MINUS, ir.Op.ITEM, ir.Op.FIELD)

_COMPARISONS = {
    ir.Op.EQUAL: operator.eq, ir.Op.UNEQUAL: operator.ne, ir.Op.LESS: operator.lt, ir.Op.AT_MOST: operator.le,
    ir.Op.MORE: operator.gt, ir.Op.AT_LEAST: operator.ge,
}  # fmt: skip
_MIRRORED = {
    ir.Op.EQUAL: ir.Op.EQUAL, ir.Op.UNEQUAL: ir.Op.UNEQUAL, ir.Op.LESS: ir.Op.MORE, ir.Op.AT_MOST: ir.Op.AT_LEAST,
    ir.Op.MORE: ir.Op.LESS, ir.Op.AT_LEAST: ir.Op.AT_MOST,
}  # fmt: skip

Clause = ir.Bind | ir.Over | ir.Expr


@dataclass(frozen=True)
class Context:
    """The `let`s, loops and conditions around a piece of a step, as far as they can be worked out before the step."""

    clauses: tuple[Clause, ...] = ()
    unknown: frozenset[ir.Local] = frozenset()
    written: frozenset[ir.Variable] = frozenset()
    holds: Mapping[ir.Local | ir.Variable, frozenset[Origin]] = field(default_factory=dict)
    """For locals, and for the states that keep them while a body waits."""
    values: Mapping[ir.Local, tuple[ir.Expr, Context]] = field(default_factory=dict)
    """What each local stands for or runs through, and where that is written."""
    rounds: frozenset[ir.Local] = frozenset()
    """The locals that run through their value."""
    is_sure: bool = True
    """Whether play gets here wherever the clauses hold. It may not, if a condition had to be left out."""
    is_one_side: bool = False
    """Whether it is in one side of an `or`."""
    has_waited: bool = False
    has_stopped: bool = False
    """Whether it has waited where all see play stand, and not just where rules happen."""
    answers: tuple[Step, ...] = ()
    """The steps that were taken, where the body has waited for one of several."""
    statement: int = 0
    """A later statement has a higher number."""

    def knows(self, expr: ir.Expr) -> bool:
        """Whether it has the same value here as just before the step."""
        return self.written.isdisjoint(effects.reads(expr)) and self.unknown.isdisjoint(effects.locals_read(expr))

    def under(self, condition: ir.Expr) -> Context:
        inner, holds = self.only_if(condition), dict(self.holds)
        for local, place in found_in(condition, inner):
            if not self.holds.get(local):
                holds[local] = holds.get(local, frozenset()) | {place}
            elif local in self.rounds:  # To test one value from elsewhere is a comparison. To sift many is more.
                holds[local] |= {unsure(place)}
        return replace(inner, holds=holds)

    def only_if(self, condition: ir.Expr) -> Context:
        if isinstance(condition, ir.Const) and condition.value:
            return self
        if self.knows(condition) and not self.has_waited:
            return replace(self, clauses=(*self.clauses, condition))
        return replace(self, is_sure=False)

    def naming(self, clause: ir.Bind | ir.Over) -> Context:
        local, value = clause.local, clause.value if isinstance(clause, ir.Bind) else clause.source
        holds, values = {**self.holds, local: origins(value, self)}, {**self.values, local: (value, self)}
        rounds = self.rounds - {local} if isinstance(clause, ir.Bind) else self.rounds | {local}
        named = replace(self, holds=holds, values=values, rounds=rounds)
        if self.knows(value):
            return replace(named, clauses=(*self.clauses, clause), unknown=self.unknown - {local})
        return replace(named, unknown=self.unknown | {local})

    def calling(self, parameters: Sequence[ir.Local], arguments: Sequence[ir.Expr]) -> Context:
        inner = self
        for parameter, argument in zip(parameters, arguments, strict=True):
            inner = inner.naming(ir.Bind(argument.span, parameter, argument))
        return inner

    @property
    def is_always_met(self) -> bool:
        return self.is_sure and not self.answers and all(isinstance(clause, ir.Bind) for clause in self.clauses)

    @property
    def tested(self) -> set[ir.Local]:
        """The locals that have a say in whether play gets here, also by way of other names."""
        found = set[ir.Local]()
        for clause in reversed(self.clauses):
            if not isinstance(clause, ir.Bind | ir.Over):
                found |= effects.locals_read(clause)
            elif isinstance(clause, ir.Bind) and clause.local in found:
                found |= effects.locals_read(clause.value)
        return found

    def is_a_part(self, expr: ir.Expr, tested_later: Iterable[ir.Local] = ()) -> bool:
        """Whether it may be less than all that it comes from, as `min(cards)` is."""
        match bare(expr):
            case ir.Get(local=local) if local in self.values:
                (value, context), tested = self.values[local], self.tested.union(tested_later)
                return context.is_a_part(value, tested) or (local in self.rounds and local in tested)
            case ir.Get() | ir.Read() | ir.Const():
                return False
            case ir.Apply(op=ir.Op.FIELD, operands=(record, _)) if _has_two_fields_for(record.type, expr.type):
                return bool(origins(record, self))
            case ir.Apply(op=op, operands=parts) if op is ir.Op.FIELD or op in KEEPING_ALL:
                return any(self.is_a_part(each, tested_later) for each in parts)
            case ir.Fold(origin=ir.Origin(), kind="collect", body=ir.Apply(op=ir.Op.ITEM, operands=(items, _))):
                # This is how `[2 of card]` runs through all its items.
                return not (isinstance(items, ir.Apply) and items.op is ir.Op.COLLECT) or self.is_a_part(
                    items, tested_later
                )
            case ir.Fold(kind="collect", clauses=(ir.Over() as over,), body=body):
                return self.naming(over).is_a_part(body, tested_later)
        return bool(origins(expr, self))

    def form(self, expr: ir.Expr) -> Hashable:
        named: dict[ir.Local, Hashable] = {}
        for clause in (clause for clause in self.clauses if isinstance(clause, ir.Bind)):
            named[clause.local] = form(clause.value, named)
        return form(expr, named)


@dataclass(frozen=True, eq=False)
class Place:
    """A place in the state, as one piece of a step names it."""

    read: ir.Read
    context: Context

    @property
    def variable(self) -> ir.Variable:
        return self.read.variable

    @property
    def is_sure(self) -> bool:
        """Whether it can be told before the step that play gets here, and which place this is."""
        return self.context.is_sure and all(map(self.context.knows, self.read.indexes))

    def is_same(self, other: Place) -> bool:
        """The same words can name another place in another statement."""
        is_near = self.context.statement == other.context.statement and self.variable is other.variable
        return is_near and self.context.form(self.read) == other.context.form(other.read)


Origin = ir.Local | Place
"""An argument, or a secret."""


def origins(expr: ir.Expr, context: Context) -> frozenset[Origin]:
    """The arguments and secrets that the value is, holds, or is a part of."""
    match expr:
        case ir.Get():
            return context.holds.get(expr.local, frozenset())
        case ir.Read():
            kept = context.holds.get(expr.variable, frozenset())
            return kept | {Place(expr, context)} if expr.variable.secret else kept
        case ir.Check():
            return origins(expr.value, context)
        case ir.Apply() if expr.op in _FROM_ALL_OPERANDS:
            return of_all(expr.operands, context)
        case ir.Apply() if expr.op in _FROM_THE_FIRST_OPERAND:
            return origins(expr.operands[0], context)
        case ir.If(condition=condition):
            then = origins(expr.then, context.under(condition))
            return then | origins(expr.otherwise, context.under(negated(condition)))
        case ir.Pick(cells=cells) if (row := _constant(expr.row, context)) and row.value in range(len(cells)):
            return origins(cells[row.value], context)
        case ir.Pick(cells=cells) if effects.reads_secret(cells) or context.holds.keys() & effects.locals_read(cells):
            # The row itself is not followed, but a cell may name a secret, or give back what it was passed.
            return frozenset(unsure(each) if isinstance(each, Place) else each for each in of_all(cells, context))
        case ir.Let():
            return origins(expr.body, context.naming(ir.Bind(expr.span, expr.local, expr.value)))
        case ir.Call(function=function) if effects.reads_secret(expr) or of_all(expr.arguments, context):
            return origins(function.body, context.calling(function.parameters, expr.arguments))
        case ir.Fold(kind="collect" | "the" | "min" | "max"):
            for clause in expr.clauses:
                context = context.naming(clause) if isinstance(clause, ir.Over) else context.under(clause)
            return origins(expr.body, context)
        case ir.Next():
            inner = replace(context, unknown=context.unknown | {expr.local})
            return inner.under(expr.condition).holds.get(expr.local, frozenset())
        case ir.Repeat():
            first = origins(expr.first, context)
            inner = replace(context, holds={**context.holds, expr.local: first}, unknown=context.unknown | {expr.local})
            return first | origins(expr.onward, inner)
    return frozenset()


def _constant(expr: ir.Expr, context: Context) -> ir.Const | None:
    match bare(expr):
        case ir.Get(local=local) if local in context.values and local not in context.rounds:
            return _constant(*context.values[local])
        case ir.Const() as constant:
            return constant
    return None


def unsure(place: Place) -> Place:
    return Place(place.read, replace(place.context, is_sure=False))


def _has_two_fields_for(record: ty.Type, field: ty.Type) -> bool:
    whole = ty.certain(record)
    assert isinstance(whole, ty.RecordType)
    kinds = [part for part in ty.parts(field) if not isinstance(part, ty.CollectionType)]
    return sum(any(ty.join(a, b) for a in ty.parts(each) for b in kinds) for _, each in whole.fields) > 1


def of_all(exprs: Sequence[ir.Expr], context: Context) -> frozenset[Origin]:
    return frozenset[Origin]().union(*(origins(expr, context) for expr in exprs))


def places_in(found: Iterable[Origin]) -> list[Place]:
    return [each for each in found if isinstance(each, Place)]


def found_in(condition: ir.Expr, context: Context, is_true: bool = True) -> Iterator[tuple[ir.Local, Place]]:
    """The locals that are a secret, or a part of one, wherever the condition holds: `card in hand[p]`."""

    def pairs(part: ir.Expr, whole: ir.Expr) -> Iterator[tuple[ir.Local, Place]]:
        if isinstance(item := bare(part), ir.Get):
            yield from ((item.local, each) for each in origins(whole, context) if isinstance(each, Place))

    def inside(body: ir.Expr, own: Sequence[ir.Local], given: Sequence[ir.Expr]) -> Iterator[tuple[ir.Local, Place]]:
        outer = {
            local: value.local for local, value in zip(own, map(bare, given), strict=True) if isinstance(value, ir.Get)
        }
        for local, place in found_in(body, context.calling(own, given), is_true):
            yield outer.get(local, local), place

    match bare(condition):
        case ir.Apply(op=ir.Op.NOT, operands=(inner,)):
            yield from found_in(inner, context, not is_true)
        case ir.Logic(op=op, operands=operands) if is_true != (op == "or"):
            for operand in operands:
                yield from found_in(operand, context, is_true)
        case ir.Logic(operands=operands):  # One side of an `or` tells something only where no other side holds.
            for side in operands:
                inner_context = replace(context, is_one_side=True)
                for each in operands:
                    inner_context = inner_context.only_if(each if (each is side) == is_true else negated(each))
                yield from found_in(side, inner_context, is_true)
        case ir.Apply(op=ir.Op.MEMBER | ir.Op.COPIES, operands=(part, whole)) if is_true:
            yield from pairs(part, whole)
        case ir.Apply(op=op, operands=(ir.Apply(op=ir.Op.COPIES) as copies, other)) if _rules_out_zero(
            op, other, is_true
        ):
            yield from found_in(copies, context)
        case ir.Apply(op=op, operands=(other, ir.Apply(op=ir.Op.COPIES) as copies)) if op in _MIRRORED:
            yield from found_in(copies, context) if _rules_out_zero(_MIRRORED[op], other, is_true) else ()
        case ir.Get(local=local) if local in context.values and local not in context.rounds:
            value, before = context.values[local]
            here = replace(context, values=before.values, is_sure=context.is_sure and context.knows(value))
            yield from (pair for pair in found_in(value, here, is_true) if pair[0] in context.rounds)
        case ir.Read() | ir.Apply(op=ir.Op.MORE | ir.Op.AT_LEAST, operands=(ir.Read(), _)) if is_true:
            read = next(node for node in ir.walk(condition) if isinstance(node, ir.Read))
            yield from (pair for piece in pieces_counted(read) for pair in pairs(piece, read))
        case ir.Apply(op=ir.Op.EQUAL | ir.Op.UNEQUAL as op, operands=(a, b)) if is_true == (op is ir.Op.EQUAL):
            yield from (*pairs(a, b), *pairs(b, a))
        case ir.Let(local=local, value=value, body=body):
            yield from inside(body, [local], [value])
        case ir.Call(function=function, arguments=arguments) if effects.reads_secret(condition):
            yield from inside(function.body, function.parameters, arguments)
        case ir.Fold(kind="any", clauses=clauses, body=body) if is_true and effects.reads_secret(condition):
            for clause in clauses:
                context = context.naming(clause) if isinstance(clause, ir.Over) else context.only_if(clause)
            yield from found_in(body, context.only_if(body))


def _rules_out_zero(op: ir.Op, other: ir.Expr, is_true: bool) -> bool:
    """Whether a count must be above 0 for this answer to `count op other`. An unknown least number is taken to be 1."""
    if not isinstance(number := bare(other), ir.Const):
        return is_true and op in (ir.Op.MORE, ir.Op.AT_LEAST)
    return op in _COMPARISONS and isinstance(number.value, int) and _COMPARISONS[op](0, number.value) != is_true


def looked_for(expr: ir.Expr, context: Context, is_true: bool | None = True) -> Iterator[tuple[ir.Local, Place]]:
    """The arguments that a condition looks for in a secret, however it is spelled. They may be a part of it.

    `is_true` is None where it is not known which answer the condition needs.
    """

    def pairs(part: ir.Expr, whole: ir.Expr) -> Iterator[tuple[ir.Local, Place]]:
        arguments = (each for each in origins(part, context) if isinstance(each, ir.Local))
        return itertools.product(arguments, places_in(origins(whole, context)))

    inner: list[tuple[ir.Node, bool | None]] = [(child, None) for child in ir.children(expr)]
    match expr:
        case ir.Apply(op=ir.Op.NOT, operands=(operand,)):
            inner = [(operand, None if is_true is None else not is_true)]
        case ir.Logic():
            inner = [(operand, is_true) for operand in expr.operands]
        case ir.If():
            inner = [(expr.condition, None), (expr.then, is_true), (expr.otherwise, is_true)]
        case ir.Apply(op=ir.Op.MEMBER | ir.Op.COPIES | ir.Op.EQUAL, operands=(a, b)) if is_true is not False:
            yield from (*pairs(a, b), *pairs(b, a))
        case ir.Apply(op=ir.Op.UNEQUAL, operands=(a, b)) if is_true is not True:
            yield from (*pairs(a, b), *pairs(b, a))
        case ir.Read() if is_true is not False:
            yield from (pair for piece in pieces_counted(expr) for pair in pairs(piece, expr))
        case ir.Call(function=function) if effects.reads_secret(expr) or places_in(of_all(expr.arguments, context)):
            yield from looked_for(function.body, context.calling(function.parameters, expr.arguments), is_true)
        case ir.Let():
            context = context.naming(ir.Bind(expr.span, expr.local, expr.value))
            inner = [(expr.value, None), (expr.body, is_true)]
        case ir.Fold():
            inner = [(expr.body, is_true if expr.kind in ("all", "any") else None)]
            for clause in expr.clauses:
                yield from looked_for(clause.source if isinstance(clause, ir.Over) else clause, context, None)
                context = context.naming(clause) if isinstance(clause, ir.Over) else context
        case ir.Next() | ir.Repeat():
            context = replace(context, unknown=context.unknown | {expr.local})
    for node, answer in inner:
        assert isinstance(node, ir.Expr)
        yield from looked_for(node, context, answer)


def pieces_counted(place: ir.Read) -> list[ir.Expr]:
    """Where a secret keeps its cards as indexes, as `has[p, card]` does: the indexes that are no seats."""
    pairs = zip(place.indexes, place.variable.indexes, strict=False)
    return [index for index, declared in pairs if counts_pieces(place.variable, declared)]


def counts_pieces(variable: ir.Variable, index: ir.Local) -> bool:
    is_a_count = isinstance(variable.type, ty.BoolType | ty.IntType) and not ty.is_seat(variable.type)
    return variable.secret and is_a_count and not ty.is_seat(index.type)


def form(expr: ir.Expr, named: Mapping[ir.Local, Hashable]) -> Hashable:
    """Equal for two expressions only if they have the same value at one moment. A set of one counts as that one."""
    match expr:
        case ir.Const(value=(value,)) | ir.Const(value=value):
            return ("constant", value)
        case ir.Get():
            return named.get(expr.local, expr.local)
        case ir.Check(value=inner) | ir.Apply(op=ir.Op.COLLECT, operands=(inner,)):
            return form(inner, named)
        case ir.Read():
            return (expr.variable, *(form(each, named) for each in expr.indexes))
        case ir.Call():
            return (expr.function, *(form(each, named) for each in expr.arguments))
        case ir.Apply():
            return (expr.op, *(form(each, named) for each in expr.operands))
    return expr


def bare(expr: ir.Expr) -> ir.Expr:
    return bare(expr.value) if isinstance(expr, ir.Check) else expr


def negated(condition: ir.Expr) -> ir.Expr:
    return ir.Apply(condition.span, ty.BOOL, ir.Op.NOT, (condition,))
