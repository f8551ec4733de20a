"""How many of each card or piece there are, wherever they lie, and what they are worth."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import NONE, Value, show
from verifier.prove.definitions import FixedNumbers, summed_numbers
from verifier.prove.features import Family, Feature, number
from verifier.smt.construction import all_pieces
from verifier.smt.layout import Form, Place
from verifier.smt.lower import Program
from verifier.smt.terms import T, slots_in

_MOST_VALUES = 130
_MOST_WORTHS = 6


@dataclass(frozen=True)
class Tally:
    """How often one value is held: by each variable that can hold it, and by all of them together."""

    type: ty.Type
    item: Value
    counts: Sequence[Feature]
    total: Feature
    others: Sequence[Feature]
    """The numbers that have the value as their index, and whether any place of a variable holds it."""

    @property
    def words(self) -> str:
        return show(self.item, self.type)


@dataclass(frozen=True)
class Worth:
    """A number for each card, such as its points, and what the cards in each variable come to."""

    name: str
    type: ty.Type
    of_each: Mapping[Value, int]
    of_variables: Sequence[Feature]


class Tallies:
    def __init__(self, program: Program, families: Sequence[Family], fixed: Sequence[FixedNumbers]) -> None:
        self._program, self._terms, self._state = program, program.terms, program.state
        self._places = {variable: list(own.values()) for variable, own in program.layout.places.items() if own}
        self._families, self._fixed = families, fixed

    @cached_property
    def each(self) -> list[Tally]:
        """For each value of a type of which some collection has items, or some variable with indexes holds one."""
        counts: defaultdict[tuple[ty.Type, Value], list[Feature]] = defaultdict(list)
        others: defaultdict[tuple[ty.Type, Value], list[Feature]] = defaultdict(list)
        for variable, places in self._places.items():
            parts: defaultdict[tuple[ty.Type, Value], list[T]] = defaultdict(list)
            for place in places:
                for type_, value, copies in self._held(place.form, place.of(self._state), 1):
                    parts[type_, value].append(copies)
            for (type_, value), own in parts.items():
                counts[type_, value].append(
                    number(self._terms.sum(own), f"copies({show(value, type_)}, {variable.name})")
                )
                if len(own) > 1 and places[0].form.bounds:
                    over = " ".join(f"for {index.name} in {index.type}" for index in variable.indexes)
                    general = f"{variable.name}[{', '.join(index.name for index in variable.indexes)}]"
                    words = f"any({general} == {show(value, type_)} {over})"
                    others[type_, value].append(Feature(self._terms.any(own), words, ty.BOOL))
        for family in self._families:
            if len(family.variable.indexes) == 1 and (family.pattern.is_number or family.pattern.is_truth):
                for key, member in zip(family.variable.keys, family.members, strict=True):
                    others[family.variable.indexes[0].type, key[0]].append(member)
        kinds = {self._item_type(variable) for variable in self._places}
        return [
            Tally(
                *key,
                own,
                number(self._terms.sum(f.term for f in own), " + ".join(f.words for f in own)),
                others[key],
            )
            for key, own in counts.items()
            if key[0] in kinds
        ]

    @cached_property
    def worths(self) -> list[Worth]:
        """The ways in which the rules count what cards are worth: by a column, a `def` or a `sum`."""
        found: dict[Hashable, Worth] = {}
        types = dict.fromkeys(tally.type for tally in self.each)
        for (name, wanted, numbers), type_ in itertools.product((*self._fixed, *summed_numbers(self._program)), types):
            fields = type_.fields if isinstance(type_, ty.RecordType) else ()
            at = next((at for at, (_, field) in enumerate(fields) if field == wanted.type), None)
            if (at is not None or wanted.type == type_) and len(set(numbers.values())) > 1:
                items = (tally.item for tally in self.each if tally.type == type_ and tally.item is not NONE)
                each = {item: numbers[item if at is None else item[at]] for item in items}
                worth = Worth(name, type_, each, [])
                if (key := (type_, *each.values())) not in found and len(found) < _MOST_WORTHS:
                    held = (self.worth_of(worth, own.name, places) for own, places in self._places.items())
                    found[key] = replace(worth, of_variables=[each for each in held if each.term != 0])
        return list(found.values())

    def worth_of(self, worth: Worth, name: str, places: Sequence[Place]) -> Feature:
        """Place by place, since that is how the rules add up."""
        held = (self._held(place.form, place.of(self._state), 1) for place in places)
        parts = ([(worth.of_each.get(item, 0), n) for type_, item, n in own if type_ == worth.type] for own in held)
        return number(self._terms.sum(map(self._terms.linear, parts)), f"the `{worth.name}` of {name}")

    @cached_property
    def boxes(self) -> dict[ty.Type, frozenset[int]]:
        """For each type of components, the slots that tell how many lie in each place. Their sum needs no guess."""
        program = self._program
        return {box.type: slots_in([all_pieces(program, box).term]) for box in program.game.components}

    def _item_type(self, variable: ir.Variable) -> ty.Type | None:
        type_ = ty.certain(variable.type)
        return ty.certain(type_.item) if isinstance(type_, ty.CollectionType) else type_ if variable.indexes else None

    def _held(self, form: Form, slots: Sequence[T], present: T) -> Iterator[tuple[ty.Type, Value, T]]:
        """How often a place holds each thing of a type with few values."""
        terms, type_ = self._terms, ty.certain(form.type)
        terms.budget.spend(1 + len(form.values))
        if isinstance(type_, ty.CollectionType):
            if len(form.values) <= 2 * _MOST_VALUES:
                yield from ((ty.certain(type_.item), v, slot) for v, slot in zip(form.values, slots[1:], strict=False))
            for at, (part, run) in enumerate(form.runs()):
                is_list = type_.kind == "list" and form.type == type_
                yield from self._held(part, slots[run], terms.less(at, slots[0]) if is_list else 1)
        elif form.bounds and type_ != ty.BOOL and form.bounds[1] - form.bounds[0] <= _MOST_VALUES:
            is_a_thing = not isinstance(type_, ty.IntType) or type_ in self._items or form.type != type_
            for at in range(form.bounds[0] + (form.type != type_), form.bounds[1] + 1) if is_a_thing else ():
                yield type_, form.listed[at] if form.listed else at, terms.and_(present, terms.equal(slots[0], at))

    @cached_property
    def _items(self) -> set[ty.Type]:
        types = (ty.certain(variable.type) for variable in self._places)
        return {ty.certain(type_.item) for type_ in types if isinstance(type_, ty.CollectionType)}
