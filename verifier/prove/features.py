"""The numbers that are measured in a moment, each with its words, for guessing invariants about."""

from __future__ import annotations

import enum
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import NONE, Value, show
from verifier.prove.system import System
from verifier.smt.layout import Form, Place
from verifier.smt.state import OVER, Frame
from verifier.smt.terms import T, Term, high, low

_MOST_PLACES = 64
"""Of a variable with more, only the total is measured."""
_MOST_VALUES = 32


class Measure(enum.Enum):
    VALUE = enum.auto()
    SIZE = enum.auto()
    REMEMBERED_PHASE = enum.auto()
    """One that `then` remembers."""


@dataclass(frozen=True, eq=False)
class Feature:
    """It means something only where `present` holds. A `none` is one below the lowest value of its type."""

    term: T
    words: str
    type: ty.Type
    present: T = 1
    most: int | None = None
    """For a size, the limit of its type."""
    measure: Measure = Measure.VALUE
    denial: str = ""
    """For a truth, how to say that it is false, if not with `not`."""

    def says(self, truth: int) -> str:
        return self.words if truth else self.denial or f"not {self.words}"

    @property
    def is_number(self) -> bool:
        return isinstance(self.type, ty.IntType) and self.type.name != "Player"

    def shown(self, number: int) -> str:
        is_none = isinstance(self.type, ty.MaybeType) and number == lowest(self.type)
        return show(NONE if is_none else number, self.type)


def _is_there(term: T, name: str, present: T) -> Feature:
    return Feature(term, f"{name} != none", ty.BOOL, present, denial=f"{name} == none")


def _is_in(term: T, item: str, whole: str, present: T) -> Feature:
    return Feature(term, f"{item} in {whole}", ty.BOOL, present, denial=f"{item} not in {whole}")


def lowest(type_: ty.Type) -> int:
    inner = ty.certain(type_)
    return (inner.bounds[0] if isinstance(inner, ty.IntType) and inner.bounds else 0) - (inner != type_)


@dataclass(frozen=True, eq=False)
class Family:
    """One feature of each place of a variable with indexes. `words` has the indexes' names in it."""

    variable: ir.Variable
    words: str
    members: Sequence[Feature]

    @property
    def over(self) -> str:
        return " ".join(f"for {index.name} in {index.type}" for index in self.variable.indexes)


@dataclass
class Features:
    arguments: list[tuple[Place, list[Feature]]] = field(default_factory=list)
    single: list[Feature] = field(default_factory=list)
    """Of arguments, of state without indexes, and of the places that arguments point to."""
    totals: list[Feature] = field(default_factory=list)
    families: list[Family] = field(default_factory=list)
    counts: list[list[Feature]] = field(default_factory=list)
    """For each value that several variables can hold, how often each holds it."""
    combined: list[Family] = field(default_factory=list)
    """Sums and differences of two families with the same indexes, counted round as on a die or a circular track."""

    @property
    def every(self) -> list[Feature]:
        return [*self.totals, *self.single, *(member for family in self.families for member in family.members)]


def measure(system: System, location: int) -> Features:
    return _Measurer(system, location).features


