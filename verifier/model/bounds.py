"""A bounded type for every expression: each number has a range, and each collection a limit on its items.

The language leaves the results of arithmetic and of building a collection unbounded until they are stored. Their
bounds follow from those of the state and the arguments. They hold in every state, whatever conditions lead there.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import assert_never

from verifier import limits
from verifier.errors import Code, Span, mistake
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.values import NONE, Value, count_values, items_of

Op = ir.Op
_MOST_ROUNDS = 2_000
"""For so many rounds, the bounds of a `repeat` are followed while they keep growing."""
_MOST_WORK = 2_000_000


def numbers(low: int, high: int) -> ty.IntType:
    return ty.IntType((low, high))


def range_of(type_: ty.Type) -> tuple[int, int]:
    """The lowest and highest value of a bounded number, name or truth. `none` does not count."""
    match ty.certain(type_):
        case ty.IntType(bounds=(low, high)):
            return low, high
        case ty.NamesType() as names:
            return 0, count_values(names) - 1
        case ty.BoolType():
            return 0, 1
    return 0, 0


def item_of(type_: ty.Type) -> ty.Type:
    whole = ty.certain(type_)
    return whole.item if isinstance(whole, ty.CollectionType) else ty.NOTHING


def most_items(type_: ty.Type) -> int:
    """`limits.VALUES` stands for no bound at all: play stops at a collection that is longer."""
    whole = ty.certain(type_)
    if not isinstance(whole, ty.CollectionType) or whole.item == ty.NOTHING:
        return 0
    most = limits.VALUES if whole.limit is None else min(whole.limit, limits.VALUES)
    return min(most, count_values(whole.item)) if whole.kind == "set" else most


def union(a: ty.Type, b: ty.Type) -> ty.Type:
    """The narrowest bounded type that holds the values of both."""
    if a == b or b == ty.NOTHING:
        return a
    match a, b:
        case ty.NoType(), _:
            return b
        case (ty.MaybeType(), _) | (_, ty.MaybeType()):
            return ty.MaybeType(union(ty.certain(a), ty.certain(b)))
        case ty.IntType(bounds=(low, high)), ty.IntType(bounds=(other_low, other_high)):
            return numbers(min(low, other_low), max(high, other_high))
        case ty.NamesType(), ty.NamesType():
            return a if a.loose else b
        case ty.CollectionType(), ty.CollectionType():
            return _collection(a.kind, union(a.item, b.item), max(most_items(a), most_items(b)))
    return a


def union_of(types: Iterable[ty.Type]) -> ty.Type:
    return reduce(union, [ty.NOTHING, *types])


def _collection(kind: ty.Kind, item: ty.Type, most: int) -> ty.CollectionType:
    return ty.CollectionType(kind, item, most_items(ty.CollectionType(kind, item, most)))


def holding(values: Sequence[Value], type_: ty.Type) -> ty.Type:
    """The type, with bounds that hold these values wherever it has none."""
    match type_:
        case ty.MaybeType():
            return ty.MaybeType(holding([value for value in values if value is not NONE], type_.inner))
        case ty.IntType(bounds=None):
            return numbers(min(values, default=0), max(values, default=0))
        case ty.CollectionType():
            contents = [items_of(value, type_.kind) for value in values]
            item = holding([item for items in contents for item in items], type_.item)
            return _collection(type_.kind, item, max(map(len, contents), default=0))
    return type_


def _checked(had: ty.Type, wanted: ty.Type) -> ty.Type:
    """The type of a value that has passed a check."""
    had, inner = ty.certain(had), ty.certain(wanted)
    match had, inner:
        case _, ty.IntType(bounds=None):
            inner = had if isinstance(had, ty.IntType) else numbers(0, 0)
        case _, ty.CollectionType():
            item = _checked(item_of(had), inner.item)
            inner = _collection(inner.kind, item, min(most_items(had), most_items(replace(inner, item=item))))
    return ty.MaybeType(inner) if isinstance(wanted, ty.MaybeType) else inner


def is_bounded(type_: ty.Type) -> bool:
    match ty.certain(type_):
        case ty.IntType(bounds=bounds):
            return bounds is not None
        case ty.CollectionType(kind=kind, item=item, limit=limit):
            return is_bounded(item) and (limit is not None or kind == "set")
    return True


class BoundsByType:
    """It goes by types alone, and works out no value. The back ends have `kernel.bounds.Bounds`, which does."""

    largest = 2**limits.NUMBER_BITS

    def __init__(self) -> None:
        self._locals: dict[ir.Local, ty.Type] = {}
        self._known: dict[ir.Expr, ty.Type] = {}
        self._work = 0

    def bind(self, local: ir.Local, type_: ty.Type) -> ty.Type:
        """Gives a local its bounds, before anything that uses it is asked for. A declared parameter has its own."""
        if self._locals.get(local, type_) != type_:
            self._known = {node: t for node, t in self._known.items() if local not in self._locals_in(node)}
        self._locals[local] = type_
        return type_

    def of_local(self, local: ir.Local) -> ty.Type:
        return self._locals.get(local, local.type)

    def of(self, node: ir.Expr) -> ty.Type:
        if node not in self._known:
            self._work += 1
            if self._work > _MOST_WORK:
                raise self._refusal("its `repeat`s are nested too deeply", node.span)
            value = node.value if isinstance(node, ir.Const) else self._value(node)
            type_ = self._infer(node) if value is None else holding([value], node.type)
            low, high = range_of(type_)
            if low < -self.largest or high > self.largest:
                raise self._refusal(f"`{node.span.text}` can grow too large a number", node.span)
            self._known[node] = type_
        return self._known[node]

    def _infer(self, node: ir.Expr) -> ty.Type:
        match node:
            case ir.Const() | ir.Read() | ir.Winners() | ir.GameOver() | ir.InPhase() | ir.Logic():
                return node.type
            case ir.Get():
                return self.of_local(node.local)
            case ir.Check():
                return _checked(self.of(node.value), node.type)
            case ir.Call():
                return self.result(node.function)
            case ir.Apply():
                return self._operation(node)
            case ir.If():
                return self._any_of((node.then, node.otherwise))
            case ir.Pick():
                return self._any_of(node.cells)
            case ir.Let():
                self.bind(node.local, self.of(node.value))
                return self.of(node.body)
            case ir.Fold():
                return self._fold(node)
            case ir.Next():
                return node.type
            case ir.Repeat():
                return self._repeat(node)
        assert_never(node)

    def result(self, function: ir.Function) -> ty.Type:
        return self.of(function.body)

    def _value(self, node: ir.Expr) -> Value | None:
        """That of an expression, if it is known before play."""
        return None

    def _locals_in(self, node: ir.Expr) -> frozenset[ir.Local]:
        return effects.locals_read(node)

    def _refusal(self, reason: str, span: Span) -> Exception:
        hint = "It is still needed after play has waited. Give it a type, as in `let total: 0..99 = ...`."
        return mistake(Code.LIMIT, f"this value cannot be kept: {reason}", span, hint)

    def _any_of(self, nodes: Iterable[ir.Expr]) -> ty.Type:
        return union_of(map(self.of, nodes))

    def rounds(self, clauses: Sequence[ir.Over | ir.Expr]) -> int:
        """How often the inside of some loops can be reached. Binds their locals."""
        rounds = 1
        for clause in clauses:
            if isinstance(clause, ir.Over):
                self.bind(clause.local, item_of(source := self.of(clause.source)))
                rounds = min(rounds * most_items(source), limits.VALUES)
        return rounds

    def _fold(self, node: ir.Fold) -> ty.Type:
        if node.kind in ("any", "all"):
            return ty.BOOL
        rounds, body = self.rounds(node.clauses), self.of(node.body)
        if node.kind == "sum":
            low, high = range_of(body)
            return numbers(min(low, 0) * rounds, max(high, 0) * rounds)
        if node.kind == "collect":
            assert isinstance(node.type, ty.CollectionType)
            return _collection(node.type.kind, body, rounds)
        return body

    def _repeat(self, node: ir.Repeat) -> ty.Type:
        type_ = self.bind(node.local, self.of(node.first))
        for done in range(range_of(self.of(node.times))[1]):
            wider = union(type_, self.of(node.onward))
            if wider == type_:
                break
            if done == _MOST_ROUNDS:
                raise self._refusal("what a `repeat` gives can keep growing for too many rounds", node.span)
            if done > 8 and isinstance(wider, ty.CollectionType):
                wider = _collection(wider.kind, wider.item, limits.VALUES)  # Its size need not be known exactly.
            type_ = self.bind(node.local, wider)
        return type_

    def _operation(self, node: ir.Apply) -> ty.Type:
        if isinstance(node.type, ty.BoolType) or node.op in _DECLARED:
            return node.type
        operands = [self.of(operand) for operand in node.operands]
        if node.op in _ARITHMETIC:
            return numbers(*_arithmetic(node.op, *range_of(operands[0]), *range_of(operands[-1])))
        if node.op in (Op.SIZE, Op.COPIES):
            return numbers(0, most_items(operands[-1]))
        if node.op is Op.ITEM:
            return item_of(operands[0])
        assert isinstance(node.type, ty.CollectionType)
        return _collection(node.type.kind, *_contents(node, operands))


_DECLARED = (Op.LEFT_OF, Op.RIGHT_OF, Op.RECORD, Op.FIELD, Op.WITH_FIELD)
_ARITHMETIC = (Op.NEGATE, Op.ABS, Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.REMAINDER)


def _arithmetic(op: ir.Op, low: int, high: int, other_low: int, other_high: int) -> tuple[int, int]:
    match op:
        case Op.NEGATE:
            return -high, -low
        case Op.ABS:
            return max(low, -high, 0), max(high, -low)
        case Op.ADD:
            return low + other_low, high + other_high
        case Op.SUBTRACT:
            return low - other_high, high - other_low
        case Op.REMAINDER:
            return min(other_low + 1, 0), max(other_high - 1, 0)
        case Op.MULTIPLY:
            corners = [a * b for a in (low, high) for b in (other_low, other_high)]
        case _:
            divisors = [b for b in (other_low, -1, 1, other_high) if b and other_low <= b <= other_high]
            corners = [a // b for a in (low, high) for b in divisors] or [0]
    return min(corners), max(corners)


def _contents(node: ir.Apply, operands: Sequence[ty.Type]) -> tuple[ty.Type, int]:
    """The type of the items in the collection that an operation makes, and how many there are at most."""
    if node.op is Op.COLLECT:
        return union_of(operands), len(operands)
    first, last = operands[0], operands[-1]
    match node.op:
        case Op.RANGE:
            low, high = range_of(first)[0], range_of(last)[1]
            return numbers(low, max(low, high)), max(high - low + 1, 0)
        case Op.SUBSETS:
            fewest, most = range_of(first)
            size, picks = most_items(last), item_of(node.type)
            assert isinstance(picks, ty.CollectionType)
            widest = min(max(size // 2, fewest, 0), max(most, 0))
            ways = math.comb(size, min(widest, size - widest, 30)) if widest <= size else 0
            return _collection(picks.kind, item_of(last), min(max(most, 0), size)), max(ways, 1)
        case Op.PLUS | Op.UNDER:
            return union(item_of(first), item_of(last)), most_items(first) + most_items(last)
        case Op.WITH_ITEM:
            return union(item_of(first), last), most_items(first)
    return item_of(first), most_items(first)
