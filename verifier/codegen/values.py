"""The shapes in which generated code holds a value, and the C that turns one into another.

Any value can be a `Scalar`: a number, or the handle of a tuple on the heap. The other shapes are quicker for some
collections, or spare making them at all. Between functions, a set of a small type is `Bits`, and all else a `Scalar`.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import assert_never

from verifier.codegen import places
from verifier.codegen.forms import WORD, Array, Form, Group, Number, words_for
from verifier.codegen.numbering import Domain, domain_of, known_domain, number_of
from verifier.codegen.places import Address, ones
from verifier.codegen.source import Function, bit_pattern, literal
from verifier.model import types as ty
from verifier.model.bounds import item_of, most_items
from verifier.model.values import NONE, Value

MOST_BITS = 512


@dataclass(frozen=True)
class Known:
    """A constant."""

    type: ty.Type
    value: Value


@dataclass(frozen=True)
class Scalar:
    """`c` is a variable or a literal. If it was made from a `rank` in some domain, that is kept for later use."""

    type: ty.Type
    c: str
    rank: tuple[str, Domain] | None = None


@dataclass(frozen=True)
class Bits:
    """A collection without repeats, lowest first. `c` is an array of words, with a bit for each rank in the domain."""

    type: ty.Type
    c: str
    domain: Domain

    @property
    def words(self) -> list[str]:
        return [f"{self.c}[{at}]" for at in range(words_in(self.domain))]


@dataclass(frozen=True)
class Range:
    type: ty.Type
    low: str
    high: str


@dataclass(frozen=True)
class Single:
    """A collection of one item."""

    type: ty.Type
    item: Held


@dataclass(frozen=True)
class Stored:
    """A collection where it lies in the state. It is good only until the next write."""

    type: ty.Type
    address: Address
    form: Group

    @property
    def head(self) -> tuple[Address, int]:
        """Where its size lies, and in how many bits."""
        return self.address + self.form.parts[0].offset, self.form.parts[0].form.width

    @property
    def items(self) -> Address:
        return self.address + self.form.parts[1].offset

    @property
    def is_counted_set(self) -> bool:
        return self.form.role == "counts" and kind_of(self.form.type) == "set"


@dataclass(frozen=True)
class Pile:
    type: ty.Type
    shuffled: Held
    under: Held


Held = Known | Scalar | Bits | Range | Single | Stored | Pile


def kind_of(type_: ty.Type) -> ty.Kind | None:
    whole = ty.certain(type_)
    return whole.kind if isinstance(whole, ty.CollectionType) else None


def as_kind(type_: ty.Type, kind: ty.Kind) -> ty.CollectionType:
    return ty.CollectionType(kind, item_of(type_), most_items(type_))


def words_in(domain: Domain) -> int:
    return max(words_for(domain.count), 1)


def small_domain(type_: ty.Type) -> Domain | None:
    """That of a type whose values can be the bits of a few words."""
    domain = domain_of(type_)
    return domain if domain and domain.count <= MOST_BITS else None


def bit_domain(type_: ty.Type) -> Domain | None:
    """For a type whose values are `Bits` between functions, the domain of its items."""
    return small_domain(type_.item) if isinstance(type_, ty.CollectionType) and type_.kind == "set" else None


def split(bits: int, domain: Domain) -> list[int]:
    return [bits >> WORD * at & ones(WORD) for at in range(words_in(domain))]


def bits_of(values: Sequence[Value], item: ty.Type, domain: Domain) -> list[int]:
    numbers = {number_of(value, item) for value in values}
    return split(sum(1 << domain.rank(number) for number in numbers if number in domain), domain)


class Values:
    def __init__(self, code: Function) -> None:
        self.code = code

    # ---- Numbers

    def number(self, type_: ty.Type, expression: str) -> Scalar:
        return Scalar(type_, self.code.let(expression))

    def rank(self, value: Held, domain: Domain) -> str:
        """Of a value that is known to be in the domain."""
        if isinstance(value, Known):
            number = number_of(value.value, value.type)
            return str(domain.rank(number) if number in domain else 0)
        if isinstance(value, Scalar) and value.rank and value.rank[1] == domain:
            return value.rank[0]
        c, shift = self.scalar(value), domain.optional - domain.low
        plain = f"({c} + {literal(shift)})" if shift else c
        return f"({c} == NONE ? 0 : {plain})" if domain.optional and isinstance(value.type, ty.MaybeType) else plain

    def from_rank(self, rank: str, type_: ty.Type, domain: Domain) -> Scalar:
        plain = f"(int64_t){rank} + {literal(domain.low - domain.optional)}"
        return Scalar(type_, self.code.let(f"{rank} ? {plain} : NONE" if domain.optional else plain), (rank, domain))

    def is_in(self, value: Held, domain: Domain) -> str:
        """A condition."""
        if isinstance(value, Known):
            return str(int(number_of(value.value, value.type) in domain))
        own, c = known_domain(value.type), self.scalar(value)
        if domain.low <= own.low and own.high <= domain.high:
            return f"({c} != NONE)" if own.optional and not domain.optional else "1"
        inside = f"({c} >= {literal(domain.low)} & {c} <= {literal(domain.high)})"
        return f"({c} == NONE | {inside})" if own.optional and domain.optional else inside

    # ---- From one shape to another

    def scalar(self, value: Held) -> str:
        match value:
            case Scalar():
                return value.c
            case Known():
                return literal(self.code.source.constant(value.value, value.type))
            case Pile():
                return self.tuple_of([value.shuffled, value.under])
        with self.building("list") as made:
            self.push_all(value)
        return made

    def tuple_of(self, parts: Sequence[Held], kind: ty.Kind = "list") -> str:
        scalars = [self.scalar(part) for part in parts]
        with self.building(kind) as made:
            for c in scalars:
                self.code.line(f"push(h, {c});")
        return made

    @contextlib.contextmanager
    def building(self, kind: ty.Kind) -> Iterator[str]:
        """Makes a tuple of all that is pushed inside. Gives the variable that holds it afterwards."""
        made = self.code.let("h->pending.count")
        self.code.allocate()
        yield made
        self.code.line(f"{made} = finish(h, {made}, {kind.upper()});")

    def push_all(self, whole: Held) -> None:
        self.each_copy(whole, lambda item: self.code.line(f"push(h, {self.scalar(item)});"))

    def part(self, whole: Held, at: object, type_: ty.Type) -> Scalar:
        """Of a tuple, counted from 0."""
        self.code.costly = True
        return self.number(type_, f"item_at(h, {self.scalar(whole)}, {at})")

    def pile(self, value: Held) -> Pile:
        if isinstance(value, Pile):
            return value
        types = as_kind(value.type, "bag"), as_kind(value.type, "list")
        if isinstance(value, Known) and value.value is not NONE:
            return Pile(value.type, *map(Known, types, value.value))
        return Pile(value.type, *(self.part(value, at, type_) for at, type_ in enumerate(types)))

    def no_bits(self, type_: ty.Type, domain: Domain) -> Bits:
        return Bits(type_, self.code.words(["0"] * words_in(domain)), domain)

    def bit(self, bits: Bits, item: Held) -> tuple[str, str]:
        """The word in which an item's bit lies, and a word with only that bit."""
        rank = self.rank(item, bits.domain)
        if words_in(bits.domain) == 1:
            return f"{bits.c}[0]", f"((Word)1 << {rank})"
        return f"{bits.c}[(Word){rank} / 64]", f"((Word)1 << (Word){rank} % 64)"

    def bits(self, whole: Held, type_: ty.Type) -> Bits:
        """The different items of a collection, as a set of a type that is known to hold them."""
        domain, code = known_domain(item_of(type_)), self.code
        match whole:
            case Bits() if whole.domain == domain:
                return replace(whole, type=type_)
            case Known() if whole.value is not NONE:
                return Bits(type_, code.source.words(bits_of(whole.value, item_of(whole.type), domain)), domain)
            case Stored(form=Group(role="counts", array=array)) if known_domain(item_of(whole.form.type)) == domain:
                widths = [min(WORD, domain.count - first) for first in range(0, domain.count, WORD)]
                if array.stride == 1:
                    words = [(whole.items + at * WORD).read(width) for at, width in enumerate(widths)]
                else:
                    absent = places.equal_items(code, whole.items, array.stride, array.count, "0")
                    words = [
                        f"({word}) ^ {bit_pattern(ones(width))}" for word, width in zip(absent, widths, strict=True)
                    ]
                return Bits(type_, code.words(words or ["0"]), domain)
        made = self.no_bits(type_, domain)
        self.each(whole, lambda item, _: code.line("{} |= {};".format(*self.bit(made, item))))
        return made

    def passed(self, value: Held, type_: ty.Type) -> Bits | Scalar:
        """In the shape that a value of this type has between functions. Writes to the state do not change it."""
        return self.bits(value, type_) if bit_domain(type_) else Scalar(type_, self.scalar(value))

    def kept(self, value: Held) -> Held:
        """In a shape that writes to the state do not change."""
        match value:
            case Stored() if value.is_counted_set and small_domain(item_of(value.form.type)):
                return replace(self.bits(value, value.form.type), type=value.type)
            case Stored():
                return Scalar(value.type, self.scalar(value))
            case Single():
                return replace(value, item=self.kept(value.item))
            case Pile():
                return Pile(value.type, self.kept(value.shuffled), self.kept(value.under))
        return value

    def variable(self, type_: ty.Type) -> Bits | Scalar:
        domain = bit_domain(type_)
        return self.no_bits(type_, domain) if domain else self.number(type_, "0")

    def assign(self, variable: Bits | Scalar, value: Held) -> None:
        for ours, theirs in zip(c_parts(variable), c_parts(self.passed(value, variable.type)), strict=True):
            self.code.line(f"{ours} = {theirs};")

    # ---- Looking at a collection

    def size(self, whole: Held) -> str:
        match whole:
            case Known():
                return "0" if whole.value is NONE else str(len(whole.value))
            case Scalar():
                self.code.costly = True
                return f"length(h, {whole.c})"
            case Bits():
                return f"(int64_t)({' + '.join(f'count_bits({word})' for word in whole.words)})"
            case Range():
                return f"({whole.high} < {whole.low} ? 0 : {whole.high} - {whole.low} + 1)"
            case Single():
                return "1"
            case Stored() if whole.is_counted_set:
                count = whole.form.array.count
                words = [(whole.items + first).read(min(WORD, count - first)) for first in range(0, count, WORD)]
                return f"(int64_t)({' + '.join(f'count_bits({word})' for word in words) or 0})"
            case Stored():
                address, width = whole.head
                return f"(int64_t){address.read(width)}"
            case Pile():
                return f"({self.size(whole.shuffled)} + {self.size(whole.under)})"
        assert_never(whole)

    def each(self, whole: Held, body: Callable[[Held, str], object]) -> None:
        """A loop over a set, bag or list, in order. `body` gets an item, and how many copies of it come in a row."""
        code, item = self.code, item_of(whole.type)
        if not most_items(whole.type) or (isinstance(whole, Known) and whole.value is NONE):
            return
        match whole:
            case Single():
                with code.block():
                    body(whole.item, "1")
            case Range():
                with code.count_to(f"{whole.high} + 1", whole.low) as number:
                    body(Scalar(item, number), "1")
            case Bits():
                self._each_rank(whole, lambda rank: body(self.from_rank(rank, item, whole.domain), "1"))
            case Known():
                numbers = [code.source.constant(value, item) for value in whole.value]
                in_a_row = all(number == numbers[0] + at for at, number in enumerate(numbers))
                with code.count_to(len(numbers)) as at:
                    entry = f"{at} + {literal(min(numbers, default=0))}" if in_a_row else None
                    body(self.number(item, entry or f"{code.source.table(numbers)}[{at}]"), "1")
            case Stored(form=Group(role="counts")):
                self._each_counted(whole, body)
            case _:
                with code.count_to(code.let(self.size(whole))) as at:
                    body(self.item(whole, at), "1")

    def each_copy(self, whole: Held, body: Callable[[Held], object]) -> None:
        def repeated(item: Held, copies: str) -> None:
            with contextlib.nullcontext() if copies == "1" else self.code.count_to(copies):
                body(item)

        self.each(whole, repeated)

    def _each_rank(self, bits: Bits, body: Callable[[str], object]) -> None:
        code, rest, several = self.code, self.code.source.name("rest"), words_in(bits.domain) > 1
        with (
            code.count_to(words_in(bits.domain)) if several else contextlib.nullcontext("0") as word,
            code.loop(f"for (Word {rest} = {bits.c}[{word}]; {rest}; {rest} &= {rest} - 1)"),
        ):
            body(code.let(f"{word} * 64 + lowest_bit({rest})"))

    def _each_counted(self, whole: Stored, body: Callable[[Held, str], object]) -> None:
        code, array, domain = self.code, whole.form.array, known_domain(item_of(whole.form.type))

        def visit(rank: str) -> None:
            copies = code.let(whole.items.item(array, rank).read(array.item.width))
            with code.when("1" if domain.count <= MOST_BITS else copies):
                body(self.from_rank(rank, item_of(whole.type), domain), "1" if array.stride == 1 else copies)

        if domain.count <= MOST_BITS:
            self._each_rank(self.bits(whole, as_kind(whole.form.type, "set")), visit)
        else:
            with code.count_to(domain.count) as rank:
                visit(rank)

    def item(self, whole: Held, at: str) -> Held:
        """Of a list, counted from 0."""
        if isinstance(whole, Stored) and whole.form.role == "row":
            return self.load(whole.items.item(whole.form.array, at), whole.form.array.item)
        return self.part(whole, at, item_of(whole.type))

    # ---- The state

    def load(self, address: Address, form: Form) -> Held:
        code = self.code
        assert not isinstance(form, Array)
        if isinstance(form, Number):
            return self.from_rank(code.let(address.read(form.width), "Word"), form.type, form.domain)
        if form.role in ("counts", "row"):
            return Stored(form.type, address, form) if most_items(form.type) else Known(form.type, ())
        if form.role == "optional":
            (flag, _), (offset, inner), made = *form.parts, code.let("NONE")
            with code.when((address + flag).read(1)):
                code.line(f"{made} = {self.scalar(self.load(address + offset, inner))};")
            return Scalar(form.type, made)
        parts = [self.load(address + offset, part) for offset, part in form.parts]
        return Pile(form.type, *parts) if form.role == "pile" else Scalar(form.type, self.tuple_of(parts))

    def store(self, address: Address, form: Form, value: Held) -> None:
        """Writes a value that is known to be of the form's type, and does not lie in the state."""
        if isinstance(form, Number):
            places.write(self.code, address, form.width, self.rank(value, form.domain))
        else:
            places.copy(self.code, address, None, form.width)
            self.fill(address, form, value)

    def fill(self, address: Address, form: Form, value: Held) -> None:
        """The same, where all bits are 0."""
        code = self.code
        assert not isinstance(form, Array)
        if not form.width:
            return
        if isinstance(form, Number):
            places.add(code, address, self.rank(value, form.domain))
        elif form.role == "optional":
            (flag, _), (offset, inner), c = *form.parts, self.scalar(value)
            with code.when(f"{c} != NONE"):
                places.add(code, address + flag, "1")
                self.fill(address + offset, inner, Scalar(ty.certain(form.type), c))
        elif form.role == "pile":
            pile = self.pile(value)
            for (offset, part), own in zip(form.parts, (pile.shuffled, pile.under), strict=True):
                self.fill(address + offset, part, own)
        elif form.role == "record":
            for at, (offset, part) in enumerate(form.parts):
                assert not isinstance(part, Array)
                self.fill(address + offset, part, self.part(value, at, part.type))
        else:
            self.append(Stored(form.type, address, form), value)

    def append(self, whole: Stored, more: Held) -> None:
        """Adds to a stored collection that is known to have room. To a row, it adds at the end."""
        code, array, (size, size_width) = self.code, whole.form.array, whole.head
        domain = domain_of(item_of(whole.form.type))

        def add_counted(item: Held, copies: str) -> None:
            assert domain
            address = whole.items.item(array, self.rank(item, domain))
            if whole.is_counted_set:
                places.write(code, address, 1, "1")
            else:
                places.add(code, address, copies)
                places.add(code, size, copies)

        def add_to_row(item: Held) -> None:
            self.fill(whole.items.item(array, code.let(size.read(size_width))), array.item, item)
            places.add(code, size, "1")

        if whole.form.role == "row":
            self.each_copy(more, add_to_row)
        elif whole.is_counted_set and isinstance(more, Bits | Known) and bit_domain(whole.form.type):
            for at, word in enumerate(self.bits(more, whole.form.type).words):
                target, shift = (whole.items + at * WORD).word_and_shift()
                code.line(f"{target} |= {word} << {shift};")
        else:
            self.each(more, add_counted)


def c_parts(value: Bits | Scalar) -> list[str]:
    return value.words if isinstance(value, Bits) else [value.c]
