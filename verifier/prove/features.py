"""The numbers that are measured in a moment, each with its words, for guessing invariants and amounts from."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import NONE, Value, all_values, show
from verifier.prove.definitions import defined, fixed_numbers, rule_conditions
from verifier.prove.system import System
from verifier.smt.construction import all_pieces
from verifier.smt.evaluate import BatchEvaluator, Numbers
from verifier.smt.layout import Form, Place
from verifier.smt.shapes import Record, Shape, optional, scalar
from verifier.smt.state import OVER, Frame
from verifier.smt.terms import T, Term, low, slots_in, values_of

_MOST_POINTED = 64
"""Places that an argument picks among, and features that one argument and one variable give."""
_MOST_VALUES = 130
_FIRST_ITEMS = 4
_FEW_PLACES = 6
_MOST_WORTHS = 4
_RAREST = 1_000
"""Samples of each location. The rarest come first."""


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
        present = [number for number in values_of(self.term) if number != self.absent]
        inside, with_none = [number for number in numbers if number != self.absent], self.absent in numbers
        if len(inside) in (0, len(present)):
            return f"{self.whole} {'==' if with_none else '!='} none"
        outside = sorted(set(present) - set(inside))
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


def _is_in(term: T, thing: Feature, place: str) -> Feature:
    return Feature(term, f"{thing.words} in {place}", ty.BOOL, denial=f"{thing.words} not in {place}")


@dataclass(frozen=True, eq=False)
class Family:
    """One feature of each place of a variable with indexes. `pattern` has the indexes' names in its words."""

    variable: ir.Variable
    pattern: Feature
    members: Sequence[Feature]

    def over(self, first: int = 0) -> str:
        return " ".join(f"for {index.name} in {index.type}" for index in self.variable.indexes[first:])


@dataclass(frozen=True, eq=False)
class Series:
    """A feature for each choice of some indexes, which need not be those of a variable."""

    variable: ir.Variable | None
    indexes: Sequence[ty.Type]
    pattern: Feature
    members: Mapping[tuple[Value, ...], Feature]

    @property
    def is_by_seat(self) -> bool:
        return len(self.indexes) == 1 and ty.is_seat(self.indexes[0])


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


