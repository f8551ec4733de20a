"""The types of the language, and how they relate."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

Kind = Literal["set", "bag", "list", "pile"]


@dataclass(frozen=True)
class BoolType:
    def __str__(self) -> str:
        return "bool"


@dataclass(frozen=True)
class TextType:
    """A text column of a table. It can be shown, and nothing else."""

    def __str__(self) -> str:
        return "text"


@dataclass(frozen=True)
class NoType:
    """The type of the items of `{}`, and the `T` of `none` as a `T?`. It mixes with every other type."""

    def __str__(self) -> str:
        return "nothing"


@dataclass(frozen=True)
class IntType:
    """A range, or any whole number if there are no `bounds`. If `open`, they only limit what is checked."""

    bounds: tuple[int, int] | None = None
    name: str | None = None
    open: bool = False

    def __str__(self) -> str:
        return self.name or (f"{self.bounds[0]}..{self.bounds[1]}" if self.bounds else "number")


@dataclass(frozen=True)
class NamesType:
    """Names, or the rows of a table. A value is a position in `members`.

    The rows that `where` has `dropped` are numbered on from there. Only an expression whose type
    is `loose` can yield one, and it is checked before it is stored or its columns are read.
    """

    name: str
    members: tuple[str, ...]
    dropped: tuple[str, ...] = ()
    loose: bool = False
    namesakes: Mapping[str, Sequence[int]] = field(default_factory=dict, compare=False, repr=False)
    """For each name that several rows of a table file have, their positions, in the order of the file."""

    @cached_property
    def positions(self) -> dict[str, int]:
        shared = {f"{name} ({n})": at for name, rows in self.namesakes.items() for n, at in enumerate(rows, 1)}
        return shared | {name: at for at, name in enumerate(self.members + self.dropped)}

    @cached_property
    def as_written(self) -> tuple[str, ...]:
        """The name at each position, without the number that tells rows of one name apart."""
        shared = {at: name for name, rows in self.namesakes.items() for at in rows}
        return tuple(shared.get(at, name) for at, name in enumerate(self.members + self.dropped))

    @cached_property
    def numbered(self) -> bool:
        """Whether a row is named by a number."""
        return any(name.isdigit() for name in (*self.positions, *self.namesakes))

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class RecordType:
    name: str
    fields: tuple[tuple[str, Type], ...]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class MaybeType:
    inner: Type

    def __str__(self) -> str:
        return "none" if self.inner == NOTHING else f"{self.inner}?"


@dataclass(frozen=True)
class CollectionType:
    """It holds at most `limit` items, or exactly that many if `exact`. A result has no limit until it is stored."""

    kind: Kind
    item: Type
    limit: int | None = None
    exact: bool = False
    open: bool = False

    def __str__(self) -> str:
        return f"{self.limit} of {self.item}" if self.exact else f"{self.kind} of {self.item}"


Type = BoolType | TextType | NoType | IntType | NamesType | RecordType | MaybeType | CollectionType

BOOL = BoolType()
INT = IntType()
NOTHING = NoType()


def certain(type_: Type) -> Type:
    """`T`, of `T` or `T?`."""
    return type_.inner if isinstance(type_, MaybeType) else type_


def maybe(type_: Type) -> MaybeType:
    return MaybeType(certain(type_))


def parts(type_: Type) -> Iterator[Type]:
    """The type itself, and every type inside it."""
    yield type_
    match type_:
        case MaybeType(inner=inner) | CollectionType(item=inner):
            yield from parts(inner)
        case RecordType():
            yield from (part for _, own in type_.fields for part in parts(own))


def has_pile(type_: Type) -> bool:
    return any(isinstance(part, CollectionType) and part.kind == "pile" for part in parts(type_))


def join(a: Type, b: Type) -> Type | None:
    """A type that holds the values of both, or None if they do not mix."""
    if a == b or b == NOTHING:
        return a
    match a, b:
        case NoType(), _:
            return b
        case (MaybeType(), _) | (_, MaybeType()):
            inner = join(certain(a), certain(b))
            return inner and MaybeType(inner)
        case IntType(), IntType() if None in (a.name, b.name) or a.name == b.name:
            return IntType(name=a.name or b.name)
        case NamesType(), NamesType() if a.name == b.name:
            return replace(a, loose=True)
        case CollectionType(), CollectionType() if a.kind == b.kind:
            item = join(a.item, b.item)
            return item and CollectionType(a.kind, item)
    return None


def within(a: Type, b: Type) -> bool:
    """Is every value of `a` sure to be one of `b`? The two are known to mix."""
    match a, b:
        case NoType(), _:
            return True
        case _, MaybeType():
            return within(certain(a), b.inner)
        case IntType(), IntType():
            return not b.bounds or bool(a.bounds and b.bounds[0] <= a.bounds[0] and a.bounds[1] <= b.bounds[1])
        case NamesType(), NamesType():
            return b.loose or not a.loose
        case CollectionType(), CollectionType():
            if b.exact and not (a.exact and a.limit == b.limit):
                return False
            return (b.limit is None or (a.limit is not None and a.limit <= b.limit)) and within(a.item, b.item)
    return a == b


def is_seat(type_: Type) -> bool:
    return isinstance(type_, IntType) and type_.name == "Player"


def is_open(type_: Type) -> bool:
    """Is any bound in it only the author's limit?"""
    return any(isinstance(part, IntType | CollectionType) and part.open for part in parts(type_))


def described(type_: Type) -> str:
    """The type, for the middle of a sentence."""
    match type_:
        case BoolType():
            return "a condition (true or false)"
        case IntType(name=None):
            return "a number"
        case TextType():
            return "text"
        case MaybeType(inner=NoType()):
            return "`none`"
        case CollectionType(item=NoType()):
            return "an empty collection"
    return f"{'an' if str(type_)[0] in 'AEIOaeio' else 'a'} `{type_}`"
