"""Integer formulas. Equal ones are one object, and each knows the interval in which it lies.

A constant is a plain `int`. A condition is a term that is 0 or 1. Every term has a value in every
state whose slots are in range: nothing divides by zero, and no index is out of bounds.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator
from typing import Any

UNKNOWN_BIT = 1
PARAMETER_BITS = 2**64 - 2
FIRST_SLOT_BIT = 64
"""The bits of `Term.leaves`. Each slot has its own, and parameters share theirs."""


class Op(enum.Enum):
    SLOT = "slot"  # `data` is its number
    PARAMETER = "parameter"  # `data` tells it from others
    UNKNOWN = "unknown"  # some function of its arguments, which was too costly to write out; `data` tells which
    SUM = "sum"  # `data` is a constant, and then a factor for each argument
    PRODUCT = "product"
    QUOTIENT = "quotient"  # rounded toward minus infinity
    REMAINDER = "remainder"  # has the sign of the divisor
    EQUAL = "equal"
    AT_MOST = "at most"
    AMONG = "among"  # `data` has a bit for each value of its argument, from the lowest: whether it is one of those
    TABLE = "table"  # `data` has a number for each value of its argument, from the lowest
    NOT = "not"
    AND = "and"
    OR = "or"
    IF = "if"
    SELECT = "select"  # an index, and then an option for each of its values, from the lowest
    NARROW = "narrow"  # the value in the interval `data` that is nearest to its argument

    __hash__ = object.__hash__


class Term:
    """`number` is larger than that of every term inside it. `leaves` has bits for the slots and parameters in it."""

    __slots__ = ("args", "choices", "data", "high", "leaves", "low", "number", "op", "test")

    def __init__(self, op: Op, args: tuple[T, ...], data: Any, low: int, high: int, number: int) -> None:
        self.op, self.args, self.data, self.low, self.high, self.number = op, args, data, low, high, number
        self.leaves = 0
        self.choices = 0
        """How deeply `IF`s and `SELECT`s are nested at its top."""
        self.test: tuple[Term, int] | None = None
        """If it only says that another term has one of some values: that term, and a bit for each of them."""

    def __repr__(self) -> str:
        return f"<{self.op.value} {self.number}{'' if self.data is None else f' {self.data}'}>"


T = Term | int


def low(term: T) -> int:
    return term if isinstance(term, int) else term.low


def high(term: T) -> int:
    return term if isinstance(term, int) else term.high


def values_of(term: T) -> range:
    return range(low(term), high(term) + 1)


def number_of(term: Term) -> int:
    return term.number


def leaves_of(roots: Iterable[T]) -> int:
    leaves = 0
    for root in roots:
        if isinstance(root, Term):
            leaves |= root.leaves
    return leaves


def bits_in(mask: int) -> Iterator[int]:
    """The positions of the bits that are set, from the lowest."""
    digits = bin(mask)[:1:-1]
    at = digits.find("1")
    while at >= 0:
        yield at
        at = digits.find("1", at + 1)


def mask_of(flags: Iterable[object]) -> int:
    return int("".join(["1" if flag else "0" for flag in flags])[::-1] or "0", 2)


def inside(roots: Iterable[T], leaves: int = -1) -> list[Term]:
    """Every term in these, each after all that it is made of. With `leaves`, only those that have one of them."""
    seen = {root for root in roots if isinstance(root, Term) and root.leaves & leaves}
    waiting = list(seen)
    while waiting:
        for arg in waiting.pop().args:
            if isinstance(arg, Term) and arg not in seen and arg.leaves & leaves:
                seen.add(arg)
                waiting.append(arg)
    return sorted(seen, key=number_of)


def slots_in(roots: Iterable[T]) -> frozenset[int]:
    return frozenset(bits_in(leaves_of(roots) >> FIRST_SLOT_BIT))


def parameters_in(roots: Iterable[T]) -> list[Term]:
    return [term for term in inside(roots, PARAMETER_BITS) if term.op is Op.PARAMETER]


def is_exact(term: T) -> bool:
    """Whether all of it was written out, so that its value follows from the slots and parameters."""
    return isinstance(term, int) or not term.leaves & UNKNOWN_BIT


def table_of(term: T) -> tuple[Term, tuple[int, ...]] | None:
    """An index, and an entry for each of its values, if the term only picks among constants."""
    if isinstance(term, Term):
        args: Any = term.args
        if term.op is Op.TABLE:
            return args[0], term.data
        if term.op is Op.IF and isinstance(args[1], int) and isinstance(args[2], int):
            return args[0], (args[2], args[1])
    return None


def constants_of(term: T, most: int = 40) -> list[int] | None:
    """In rising order, if the term is a choice among constants by at most so many `IF`s and `SELECT`s."""
    found, waiting = set[int](), [term]
    while waiting:
        if isinstance(option := waiting.pop(), int):
            found.add(option)
        elif table := table_of(option):
            found.update(table[1])
        elif (option.low, option.high) == (0, 1):
            found.update((0, 1))
        elif option.choices and (most := most - 1) >= 0:
            waiting += option.args[1:]
        else:
            return None
    return sorted(found)


def conjuncts(term: T) -> Iterator[tuple[T, bool]]:
    """Conditions that together say the same, each with whether it is to hold or to fail."""
    waiting = [(term, True)]
    while waiting:
        part, holds = waiting.pop()
        if isinstance(part, Term) and part.op is Op.NOT:
            waiting.append((part.args[0], not holds))
        elif isinstance(part, Term) and part.op is (Op.AND if holds else Op.OR):
            waiting += [(arg, holds) for arg in reversed(part.args)]
        else:
            yield part, holds
