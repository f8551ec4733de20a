"""Features that run over the same indexes, so that they can be compared place by place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from verifier.model import ir
from verifier.model import types as ty
from verifier.model.values import Value, all_values
from verifier.prove.definitions import FixedNumbers
from verifier.prove.features import Family, Feature, lies_in, number
from verifier.smt.lower import Program
from verifier.smt.terms import T

_MOST_MEMBERS = 256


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


class AllSeries:
    def __init__(self, program: Program, families: Sequence[Family], fixed: Sequence[FixedNumbers]) -> None:
        self._terms, self._state = program.terms, program.state
        self._places = {variable: list(own.values()) for variable, own in program.layout.places.items() if own}
        self._families, self._fixed = families, fixed

    def given(self, pointers: Sequence[Feature]) -> list[Series]:
        """Of those with a seat among several indexes, also the part for the seat that one of the `pointers` names."""
        seats = [each for each in pointers if each.is_seat and each.absent is None][:2]
        return [*self._anywhere, *filter(None, (self._of_one_seat(each, s) for each in self._anywhere for s in seats))]

    @cached_property
    def _anywhere(self) -> list[Series]:
        terms, found = self._terms, []
        for family in self._families:
            variable, pattern = family.variable, family.pattern
            # Whether a word or a card is `none` is a family of its own.
            if (pattern.absent is None or pattern.is_number) and not pattern.words.startswith("copies("):
                members = dict(zip(variable.keys, family.members, strict=True))
                found.append(Series(variable, [index.type for index in variable.indexes], pattern, members))
            if pattern.is_truth and len(variable.indexes) > 1 and ty.is_seat(variable.indexes[0].type):
                found.append(self._counted_for_each_seat(family))
            if pattern.is_seat:
                words = f"count({pattern.words} == p {family.over()})"
                counts = {
                    (seat,): number(terms.sum(terms.equal(m.term, seat) for m in family.members), words)
                    for seat in all_values(pattern.type)
                }
                found.append(Series(variable, [pattern.type], counts[1,], counts))
        return found + list(filter(None, map(self._by_item, self._places)))

    def _counted_for_each_seat(self, family: Family) -> Series:
        """Such as the boxes that each player has filled in."""
        own: defaultdict[Value, list[T]] = defaultdict(list)
        for key, member in zip(family.variable.keys, family.members, strict=True):
            own[key[0]].append(member.term)
        words = f"count({family.pattern.words} {family.over(1)})"
        counts: dict[tuple[Value, ...], Feature] = {
            (seat,): number(self._terms.sum(truths), words) for seat, truths in own.items()
        }
        return Series(family.variable, [family.variable.indexes[0].type], next(iter(counts.values())), counts)

    def _by_item(self, variable: ir.Variable) -> Series | None:
        """Whether each thing lies in a set, or in each of several small sets or bags."""
        places = self._places[variable]
        type_, values = places[0].form.type, places[0].form.values
        if not (isinstance(type_, ty.CollectionType) and values):
            return None
        if type_.kind not in (("set", "bag") if variable.indexes else ("set",)):
            return None
        if variable.indexes and len(places) * len(values) > _MOST_MEMBERS:
            return None
        indexes = ", ".join(index.name for index in variable.indexes)
        thing, name = Feature(0, "x", type_.item), f"{variable.name}[{indexes}]" if indexes else variable.name
        flags = {
            (*key, value): lies_in(self._terms.less(0, copies), thing, name)
            for key, place in zip(variable.keys, places, strict=True)
            for value, copies in zip(values, place.of(self._state)[1:], strict=True)
        }
        return Series(
            variable, [*(index.type for index in variable.indexes), type_.item], next(iter(flags.values())), flags
        )

    @cached_property
    def limits(self) -> list[Series]:
        """Numbers that are fixed for each index, and may bound a place: the index itself, or a `def` of it."""
        indexes = {index.type: index.name for variable in self._places for index in variable.indexes}
        numbered = {
            type_: name for type_, name in indexes.items() if isinstance(type_, ty.IntType) and not ty.is_seat(type_)
        }
        tables = [(argument.type, f"{name}({argument.name})", own) for name, argument, own in self._fixed]
        tables += [(type_, name, {value: value for value in all_values(type_)}) for type_, name in numbered.items()]
        return [
            Series(None, [type_], number(0, words), {(value,): number(n, words) for value, n in table.items()})
            for type_, words, table in tables
        ]

    def _of_one_seat(self, series: Series, seat: Feature) -> Series | None:
        assert series.variable
        if len(series.indexes) < 2 or not ty.is_seat(series.indexes[0]) or len(series.members) > _MOST_MEMBERS:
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
