"""The operations of the language on shapes, and the checks of a value against a type."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from verifier import limits
from verifier.kernel import LARGEST, Unsupported
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import misfit
from verifier.smt import shapes
from verifier.smt.containers import Collection, Collections, Member, collection, room
from verifier.smt.faults import Fault
from verifier.smt.maker import Terms
from verifier.smt.shapes import Bag, Maybe, Pile, Record, Row, Shape, optional, scalar
from verifier.smt.terms import T, high, low

Op = ir.Op
Misfits = list[tuple[T, bool]]
"""Conditions under which a value is not of a type, each with whether only an `open` bound is passed."""


class CertainFault(Exception):
    """A fault is certain here, and has been noted."""


def _item(expr: ir.Expr) -> ty.Type:
    assert isinstance(expr.type, ty.CollectionType)
    return expr.type.item


def _unconverted(expr: ir.Expr) -> ir.Expr:
    """A collection before it was made into another kind with the same items."""
    match expr:
        case ir.Apply(op=Op.CONVERT, operands=(inner,), type=ty.CollectionType(kind="bag" | "list")):
            return _unconverted(inner)
    return expr


def are_too_many_picks(count: int, size: int) -> bool:
    """Whether play stops at `count of` a collection of this size. If so, it does at any larger one."""
    ways = math.comb(size, min(count, size - count, 30)) if count <= size else 0
    return ways > limits.VALUES or ways * count > 10 * limits.VALUES


class Operations:
    def __init__(self, terms: Terms, collections: Collections, note: Callable[[Fault], None]) -> None:
        self._terms, self._collections, self._note = terms, collections, note

    def apply(self, node: ir.Apply, of: Callable[[ir.Expr], Shape]) -> Shape:
        terms, operands = self._terms, list(node.operands)
        in_order = node.op is Op.PLUS and isinstance(node.type, ty.CollectionType) and node.type.kind == "list"
        if any_order := node.op in (Op.SIZE, Op.MEMBER, Op.COPIES, Op.PLUS, Op.MINUS) and not in_order:
            operands[-1] = _unconverted(operands[-1])
        values = [of(operand) for operand in operands]
        if any_order and isinstance(last := values[-1], shapes.SortedBag):
            values[-1] = last.source
        match node.op, values:
            case Op.EQUAL, [a, b]:
                return shapes.equal(terms, a, b)
            case Op.UNEQUAL, [a, b]:
                return terms.not_(shapes.equal(terms, a, b))
            case Op.BETWEEN, [value, least, most]:
                maybe = optional(value)
                if maybe.inner is None:
                    return 0
                inner = scalar(maybe.inner)
                return terms.and_(maybe.some, terms.at_most(scalar(least), inner), terms.at_most(inner, scalar(most)))
            case Op.RECORD, _:
                return Record(tuple(values))
            case Op.FIELD, [Record(fields=fields), int(at)]:
                return fields[at]
            case Op.WITH_FIELD, [Record(fields=fields), int(at), value]:
                return Record((*fields[:at], value, *fields[at + 1 :]))
        if node.op in _ON_COLLECTIONS:
            return self._on_collections(node, operands, values)
        return self._on_numbers(node, *map(scalar, values))

    def _on_numbers(self, node: ir.Apply, a: T, b: T = 0) -> T:
        terms = self._terms
        match node.op:
            case Op.NOT:
                return terms.not_(a)
            case Op.NEGATE:
                return terms.subtract(0, a)
            case Op.ABS:
                size = terms.if_(terms.less(a, 0), terms.subtract(0, a), a)
                return terms.narrow(size, 0, max(high(a), -low(a)))
            case Op.ADD:
                return terms.add(a, b)
            case Op.SUBTRACT:
                return terms.subtract(a, b)
            case Op.MULTIPLY:
                product = terms.multiply(a, b)
                if max(high(product), -low(product)) > LARGEST:
                    raise Unsupported(f"`{node.span.text}` can grow too large a number", node.span)
                return product
            case Op.DIVIDE | Op.REMAINDER:
                self._note(Fault(terms.equal(b, 0), node.span, False))
                return terms.divide(a, b) if node.op is Op.DIVIDE else terms.remainder(a, b)
            case Op.LESS:
                return terms.less(a, b)
            case Op.AT_MOST:
                return terms.at_most(a, b)
            case Op.MORE:
                return terms.less(b, a)
            case Op.AT_LEAST:
                return terms.at_most(b, a)
            case Op.LEFT_OF | Op.RIGHT_OF:
                assert isinstance(node.type, ty.IntType) and node.type.bounds
                seats = list(range(1, node.type.bounds[1] + 1))
                turned = seats[1:] + seats[:1] if node.op is Op.LEFT_OF else seats[-1:] + seats[:-1]
                return terms.select(terms.subtract(a, 1), turned)
        raise AssertionError(node.op)

    def _on_collections(self, node: ir.Apply, operands: list[ir.Expr], values: list[Shape]) -> Shape:
        terms, collections = self._terms, self._collections
        kind: ty.Kind = node.type.kind if isinstance(node.type, ty.CollectionType) else "bag"
        match node.op, values:
            case Op.COLLECT, _:
                return collections.gather([Member(value, 1) for value in values], kind)
            case Op.RANGE, [first, last]:
                return collections.range(scalar(first), scalar(last))
            case Op.SUBSETS, [count, whole]:
                return self._subsets(node, scalar(count), collection(whole))
            case Op.CONVERT, [whole]:
                return collections.convert(collection(whole), kind, _item(operands[0]))
            case Op.SIZE, [whole]:
                return collections.size(collection(whole))
            case ((Op.MEMBER | Op.COPIES), [item, whole]):
                copies = collections.copies(item, collection(whole), _item(operands[1]))
                return copies if node.op is Op.COPIES else terms.less(0, copies)
            case Op.PLUS, [whole, more]:
                if room(collection(whole)) + room(collection(more)) > limits.VALUES:
                    size = terms.sum(collections.size(collection(part)) for part in values)
                    self._note(Fault(terms.less(limits.VALUES, size), node.span, True))
                return collections.plus(collection(whole), collection(more), kind, _item(operands[1]))
            case Op.MINUS, [whole, taken]:
                left, missing = collections.minus(collection(whole), collection(taken), _item(operands[1]))
                self._note(Fault(missing, node.span, False))
                return left
            case Op.UNDER, [Pile() as pile, cards]:
                return collections.under(pile, collection(cards), _item(operands[1]))
            case Op.TOP, [Pile() as pile]:
                return collections.top(pile)
            case ((Op.ITEM | Op.WITH_ITEM), [Row() as row, position, *new]):
                at = terms.subtract(scalar(position), 1)
                self._note(Fault(terms.or_(terms.less(at, 0), terms.at_most(row.length, at)), node.span, False))
                if new:
                    changed = (shapes.either(terms, terms.equal(at, k), new[0], old) for k, old in enumerate(row.items))
                    return Row(row.length, tuple(changed))
                if (item_there := shapes.choose(terms, at, row.items)) is None:
                    self._note(Fault(1, node.span, False))
                    raise CertainFault
                return item_there
        raise AssertionError(node.op)

    def _subsets(self, node: ir.Apply, count: T, whole: Collection) -> Bag:
        terms, sizes = self._terms, range(room(whole) + 1)
        self._note(Fault(terms.less(count, 0), node.span, False))
        picks = self._collections.subsets(count, whole, _item(node.operands[1]))
        too_many = []
        for number in range(max(low(count), 0), min(high(count), room(whole)) + 1):
            if are_too_many_picks(number, room(whole)):
                smallest = bisect.bisect(sizes, False, key=partial(are_too_many_picks, number))
                is_large = terms.at_most(smallest, self._collections.size(whole))
                too_many.append(terms.and_(terms.equal(count, number), is_large))
        self._note(Fault(terms.any(too_many), node.span, True))
        return replace(picks, most=min(picks.most, limits.VALUES))

    def check(self, node: ir.Check, value: Shape) -> Shape:
        misfits: Misfits = []
        fitted = self._fit(value, node.type, misfits)
        for beyond in (False, True):
            self._note(
                Fault(self._terms.any(when for when, is_open in misfits if is_open == beyond), node.span, beyond)
            )
        if fitted is None:
            raise CertainFault
        return fitted

    def _fit(self, shape: Shape, type_: ty.Type, misfits: Misfits) -> Shape | None:
        """The shape cut down to the type, if anything is left of it."""
        terms = self._terms
        if isinstance(shape, Maybe):
            inner = None if shape.inner is None else self._fit_if(shape.some, shape.inner, ty.certain(type_), misfits)
            if isinstance(type_, ty.MaybeType):
                return Maybe(0 if inner is None else shape.some, inner)
            misfits.append((terms.not_(shape.some), False))
            return inner
        match type_ := ty.certain(type_):
            case ty.IntType(bounds=(least, most)):
                misfits.append(
                    (terms.or_(terms.less(scalar(shape), least), terms.less(most, scalar(shape))), type_.open)
                )
                return terms.narrow(scalar(shape), least, most)
            case ty.NamesType(loose=False):
                misfits.append((terms.at_most(len(type_.members), scalar(shape)), False))
                return terms.narrow(scalar(shape), 0, len(type_.members) - 1) if type_.members else None
            case ty.CollectionType():
                whole = collection(shape)
                if type_.limit is not None and (type_.exact or room(whole) > type_.limit):
                    size = self._collections.size(whole)
                    fits = terms.equal(size, type_.limit) if type_.exact else terms.at_most(size, type_.limit)
                    misfits.append((terms.not_(fits), type_.open))
                if isinstance(whole, Pile):
                    return Pile(
                        self._fit_bag(whole.shuffled, type_, misfits), self._fit_row(whole.under, type_, misfits)
                    )
                return (
                    self._fit_bag(whole, type_, misfits)
                    if isinstance(whole, Bag)
                    else self._fit_row(whole, type_, misfits)
                )
        return shape

    def _fit_if(self, present: T, shape: Shape, type_: ty.Type, misfits: Misfits) -> Shape | None:
        own: Misfits = []
        fitted = self._fit(shape, type_, own)
        misfits += [(self._terms.and_(present, when), is_open) for when, is_open in own]
        return fitted

    def _fit_bag(self, whole: Bag, type_: ty.CollectionType, misfits: Misfits) -> Bag:
        terms, kept = self._terms, {}
        for value, copies in whole.copies.items():
            if problem := misfit(value, type_.item):
                misfits.append((terms.less(0, copies), problem.open))
            else:
                kept[value] = copies if type_.limit is None else terms.narrow(copies, 0, type_.limit)
        most = whole.most if type_.limit is None else min(whole.most, type_.limit)
        return shapes.bag(kept, most, None if whole.size is None else terms.narrow(whole.size, 0, most))

    def _fit_row(self, row: Row, type_: ty.CollectionType, misfits: Misfits) -> Row:
        terms = self._terms
        fitted = [
            self._fit_if(terms.less(at, row.length), item, type_.item, misfits) for at, item in enumerate(row.items)
        ]
        items = [item for item in itertools.takewhile(lambda item: item is not None, fitted) if item is not None]
        items = items[: type_.limit]
        return Row(terms.narrow(row.length, 0, len(items)), tuple(items))


_ON_COLLECTIONS = frozenset(
    {Op.COLLECT, Op.RANGE, Op.SUBSETS, Op.CONVERT, Op.SIZE, Op.MEMBER, Op.COPIES}
    | {Op.PLUS, Op.MINUS, Op.UNDER, Op.TOP, Op.ITEM, Op.WITH_ITEM}
)
