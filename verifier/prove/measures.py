"""All that is measured in the moments of a game, for guessing invariants and amounts from."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import Value, all_values, show
from verifier.prove.definitions import FixedNumbers, defined, fixed_numbers, rule_conditions
from verifier.prove.features import Family, Feature, lies_in, number
from verifier.prove.series import AllSeries
from verifier.prove.spelling import nameable_slots
from verifier.prove.system import System
from verifier.prove.tallies import Tallies, Tally, Worth
from verifier.smt.containers import Collections
from verifier.smt.evaluate import BatchEvaluator, Numbers
from verifier.smt.layout import Form, Place
from verifier.smt.shapes import Bag, Record, Row, Shape, optional, scalar
from verifier.smt.state import OVER, Frame
from verifier.smt.terms import T, Term, high, leaves_of, low, values_of

_MOST_POINTED = 64
"""Places that an argument picks among, and features that one argument and one variable give."""
_FIRST_ITEMS = 4
_FEW_PLACES = 6
_RAREST = 1_000
"""Samples of each location. The rarest come first."""


class Measures:
    """The features of a game. Those of its variables are the same in every location."""

    def __init__(self, system: System, rows: Callable[[int], Numbers]) -> None:
        """`rows` gives the samples of a location."""
        self._rows = rows
        self._system, self._terms, self._state = system, system.terms, system.program.state
        self._places = {variable: list(own.values()) for variable, own in system.program.layout.places.items() if own}
        self._arguments: dict[int, list[Feature]] = {}
        self._pointed: dict[int, list[Feature]] = {}
        self._nameable, self._in_arguments = nameable_slots(system.program.layout), set(system.program.layout.now.slots)

    @cached_property
    def lone(self) -> list[Feature]:
        """Of the variables without indexes."""
        return [f for variable, places in self._places.items() if not variable.indexes for f in self._in(places[0])]

    @cached_property
    def _rarest(self) -> BatchEvaluator:
        rows = np.concatenate([self._rows(location)[:_RAREST] for location in self._system.locations])
        return BatchEvaluator(np.asfortranarray(rows), self._system.budget)

    def highest(self, feature: Feature) -> int:
        """In the rarest samples of all locations."""
        return int(self._rarest(feature.term).max(initial=low(feature.term)))

    @cached_property
    def defined(self) -> list[Feature]:
        """The rules' conditions and the short `def`s. If the samples show only one value of those, they say little."""
        plain = {feature.term for feature in (*self.lone, *self.totals, *self.subtotals)}
        moments = self._rarest
        found = [*rule_conditions(self._system.program)]
        found += [each for each in defined(self._system.program) if len(moments) and np.ptp(moments(each[0]))]
        return [Feature(*each) for each in found if each[0] not in plain]

    @cached_property
    def families(self) -> list[Family]:
        found = []
        for variable, places in self._places.items():
            if variable.indexes:
                general = f"{variable.name}[{', '.join(index.name for index in variable.indexes)}]"
                patterns = self._of(places[0].form, general, places[0].of(self._state))
                columns = zip(*map(self._in, places), strict=True)
                found += [Family(variable, *each) for each in zip(patterns, columns, strict=True)]
        return found

    @cached_property
    def tallies(self) -> Tallies:
        return Tallies(self._system.program, self.families, self._fixed)

    @cached_property
    def series(self) -> AllSeries:
        return AllSeries(self._system.program, self.families, self._fixed)

    @cached_property
    def _fixed(self) -> list[FixedNumbers]:
        return list(fixed_numbers(self._system.program))

    @cached_property
    def totals(self) -> list[Feature]:
        """Over all the places of a variable: sums, and how many hold each of a few values."""
        return [total for family in self.families for total in self._totals(family, family.members, "", 0)]

    @cached_property
    def subtotals(self) -> list[Feature]:
        """The same for each value of the first of several indexes, such as one player's pawns."""
        found: list[Feature] = []
        for family in (family for family in self.families if len(family.variable.indexes) > 1):
            first, pairs = family.variable.indexes[0], zip(family.variable.keys, family.members, strict=True)
            for value, own in itertools.islice(itertools.groupby(pairs, lambda pair: pair[0][0]), 8):
                found += self._totals(family, [member for _, member in own], show(value, first.type), 1)
        return found

    @cached_property
    def distances(self) -> list[Feature]:
        """How far the first player's pieces have got, if the spaces are numbered or declared in that order."""
        terms, found = self._terms, []
        for variable, places in self._places.items():
            if variable.indexes and ty.is_seat(variable.indexes[0].type):
                own, form = [p for key, p in zip(variable.keys, places, strict=True) if key[0] == 1], places[0].form
                if isinstance(type_ := ty.certain(form.type), ty.CollectionType):
                    is_a_track = isinstance(type_.item, ty.IntType) and len(form.values) > _FEW_PLACES
                    parts = [part for p in own for part in enumerate(p.of(self._state)[1:], 1)] * is_a_track
                else:
                    is_a_track = bool(form.bounds) and not ty.is_seat(type_) and not form.listed
                    parts = [
                        (1, slot) for p in own for slot in p.of(self._state) if high(slot) - low(slot) > _FEW_PLACES
                    ]
                if is_a_track and parts:
                    found.append(number(terms.linear(parts), f"how far {variable.name}[1] has got"))
        return found

    def _totals(self, family: Family, members: Sequence[Feature], first: str, skipped: int) -> Iterator[Feature]:
        terms, pattern, over = self._terms, family.pattern, family.over(skipped)

        def words(text: str) -> str:
            return f"({text.replace(f'[{family.variable.indexes[0].name},', f'[{first},') if first else text} {over})"

        if pattern.is_truth or (pattern.is_number and pattern.absent is None):
            yield number(
                terms.sum(m.term for m in members), f"{'count' if pattern.is_truth else 'sum'}{words(pattern.words)}"
            )
        elif not pattern.is_number and not first and len(values_of(pattern.term)) <= 4:
            for value in (value for value in values_of(pattern.term) if value != pattern.absent):
                yield number(
                    terms.sum(terms.equal(m.term, value) for m in members), f"count{words(pattern.says([value]))}"
                )

    def arguments(self, location: int) -> list[Feature]:
        """Of all that says where play stands."""
        if location not in self._arguments:
            layout, fixed = self._system.program.layout, self._system.fixed[location]
            found = [f for frame in (layout.now, *layout.later) for f in self._frame(frame, location)]
            found += self._in(layout.winners) if location == OVER else []
            flags = [slot for own in layout.spent.values() for slot in own.values() if slot not in fixed]
            found += [Feature(self._state[slot], layout.slots[slot].name, ty.BOOL) for slot in flags[:8]]
            self._arguments[location] = found
        return self._arguments[location]

    def _frame(self, frame: Frame, location: int) -> Iterator[Feature]:
        fixed, slot = self._system.fixed[location], self._system.program.slots[frame.phase]
        if frame.phase not in fixed:
            yield Feature(self._state[frame.phase], slot.name, ty.certain(slot.type), slot.low, slot.name)
        for place in frame.places.values():
            yield from self._in(place) if place.first not in fixed else ()

    def worths(self, location: int) -> Iterator[tuple[Worth, list[Feature]]]:
        """What the cards in each variable are worth, and those that are arguments of the phase."""
        for worth in self.tallies.worths:
            passed = (self.tallies.worth_of(worth, place.name, [place]) for place in self._argument_places(location))
            yield worth, [*worth.of_variables, *(each for each in passed if each.term != 0)]

    def as_an_argument(self, location: int, tally: Tally) -> list[Feature]:
        """Whether each argument of the phase is this card, which may lie nowhere else meanwhile."""
        own = (
            f for f in self.arguments(location) if f.type == tally.type and isinstance(f.term, Term) and not f.is_seat
        )
        numbers = ((f, at) for f in own for at in values_of(f.term) if f.value(at) == tally.item)
        return [Feature(self._terms.equal(f.term, at), f.says([at]), ty.BOOL) for f, at in numbers]

    def _argument_places(self, location: int) -> list[Place]:
        places = self._system.program.layout.now.places.values()
        return [place for place in places if place.first not in self._system.fixed[location]]

    def listed(self, location: int, item: ty.Type) -> Iterator[tuple[str, dict[Value, T]]]:
        """Each argument that is a list of such items, as of those that a loop has yet to do: whether it holds each."""
        terms = self._terms
        for place in self._argument_places(location):
            is_such = isinstance(type_ := place.form.type, ty.CollectionType) and type_.item == item
            if is_such and isinstance(row := place.form.read(terms, place.of(self._state)), Row):
                held = Collections(terms).convert(row, "set", item)
                assert isinstance(held, Bag)
                yield place.name, held.copies

    def pointers(self, location: int) -> list[Feature]:
        """The arguments and the variables without indexes that are one slot, but for those that are `none` here."""
        rows, features = self._rows(location), (*self.arguments(location), *self.lone)
        slots = ((f, f.term.data) for f in features if isinstance(f.term, Term) and not f.term.args)
        named = (pair for pair in slots if pair[1] in self._nameable or pair[1] not in self._in_arguments)
        return [f for f, slot in named if not len(rows) or (rows[:, slot] != f.absent).any()]

    def pointed(self, location: int) -> list[Feature]:
        """Of the places that an argument or a variable without indexes points to, such as `hand[player]`."""
        if location not in self._pointed:
            pointers = [*self.pointers(location), *(f for f in self.defined if f.is_seat)]
            own = (self._pointed_at(family, pointers) for family in self.families)
            self._pointed[location] = [f for features in own for f in itertools.islice(features, _MOST_POINTED)]
            self._pointed[location] += itertools.islice(self._held_somewhere(pointers), _MOST_POINTED)
        return self._pointed[location]

    def _pointed_at(self, family: Family, pointers: Sequence[Feature]) -> Iterator[Feature]:
        variable, pattern = family.variable, family.pattern
        members = dict(zip(variable.keys, family.members, strict=True))
        options = [
            [
                *(p for p in pointers if p.type == index.type and len(values_of(p.term)) <= _MOST_POINTED),
                *all_values(index.type),
            ]
            for index in variable.indexes
        ]

        def picked(key: tuple[Value, ...], rest: Sequence[Feature | Value]) -> T:
            if not rest:
                return members.get(key, family.members[0]).term
            if not isinstance(pointer := rest[0], Feature):
                return picked((*key, pointer), rest[1:])
            each = [picked((*key, pointer.value(at)), rest[1:]) for at in values_of(pointer.term)]
            return self._terms.select(pointer.term, each, low(pointer.term))

        general = f"{variable.name}[{', '.join(index.name for index in variable.indexes)}]"
        choices = itertools.product(*options) if any(isinstance(own[0], Feature) for own in options) else ()
        for choice in (choice for choice in choices if any(isinstance(each, Feature) for each in choice)):
            pairs = zip(choice, variable.indexes, strict=True)
            indexes = (each.words if isinstance(each, Feature) else show(each, index.type) for each, index in pairs)
            name = f"{variable.name}[{', '.join(indexes)}]"
            texts = {part: getattr(pattern, part).replace(general, name) for part in ("words", "whole", "denial")}
            yield replace(pattern, term=picked((), choice), **texts)

    def _held_somewhere(self, pointers: Sequence[Feature]) -> Iterator[Feature]:
        """Whether what an argument names lies in some place, as in `card in hand[player]`."""
        terms, seats = self._terms, [each for each in pointers if each.is_seat and each.absent is None]
        for thing, (variable, places) in itertools.product(pointers, self._places.items()):
            form = places[0].form
            is_in_order = variable in self._places_of_pieces and bool(form.parts and form.parts[0].bounds)
            is_such = isinstance(form.type, ty.CollectionType) and form.type.item == thing.type
            if is_such and (form.values or is_in_order):
                holds = (self._holds(place, thing) for place in places)
                if not variable.indexes:
                    yield lies_in(next(holds), thing, variable.name)
                elif len(variable.indexes) == 1 and ty.is_seat(variable.indexes[0].type) and seats:
                    each = list(holds)
                    yield from (
                        lies_in(terms.select(s.term, each, 1), thing, f"{variable.name}[{s.words}]") for s in seats
                    )
        for thing, family in itertools.product(pointers, self.families):
            pattern = family.pattern
            is_plain = not (thing.is_number or thing.is_truth or thing.is_seat or thing.listed)
            if is_plain and pattern.type == thing.type and len(family.members) <= _FEW_PLACES:
                is_there = (terms.and_(self.is_there(m), terms.equal(m.term, thing.term)) for m in family.members)
                words = f"any({pattern.guarded(f'{pattern.words} == {thing.words}')} {family.over()})"
                yield Feature(terms.any(is_there), words, ty.BOOL)

    def _holds(self, place: Place, thing: Feature) -> T:
        """Whether a set, a bag or a list has it."""
        terms, form, slots = self._terms, place.form, place.of(self._state)
        if form.values:
            numbers = {value: number for number, value in enumerate(form.values, 1)}
            offsets = [numbers.get(thing.value(at)) for at in values_of(thing.term)]
            return terms.less(0, terms.select(thing.term, [slots[at] if at else 0 for at in offsets], low(thing.term)))
        wanted = thing.term
        if thing.listed:
            numbers = {value: number for number, value in enumerate(form.parts[0].listed)}
            wanted = terms.table(wanted, [numbers.get(thing.value(at), -1) for at in values_of(wanted)])
        positions = enumerate(slots[1:])
        return terms.any(terms.and_(terms.less(at, slots[0]), terms.equal(item, wanted)) for at, item in positions)

    @cached_property
    def _places_of_pieces(self) -> set[ir.Variable]:
        return {place for box in self._system.game.components for place in box.places}

    @cached_property
    def copies_by_place(self) -> dict[ir.Variable, list[list[T]]]:
        """For each variable with several sets, bags or piles: how often each place holds each value."""
        slots = self._system.program.slots
        found = {
            variable: [[self._state[at] for at in place.slots if slots[at].role == "copies"] for place in places]
            for variable, places in self._places.items()
        }
        return {variable: own for variable, own in found.items() if len(own) > 1 and own[0]}

    @cached_property
    def copies_by_sort(self) -> list[tuple[ir.Variable, str, list[list[list[T]]]]]:
        """For each field of the records in a set or bag: for each place, the copies of those that are alike in it."""
        found = []
        for variable, places in self._places.items():
            type_, values = variable.type, places[0].form.values
            item = type_.item if isinstance(type_, ty.CollectionType) and values else None
            for at, (name, _) in enumerate(item.fields if isinstance(item, ty.RecordType) else ()):
                sorts = [
                    [n for n, v in enumerate(values, 1) if v[at] == own] for own in dict.fromkeys(v[at] for v in values)
                ]
                held = (place.of(self._state) for place in places)
                found.append((variable, name, [[[own[n] for n in sort] for sort in sorts] for own in held]))
        return found

    @cached_property
    def items_by_place(self) -> dict[ir.Variable, list[tuple[T, Sequence[T]]]]:
        """For each variable with several lists of things that take one slot: the length and the items of each."""
        return {
            variable: [(slots[0], slots[1:]) for slots in (place.of(self._state) for place in places)]
            for variable, places in self._places.items()
            if isinstance(type_ := variable.type, ty.CollectionType) and type_.kind == "list"
            if len(places) > 1 and places[0].form.parts and places[0].form.parts[0].bounds
        }

    def counts_copies(self, feature: Feature) -> bool:
        """Whether it goes by how often sets or bags hold certain things. The `tallies` deal with that."""
        return bool(leaves_of([feature.term]) & self._copies)

    @cached_property
    def _copies(self) -> int:
        return leaves_of(self._state[at] for at, slot in enumerate(self._system.program.slots) if slot.role == "copies")

    def is_there(self, feature: Feature) -> T:
        return 1 if feature.absent is None else self._terms.less(feature.absent, feature.term)

    def singles(self, location: int) -> list[Feature]:
        return [*self.arguments(location), *self.lone, *self.pointed(location)]

    def every(self, location: int) -> list[Feature]:
        members = [member for family in self.families for member in family.members]
        return [*self.singles(location), *self.totals, *self.subtotals, *self.defined, *members]

    # ---- The features of one place

    def _in(self, place: Place) -> list[Feature]:
        self._terms.budget.spend(10)
        return list(self._of(place.form, place.name, place.of(self._state)))

    def _of(self, form: Form, name: str, slots: Sequence[T]) -> Iterator[Feature]:
        """Inside something that is `none`, or past the end of a list, slots are blank."""
        terms, type_, may_be_none = self._terms, ty.certain(form.type), isinstance(form.type, ty.MaybeType)
        if form.bounds:
            yield Feature(slots[0], name, type_, form.bounds[0] if may_be_none else None, name, form.listed)
        if may_be_none:
            some = terms.less(form.blank[0], slots[0])
            yield Feature(some, f"{name} != none", ty.BOOL, denial=f"{name} == none")
        if form.listed:
            whole = optional(form.read(terms, slots))
            yield from self._fields(whole.inner, type_, name, whole.some, name)
        elif may_be_none and not form.bounds:
            yield from self._of(form.parts[0], name, slots[1:])
        elif isinstance(type_, ty.RecordType):
            for (part, run), (word, _) in zip(form.runs(), type_.fields, strict=True):
                yield from self._of(part, f"{name}.{word}", slots[run])
        elif isinstance(type_, ty.CollectionType):
            halves = [slots[run][0] for _, run in form.runs()] if type_.kind == "pile" else slots[:1]
            yield number(terms.sum(halves), f"size({name})")
            for at, (part, run) in enumerate(itertools.islice(form.runs(), _FIRST_ITEMS * (type_.kind == "list")), 1):
                yield from self._of(part, f"{name}[{at}]", slots[run])
            for value, slot in zip(form.values, slots[1:], strict=False) if len(form.values) <= 6 else ():
                item = show(value, type_.item)
                is_in = Feature(slot, f"{item} in {name}", ty.BOOL, denial=f"{item} not in {name}")
                yield is_in if type_.kind == "set" else number(slot, f"copies({item}, {name})")

    def _fields(self, record: Shape | None, type_: ty.Type, name: str, some: T, whole: str) -> Iterator[Feature]:
        assert isinstance(record, Record) and isinstance(type_, ty.RecordType)
        for field, (word, own) in zip(record.fields, type_.fields, strict=True):
            if isinstance(field, Term | int):
                absent = None if some == 1 else low(field) - 1
                term = field if absent is None else self._terms.if_(some, scalar(field), absent)
                yield Feature(term, f"{name}.{word}", own, absent, whole)
