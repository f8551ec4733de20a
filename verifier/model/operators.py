"""Typing the operators that stand between two expressions."""

from __future__ import annotations

import itertools
from dataclasses import replace

from verifier.errors import Code, Span, mistake
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.scope import Scope, conversion_hint, convert, fit, list_of, mixing_with, type_error
from verifier.model.typeexprs import check_not_open, named_type
from verifier.syntax import tree as t


def binary(scope: Scope, node: t.Binary, hint: ty.Type | None) -> ir.Expr:
    if node.op in ("in", "not in"):
        test = _membership(scope, node)
        return test if node.op == "in" else ir.Apply(node.span, ty.BOOL, ir.Op.NOT, (test,))
    if node.op in ("+", "-"):
        left = scope.certain(node.left, hint if isinstance(hint, ty.CollectionType) else None)
        return add_or_subtract(scope, node.span, left, node.op, node.right)
    if node.op in ("*", "/", "%"):
        return ir.Apply(node.span, ty.INT, ir.Op(node.op), (scope.number(node.left), scope.number(node.right)))
    left, right = alike(scope, node.left, node.right)
    if node.op in ("==", "!="):
        if isinstance(left.type, ty.CollectionType) and isinstance(right.type, ty.CollectionType):
            kinds = {left.type.kind, right.type.kind}
            if "pile" in kinds or (len(kinds) == 2 and "list" not in kinds):
                left, right = convert(left, "bag"), convert(right, "bag")
    else:
        left, right = ordered(left), ordered(right)
    _comparable(node, left.type, right.type)
    return ir.Apply(node.span, ty.BOOL, ir.Op(node.op), (left, right))


def logic(scope: Scope, node: t.Logic) -> ir.Expr:
    conditions: list[ir.Expr] = []
    for at, operand in enumerate(node.operands):
        earlier = node.operands[at - 1]
        # As people say it: `x == 2 or 6`.
        if at and isinstance(earlier, t.Binary) and earlier.op in ("==", "!=") and _is_value(scope, operand):
            rest = itertools.takewhile(lambda each: _is_value(scope, each), node.operands[at:])
            values = ", ".join(each.span.text for each in (earlier.right, *rest))
            test = f"{earlier.left.span.text} {'in' if earlier.op == '==' else 'not in'} {{{values}}}"
            message = f"`{operand.span.text}` is a value, but `{node.op}` needs a whole condition on each side"
            raise mistake(Code.TYPE, message, operand.span, f"To compare with several values, write `{test}`.")
        conditions.append(scope.condition(operand))
    return ir.Logic(node.span, ty.BOOL, node.op, tuple(conditions))


def _is_value(scope: Scope, node: t.Expr) -> bool:
    """A number, or one of a list of names."""
    return isinstance(node, t.Number) or _members_called(scope, node) > 0


def _members_called(scope: Scope, node: t.Expr) -> int:
    """How many rows or listed names, of any type, this could stand for. A local or a declaration hides them."""
    if not isinstance(node, t.Name):
        return 0
    if not isinstance(node, t.QuotedName) and (node.text in scope.locals or node.text in scope.names.values):
        return 0
    return sum(len(scope.names.members[name]) for name in scope.names.spellings.find(node))


def ordered(expr: ir.Expr) -> ir.Expr:
    """An expression that can be smaller or larger than another."""
    type_ = ty.certain(expr.type)
    if isinstance(type_, ty.NamesType):
        type_ = replace(type_, loose=False)
    elif not isinstance(type_, ty.IntType | ty.NoType):
        raise type_error(
            expr, "something with an order", conversion_hint(type_, ty.INT) or "Numbers, names and rows have one."
        )
    return fit(expr, type_)


def _comparable(node: t.Binary, left: ty.Type, right: ty.Type) -> None:
    if ty.join(left, right) is None:
        message = f"{ty.described(left)} cannot be compared with {ty.described(right)}"
        hint = conversion_hint(right, left) or "Both sides must be the same kind of thing."
        raise mistake(Code.TYPE, message, node.span, hint)


def _takes_hint(scope: Scope, node: t.Expr) -> bool:
    """Whether its type depends on what is expected of it."""
    return isinstance(node, t.Number | t.Collection) or _members_called(scope, node) > 1


