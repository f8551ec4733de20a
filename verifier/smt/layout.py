"""Which slot holds what. Every value has one form in its slots, so equal moments have equal slots.

    number, name, truth   one slot
    one of those or none  one slot, in which `none` is one below the lowest value
    record of few values  one slot with its place in the order of those, also if it may be `none`
    any other `T?`        a flag, and then the T
    any other record      its fields
    set, bag              its size, and then a slot for each value of the item's type, with its copies
    list                  its length, and then room for every item
    pile                  a bag of the shuffled cards, and a list of those put under

A slot that is not in use is blank: it holds its lowest value.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from verifier.kernel import Unsupported
from verifier.kernel.constants import is_simple
from verifier.kernel.piles import room_under
from verifier.model import types as ty
from verifier.model.values import NONE, Value, all_values, count_values, show
from verifier.smt.maker import Terms
from verifier.smt.shapes import Bag, Maybe, Pile, Record, Row, Shape, bag, choose, lift, optional, scalar, size_of
from verifier.smt.terms import T

MOST_SLOTS = 6_000
_MOST_LISTED = 128


@dataclass(frozen=True)
class Slot:
    """`name` is an expression for it in the game's words. `type` is that of the expression."""

    name: str
    low: int
    high: int
    type: ty.Type
    role: Literal["value", "flag", "copies", "size", "length", "control"]
    listed: tuple[Value, ...] = ()
    """For a record, the value that each number stands for."""

    def shown(self, number: int) -> str:
        if self.listed:
            return show(self.listed[number], self.type)
        is_none = isinstance(self.type, ty.MaybeType) and number == self.low
        return show(NONE if is_none else bool(number) if ty.certain(self.type) == ty.BOOL else number, self.type)


