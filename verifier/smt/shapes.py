"""Values of any type, made of terms.

A number, a name or a truth is one term. A value that cannot be `none` may stand where one that can
is expected, so whatever takes two shapes first brings them to one form.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from verifier.kernel import Unsupported
from verifier.model import types as ty
from verifier.model.values import NONE, Value
from verifier.smt.maker import Terms
from verifier.smt.terms import Op, T, Term, constants_of, high, low, slots_in, table_of

MOST_CASES = 20_000


@dataclass(frozen=True, eq=False)
class Maybe:
    """`inner` means nothing unless `some` holds, and is missing if it never does."""

    some: T
    inner: Shape | None


@dataclass(frozen=True, eq=False)
class Record:
    fields: tuple[Shape, ...]


@dataclass(frozen=True, eq=False)
class Bag:
    """A set or a bag: the copies of each value that it might hold, by value. It holds at `most` so many in all."""

    copies: dict[Value, T]
    most: int
    size: T | None = None
    """The sum of the copies, where it is known without adding them up. So most claims need not look at each card."""


@dataclass(frozen=True, eq=False)
class Row:
    """A list. The items past its length mean nothing."""

    length: T
    items: tuple[Shape, ...]


class SortedBag(Row):
    """The items of a bag as a list. Sorting is costly to write out, so it waits until the order is asked for."""

    source: Bag
    _sort: Callable[[], tuple[Shape, ...]]

    def __init__(self, source: Bag, length: T, sort: Callable[[], tuple[Shape, ...]]) -> None:
        vars(self).update(source=source, length=length, _sort=sort)

    @cached_property
    def items(self) -> tuple[Shape, ...]:
        return self._sort()


@dataclass(frozen=True, eq=False)
class Pile:
    shuffled: Bag
    under: Row


Shape = Term | int | Maybe | Record | Bag | Row | Pile


def scalar(shape: Shape) -> T:
    assert isinstance(shape, Term | int), shape
    return shape


def optional(shape: Shape) -> Maybe:
    return shape if isinstance(shape, Maybe) else Maybe(1, shape)


def bag(copies: dict[Value, T], most: int | None = None, size: T | None = None) -> Bag:
    kept = {value: copies[value] for value in sorted(value for value, count in copies.items() if count != 0)}
    room = sum(map(high, kept.values()))
    return Bag(kept, room if most is None else min(most, room), size)


def size_of(terms: Terms, whole: Bag) -> T:
    return terms.sum(whole.copies.values()) if whole.size is None else whole.size


def has_short_size(whole: Bag) -> bool:
    """Whether its size is far shorter to say than its items, as that of a state is."""
    return isinstance(whole.size, Term) and 2 * len(slots_in([whole.size])) < len(slots_in(whole.copies.values()))


def is_empty(terms: Terms, whole: Bag) -> T:
    """Where the size is only the sum of the copies, it is easier for Z3 that each of those is 0."""
    size = size_of(terms, whole)
    if isinstance(size, Term) and size.op is Op.SUM and not has_short_size(whole):
        return terms.all(terms.equal(copies, 0) for copies in whole.copies.values())
    return terms.equal(size, 0)


def lift(value: Value, type_: ty.Type) -> Shape:
    """The shape of a constant."""
    if value is NONE:
        return Maybe(0, None)
    match type_:
        case ty.MaybeType():
            return lift(value, type_.inner)
        case ty.RecordType():
            return Record(tuple(lift(part, field) for part, (_, field) in zip(value, type_.fields, strict=True)))
        case ty.CollectionType(kind="list"):
            return Row(len(value), tuple(lift(item, type_.item) for item in value))
        case ty.CollectionType(kind="pile"):
            return Pile(_counted(value[0]), Row(len(value[1]), tuple(lift(item, type_.item) for item in value[1])))
        case ty.CollectionType():
            return _counted(value)
    return int(value)


def _counted(items: Sequence[Value]) -> Bag:
    return Bag({item: len(list(same)) for item, same in itertools.groupby(items)}, len(items), len(items))


def identity(shape: Shape | None) -> Hashable:
    """Equal for two shapes if they are made of the same terms."""
    match shape:
        case Maybe():
            return ("maybe", shape.some, identity(shape.inner))
        case Record():
            return ("record", *map(identity, shape.fields))
        case Bag():
            return ("bag", shape.most, shape.size, *shape.copies.items())
        case Row():
            return ("row", shape.length, *map(identity, shape.items))
        case Pile():
            return ("pile", identity(shape.shuffled), identity(shape.under))
    return shape


def terms_in(shape: Shape | None) -> Iterator[T]:
    match shape:
        case int() | Term():
            yield shape
        case Maybe():
            yield from (shape.some, *terms_in(shape.inner))
        case Record():
            yield from (term for field in shape.fields for term in terms_in(field))
        case Bag():
            yield from (*shape.copies.values(), shape.size or 0)
        case Row():
            yield from (shape.length, *(term for item in shape.items for term in terms_in(item)))
        case Pile():
            yield from (*terms_in(shape.shuffled), *terms_in(shape.under))


def equal(terms: Terms, a: Shape, b: Shape) -> T:
    match a, b:
        case (Maybe(), _) | (_, Maybe()):
            a, b = optional(a), optional(b)
            alike = 0 if a.inner is None or b.inner is None else equal(terms, a.inner, b.inner)
            return terms.if_(a.some, terms.and_(b.some, alike), terms.not_(b.some))
        case Record(), Record():
            return terms.all(equal(terms, x, y) for x, y in zip(a.fields, b.fields, strict=True))
        case (Bag(copies=ours), Bag(copies=theirs)) if not (ours and theirs):
            return is_empty(terms, a if ours else b)
        case Bag(), Bag():
            return terms.all(terms.equal(a.copies.get(v, 0), b.copies.get(v, 0)) for v in a.copies | b.copies)
        case Row(), Row():
            pairs = enumerate(zip(a.items, b.items, strict=False))
            alike = terms.all(terms.or_(terms.at_most(a.length, at), equal(terms, x, y)) for at, (x, y) in pairs)
            return terms.and_(terms.equal(a.length, b.length), alike)
        case Pile(), Pile():
            return terms.and_(equal(terms, a.shuffled, b.shuffled), equal(terms, a.under, b.under))
    return terms.equal(scalar(a), scalar(b))


def choose(terms: Terms, index: T, options: Sequence[Shape | None]) -> Shape | None:
    """The option at an index from 0. One that is missing is never asked for."""
    if isinstance(index, int):
        return options[min(max(index, 0), len(options) - 1)] if options else None
    present = [option for option in options if option is not None]
    if len(present) < 2:
        return present[0] if present else None
    terms.budget.spend(2)
    filled = [present[0] if option is None else option for option in options]
    if any(isinstance(option, Maybe) for option in present):
        maybes = [optional(option) for option in filled]
        return Maybe(terms.select(index, [m.some for m in maybes]), choose(terms, index, [m.inner for m in maybes]))
    match present[0]:
        case Record():
            columns = zip(*(option.fields for option in filled if isinstance(option, Record)), strict=True)
            return Record(tuple(_chosen(terms, index, column) for column in columns))
        case Bag():
            return _choose_bag(terms, index, [option for option in filled if isinstance(option, Bag)])
        case Row():
            return _choose_row(terms, index, [option for option in filled if isinstance(option, Row)])
        case Pile():
            piles = [option for option in filled if isinstance(option, Pile)]
            shuffled = _choose_bag(terms, index, [pile.shuffled for pile in piles])
            return Pile(shuffled, _choose_row(terms, index, [pile.under for pile in piles]))
    return terms.select(index, [scalar(option) for option in filled])


def _chosen(terms: Terms, index: T, options: Sequence[Shape | None]) -> Shape:
    shape = choose(terms, index, options)
    assert shape is not None
    return shape


def _choose_bag(terms: Terms, index: T, bags: list[Bag]) -> Bag:
    values = {value: None for each in bags for value in each.copies}
    if len(values) * len(bags) > 50 * MOST_CASES:
        raise Unsupported("one of its collections can hold too many different things")
    terms.budget.spend(len(values) * len(bags) // 8)
    copies = {value: terms.select(index, [each.copies.get(value, 0) for each in bags]) for value in values}
    sizes = [each.size for each in bags if each.size is not None]
    return bag(copies, max(each.most for each in bags), terms.select(index, sizes) if len(sizes) == len(bags) else None)


def _choose_row(terms: Terms, index: T, rows: list[Row]) -> Row:
    columns = itertools.zip_longest(*(row.items for row in rows))
    return Row(terms.select(index, [row.length for row in rows]), tuple(_chosen(terms, index, c) for c in columns))


def either(terms: Terms, condition: T, then: Shape, otherwise: Shape) -> Shape:
    return _chosen(terms, condition, (otherwise, then))


def _few(count: int, most: int) -> None:
    if count > most:
        raise Unsupported("one of its values can be too many different things")


def cases(terms: Terms, shape: Shape, most: int = MOST_CASES) -> dict[Value, T]:
    """Each value that a shape might have, with the condition under which it has."""
    found: dict[Value, T]
    terms.budget.spend(2)
    match shape:
        case int():
            return {shape: 1}
        case Term():
            table = table_of(shape)
            known = table[1] if table else constants_of(shape)
            _few(0 if known else shape.high - shape.low, most)
            found = {v: terms.equal(shape, v) for v in known or range(shape.low, shape.high + 1)}
        case Maybe():
            inner = {} if shape.inner is None else cases(terms, shape.inner, most)
            found = {NONE: terms.not_(shape.some)} | {v: terms.and_(shape.some, c) for v, c in inner.items()}
        case Record():
            found = _joint(terms, shape.fields, most)
        case Pile():
            found = _joint(terms, (shape.shuffled, shape.under), most)
        case Row():
            found = {}
            for length, is_so in cases(terms, shape.length, most).items():
                found |= {v: terms.and_(is_so, c) for v, c in _joint(terms, shape.items[:length], most).items()}
        case Bag():
            found = {(): 1}
            for value, copies in shape.copies.items():
                counts = cases(terms, copies, most)
                _few(len(found) * len(counts), 2 * most)
                found = {
                    (*items, *[value] * count): terms.and_(so_far, is_so)
                    for items, so_far in found.items()
                    for count, is_so in counts.items()
                    if len(items) + count <= shape.most
                }
    _few(len(found), most)
    return {value: condition for value, condition in found.items() if condition != 0}


def _joint(terms: Terms, parts: Sequence[Shape], most: int) -> dict[Value, T]:
    found: dict[Value, T] = {(): 1}
    for part in parts:
        own = cases(terms, part, most)
        _few(len(found) * len(own), most)
        found = {(*values, v): terms.and_(so_far, c) for values, so_far in found.items() for v, c in own.items()}
    return found


def _renumbered(terms: Terms, choice: T, constants: Sequence[int]) -> T:
    """A choice among constants, with the position of each in its place."""
    if isinstance(choice, int):
        return constants.index(choice)
    if table := table_of(choice):
        return terms.table(table[0], [constants.index(entry) for entry in table[1]])
    if (choice.low, choice.high) == (0, 1):
        return terms.if_(choice, constants.index(1), constants.index(0))
    return terms.remake(choice, [choice.args[0], *(_renumbered(terms, each, constants) for each in choice.args[1:])])


def numbered(terms: Terms, shape: Shape, most: int = MOST_CASES) -> tuple[T, list[Value]]:
    """The values that a shape might have, and the index of the one that it has."""
    match shape:
        case int() | Term():
            if table := table_of(shape):
                return terms.subtract(table[0], table[0].low), list(table[1])
            if (known := constants_of(shape)) and len(known) <= high(shape) - low(shape):
                return _renumbered(terms, shape, known), list(known)
            _few(high(shape) - low(shape), most)
            return terms.subtract(shape, low(shape)), list(range(low(shape), high(shape) + 1))
        case Maybe(inner=Term() as inner) if constants_of(inner) and not table_of(inner):
            own, options = numbered(terms, inner, most)
            return terms.if_(shape.some, own, len(options)), [*options, NONE]
        case Record():
            index: T = 0
            values: list[Value] = [()]
            for field in shape.fields:
                own, options = numbered(terms, field, most)
                _few(len(values) * len(options), most)
                index = terms.linear(((len(options), index), (1, own)))
                values = [(*earlier, option) for earlier in values for option in options]
            terms.budget.spend(len(values) // 4)
            return index, values
    found = cases(terms, shape, most)
    index = terms.linear(enumerate(found.values()))
    return terms.narrow(index, 0, max(len(found) - 1, 0)), list(found)