def alike(scope: Scope, a: t.Expr, b: t.Expr, hint: ty.Type | None = None) -> tuple[ir.Expr, ir.Expr]:
    """Two expressions that should be of one type, each helping to tell what the other means."""
    if _takes_hint(scope, a) and not _takes_hint(scope, b):
        second = scope.infer(b, hint, isinstance(a, t.Collection))
        return scope.infer(a, hint or second.type), second
    first = scope.infer(a, hint, isinstance(b, t.Collection))
    return first, scope.infer(b, hint or first.type)


def _membership(scope: Scope, node: t.Binary) -> ir.Expr:
    type_ = named_type(scope, node.right)
    if isinstance(type_, ty.IntType) and type_.bounds:
        check_not_open(type_, node.right.span)
        item = scope.infer(node.left)
        _comparable(node, item.type, type_)
        ends: list[ir.Expr] = [ir.Const(node.right.span, ty.INT, end) for end in type_.bounds]
        return ir.Apply(node.span, ty.BOOL, ir.Op.BETWEEN, (item, *ends))
    if isinstance(node.right, t.Range):
        item = scope.infer(node.left)
        _comparable(node, item.type, ty.INT)
        ends = [scope.number(node.right.low), scope.number(node.right.high)]
        return ir.Apply(node.span, ty.BOOL, ir.Op.BETWEEN, (item, *ends))
    return ir.Apply(node.span, ty.BOOL, ir.Op.MEMBER, item_and_collection(scope, node.left, node.right))


def item_and_collection(scope: Scope, item_node: t.Expr, whole_node: t.Expr) -> tuple[ir.Expr, ir.Expr]:
    if isinstance(whole_node, t.Collection):
        item = scope.infer(item_node)
        whole, type_ = scope.collection(whole_node, ty.CollectionType("list", item.type))
    else:
        whole, type_ = scope.collection(whole_node)
        item = scope.infer(item_node, type_.item)
    return mixing_with(item, type_.item), whole


def add_or_subtract(scope: Scope, span: Span, left: ir.Expr, op: str, right: t.Expr) -> ir.Apply:
    """`left + right` or `left - right`, for a number or a collection on the left."""
    if not isinstance(left.type, ty.CollectionType):
        if not isinstance(left.type, ty.IntType | ty.NoType):
            is_name = isinstance(left.type, ty.NamesType)
            hint = "To step through names or rows, write `next(x after ...)`." if is_name else None
            raise type_error(left, "a number or a collection", hint or conversion_hint(left.type, ty.INT))
        return ir.Apply(span, ty.INT, ir.Op(op), (left, scope.number(right)))
    ordered_items = left.type.kind == "list" and op == "+"
    items, item_type = items_for(scope, left.type, right, ordered_items)
    if op == "-":
        return ir.Apply(span, ty.CollectionType(left.type.kind, left.type.item), ir.Op.MINUS, (left, items))
    return ir.Apply(span, ty.CollectionType(left.type.kind, item_type), ir.Op.PLUS, (left, items))


def items_for(scope: Scope, whole: ty.CollectionType, node: t.Expr, in_order: bool) -> tuple[ir.Expr, ty.Type]:
    """One item or a collection of them, as a list; and the type of the items once these are among them."""
    nested = isinstance(ty.certain(whole.item), ty.CollectionType)
    several = isinstance(node, t.Collection) and not nested
    expr = scope.infer(
        node, ty.CollectionType("list" if in_order else whole.kind, whole.item) if several else whole.item
    )
    if isinstance(expr.type, ty.MaybeType) and not isinstance(whole.item, ty.MaybeType):
        expr = fit(expr, expr.type.inner, f"`{node.span.text}`")
    as_one = ty.join(whole.item, expr.type)
    if isinstance(expr.type, ty.CollectionType) and not (nested and as_one):
        if item_type := ty.join(whole.item, expr.type.item):
            if in_order and expr.type.kind != "list":
                raise type_error(
                    expr, "an item or a list", conversion_hint(expr.type, ty.CollectionType("list", whole.item))
                )
            return convert(expr, "list"), item_type
    elif as_one:
        return list_of(expr, node.span), as_one
    raise type_error(
        expr, f"{ty.described(whole.item)} or a collection of them", conversion_hint(expr.type, whole.item)
    )
