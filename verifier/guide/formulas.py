"""Typed expressions that ruleproof writes itself. Each has the place in the file of what it is about."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.errors import Span
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import all_values

Op = ir.Op


def number(span: Span, value: int) -> ir.Expr:
    return ir.Const(span, ty.INT, value)


def get(span: Span, local: ir.Local) -> ir.Expr:
    return ir.Get(span, local.type, local)


def arithmetic(op: ir.Op, *operands: ir.Expr) -> ir.Expr:
    return ir.Apply(operands[0].span, ty.INT, op, operands)


def equal(a: ir.Expr, b: ir.Expr) -> ir.Expr:
    return ir.Apply(a.span, ty.BOOL, Op.EQUAL, (a, b))


def either(condition: ir.Expr, then: ir.Expr | int, otherwise: ir.Expr | int) -> ir.Expr:
    sides = [number(condition.span, side) if isinstance(side, int) else side for side in (then, otherwise)]
    return ir.If(condition.span, ty.INT, condition, *sides)


def total(clauses: Sequence[ir.Over | ir.Expr], amount: ir.Expr) -> ir.Expr:
    return ir.Fold(amount.span, ty.INT, "sum", tuple(clauses), amount) if clauses else amount


def count(clauses: Sequence[ir.Over | ir.Expr]) -> ir.Expr:
    return total(clauses, number(clauses[0].span, 1))


def lower(a: ir.Expr, b: ir.Expr) -> ir.Expr:
    span, ours, theirs = a.span, ir.Local("a", ty.INT), ir.Local("b", ty.INT)
    is_less = ir.Apply(span, ty.BOOL, Op.LESS, (get(span, ours), get(span, theirs)))
    return ir.Let(
        span, ty.INT, ours, a, ir.Let(span, ty.INT, theirs, b, either(is_less, get(span, ours), get(span, theirs)))
    )


def least(amounts: ir.Expr, at_most: int) -> ir.Expr:
    """The lowest in a list of numbers that may be empty."""
    span, item = amounts.span, ir.Local("amount", ty.INT)
    with_last = ir.Apply(span, amounts.type, Op.PLUS, (amounts, ir.Const(span, amounts.type, (at_most,))))
    return ir.Fold(span, ty.INT, "min", (ir.Over(span, item, with_last),), get(span, item))


def over_type(span: Span, local: ir.Local) -> ir.Over:
    return ir.Over(span, local, ir.Const(span, ty.CollectionType("set", local.type), all_values(local.type)))


def certain(expr: ir.Expr) -> ir.Expr:
    """It is an error if the value is `none`."""
    return ir.Check(expr.span, expr.type.inner, expr, "it") if isinstance(expr.type, ty.MaybeType) else expr


def items(whole: ir.Expr) -> ir.Expr:
    """A collection as a loop can run through it."""
    assert isinstance(whole.type, ty.CollectionType)
    if whole.type.kind != "pile":
        return whole
    return ir.Apply(whole.span, ty.CollectionType("bag", whole.type.item), Op.CONVERT, (whole,))


def size(whole: ir.Expr) -> ir.Expr:
    return arithmetic(Op.SIZE, items(whole))
