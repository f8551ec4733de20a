"""A number that is measured in a moment, with its words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import NONE, Value, show
from verifier.smt.terms import T, low, values_of


@dataclass(frozen=True, eq=False)
class Feature:
    """`words` are an expression for it in the game's language."""

    term: T
    words: str
    type: ty.Type
    """Never a `T?`."""
    absent: int | None = None
    """The value that it has where it is `none`, or is part of something that is. It is below all others."""
    whole: str = ""
    """What is `none` there."""
    listed: Sequence[Value] = ()
    """For a record, the value that each number stands for."""
    denial: str = ""
    """For a truth, how to say that it is false, if not with `not`."""

    @property
    def is_truth(self) -> bool:
        return self.type == ty.BOOL and self.absent is None

    @property
    def is_number(self) -> bool:
        return isinstance(self.type, ty.IntType) and not self.is_seat

    @property
    def is_seat(self) -> bool:
        return ty.is_seat(self.type)

    @property
    def can_be_blank(self) -> bool:
        """Whether its lowest value is of another sort than the others: false, `none` or 0."""
        return self.is_truth or self.absent is not None or (self.is_number and low(self.term) == 0)

    def says_blank(self, is_blank: bool) -> str:
        if self.is_truth:
            return self.says([not is_blank])
        subject, blank = (self.words, 0) if self.absent is None else (self.whole, "none")
        return f"{subject} {'==' if is_blank else '!='} {blank}"

    def value(self, number: int) -> Value:
        return NONE if number == self.absent else self.listed[number] if self.listed else number

    def shown(self, number: int) -> str:
        return show(self.value(number), self.type)

    def says(self, numbers: Sequence[int]) -> str:
        """That it is one of these, which are in order."""
        if self.is_truth:
            return self.words if numbers[0] else self.denial or f"not {self.words}"
        present = values_of(self.term)[low(self.term) == self.absent :]
        inside, with_none = [number for number in numbers if number != self.absent], self.absent in numbers
        if len(inside) in (0, len(present)):
            return f"{self.whole} {'==' if with_none else '!='} none"
        outside = sorted(set(present) - set(inside)) if len(inside) > 1 else []  # One may be among billions.
        if len(inside) == 1:
            test = f"== {self.shown(inside[0])}"
        elif self.is_number and (inside[-1] < outside[0] or outside[-1] < inside[0]):
            test = f"<= {inside[-1]}" if inside[-1] < outside[0] else f">= {inside[0]}"
        elif len(outside) == 1:
            test = f"!= {self.shown(outside[0])}"
        elif self.is_number and inside[-1] - inside[0] == len(inside) - 1:
            test = f"in {inside[0]}..{inside[-1]}"
        else:
            fewer = min(inside, outside, key=len)
            test = f"{'not ' * (fewer is outside)}in {{{', '.join(map(self.shown, fewer))}}}"
        return self.guarded(f"{self.words} {test}", with_none, test.startswith(("==", "!=")))

    def guarded(self, test: str, with_none: bool = False, takes_none: bool = False) -> str:
        """A test of it that can be worked out where it is absent too, and is then true only `with_none`."""
        if self.absent is None or (takes_none and self.whole == self.words and with_none == ("!=" in test)):
            return test
        return f"({self.whole} == none or {test})" if with_none else f"{self.whole} != none and {test}"


def number(term: T, words: str) -> Feature:
    return Feature(term, words, ty.INT)


def lies_in(term: T, thing: Feature, place: str) -> Feature:
    return Feature(term, f"{thing.words} in {place}", ty.BOOL, denial=f"{thing.words} not in {place}")


@dataclass(frozen=True, eq=False)
class Family:
    """One feature of each place of a variable with indexes. `pattern` has the indexes' names in its words."""

    variable: ir.Variable
    pattern: Feature
    members: Sequence[Feature]

    def over(self, first: int = 0) -> str:
        return " ".join(f"for {index.name} in {index.type}" for index in self.variable.indexes[first:])
