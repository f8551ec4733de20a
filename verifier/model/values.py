"""Values: how they are held, listed, tested against a type, and written.

Every value is immutable, has one form only, and can be ordered against others of its type:

    bool, number    bool, int
    name or row     its position in the type
    record          a tuple of its fields
    none            NONE, which sorts first
    set, bag        a sorted tuple
    list            a tuple
    pile            (the shuffled cards, sorted; the cards put under, in order)
"""

from __future__ import annotations

import enum
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, assert_never

from verifier import limits
from verifier.model import types as ty
from verifier.syntax.spelling import in_rules

Value = Any
"""What a value is depends on its type in the game, which Python's types cannot follow."""


class _None(enum.Enum):
    NONE = "none"

    __hash__ = object.__hash__  # Enum's own is written in Python, and every position is hashed.

    def __lt__(self, other: object) -> bool:
        return other is not self

    def __gt__(self, other: object) -> bool:
        return False


NONE = _None.NONE


def items_of(value: Value, kind: ty.Kind) -> tuple[Value, ...]:
    items: tuple[Value, ...] = value[0] + value[1] if kind == "pile" else value
    return items


def collect(items: Iterable[Value], kind: ty.Kind) -> Value:
    if kind == "list":
        return tuple(items)
    ordered = tuple(sorted(set(items) if kind == "set" else items))
    return (ordered, ()) if kind == "pile" else ordered


def count_values(type_: ty.Type) -> int:
    """How many values a type has. Any answer above `limits.VALUES` only means "too many to list"."""
    too_many = limits.VALUES + 1
    match type_:
        case ty.BoolType():
            return 2
        case ty.IntType(bounds=(low, high)):
            return high - low + 1
        case ty.NamesType():
            return len(type_.members) + (len(type_.dropped) if type_.loose else 0)
        case ty.MaybeType():
            return count_values(type_.inner) + 1
        case ty.RecordType():
            return min(too_many, math.prod(count_values(field) for _, field in type_.fields))
        case ty.CollectionType(kind=kind, limit=limit) if kind != "pile":
            n = count_values(type_.item)
            if kind == "set" and not type_.exact:
                return int(2 ** min(n, 30))
            if limit is None or n > limits.VALUES or limit > 1000:
                return too_many
            if kind == "list":
                return sum(n**length for length in range(limit + 1))
            return math.comb(n, limit) if type_.exact else math.comb(n + limit, limit)
    return too_many


def all_values(type_: ty.Type) -> tuple[Value, ...]:
    """The values of a type that has few enough, in order."""
    match type_:
        case ty.BoolType():
            return (False, True)
        case ty.IntType(bounds=(low, high)):
            return tuple(range(low, high + 1))
        case ty.NamesType():
            return tuple(range(count_values(type_)))
        case ty.MaybeType():
            return (NONE, *all_values(type_.inner))
        case ty.RecordType():
            return tuple(itertools.product(*(all_values(field) for _, field in type_.fields)))
        case ty.CollectionType():
            items = all_values(type_.item)
            most = len(items) if type_.limit is None else type_.limit
            lengths = [most] if type_.exact else range(most + 1)
            return tuple(sorted(value for length in lengths for value in _of_length(items, length, type_.kind)))
    raise ValueError(f"{type_} has no list of values")


def _of_length(items: tuple[Value, ...], length: int, kind: ty.Kind) -> Iterable[Value]:
    if kind == "list":
        return itertools.product(items, repeat=length)
    return (itertools.combinations if kind == "set" else itertools.combinations_with_replacement)(items, length)


@dataclass(frozen=True)
class Misfit:
    """Why a value is not of a type, to follow "it would be ...". If `open`, only the author's limit is passed."""

    reason: str
    open: bool = False
    past_a_bound: bool = False


def misfit(value: Value, type_: ty.Type) -> Misfit | None:
    if value is NONE:
        return None if isinstance(type_, ty.MaybeType) else Misfit("none")
    match type_:
        case ty.MaybeType():
            return misfit(value, type_.inner)
        case ty.IntType(bounds=(low, high)) if not low <= value <= high:
            return Misfit(f"{value}, outside {low}..{high}", type_.open, past_a_bound=True)
        case ty.NamesType(loose=False) if value >= len(type_.members):
            return Misfit(f"{show(value, type_)}, which is not in the game at this size")
        case ty.CollectionType():
            items = items_of(value, type_.kind)
            doubtful = () if type_.item == ty.INT and NONE not in items else items
            found = [replace(m, reason=f"holding {m.reason}") for item in doubtful if (m := misfit(item, type_.item))]
            if type_.limit is not None and (len(items) != type_.limit if type_.exact else len(items) > type_.limit):
                bound = "exactly" if type_.exact else "at most"
                reason = f"of size {len(items)}, where it holds {bound} {type_.limit}"
                found.append(Misfit(reason, type_.open, past_a_bound=not type_.exact))
            return min(found, key=lambda m: m.open, default=None)
    return None


def name_of(value: int, type_: ty.NamesType) -> str:
    kept = len(type_.members)
    return type_.members[value] if value < kept else type_.dropped[value - kept]


def show(value: Value, type_: ty.Type) -> str:
    """A value as a rules file or a play would write it."""
    if value is NONE:
        return "none"
    match type_:
        case ty.BoolType():
            return "true" if value else "false"
        case ty.IntType() | ty.TextType() | ty.NoType():
            return str(value)
        case ty.NamesType():
            return in_rules(name_of(value, type_))
        case ty.MaybeType():  # A member may be called `none` too.
            return '"none"' if (shown := show(value, type_.inner)) == "none" else shown
        case ty.RecordType():
            fields = (show(part, field) for part, (_, field) in zip(value, type_.fields, strict=True))
            return f"{type_.name}({', '.join(fields)})"
        case ty.CollectionType():
            if type_.kind == "pile" and value[1]:
                top = show(value[0], ty.CollectionType("bag", type_.item))
                return f"{top} over {show(value[1], ty.CollectionType('list', type_.item))}"
            inside = ", ".join(show(item, type_.item) for item in items_of(value, type_.kind))
            return f"[{inside}]" if type_.kind == "list" else f"{{{inside}}}"
    assert_never(type_)
