"""Sets, bags, lists and piles, as shapes. What can fail also gives the condition under which it does."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from verifier.kernel import Unsupported
from verifier.model import types as ty
from verifier.model.values import Value
from verifier.smt.maker import Terms
from verifier.smt.shapes import (
    MOST_CASES,
    Bag,
    Pile,
    Row,
    Shape,
    SortedBag,
    bag,
    cases,
    either,
    equal,
    lift,
    numbered,
    size_of,
)
from verifier.smt.terms import T, high, low

Collection = Bag | Row | Pile
EMPTY = Row(0, ())
NOTHING = Bag({}, 0, 0)
_LONGEST = 2_000


class Member(NamedTuple):
    """An item, and how many times it is there: perhaps 0."""

    item: Shape
    copies: T


def collection(shape: Shape) -> Collection:
    assert isinstance(shape, Bag | Row | Pile), shape
    return shape


def room(whole: Collection) -> int:
    """The most items that it can hold."""
    if isinstance(whole, Pile):
        return whole.shuffled.most + len(whole.under.items)
    if isinstance(whole, SortedBag):
        return whole.source.most
    return whole.most if isinstance(whole, Bag) else len(whole.items)


class Collections:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms

    def members(self, whole: Collection, item: ty.Type) -> Iterator[Member]:
        """In the order in which a loop visits them."""
        match whole:
            case Bag():
                yield from (Member(lift(value, item), copies) for value, copies in whole.copies.items())
            case Row():
                yield from (Member(each, self._terms.less(at, whole.length)) for at, each in enumerate(whole.items))
            case Pile():
                yield from self.members(whole.shuffled, item)
                yield from self.members(whole.under, item)

    def singly(self, members: Iterable[Member]) -> Iterator[Member]:
        """Each copy on its own."""
        for item, copies in members:
            if high(copies) > _LONGEST:
                raise Unsupported("one of its collections is too long")
            yield from (Member(item, self._terms.less(copy, copies)) for copy in range(high(copies)))

    def size(self, whole: Collection) -> T:
        if isinstance(whole, Pile):
            return self._terms.add(self.size(whole.shuffled), whole.under.length)
        return whole.length if isinstance(whole, Row) else size_of(self._terms, whole)

    def copies(self, item: Shape, whole: Collection, type_: ty.Type) -> T:
        terms = self._terms
        if isinstance(whole, Bag):
            if isinstance(item, int):
                return whole.copies.get(item, 0)
            if not isinstance(item, Bag | Row | Pile):
                try:
                    return self._look_up(item, whole)
                except Unsupported:
                    pass
        return terms.sum(terms.if_(equal(terms, item, m.item), m.copies, 0) for m in self.members(whole, type_))

    def _look_up(self, item: Shape, whole: Bag) -> T:
        index, values = numbered(self._terms, item, 4 * len(whole.copies) + 16)
        return self._terms.select(index, [whole.copies.get(value, 0) for value in values] or [0])

    def gather(self, members: Iterable[Member], kind: ty.Kind, most: int | None = None) -> Collection:
        """A collection of these members, which are known to be at `most` so many."""
        if kind == "list":
            return self._append(EMPTY, members, most)
        gathered = self._add(NOTHING, list(members), kind == "set", most)
        return Pile(gathered, EMPTY) if kind == "pile" else gathered

    def convert(self, whole: Collection, kind: ty.Kind, item: ty.Type) -> Collection:
        if kind == "list":
            if isinstance(whole, SortedBag):
                return whole
            if isinstance(whole, Bag):
                return self._sorted(whole, item)
            return self._append(EMPTY, self.members(whole, item), room(whole))
        counted = self._as_bag(whole, item)
        if kind == "set" and any(high(copies) > 1 for copies in counted.copies.values()):
            return bag({value: self._terms.less(0, copies) for value, copies in counted.copies.items()}, counted.most)
        return Pile(counted, EMPTY) if kind == "pile" else counted

    def _as_bag(self, whole: Collection, item: ty.Type) -> Bag:
        if isinstance(whole, Bag | SortedBag):
            return whole if isinstance(whole, Bag) else whole.source
        start, row = (whole.shuffled, whole.under) if isinstance(whole, Pile) else (NOTHING, whole)
        return self._add(start, list(self.members(row, item)), False, None)

    def _add(self, whole: Bag, members: list[Member], is_set: bool, most: int | None, count: T | None = None) -> Bag:
        """`count` is the number of the members, if that is known."""
        terms = self._terms
        parts: defaultdict[Value, list[T]] = defaultdict(list, {v: [copies] for v, copies in whole.copies.items()})
        for item, copies in members:
            if copies != 0:
                for value, is_so in cases(terms, item).items():
                    parts[value].append(
                        terms.and_(is_so, terms.less(0, copies)) if is_set else terms.if_(is_so, copies, 0)
                    )
        added = sum(min(high(copies), 1) if is_set else high(copies) for _, copies in members)
        total = terms.any if is_set else terms.sum
        added = added if most is None else min(added, most)
        after = {value: total(own) for value, own in parts.items()}
        if is_set:
            had = whole.copies
            new = (
                terms.and_(terms.any(own[value in had :]), terms.not_(had.get(value, 0)))
                for value, own in parts.items()
            )
            count = terms.any(new) if added <= 1 else terms.sum(new)
        elif count is None:
            count = terms.sum(copies for _, copies in members)
        return bag(after, whole.most + added, terms.add(size_of(terms, whole), count))

    def _sorted(self, whole: Bag, item: ty.Type) -> Row:
        terms = self._terms
        members = list(self.members(whole, item))
        if all(isinstance(member.copies, int) for member in members):
            return self._append(EMPTY, members, whole.most)
        return SortedBag(whole, terms.narrow(self.size(whole), 0, whole.most), partial(self._in_order, whole, members))

    def _in_order(self, whole: Bag, members: list[Member]) -> tuple[Shape, ...]:
        terms = self._terms
        if whole.most * len(members) > 5 * MOST_CASES:
            raise Unsupported("one of its collections is too long")
        ends: list[T] = []
        for member in members:
            ends.append(terms.add(ends[-1] if ends else 0, member.copies))
        items = []
        for at in range(whole.most):
            found = members[-1].item
            for member, end in zip(members[-2::-1], ends[-2::-1], strict=True):
                found = either(terms, terms.less(at, end), member.item, found)
            items.append(found)
        return tuple(items)

    def _append(self, row: Row, members: Iterable[Member], most: int | None = None) -> Row:
        terms, length, items = self._terms, row.length, list(row.items)
        for item, present in self.singly(members):
            last = high(length) if most is None else min(high(length), len(row.items) + most - 1)
            if last - low(length) > _LONGEST:
                raise Unsupported("one of its collections is too long")
            for at in range(low(length), last + 1):
                # Whatever stands right past the end means nothing, so the item may go there even if it is absent.
                items[at : at + 1] = [
                    either(terms, terms.equal(length, at), item, items[at]) if at < len(items) else item
                ]
            length = terms.add(length, present)
        return Row(terms.narrow(length, 0, len(items)), tuple(items))

    def plus(self, whole: Collection, more: Collection, kind: ty.Kind, item: ty.Type) -> Collection:
        members = list(self.members(more, item))
        if isinstance(whole, Row):
            return self._append(whole, members, room(more))
        joined = self._add(self._as_bag(whole, item), members, kind == "set", room(more), self.size(more))
        return Pile(joined, EMPTY) if kind == "pile" else joined

    def under(self, pile: Pile, cards: Collection, item: ty.Type) -> Pile:
        return Pile(pile.shuffled, self._append(pile.under, self.members(cards, item), room(cards)))

    def minus(self, whole: Collection, taken: Collection, item: ty.Type) -> tuple[Collection, T]:
        """What is left, and whether something was not there to take."""
        terms = self._terms
        if isinstance(whole, Bag):
            return self._bag_minus(whole, taken, item)
        if isinstance(whole, Pile) and not whole.under.items:
            shuffled, short = self._bag_minus(whole.shuffled, taken, item)
            return Pile(shuffled, EMPTY), short
        shuffled, row = (whole.shuffled, whole.under) if isinstance(whole, Pile) else (NOTHING, whole)
        missing = []
        for card, present in self.singly(self.members(taken, item)):
            is_shuffled = terms.less(0, self.copies(card, shuffled, item))
            shuffled = self._bag_minus(shuffled, Row(terms.and_(present, is_shuffled), (card,)), item)[0]
            wanted = terms.and_(present, terms.not_(is_shuffled))
            row, found = self._without_first(row, card, wanted)
            missing.append(terms.and_(wanted, terms.not_(found)))
        return Pile(shuffled, row) if isinstance(whole, Pile) else row, terms.any(missing)

    def _bag_minus(self, whole: Bag, taken: Collection, item: ty.Type) -> tuple[Bag, T]:
        terms, copies, short = self._terms, dict(whole.copies), []
        for value, count in self._as_bag(taken, item).copies.items():
            had = copies.get(value, 0)
            short.append(terms.less(had, count))
            if high(had) == 1:
                copies[value] = terms.and_(had, terms.equal(count, 0))
            else:
                copies[value] = terms.narrow(terms.subtract(had, count), 0, high(had))
        left = terms.narrow(terms.subtract(self.size(whole), self.size(taken)), 0, whole.most)
        return bag(copies, whole.most, left), terms.any(short)

    def _without_first(self, row: Row, item: Shape, wanted: T) -> tuple[Row, T]:
        terms, items = self._terms, []
        found: T = 0
        for at, own in enumerate(row.items):
            found = terms.or_(found, terms.and_(wanted, terms.less(at, row.length), equal(terms, own, item)))
            items.append(either(terms, found, row.items[at + 1], own) if at + 1 < len(row.items) else own)
        return Row(terms.narrow(terms.subtract(row.length, found), 0, len(items)), tuple(items)), found

    def top(self, pile: Pile) -> Bag:
        """The cards that could be on top."""
        terms = self._terms
        due = terms.and_(terms.less(0, pile.under.length), terms.at_most(self.size(pile.shuffled), 0))
        return self._add(pile.shuffled, [Member(card, due) for card in pile.under.items[:1]], False, None)

    def range(self, first: T, last: T) -> Bag:
        terms = self._terms
        if high(last) - low(first) > MOST_CASES:
            raise Unsupported("one of its ranges is too long")
        values = range(low(first), high(last) + 1)
        return bag({value: terms.and_(terms.at_most(first, value), terms.at_most(value, last)) for value in values})

    def subsets(self, count: T, whole: Collection, item: ty.Type) -> Bag:
        """Every way to pick that many. Equal copies make for several ways to pick the same."""
        terms, source = self._terms, self._as_bag(whole, item)
        most = min(high(count), source.most)
        ways: dict[Value, T] = {(): 1}
        to_come = sum(map(high, source.copies.values()))
        for value, copies in source.copies.items():
            to_come -= high(copies)
            ways_to_pick = [
                terms.select(copies, [math.comb(n, k) for n in range(high(copies) + 1)])
                for k in range(min(high(copies), most) + 1)
            ]
            ways = {
                (*picked, *[value] * k): terms.multiply(so_far, factor)
                for picked, so_far in ways.items()
                for k, factor in enumerate(ways_to_pick)
                if low(count) - to_come <= len(picked) + k <= most
            }
            if len(ways) > MOST_CASES:
                raise Unsupported("there are too many ways to pick from one of its collections")
        return bag({picked: terms.if_(terms.equal(count, len(picked)), n, 0) for picked, n in ways.items()})
