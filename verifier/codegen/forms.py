"""How a value of a bounded type lies in a run of bits. Unused bits are 0, so equal values have equal bits.

Nothing of up to 64 bits crosses from one machine word into the next, and anything wider begins at a word.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, assert_never

from verifier.codegen.numbering import Domain, domain_of, known_domain, number_of, value_of
from verifier.kernel import LARGEST, Unsupported
from verifier.kernel.piles import room_under
from verifier.model import types as ty
from verifier.model.bounds import most_items, numbers
from verifier.model.values import NONE, Value

WORD = 64
_MOST_COUNTED = 100_000
"""A set or bag of a type with more values is kept as a sorted list."""


@dataclass(frozen=True)
class Number:
    """The rank of a value that is a number in C."""

    type: ty.Type
    domain: Domain
    width: int


@dataclass(frozen=True)
class Array:
    item: Form
    count: int
    stride: int
    width: int


class Part(NamedTuple):
    offset: int
    form: Form


@dataclass(frozen=True)
class Group:
    """Several parts. They are, for each `role`:

    record     its fields
    optional   a flag, and the value if there is one
    pile       the shuffled cards, and the list of those put under
    counts     the size (for a bag), and an array with the copies of each value of the item's type
    row        the length, and an array with room for every item
    """

    type: ty.Type
    role: Literal["record", "optional", "pile", "counts", "row"]
    parts: tuple[Part, ...]
    width: int

    @property
    def array(self) -> Array:
        assert isinstance(self.parts[1].form, Array)
        return self.parts[1].form


Form = Number | Array | Group


def words_for(width: int) -> int:
    return -(-width // WORD)


def number(type_: ty.Type) -> Number:
    domain = known_domain(type_)
    if domain.low < -LARGEST or domain.high > LARGEST:
        raise Unsupported(f"its numbers can grow too large, in `{type_}`")
    return Number(type_, domain, domain.bits)


def array(item: Form, count: int) -> Array:
    if item.width * count <= WORD:
        stride = item.width
    else:
        stride = 1 << (item.width - 1).bit_length() if item.width <= WORD else WORD * words_for(item.width)
    return Array(item, count, stride, stride * count)


def arrange(widths: Sequence[int]) -> tuple[list[int], int]:
    """An offset for each of these, and the width of all. The widest go first, each into the first word with room."""
    used: list[int] = []
    offsets = [0] * len(widths)
    with_room: list[int] = []
    for at in sorted((at for at, width in enumerate(widths) if width), key=lambda at: -widths[at]):
        width = widths[at]
        word = next((word for word in with_room if used[word] + width <= WORD), len(used))
        if word == len(used):
            offsets[at] = word * WORD
            used += [WORD] * (words_for(width) - 1) + [(width - 1) % WORD + 1]
            with_room = [*(word for word in with_room[-WORD:] if used[word] < WORD), len(used) - 1]
        else:
            offsets[at] = word * WORD + used[word]
            used[word] += width
    return offsets, WORD * (len(used) - 1) + used[-1] if used else 0


def group(type_: ty.Type, role: Literal["record", "optional", "pile", "counts", "row"], *forms: Form) -> Group:
    offsets, width = arrange([form.width for form in forms])
    return Group(type_, role, tuple(map(Part, offsets, forms)), width)


def record(types: Sequence[ty.Type], forms: Sequence[Form]) -> Group:
    """For several values that belong together, such as the arguments of a step."""
    return group(ty.RecordType("", tuple(("", type_) for type_ in types)), "record", *forms)


def form_of(type_: ty.Type, put_under: Sequence[ty.Type], narrow: bool = False) -> Form:
    """`put_under` are the types of card that may lie under a pile. If `narrow`, few bits count for more than speed."""

    def inner(part: ty.Type) -> Form:
        return form_of(part, put_under, narrow)

    if domain_of(type_):
        return number(type_)
    match type_:
        case ty.MaybeType():
            return group(type_, "optional", number(ty.BOOL), inner(type_.inner))
        case ty.RecordType():
            return group(type_, "record", *(inner(field) for _, field in type_.fields))
        case ty.CollectionType(kind="pile"):
            under = ty.CollectionType("list", type_.item, room_under(type_, put_under))
            return group(type_, "pile", inner(ty.CollectionType("bag", type_.item, type_.limit)), inner(under))
    assert isinstance(type_, ty.CollectionType)
    most, domain = most_items(type_), domain_of(type_.item)
    row = group(type_, "row", number(numbers(0, most)), array(inner(type_.item), most))
    if type_.kind == "list" or not domain or domain.count > _MOST_COUNTED:
        return row
    size, copies = numbers(0, 0 if type_.kind == "set" else most), numbers(0, 1 if type_.kind == "set" else most or 1)
    counts = group(type_, "counts", number(size), array(number(copies), domain.count))
    is_sparse = counts.width > max(8 * row.width, 8 * WORD)
    return row if is_sparse or (narrow and row.width < counts.width) else counts


def encode(value: Value, form: Form) -> int:
    parts: Sequence[Value]
    match form:
        case Number():
            return form.domain.rank(number_of(value, form.type))
        case Array():
            return sum(encode(item, form.item) << at * form.stride for at, item in enumerate(value))
        case Group(role="optional"):
            parts = () if value is NONE else (True, value)
        case Group(role="row"):
            parts = (len(value), value)
        case Group(role="counts", type=ty.CollectionType(item=item, kind=kind)):
            domain, (size, copies) = known_domain(item), form.parts
            ranks = Counter(domain.rank(number_of(each, item)) for each in value)
            counts = sum(count << rank * form.array.stride for rank, count in ranks.items())
            return (0 if kind == "set" else len(value) << size.offset) + (counts << copies.offset)
        case _:
            parts = value
    return sum(encode(own, part.form) << part.offset for own, part in zip(parts, form.parts, strict=False))


def decode(bits: int, form: Form) -> Value:
    """The bits above the form's own are ignored."""
    bits &= (1 << form.width) - 1
    match form:
        case Number():
            return value_of(form.domain.number(bits), form.type)
        case Array():
            return tuple(decode(bits >> at * form.stride, form.item) for at in range(form.count))
        case Group():
            parts = [decode(bits >> part.offset, part.form) for part in form.parts]
        case _:
            assert_never(form)
    match form:
        case Group(role="optional"):
            return parts[1] if parts[0] else NONE
        case Group(role="row"):
            return parts[1][: parts[0]]
        case Group(role="counts", type=ty.CollectionType(item=item)):
            domain = known_domain(item)
            present = ((value_of(domain.number(rank), item), copies) for rank, copies in enumerate(parts[1]) if copies)
            return tuple(value for value, copies in present for _ in range(copies))
    return tuple(parts)


def numbers_in(form: Form, offset: int = 0) -> Iterator[Part]:
    """Every number in a form."""
    match form:
        case Number():
            yield Part(offset, form)
        case Array():
            for at in range(form.count):
                yield from numbers_in(form.item, offset + at * form.stride)
        case Group():
            for part in form.parts:
                yield from numbers_in(part.form, offset + part.offset)
