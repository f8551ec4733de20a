"""The operations on values, and the ways in which they can fail. Nothing wraps or clamps."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING

from verifier import limits
from verifier.errors import Span, counted
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import NONE, Value, collect, items_of, misfit, show

if TYPE_CHECKING:
    from verifier.interpreter.menu import Instance

Op = ir.Op


class Fault(Exception):
    """An operation that cannot be done, such as taking out a card that is not there.

    If it is only `beyond` an `open` bound, or beyond what ruleproof can work out, the game is not
    at fault: what follows is just not checked.
    """

    def __init__(self, message: str, span: Span, beyond: bool = False, past_a_bound: bool = False) -> None:
        super().__init__(message)
        self.message, self.span, self.beyond = message, span, beyond
        self.past_a_bound = past_a_bound
        """Whether a number or a collection has outgrown its type."""
        self.blamed: Instance | None = None
        """What `Machine.apply` was doing: one of the picks of a choice, or the `then` that follows them."""


class TooManyRules(Fault):
    """More rules follow each other than the interpreter follows. Z3 takes them one by one, and has no such limit."""


def too_many(span: Span) -> Fault:
    return Fault(f"`{span.text}` runs through more than {limits.VALUES:,} values", span, beyond=True)


def check(value: Value, node: ir.Check) -> Value:
    if problem := misfit(value, node.type):
        verb = "is" if node.what == f"`{node.span.text}`" else "would be"
        reason = "none, where a value is needed" if value is NONE else problem.reason
        raise Fault(f"{node.what} {verb} {reason}", node.span, problem.open, problem.past_a_bound)
    return value


_PLAIN: dict[ir.Op, Callable[..., Value]] = {
    Op.NOT: operator.not_,
    Op.NEGATE: operator.neg,
    Op.ABS: abs,
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.EQUAL: operator.eq,
    Op.UNEQUAL: operator.ne,
    Op.LESS: operator.lt,
    Op.AT_MOST: operator.le,
    Op.MORE: operator.gt,
    Op.AT_LEAST: operator.ge,
    Op.BETWEEN: lambda value, low, high: value is not NONE and low <= value <= high,
    Op.RECORD: lambda *fields: fields,
    Op.FIELD: operator.getitem,
    Op.WITH_FIELD: lambda record, at, value: (*record[:at], value, *record[at + 1 :]),
    Op.SIZE: len,
    Op.MEMBER: lambda item, items: item in items,
    Op.COPIES: lambda item, items: items.count(item),
    Op.UNDER: lambda pile, cards: (pile[0], pile[1] + cards),
    Op.TOP: lambda pile: pile[0] or pile[1][:1],
}


def operation(node: ir.Apply) -> Callable[..., Value]:
    """The function from the values of a node's operands to its own."""
    if node.op in _PLAIN:
        return _PLAIN[node.op]
    span = node.span
    match node.op:
        case Op.MULTIPLY:
            return lambda a, b: within_size_limit(a * b, span)
        case Op.DIVIDE:
            return lambda a, b: a // _divisor(b, span)
        case Op.REMAINDER:
            return lambda a, b: a % _divisor(b, span)
        case Op.LEFT_OF | Op.RIGHT_OF:
            assert isinstance(node.type, ty.IntType) and node.type.bounds
            players, shift = node.type.bounds[1], 0 if node.op is Op.LEFT_OF else -2
            return lambda player: (player + shift) % players + 1
        case Op.RANGE:
            return lambda low, high: _range(low, high, span)
        case Op.SUBSETS:
            return lambda count, items: _subsets(count, items, span)
        case Op.ITEM:
            return lambda items, at: items[_position(items, at, span)]
        case Op.WITH_ITEM:
            return lambda items, at, item: (*items[: _position(items, at, span)], item, *items[at:])
    return _on_collections(node)


def _kind(expr: ir.Expr) -> ty.Kind:
    assert isinstance(expr.type, ty.CollectionType)
    return expr.type.kind


def _on_collections(node: ir.Apply) -> Callable[..., Value]:
    kind = _kind(node)
    if node.op is Op.COLLECT:
        return (lambda *items: items) if kind == "list" else (lambda *items: collect(items, kind))
    source = _kind(node.operands[0])
    match node.op:
        case Op.CONVERT:
            return lambda whole: collect(items_of(whole, source), kind)
        case Op.PLUS:
            return lambda whole, items: collect(_bounded(items_of(whole, kind) + items, node.span), kind)
        case Op.MINUS:
            return lambda whole, items: _without(whole, items, kind, node)
    raise AssertionError(node.op)


def within_size_limit(value: int, span: Span) -> int:
    if value.bit_length() > limits.NUMBER_BITS:
        raise Fault(f"`{span.text}` is too large a number to work with", span, beyond=True)
    return value


def _bounded(items: tuple[Value, ...], span: Span) -> tuple[Value, ...]:
    if len(items) > limits.VALUES:
        raise too_many(span)
    return items


def _divisor(value: int, span: Span) -> int:
    if value == 0:
        raise Fault(f"`{span.text}` divides by zero", span)
    return value


def _range(low: int, high: int, span: Span) -> tuple[int, ...]:
    if high - low >= limits.VALUES:
        raise too_many(span)
    return tuple(range(low, high + 1))


def _subsets(count: int, items: tuple[Value, ...], span: Span) -> tuple[Value, ...]:
    if count < 0:
        raise Fault(f"`{span.text}` asks for {count} items", span)
    if count > len(items):
        return ()
    ways = math.comb(len(items), min(count, len(items) - count, 30))
    if ways > limits.VALUES or ways * count > 10 * limits.VALUES:
        raise too_many(span)
    return tuple(sorted(itertools.combinations(sorted(items), count)))


def _position(items: tuple[Value, ...], at: int, span: Span) -> int:
    if not 1 <= at <= len(items):
        raise Fault(f"`{span.text}` asks for item {at} of a list of {counted(len(items), 'item')}", span)
    return at - 1


def _without(whole: Value, items: tuple[Value, ...], kind: ty.Kind, node: ir.Apply) -> Value:
    """Takes out the first copy of each item. In a pile, that is a shuffled one if there is any."""
    parts = [list(part) for part in (whole if kind == "pile" else (whole,))]
    for item in items:
        for part in parts:
            if item in part:
                part.remove(item)
                break
        else:
            source, taken = node.operands
            assert isinstance(taken.type, ty.CollectionType)
            message = f"{show(item, taken.type.item)} cannot be taken out of `{source.span.text}`"
            raise Fault(f"{message}, which is {show(whole, source.type)}", node.span)
    return (tuple(parts[0]), tuple(parts[1])) if kind == "pile" else tuple(parts[0])