class Measures:
    """The features of a game. Those of its variables are the same in every location."""

    def __init__(self, system: System, rows: Callable[[int], Numbers]) -> None:
        """`rows` gives the samples of a location."""
        self._rows = rows
        self._system, self._terms, self._state = system, system.terms, system.program.state
        self._places = {variable: list(own.values()) for variable, own in system.program.layout.places.items() if own}
        self._arguments: dict[int, list[Feature]] = {}
        self._pointed: dict[int, list[Feature]] = {}
        self._series: dict[int, list[Series]] = {}

    @cached_property
    def lone(self) -> list[Feature]:
        """Of the variables without indexes."""
        return [f for variable, places in self._places.items() if not variable.indexes for f in self._in(places[0])]

    @cached_property
    def defined(self) -> list[Feature]:
        """The rules' conditions and the short `def`s. If the samples show only one value of those, they say little."""
        plain = {feature.term for feature in (*self.lone, *self.totals, *self.subtotals)}
        rows = np.concatenate([self._rows(location)[:_RAREST] for location in self._system.locations])
        moments = BatchEvaluator(np.asfortranarray(rows), self._system.budget)
        found = [*rule_conditions(self._system.program)]
        found += [each for each in defined(self._system.program) if len(rows) and np.ptp(moments(each[0]))]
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

    def pointers(self, location: int) -> list[Feature]:
        """The arguments and the variables without indexes that are one slot."""
        return [f for f in (*self.arguments(location), *self.lone) if isinstance(f.term, Term) and not f.term.args]

    def pointed(self, location: int) -> list[Feature]:
        """Of the places that an argument or a variable without indexes points to, such as `hand[player]`."""
        if location not in self._pointed:
            pointers = self.pointers(location)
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
            if isinstance(form.type, ty.CollectionType) and form.values and form.type.item == thing.type:
                numbers = {value: number for number, value in enumerate(form.values, 1)}
                offsets = [numbers.get(thing.value(at)) for at in values_of(thing.term)]
                copies = ([place.of(self._state)[at] if at else 0 for at in offsets] for place in places)
                holds = (terms.less(0, terms.select(thing.term, own, low(thing.term))) for own in copies)
                if not variable.indexes:
                    yield _is_in(next(holds), thing, variable.name)
                elif len(variable.indexes) == 1 and ty.is_seat(variable.indexes[0].type) and seats:
                    each = list(holds)
                    yield from (
                        _is_in(terms.select(s.term, each, 1), thing, f"{variable.name}[{s.words}]") for s in seats
                    )
        for thing, family in itertools.product(pointers, self.families):
            pattern = family.pattern
            is_plain = not (thing.is_number or thing.is_truth or thing.is_seat or thing.listed)
            if is_plain and pattern.type == thing.type and len(family.members) <= _FEW_PLACES:
                is_there = (terms.and_(self.is_there(m), terms.equal(m.term, thing.term)) for m in family.members)
                words = f"any({pattern.guarded(f'{pattern.words} == {thing.words}')} {family.over()})"
                yield Feature(terms.any(is_there), words, ty.BOOL)

    def is_there(self, feature: Feature) -> T:
        return 1 if feature.absent is None else self._terms.less(feature.absent, feature.term)

    def series(self, location: int) -> list[Series]:
        """The families; of those with a seat among several indexes, also the part for the seat that an argument names."""
        if location not in self._series:
            seats = [each for each in self.pointers(location) if each.is_seat and each.absent is None][:2]
            own = (self._of_one_seat(each, seat) for each in self._series_anywhere for seat in seats)
            self._series[location] = [*self._series_anywhere, *filter(None, own)]
        return self._series[location]

    @cached_property
    def _series_anywhere(self) -> list[Series]:
        terms, found = self._terms, []
        for family in self.families:
            variable, pattern = family.variable, family.pattern
            if (pattern.absent is not None and not pattern.is_number) or pattern.words.startswith("copies("):
                members = {}  # Whether it is `none` is a family of its own.
            else:
                members = dict(zip(variable.keys, family.members, strict=True))
            found += [Series(variable, [index.type for index in variable.indexes], pattern, members)] * bool(members)
            if pattern.is_seat:
                words = f"count({pattern.words} == p {family.over()})"
                counts = {
                    (seat,): number(terms.sum(terms.equal(m.term, seat) for m in family.members), words)
                    for seat in all_values(pattern.type)
                }
                found.append(Series(variable, [pattern.type], counts[1,], counts))
        for variable, (place, *_) in self._places.items():
            type_ = place.form.type
            if not variable.indexes and isinstance(type_, ty.CollectionType) and type_.kind == "set":
                slots = zip(place.form.values, place.of(self._state)[1:], strict=True)
                flags = {(v,): _is_in(slot, Feature(0, "x", type_.item), variable.name) for v, slot in slots}
                found += [Series(variable, [type_.item], flag, flags) for flag in list(flags.values())[:1]]
        return found

    @cached_property
    def limits(self) -> list[Series]:
        """Numbers that are fixed for each index, and may bound what a place holds: the index itself, or a `def` of it."""
        found = [
            Series(
                None, [function.parameters[0].type], number(0, words), {(v,): number(n, words) for v, n in own.items()}
            )
            for function, own in self._fixed
            for words in [f"{function.name}({function.parameters[0].name})"]
        ]
        indexes = {index.type: index.name for variable in self._places for index in variable.indexes}
        for type_, name in indexes.items():
            if isinstance(type_, ty.IntType) and not ty.is_seat(type_):
                found.append(Series(None, [type_], number(0, name), {(v,): number(v, name) for v in all_values(type_)}))
        return found

    def _of_one_seat(self, series: Series, seat: Feature) -> Series | None:
        assert series.variable
        if len(series.indexes) < 2 or not ty.is_seat(series.indexes[0]) or len(series.members) > 4 * _MOST_POINTED:
            return None
        old, new = f"[{series.variable.indexes[0].name},", f"[{seat.words},"
        texts = {part: getattr(series.pattern, part).replace(old, new) for part in ("words", "whole", "denial")}
        columns: defaultdict[tuple[Value, ...], list[T]] = defaultdict(list)
        for key, member in series.members.items():
            columns[key[1:]].append(member.term)
        members = {
            key: replace(series.pattern, term=self._terms.select(seat.term, own, 1), **texts)
            for key, own in columns.items()
        }
        return Series(series.variable, series.indexes[1:], next(iter(members.values())), members)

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

    # ---- Counting things

    @cached_property
    def tallies(self) -> list[Tally]:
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
        for family in self.families:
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
    def worths(self) -> list[Feature]:
        """What all the cards on the table are worth together, by a `def` or a column such as their points."""
        terms, found = self._terms, []
        every = [place for own in self._places.values() for place in own]
        for (function, numbers), type_ in itertools.product(self._fixed, dict.fromkeys(t.type for t in self.tallies)):
            wanted, fields = function.parameters[0].type, type_.fields if isinstance(type_, ty.RecordType) else ()
            at = next((at for at, (_, field) in enumerate(fields) if field == wanted), None)
            if (at is not None or wanted == type_) and len(found) < _MOST_WORTHS:
                # Place by place, since that is how the rules add up.
                held = (self._held(place.form, place.of(self._state), 1) for place in every)
                parts = ([(numbers[v if at is None else v[at]], n) for t, v, n in own if t == type_] for own in held)
                words = f"the `{function.name}` of every {type_} in play"
                found.append(number(terms.sum(map(terms.linear, parts)), words))
        return found

    @cached_property
    def _fixed(self) -> list[tuple[ir.Function, dict[Value, int]]]:
        return list(fixed_numbers(self._system.program))

    @cached_property
    def boxes(self) -> dict[ty.Type, frozenset[int]]:
        """For each type of components, the slots that tell how many lie in each place. Their sum needs no guess."""
        program = self._system.program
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
