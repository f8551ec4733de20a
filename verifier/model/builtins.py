"""Typing the built-in functions."""

from __future__ import annotations

from dataclasses import replace

from verifier.errors import Code, RulesError, mistake
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.operators import alike, item_and_collection, ordered
from verifier.model.scope import Scope, adapt, convert, fit, joined, mending, wrong
from verifier.model.typeexprs import values_of
from verifier.syntax import tree as t

NAMES = {
    "all": "all(condition for x in things)",
    "any": "any(condition for x in things)",
    "count": "count(x for x in things if condition)",
    "sum": "sum(amount for x in things)",
    "min": "min(amount for x in things)",
    "max": "max(amount for x in things)",
    "the": "the(x for x in things if condition)",
    "size": "size(collection)",
    "copies": "copies(item, collection)",
    "sorted": "sorted(collection)",
    "abs": "abs(number)",
    "left_of": "left_of(player)",
    "right_of": "right_of(player)",
    "next": "next(q after turn if condition)",
    "repeat": "repeat(times, x = first, onward)",
}
"""Each with the way in which it is written."""

_FOLDS = ("all", "any", "count", "sum", "min", "max", "the")
Clauses = tuple[ir.Over | ir.Expr, ...]


def call(scope: Scope, node: t.Apply, hint: ty.Type | None) -> ir.Expr:
    name, span = node.name.text, node.span
    match name, node.arguments:
        case _, [t.Generator() as generator] if name in _FOLDS:
            inner, over = clauses(scope, generator)
            return _fold(node, over, inner.infer(generator.body, hint if name == "the" else None))
        case _, [argument] if name in _FOLDS:
            return _fold_all(node, scope.collection(argument)[0])
        case ("min" | "max", [first, second, *rest]):
            items = [ordered(item) for item in (*alike(scope, first, second), *map(scope.infer, rest))]
            return _fold_all(
                node, ir.Apply(span, ty.CollectionType("list", joined(items)), ir.Op.COLLECT, tuple(items))
            )
        case "size", [argument]:
            return ir.Apply(span, ty.INT, ir.Op.SIZE, (scope.collection(argument)[0],))
        case "copies", [item, whole]:
            return ir.Apply(span, ty.INT, ir.Op.COPIES, item_and_collection(scope, item, whole))
        case "sorted", [argument]:
            if isinstance(argument, t.Generator):
                argument = t.Collection(argument.span, False, argument)
            return replace(convert(convert(scope.collection(argument)[0], "bag"), "list"), span=span)
        case "abs", [argument]:
            return ir.Apply(span, ty.INT, ir.Op.ABS, (scope.number(argument),))
        case ("left_of" | "right_of", [argument]):
            return ir.Apply(span, scope.names.player, ir.Op(name), (scope.expect(argument, scope.names.player),))
        case "next", [t.After() as after]:
            return _next(scope, node, after, hint)
        case "repeat", [times, t.Binding() as binding, onward]:
            return _repeat(scope, node, scope.number(times), binding, onward, hint)
    raise _misused(node)


def _misused(node: t.Apply) -> RulesError:
    name = node.name.text
    hint = f"Write `{NAMES[name]}`."
    if name == "next" and len(node.arguments) == 1 and isinstance(node.arguments[0], t.Name):
        hint = f"The next player is `left_of({node.arguments[0].text})`. For anything else, write `{NAMES[name]}`."
    return mistake(Code.TYPE, f"`{name}` is not written like this", node.span, hint)


def clauses(scope: Scope, generator: t.Generator) -> tuple[Scope, Clauses]:
    """The `for`s and `if`s of a generator, and the scope inside them."""
    found: list[ir.Over | ir.Expr] = []
    for clause in generator.clauses:
        if isinstance(clause, t.ForClause):
            source, type_ = scope.collection(clause.source)
            local = ir.Local(clause.name.text, type_.item)
            found.append(ir.Over(clause.span, local, source))
            scope = scope.having(local)
        else:
            found.append(scope.condition(clause))
    return scope, tuple(found)


def _fold_all(node: t.Apply, source: ir.Expr) -> ir.Expr:
    """`sum(things)`, which is `sum(x for x in things)`."""
    assert isinstance(source.type, ty.CollectionType)
    local = ir.Local("item", source.type.item)
    return _fold(node, (ir.Over(source.span, local, source),), ir.Get(source.span, local.type, local))


def _fold(node: t.Apply, over: Clauses, body: ir.Expr) -> ir.Expr:
    span, what = node.span, f"`{body.span.text}`"
    match node.name.text:
        case "all":
            return ir.Fold(span, ty.BOOL, "all", over, fit(body, ty.BOOL, what))
        case "any":
            return ir.Fold(span, ty.BOOL, "any", over, fit(body, ty.BOOL, what))
        case "count":
            # `count(top[t] == 6 for t in Tower)` counts the towers for which that is true.
            # `count(b for b in flags if not b)` has said what it counts.
            bound = {clause.local for clause in over if isinstance(clause, ir.Over)}
            filtered = isinstance(body, ir.Get) and body.local in bound and len(bound) < len(over)
            filters = (fit(body, ty.BOOL, what),) if ty.certain(body.type) == ty.BOOL and not filtered else ()
            return ir.Fold(span, ty.INT, "sum", (*over, *filters), ir.Const(span, ty.INT, 1))
        case "sum":
            return ir.Fold(span, ty.INT, "sum", over, fit(body, ty.INT, what))
        case "the":
            return ir.Fold(span, body.type, "the", over, body)
    body = ordered(body)
    return ir.Fold(span, body.type, "min" if node.name.text == "min" else "max", over, body)


def _next(scope: Scope, node: t.Apply, after: t.After, hint: ty.Type | None) -> ir.Expr:
    start = ordered(scope.infer(after.start, hint))
    type_ = start.type
    if isinstance(type_, ty.IntType) and type_.name == scope.names.player.name and not type_.bounds:
        type_ = scope.names.player
    if type_ == ty.NOTHING or (isinstance(type_, ty.IntType) and not type_.bounds):
        raise wrong(
            start, "a value of a declared type", "`next` goes round a type. Pass the number to a `def` that names one."
        )
    values_of(scope, type_, after.start.span)
    start = fit(start, type_, f"`{after.start.span.text}`")
    local = ir.Local(after.name.text, type_)
    if after.condition is None:
        return ir.Next(node.span, type_, local, start, ir.Const(node.span, ty.BOOL, True))
    return ir.Next(node.span, ty.maybe(type_), local, start, scope.having(local).condition(after.condition))


def _repeat(
    scope: Scope, node: t.Apply, times: ir.Expr, binding: t.Binding, onward: t.Expr, hint: ty.Type | None
) -> ir.Expr:
    first = scope.infer(binding.value, hint)
    type_ = first.type
    # The type must hold every round's value. It only ever widens, so this settles within a few tries.
    for _ in range(5):
        local = ir.Local(binding.name.text, type_)
        body = adapt(scope.having(local).infer(onward, type_), type_)
        wider = ty.join(type_, body.type)
        if wider is None:
            break
        if wider == type_:
            return ir.Repeat(node.span, type_, times, local, first, body)
        type_ = wider
    raise wrong(body, ty.described(first.type), mending(body.type, first.type))