class _Measurer:
    def __init__(self, system: System, location: int) -> None:
        self._terms, layout = system.terms, system.program.layout
        self._state = [system.fixed[location].get(slot, term) for slot, term in enumerate(system.program.state)]
        self.features = found = Features()
        for frame in (layout.now, *layout.later):
            self._frame(system, frame, location)
        if location == OVER:
            found.single += self._of(layout.winners.form, "winners", layout.winners.of(self._state))
        for flags in layout.spent.values():
            slots = (slot for slot in flags.values() if isinstance(self._state[slot], Term))
            found.single += [Feature(self._state[slot], layout.slots[slot].name, ty.BOOL) for slot in slots][:8]
        pointers = list(found.single)
        counts: defaultdict[tuple[str, Value], list[Feature]] = defaultdict(list)
        for variable, places in layout.places.items():
            if places:
                self._variable(variable, list(places.values()), pointers)
                self._count(variable, list(places.values()), counts)
        found.counts = [own for own in counts.values() if len(own) > 1]
        found.combined = [each for pair in itertools.combinations(found.families, 2) for each in self._combined(*pair)]

    def _combined(self, a: Family, b: Family) -> Iterator[Family]:
        terms, firsts = self._terms, (a.members[0], b.members[0])
        if [index.type for index in a.variable.indexes] != [index.type for index in b.variable.indexes]:
            return
        modulus = min(high(first.term) - max(low(first.term), lowest(first.type)) + 1 for first in firsts)
        if not (all(first.is_number for first in firsts) and 1 < modulus <= _MOST_VALUES):
            return
        for factor, sign in ((-1, "-"), (1, "+")):
            members = [
                Feature(
                    terms.remainder(terms.linear(((1, x.term), (factor, y.term))), modulus),
                    f"({x.words} {sign} {y.words}) % {modulus}",
                    ty.NamesType("remainder", tuple(map(str, range(modulus)))),
                    terms.and_(x.present, y.present),
                )
                for x, y in zip(a.members, b.members, strict=True)
            ]
            yield Family(a.variable, f"({a.words} {sign} {b.words}) % {modulus}", members)

    def _frame(self, system: System, frame: Frame, location: int) -> None:
        slot = system.program.slots[frame.phase]
        if isinstance(self._state[frame.phase], Term):
            self.features.single.append(
                Feature(self._state[frame.phase], slot.name, slot.type, measure=Measure.REMEMBERED_PHASE)
            )
        for place in frame.places.values():
            if any(isinstance(term, Term) for term in place.of(self._state)):
                own = list(self._of(place.form, place.name, place.of(self._state)))
                self.features.single += own
                if frame is system.program.layout.now:
                    self.features.arguments.append((place, own))

    def _of(self, form: Form, name: str, slots: Sequence[T], present: T = 1) -> Iterator[Feature]:
        terms, type_ = self._terms, form.type
        if form.bounds:
            yield Feature(slots[0], name, type_, present)
            if isinstance(type_, ty.MaybeType):
                some = terms.less(form.bounds[0], slots[0])
                yield _is_there(some, name, present)
                if (number := Feature(slots[0], name, type_.inner, terms.and_(present, some))).is_number:
                    yield number
        elif isinstance(type_, ty.MaybeType):
            yield _is_there(slots[0], name, present)
            yield from self._of(form.parts[0], name, slots[1:], terms.and_(present, slots[0]))
        elif isinstance(type_, ty.RecordType):
            for (part, run), (word, _) in zip(form.runs(), type_.fields, strict=True):
                yield from self._of(part, f"{name}.{word}", slots[run], present)
        else:
            assert isinstance(type_, ty.CollectionType)
            yield Feature(self._size(form, slots), f"size({name})", ty.INT, present, type_.limit, Measure.SIZE)
            if type_.kind == "list":
                for at, (part, run) in enumerate(list(form.runs())[:4]):
                    there = terms.and_(present, terms.less(at, slots[0]))
                    yield from self._of(part, f"{name}[{at + 1}]", slots[run], there)
            elif type_.kind != "pile" and len(form.values) <= 6:
                for value, slot in zip(form.values, slots, strict=True):
                    if type_.kind == "set":
                        yield _is_in(slot, show(value, type_.item), name, present)
                    else:
                        yield Feature(slot, f"copies({show(value, type_.item)}, {name})", ty.INT, present)

    def _size(self, form: Form, slots: Sequence[T]) -> T:
        if form.headed:
            return slots[0]
        return (
            self._terms.sum(self._size(part, slots[run]) for part, run in form.runs())
            if form.parts
            else self._terms.sum(slots)
        )

    def _variable(self, variable: ir.Variable, places: list[Place], pointers: list[Feature]) -> None:
        terms, found, form = self._terms, self.features, places[0].form
        own = [list(self._of(form, place.name, place.of(self._state))) for place in places]
        if not variable.indexes:
            found.single += own[0]
            return
        general = f"{variable.name}[{', '.join(index.name for index in variable.indexes)}]"
        for at, pattern in enumerate(self._of(form, general, places[0].of(self._state))):
            family = Family(variable, pattern.words, [features[at] for features in own])
            if len(places) <= _MOST_PLACES:
                found.families.append(family)
            if pattern.present == 1 and (pattern.is_number or pattern.type == ty.BOOL):
                words = f"{'sum' if pattern.is_number else 'count'}({pattern.words} {family.over})"
                found.totals.append(Feature(terms.sum(member.term for member in family.members), words, ty.INT))
        for pointer in pointers if len(variable.indexes) == 1 and len(places) <= _MOST_PLACES else ():
            if pointer.type == variable.indexes[0].type and high(pointer.term) - low(pointer.term) == len(places) - 1:
                index = terms.subtract(pointer.term, low(pointer.term))
                slots = [
                    terms.select(index, column) for column in zip(*(p.of(self._state) for p in places), strict=True)
                ]
                found.single += self._of(form, f"{variable.name}[{pointer.words}]", slots)

    def _count(
        self, variable: ir.Variable, places: list[Place], counts: dict[tuple[str, Value], list[Feature]]
    ) -> None:
        parts: defaultdict[tuple[ty.Type, Value], list[T]] = defaultdict(list)
        for place in places[: 4 * _MOST_PLACES]:
            for type_, value, copies in self._held(place.form, place.of(self._state), 1):
                parts[type_, value].append(copies)
        for (type_, value), own in parts.items():
            shown = show(value, type_)
            if len(own) > 1:
                somewhere = self._terms.any(self._terms.less(0, copies) for copies in own)
                counts[str(type_), value].append(_is_in(somewhere, shown, variable.name, 1))
            counts[str(type_), value].append(Feature(self._terms.sum(own), f"copies({shown}, {variable.name})", ty.INT))

    def _held(self, form: Form, slots: Sequence[T], present: T) -> Iterator[tuple[ty.Type, Value, T]]:
        """How often a place holds each thing of a type that has a name and few values."""
        terms, type_ = self._terms, ty.certain(form.type)
        if isinstance(type_, ty.CollectionType):
            if len(form.values) <= _MOST_VALUES:
                yield from ((type_.item, value, slot) for value, slot in zip(form.values, slots, strict=False))
            for at, (part, run) in enumerate(form.runs()):
                yield from self._held(
                    part, slots[run], terms.less(at, slots[0]) if type_.kind == "list" and form.type == type_ else 1
                )
        elif form.bounds and getattr(type_, "name", None) and form.bounds[1] - form.bounds[0] <= _MOST_VALUES:
            for value in range(lowest(type_), form.bounds[1] + 1):
                yield type_, value, terms.and_(present, terms.equal(slots[0], value))