class Form:
    """How a value of one type lies in a run of slots. `parts` are the forms within it, in order."""

    def __init__(self, type_: ty.Type, put_under: Sequence[ty.Type], box: Counter[Value] | None = None) -> None:
        """`put_under` are the types of the cards that the game ever puts under a pile.

        A place of components holds no more copies of a piece than their `box` has.
        """
        self.type, self._box = type_, box
        self.parts: list[Form] = []
        self.values: tuple[Value, ...] = ()
        """For a set or a bag, the values that its slots count."""
        self.bounds: tuple[int, int] | None = None
        """Those of its one slot, if it is a single number."""
        self.listed: tuple[Value, ...] = ()
        """For a record in one slot, the value that each number stands for."""
        match type_:
            case ty.BoolType() | ty.IntType() | ty.NamesType():
                self.bounds = _bounds(type_)
            case ty.MaybeType(inner=ty.BoolType() | ty.IntType() | ty.NamesType() as inner):
                self.bounds = (_bounds(inner)[0] - 1, _bounds(inner)[1])
            case ty.RecordType() | ty.MaybeType() if is_simple(type_) and 0 < count_values(type_) <= _MOST_LISTED:
                self.listed = all_values(type_)
                self.bounds = (0, len(self.listed) - 1)
            case ty.MaybeType():
                self.parts = [Form(type_.inner, put_under)]
            case ty.RecordType():
                self.parts = [Form(field, put_under) for _, field in type_.fields]
            case ty.CollectionType(kind="pile"):
                under = room_under(type_, put_under)
                halves = (
                    ty.CollectionType("bag", type_.item, type_.limit),
                    ty.CollectionType("list", type_.item, under),
                )
                self.parts = [Form(half, put_under, box) for half in halves]
            case ty.CollectionType(kind="list", limit=int(limit)) if limit <= MOST_SLOTS:
                self.parts = [Form(type_.item, put_under)] * limit
            case ty.CollectionType(kind="set" | "bag") if count_values(type_.item) <= MOST_SLOTS:
                self.values = all_values(type_.item)
            case _:
                raise Unsupported(f"a `{type_}` has too many values")
        self.headed = not self.bounds and (isinstance(type_, ty.MaybeType) or self._is("list", "set", "bag"))
        """Whether a flag, a length or a size stands before its parts."""
        self.width: int = bool(self.bounds) + self.headed + len(self.values) + sum(p.width for p in self.parts)
        if self.width > MOST_SLOTS:
            raise Unsupported(f"a `{type_}` has too many values")

    def _is(self, *kinds: str) -> bool:
        return isinstance(self.type, ty.CollectionType) and self.type.kind in kinds

    @cached_property
    def _ranges(self) -> list[tuple[int, int]]:
        return [(slot.low, slot.high) for slot in self.slots("")]

    @cached_property
    def _lifted(self) -> list[Shape]:
        return [lift(value, self.type) for value in self.listed]

    @cached_property
    def blank(self) -> list[int]:
        return [least for least, _ in self._ranges]

    def slots(self, name: str) -> Iterator[Slot]:
        type_ = self.type
        if self.bounds:
            yield Slot(name, *self.bounds, type_, "value", self.listed)
        elif isinstance(type_, ty.MaybeType):
            yield Slot(f"{name} != none", 0, 1, ty.BOOL, "flag")
            yield from self.parts[0].slots(name)
        elif isinstance(type_, ty.RecordType):
            for (field, _), part in zip(type_.fields, self.parts, strict=True):
                yield from part.slots(f"{name}.{field}")
        elif self._is("pile"):
            yield from self.parts[0].slots(f"shuffled({name})" if self.parts[1].parts else name)
            yield from self.parts[1].slots(f"under({name})")
        elif self._is("list"):
            yield Slot(f"size({name})", 0, len(self.parts), ty.INT, "length")
            for at, part in enumerate(self.parts, 1):
                yield from part.slots(f"{name}[{at}]")
        else:
            assert isinstance(type_, ty.CollectionType)
            most = len(self.values) if type_.kind == "set" else type_.limit or 0
            yield Slot(f"size({name})", 0, most if type_.limit is None else min(most, type_.limit), ty.INT, "size")
            for value in self.values:
                copies = 1 if type_.kind == "set" else most
                copies = copies if self._box is None else min(copies, self._box[value])
                if type_.kind == "set":
                    yield Slot(f"{show(value, type_.item)} in {name}", 0, copies, ty.BOOL, "copies")
                else:
                    yield Slot(f"copies({show(value, type_.item)}, {name})", 0, copies, ty.INT, "copies")

    def runs(self) -> Iterator[tuple[Form, slice]]:
        start = int(self.headed)
        for part in self.parts:
            yield part, slice(start, start := start + part.width)

    def encode(self, value: Value) -> list[int]:
        if value is NONE:
            return self.blank
        if self.bounds:
            return [self.listed.index(value) if self.listed else int(value)]
        if isinstance(self.type, ty.MaybeType):
            return [1, *self.parts[0].encode(value)]
        if self._is("set", "bag"):
            copies: Counter[Value] = Counter(value)
            return [len(value), *[copies.get(item, 0) for item in self.values]]
        numbers = [len(value)] * self.headed
        for part, own in zip(self.parts, value, strict=False):
            numbers += part.encode(own)
        return numbers + self.blank[len(numbers) :]

    def decode(self, numbers: Sequence[int]) -> Value:
        if isinstance(self.type, ty.MaybeType) and numbers[0] == self.blank[0]:
            return NONE
        if self.listed:
            return self.listed[numbers[0]]
        if self.bounds:
            return bool(numbers[0]) if ty.certain(self.type) == ty.BOOL else int(numbers[0])
        if self._is("set", "bag"):
            return tuple(item for item, copies in zip(self.values, numbers[1:], strict=True) for _ in range(copies))
        parts = tuple(part.decode(numbers[run]) for part, run in self.runs())
        if isinstance(self.type, ty.MaybeType):
            return parts[0]
        return parts[: numbers[0]] if self.headed else parts

    def read(self, terms: Terms, slots: Sequence[T]) -> Shape:
        type_ = self.type
        terms.budget.spend(1 + len(self.values) // 2)
        if self.listed:
            shape = choose(terms, slots[0], self._lifted)
            assert shape is not None
            return shape
        if self.bounds:
            least, most = self.bounds
            if isinstance(type_, ty.MaybeType):
                return Maybe(terms.less(least, slots[0]), terms.narrow(slots[0], least + 1, most))
            return slots[0]
        parts = tuple(part.read(terms, slots[run]) for part, run in self.runs())
        match type_:
            case ty.MaybeType():
                return Maybe(slots[0], parts[0])
            case ty.RecordType():
                return Record(parts)
            case ty.CollectionType(kind="list"):
                return Row(slots[0], parts)
            case ty.CollectionType(kind="pile"):
                assert isinstance(parts[0], Bag) and isinstance(parts[1], Row)
                return Pile(parts[0], parts[1])
        assert isinstance(type_, ty.CollectionType)
        return bag(dict(zip(self.values, slots[1:], strict=True)), type_.limit, slots[0])

    def write(self, terms: Terms, shape: Shape) -> list[T]:
        """The contents of the slots, for a shape that is known to be of this type."""
        numbers: list[T]
        terms.budget.spend(2 + self.width // 3)
        if self.listed:
            numbers = [_place_among_values(terms, shape, self.type)]
        elif isinstance(self.type, ty.MaybeType):
            maybe = optional(shape)
            if maybe.inner is None:
                return list(self.blank)
            numbers = [scalar(maybe.inner)] if self.bounds else [1, *self.parts[0].write(terms, maybe.inner)]
            numbers = self._unless_blank(terms, maybe.some, numbers)
        elif isinstance(shape, Bag):
            numbers = [size_of(terms, shape), *[shape.copies.get(value, 0) for value in self.values]]
        elif isinstance(shape, Row):
            numbers = [shape.length]
            for at, (part, item) in enumerate(zip(self.parts, shape.items, strict=False)):
                numbers += part._unless_blank(terms, terms.less(at, shape.length), part.write(terms, item))
            numbers += self.blank[len(numbers) :]
        elif isinstance(shape, Record | Pile):
            own = shape.fields if isinstance(shape, Record) else (shape.shuffled, shape.under)
            numbers = [number for part, each in zip(self.parts, own, strict=True) for number in part.write(terms, each)]
        else:
            numbers = [scalar(shape)]
        return [terms.narrow(number, *bounds) for number, bounds in zip(numbers, self._ranges, strict=True)]

    def _unless_blank(self, terms: Terms, used: T, numbers: list[T]) -> list[T]:
        return [terms.if_(used, number, blank) for number, blank in zip(numbers, self.blank, strict=True)]


def _place_among_values(terms: Terms, shape: Shape, type_: ty.Type) -> T:
    """In the order of `all_values`, for a type with no collection in it."""
    if isinstance(type_, ty.MaybeType):
        maybe = optional(shape)
        inner = -1 if maybe.inner is None else _place_among_values(terms, maybe.inner, type_.inner)
        return terms.if_(maybe.some, terms.add(inner, 1), 0)
    if isinstance(type_, ty.RecordType):
        assert isinstance(shape, Record)
        place: T = 0
        for field, (_, own) in zip(shape.fields, type_.fields, strict=True):
            place = terms.linear(((count_values(own), place), (1, _place_among_values(terms, field, own))))
        return place
    assert isinstance(type_, ty.BoolType | ty.IntType | ty.NamesType)
    return terms.subtract(scalar(shape), _bounds(type_)[0])


def _bounds(type_: ty.BoolType | ty.IntType | ty.NamesType) -> tuple[int, int]:
    if isinstance(type_, ty.BoolType):
        return 0, 1
    bounds = (0, count_values(type_) - 1) if isinstance(type_, ty.NamesType) else type_.bounds
    if bounds is None or bounds[0] > bounds[1]:
        raise Unsupported(f"`{type_}` has no values to store")
    return bounds


@dataclass(frozen=True, eq=False)
class Place:
    """A run of slots that holds one value."""

    name: str
    form: Form
    first: int

    @property
    def slots(self) -> range:
        return range(self.first, self.first + self.form.width)

    def of(self, state: Sequence[T]) -> Sequence[T]:
        return state[self.first : self.first + self.form.width]

    def value(self, numbers: Sequence[int]) -> Value:
        return self.form.decode(numbers[self.first : self.first + self.form.width])
