"""Formulas in a normal form. Two that differ only by simple laws of logic and arithmetic have the same digest."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, order=True)
class Term:
    digest: str
    op: str = field(compare=False)
    parts: tuple[Any, ...] = field(compare=False)

    def __repr__(self) -> str:
        return f"#{self.digest}"


def term(op: str, *parts: object) -> Term:
    """A part is a term, a number, a string, None, or a tuple of those."""
    return Term(hashlib.blake2b(repr((op, parts)).encode(errors="replace"), digest_size=8).hexdigest(), op, parts)


def unordered(op: str, parts: Iterable[Term]) -> Term:
    return term(op, *sorted(parts))


# ---- Numbers. A sum has a constant, and then each of its summands with a factor.


def number(value: int) -> Term:
    return term("sum", value)


def constant_of(value: Term) -> int | None:
    return value.parts[0] if value.op == "sum" and len(value.parts) == 1 else None


def total(*weighted: tuple[int, Term]) -> Term:
    constant, factors = 0, Counter[Term]()
    for weight, value in weighted:
        own, *summands = value.parts if value.op == "sum" else (0, (1, value))
        constant += weight * own
        for factor, summand in summands:
            factors[summand] += weight * factor
    kept = [(factor, summand) for summand, factor in sorted(factors.items()) if factor]
    return kept[0][1] if constant == 0 and [factor for factor, _ in kept] == [1] else term("sum", constant, *kept)


def product(left: Term, right: Term) -> Term:
    for one, other in ((left, right), (right, left)):
        if (factor := constant_of(one)) is not None:
            return total((factor, other))
    return unordered("product", (left, right))


def without_sign(value: Term) -> Term:
    """The same for a number and for minus that number."""
    return min(value, total((-1, value)))


# ---- Conditions

TRUE, FALSE = term("and"), term("or")


def at_most(left: Term, right: Term) -> Term:
    difference = total((1, left), (-1, right))
    if (known := constant_of(difference)) is not None:
        return TRUE if known <= 0 else FALSE
    for value in (summand for _, summand in difference.parts[1:]) if difference.op == "sum" else (difference,):
        if value.op == "size" and difference in (value, total((1, number(1)), (-1, value))):  # None is below 0.
            return equal(value, number(0)) if difference == value else negation(equal(value, number(0)))
    return term("not above 0", difference)


def equal(left: Term, right: Term) -> Term:
    if "name" in (left.op, right.op) and left.op == right.op:
        return TRUE if left == right else FALSE
    difference = without_sign(total((1, left), (-1, right)))
    if (known := constant_of(difference)) is not None:
        return FALSE if known else TRUE
    return term("is 0", difference)


def joined(op: str, conditions: Iterable[Term]) -> Term:
    """By `and` or by `or`."""
    parts = {part for each in conditions for part in (each.parts if each.op == op else (each,))}
    if (deciding := FALSE if op == "and" else TRUE) in parts:
        return deciding
    return parts.pop() if len(parts) == 1 else unordered(op, parts)


def negation(condition: Term) -> Term:
    match condition.op:
        case "not":
            (inner,) = condition.parts
            assert isinstance(inner, Term)
            return inner
        case "and" | "or":
            return joined("or" if condition.op == "and" else "and", map(negation, condition.parts))
        case "not above 0":
            return at_most(number(1), condition.parts[0])
    return term("not", condition)


def either(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition in (TRUE, FALSE) or then == otherwise:
        return otherwise if condition == FALSE else then
    if (then, otherwise) in ((TRUE, FALSE), (FALSE, TRUE)):
        return condition if then == TRUE else negation(condition)
    return min(term("if", condition, then, otherwise), term("if", negation(condition), otherwise, then))
