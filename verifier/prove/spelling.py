"""A term in the game's own names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from verifier.model import types as ty
from verifier.prove.features import Feature, number
from verifier.smt.layout import Form, Slot
from verifier.smt.state import StateLayout
from verifier.smt.terms import Op, T, Term, bits_in, inside, low

TOO_LONG = "a condition that is too long to show"
_LONGEST = 120
_LONGEST_TEXT = 400
_SIGNS = {Op.AND: "and", Op.OR: "or", Op.PRODUCT: "*", Op.QUOTIENT: "/", Op.REMAINDER: "%"}


class Speller:
    """The `features` lend their words to the terms that they are."""

    def __init__(self, slots: Sequence[Slot], features: Iterable[Feature]) -> None:
        self._slots = slots
        self._named: dict[T, Feature] = {}
        for feature in features:
            self._named.setdefault(feature.term, feature)
        # A term may use each of its parts many times.
        self._truth, self._number = cache(self._as_a_truth), cache(self._as_a_number)

    def feature(self, term: Term) -> Feature:
        if term in self._named or term.op is not Op.SLOT:
            return self._named.get(term) or number(term, self._inner(term))
        slot = self._slots[term.data]
        absent = slot.low if isinstance(slot.type, ty.MaybeType) else None
        denial = " not in ".join(slot.name.rsplit(" in ", 1)) if slot.role == "copies" else ""
        return Feature(term, slot.name, ty.certain(slot.type), absent, slot.name, slot.listed, denial)

    def later(self, condition: T) -> Callable[[], str]:
        return lambda: self.condition(condition)

    def condition(self, term: T) -> str:
        if len(inside([term])) > _LONGEST:
            return TOO_LONG
        text = self._truth(term, True, True)
        return text if len(text) <= _LONGEST_TEXT else TOO_LONG

    def _as_a_truth(self, term: T, holds: bool = True, outermost: bool = False) -> str:
        if isinstance(term, int):
            return "true" if bool(term) == holds else "false"
        if term.op is Op.NOT:
            return self._truth(term.args[0], not holds, outermost)
        if term in self._named or term.op is Op.SLOT:
            return self.feature(term).says([int(holds)])
        if term.test:
            subject, mask = term.test
            mask ^= 0 if holds else (2 << subject.high - subject.low) - 1
            return self.feature(subject).says([subject.low + at for at in bits_in(mask)])
        if term.op in (Op.EQUAL, Op.AT_MOST):
            sign = {Op.EQUAL: ("!=", "=="), Op.AT_MOST: (">", "<=")}[term.op][holds]
            return f" {sign} ".join(map(self._number, term.args))
        if term.op in (Op.AND, Op.OR):
            is_and = (term.op is Op.AND) == holds
            text = _cut((" and " if is_and else " or ").join(self._truth(arg, holds) for arg in term.args))
            return text if is_and and outermost else f"({text})"
        if term.op is Op.IF:
            then, otherwise = (self._truth(arg, holds) for arg in term.args[1:])
            return _cut(f"(if {self._truth(term.args[0])} then {then} else {otherwise})")
        if term.op is Op.SELECT:
            return self._picked(term, [self._truth(arg, holds) for arg in term.args[1:]])
        return f"{self._number(term)} == {int(holds)}"

    def _picked(self, term: Term, options: Iterable[str]) -> str:
        first = low(term.args[0])
        shift = f" {'+' if first < 1 else '-'} {abs(1 - first)}" * (first != 1)
        return _cut(f"[{', '.join(options)}][{self._number(term.args[0])}{shift}]")

    def _inner(self, term: T) -> str:
        text = self._number(term)
        return (
            f"({text})" if isinstance(term, Term) and term.op in (Op.SUM, *_SIGNS) and term not in self._named else text
        )

    def _as_a_number(self, term: T) -> str:
        if isinstance(term, int):
            return str(term)
        if term in self._named or term.op is Op.SLOT:
            feature = self.feature(term)
            return f"(if {feature.words} then 1 else 0)" if feature.is_truth else feature.words
        match term.op:
            case Op.SUM:
                pairs = zip(term.data[1:], term.args, strict=True)
                parts = [f"{'+' if k > 0 else '-'} {f'{abs(k)} * ' * (abs(k) > 1)}{self._inner(a)}" for k, a in pairs]
                parts += [f"{'+' if term.data[0] > 0 else '-'} {abs(term.data[0])}"] * bool(term.data[0])
                return _cut(" ".join(parts).removeprefix("+ "))
            case Op.IF:
                return _cut(
                    "(if {} then {} else {})".format(self._truth(term.args[0]), *map(self._number, term.args[1:]))
                )
            case Op.SELECT | Op.TABLE:
                return self._picked(term, map(self._number, term.data or term.args[1:]))
            case Op.NARROW:
                return f"min(max({self._number(term.args[0])}, {term.low}), {term.high})"
            case Op.PRODUCT | Op.QUOTIENT | Op.REMAINDER:
                return _cut(f" {_SIGNS[term.op]} ".join(map(self._inner, term.args)))
            case Op.UNKNOWN | Op.PARAMETER:
                return "(some value)"
        return f"(if {self._truth(term)} then 1 else 0)"


def nameable_slots(layout: StateLayout) -> set[int]:
    """Those of which a rules file can speak at any moment. An item of a list, say, may not be there."""
    variables = (place for places in layout.places.values() for place in places.values())
    places = (*layout.now.places.values(), layout.winners, *variables)
    return {slot for place in places for slot in _nameable(place.form, place.first)}


def _nameable(form: Form, first: int) -> Iterator[int]:
    kind = form.type.kind if isinstance(form.type, ty.CollectionType) else None
    if kind == "pile" and form.parts[1].parts:
        yield from (first + run.start for _, run in form.runs())
    elif kind == "pile" or (isinstance(form.type, ty.RecordType) and form.parts):
        yield from (slot for part, run in form.runs() for slot in _nameable(part, first + run.start))
    else:
        yield from range(first, first + (form.width if kind in ("set", "bag") else 1))


def _cut(text: str) -> str:
    """A term that uses its parts many times could have a text of any length."""
    return text[: _LONGEST_TEXT + 1]
