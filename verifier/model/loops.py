"""Typing the built-ins that are loops: `sum(amount for x in things)` and its kin, `next` and `repeat`.

Each returns None if the call does not have the form that it needs.
"""

from __future__ import annotations

from typing import Literal

from verifier.model import ir
from verifier.model import types as ty
from verifier.model.operators import alike, ordered
from verifier.model.scope import Scope, adapt, common_type, conversion_hint, fit, type_error
from verifier.model.typeexprs import values_of
from verifier.syntax import tree as t

FoldKind = Literal["all", "any", "count", "sum", "min", "max", "the"]
Clauses = tuple[ir.Over | ir.Expr, ...]


def generator(scope: Scope, node: t.Generator, hint: ty.Type | None) -> tuple[Clauses, ir.Expr]:
    """The `for`s and `if`s of a generator, and its body."""
    clauses, inner = clauses_of(scope, node)
    return clauses, inner.infer(node.body, hint)


def clauses_of(scope: Scope, node: t.Generator) -> tuple[Clauses, Scope]:
    """The `for`s and `if`s of a generator, and the scope of its body."""
    clauses: list[ir.Over | ir.Expr] = []
    for clause in node.clauses:
        if isinstance(clause, t.ForClause):
            local, source = scope.loop(clause)
            clauses.append(ir.Over(clause.span, local, source))
            scope = scope.having(local)
        else:
            clauses.append(scope.condition(clause))
    return tuple(clauses), scope


def fold(kind: FoldKind, scope: Scope, call: t.Apply, hint: ty.Type | None) -> ir.Expr | None:
    match call.arguments:
        case [t.Generator() as written]:
            clauses, body = generator(scope, written, hint if kind == "the" else None)
        case [collection]:
            clauses, body = _each_item(scope.collection(collection)[0])
        case [first, second, *rest] if kind in ("min", "max"):
            items = [ordered(item) for item in (*alike(scope, first, second), *map(scope.infer, rest))]
            type_ = ty.CollectionType("list", common_type(items))
            clauses, body = _each_item(ir.Apply(call.span, type_, ir.Op.COLLECT, tuple(items)))
        case _:
            return None
    match kind:
        case "all" | "any":
            return ir.Fold(call.span, ty.BOOL, kind, clauses, fit(body, ty.BOOL))
        case "count":
            return ir.Fold(call.span, ty.INT, "sum", _counted(clauses, body), ir.Const(call.span, ty.INT, 1))
        case "sum":
            return ir.Fold(call.span, ty.INT, kind, clauses, fit(body, ty.INT))
        case "min" | "max":
            body = ordered(body)
    return ir.Fold(call.span, body.type, kind, clauses, body)


def having(kind: Literal["min", "max"], scope: Scope, call: t.Apply, _: ty.Type | None) -> ir.Expr | None:
    """The items of the first `for` whose amount is the lowest or highest. Of nothing, there are none."""
    if len(call.arguments) != 1 or not isinstance(written := call.arguments[0], t.Generator):
        return None
    span, (clauses, amount) = call.span, generator(scope, written, None)
    over = clauses[0]
    assert isinstance(over, ir.Over)
    amount, item, items = (
        ordered(amount),
        ir.Get(span, over.local.type, over.local),
        ty.CollectionType("set", over.local.type),
    )
    extreme, best = ir.Fold(span, amount.type, kind, clauses, amount), ir.Local("best", amount.type)
    reaches = ir.Apply(span, ty.BOOL, ir.Op.EQUAL, (amount, ir.Get(span, best.type, best)))
    those = ir.Let(span, items, best, extreme, ir.Fold(span, items, "collect", (*clauses, reaches), item))
    are_any = ir.Fold(span, ty.BOOL, "any", clauses, ir.Const(span, ty.BOOL, True))
    origin = ir.Origin({"things": over.source, "amount": extreme}, "those of {things} that have {amount}", None)
    return ir.If(span, items, are_any, those, ir.Const(span, items, ()), origin=origin)


def _each_item(source: ir.Expr) -> tuple[Clauses, ir.Expr]:
    """`sum(things)` is short for `sum(x for x in things)`."""
    assert isinstance(source.type, ty.CollectionType)
    local = ir.Local("item", source.type.item)
    return (ir.Over(source.span, local, source),), ir.Get(source.span, local.type, local)


def _counted(clauses: Clauses, body: ir.Expr) -> Clauses:
    """`count(top[t] == 6 for t in Tower)` counts where its body is true.

    `count(b for b in flags if not b)` counts every match, although its body is a condition too.
    """
    locals_ = {clause.local for clause in clauses if isinstance(clause, ir.Over)}
    counts_matches = isinstance(body, ir.Get) and body.local in locals_ and len(locals_) < len(clauses)
    if ty.certain(body.type) == ty.BOOL and not counts_matches:
        return (*clauses, fit(body, ty.BOOL))
    return clauses


def next_(scope: Scope, call: t.Apply, hint: ty.Type | None) -> ir.Expr | None:
    if len(call.arguments) != 1 or not isinstance(after := call.arguments[0], t.After):
        return None
    start = ordered(scope.infer(after.start, hint))
    type_ = start.type
    if isinstance(type_, ty.IntType) and type_.name == scope.names.player.name and not type_.bounds:
        type_ = scope.names.player
    if type_ == ty.NOTHING or (isinstance(type_, ty.IntType) and not type_.bounds):
        advice = "`next` goes round a type. Pass the number to a `def` that names one."
        raise type_error(start, "a value of a declared type", advice)
    values_of(scope, type_, after.start.span)
    start = fit(start, type_, f"`{after.start.span.text}`")
    local = scope.declare(after.name, type_)
    if after.condition is None:
        return ir.Next(call.span, type_, local, start, ir.Const(call.span, ty.BOOL, True))
    return ir.Next(call.span, ty.maybe(type_), local, start, scope.having(local).condition(after.condition))


def repeat(scope: Scope, call: t.Apply, hint: ty.Type | None) -> ir.Expr | None:
    if len(call.arguments) != 3 or not isinstance(binding := call.arguments[1], t.Binding):
        return None
    times, first = scope.number(call.arguments[0]), scope.infer(binding.value, hint)
    type_ = first.type
    # The type must hold every round's value. It only ever widens, so this settles within a few tries.
    for _ in range(5):
        local = scope.declare(binding.name, type_)
        onward = adapt(scope.having(local).infer(call.arguments[2], type_), type_)
        wider = ty.join(type_, onward.type)
        if wider is None:
            break
        if wider == type_:
            return ir.Repeat(call.span, type_, times, local, first, onward)
        type_ = wider
    raise type_error(onward, ty.described(first.type), conversion_hint(onward.type, first.type))
