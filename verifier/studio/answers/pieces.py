"""Which pieces on the table a move names. It goes by types and values alone, and so works for any game.

A piece stands for some values: a square for its column and row, a card in a hand for its owner and the card. A move
names it if the move's arguments of those types have those values.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from verifier.book.nouns import spaced
from verifier.book.pictures.marks import Subject
from verifier.interpreter.menu import Instance
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.game import Game, Parameter
from verifier.model.values import NONE, Value, items_of
from verifier.studio.messages.play import Part

_PLAYER = ("number", "player")


class Piece(NamedTuple):
    """`variable` is the state or the phase's argument that it belongs to, if it is not part of a picture."""

    subjects: tuple[Subject, ...]
    variable: ir.Variable | ir.Local | None = None


class _Argument(NamedTuple):
    """An argument of a move, or one item of an argument that is a collection."""

    number: int
    parameter: Parameter
    kind: Hashable
    value: Value
    is_item: bool


def _kinds(name: str, type_: ty.Type) -> list[Hashable]:
    """What a value must share with another to mean the same. A plain number goes by its name, or else by its range."""
    match ty.certain(type_):
        case ty.NamesType(name=own) | ty.RecordType(name=own):
            return [own]
        case ty.IntType(name=str(own)):
            return [("number", spaced(own))]
        case ty.IntType(bounds=bounds):
            return [kind for kind in (name and ("number", spaced(name)), bounds) if kind]
    return []


def _kinds_of(parameter: Parameter) -> list[Hashable]:
    type_ = ty.certain(parameter.local.type)
    return _kinds(parameter.local.name, type_.item if isinstance(type_, ty.CollectionType) else type_)


class Pieces:
    def __init__(self, pieces: Sequence[Piece], game: Game) -> None:
        self._pieces = pieces
        moves = (step for phase in game.phases for step in phase.steps if step.by or step.each)
        self._kinds_in_moves = {kind for step in moves for each in step.parameters for kind in _kinds_of(each)}
        self._subjects: list[dict[Hashable, list[Subject]]] = []
        self._with_value: defaultdict[tuple[Hashable, Value], set[int]] = defaultdict(set)
        for number, piece in enumerate(pieces):
            own: dict[Hashable, list[Subject]] = {}
            self._subjects.append(own)
            for subject in piece.subjects:
                for kind in _kinds(subject.name, subject.type) if subject.value is not NONE else ():
                    own.setdefault(kind, []).append(subject)
                    self._with_value[kind, subject.value].add(number)
        self._known_kinds = {kind for kind, _ in self._with_value}
        self._sources: dict[Parameter, frozenset[object]] = {}

    def parts(self, move: Instance) -> list[Part]:
        """One for each argument that some piece stands for."""
        arguments = list(self._arguments(move))
        doubts: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for piece in sorted(set[int]().union(*(self._with_value[each.kind, each.value] for each in arguments))):
            for argument in self._named(piece, arguments):
                doubts[argument.number][piece] = self._doubts(piece, argument, arguments, move.player)
        shown = [each for each in arguments if each.number in doubts]
        return [
            Part(
                self._likeliest(doubts[each.number]),
                [n for n, other in enumerate(shown[:at]) if other.kind == each.kind and not each.is_item],
            )
            for at, each in enumerate(shown)
        ]

    def could_mean(self, piece: int, move: Instance) -> bool:
        return bool(self._named(piece, list(self._arguments(move))))

    def values_for(self, parameter: Parameter, clicked: Sequence[int]) -> list[Value]:
        """The values that these pieces could give to a parameter."""
        kinds = _kinds_of(parameter)
        subjects = (each for piece in clicked for kind in kinds for each in self._subjects[piece].get(kind, ()))
        return list(dict.fromkeys(subject.value for subject in subjects))

    def _arguments(self, move: Instance) -> Iterator[_Argument]:
        number = 0
        for parameter, value in zip(move.step.parameters, move.arguments, strict=True):
            type_, values, is_set = ty.certain(parameter.local.type), [value], False
            if isinstance(type_, ty.CollectionType) and value is not NONE:
                values, is_set = list(items_of(value, type_.kind)), type_.kind != "list"
            kind = next((kind for kind in _kinds_of(parameter) if kind in self._known_kinds), None)
            for each in values if kind else ():
                yield _Argument(number, parameter, kind, each, is_set)
                number += 1

    def _named(self, piece: int, arguments: Sequence[_Argument]) -> list[_Argument]:
        """The arguments that a piece stands for. All its indexes must fit: half of a square's name is no square."""
        by_index: list[_Argument] = []
        by_value: list[_Argument] = []
        by_owner: list[_Argument] = []
        for kind, subjects in self._subjects[piece].items():
            own = [argument for argument in arguments if argument.kind == kind]
            indexes = [subject for subject in subjects if subject.is_index]
            if own and indexes and kind != _PLAYER:
                if not (fitting := _fitting(indexes, own)):
                    return []
                by_index += fitting
            else:
                values = {subject.value for subject in indexes or subjects}
                (by_owner if kind == _PLAYER else by_value).extend(each for each in own if each.value in values)
        return (by_index or by_value) + by_owner

    def _doubts(self, piece: int, argument: _Argument, arguments: Sequence[_Argument], mover: int) -> int:
        """What speaks against a piece that has the right value."""
        subjects, variable = self._subjects[piece], self._pieces[piece].variable
        players = {mover, *(each.value for each in arguments if each.kind == _PLAYER)}
        owners = {subject.value for subject in subjects.get(_PLAYER, ()) if subject.is_index}
        if argument.parameter not in self._sources:
            expr = argument.parameter.source
            self._sources[argument.parameter] = frozenset((*effects.reads(expr), *effects.locals_read(expr)))
        source = self._sources[argument.parameter]
        shown = {kind for kind, own in subjects.items() if not any(subject.is_index for subject in own)}
        is_somebody_elses = bool(owners) and owners.isdisjoint(players)
        lies_elsewhere = variable is not None and bool(source) and variable not in source
        shows_another_thing = bool((shown & self._kinds_in_moves) - {_PLAYER, argument.kind})
        return 4 * is_somebody_elses + 2 * lies_elsewhere + shows_another_thing

    def _likeliest(self, doubts: Mapping[int, int]) -> list[int]:
        """Those with the fewest doubts: in the picture if it has any, and else among the places of the state."""
        drawn = [piece for piece in doubts if self._pieces[piece].variable is None and doubts[piece] < 4]
        fewest = min(doubts[piece] for piece in drawn or doubts)
        return [piece for piece in drawn or doubts if doubts[piece] == fewest]


def _fitting(indexes: Sequence[Subject], arguments: Sequence[_Argument]) -> list[_Argument]:
    """All are of one type. They pair up by name, or else in order, as the two ends of `move(x, y, to_x, to_y)` do."""
    values = [subject.value for subject in indexes]
    if len(indexes) == 1 or len(arguments) == 1 or arguments[0].is_item:
        namesakes = [each.value for each in indexes if len(arguments) == 1 and each.name == _name(arguments[0])]
        return [argument for argument in arguments if argument.value in (namesakes or values)]
    by_name = {subject.name: subject.value for subject in indexes}
    if all(_name(argument) in by_name for argument in arguments):
        return list(arguments) if all(by_name[_name(each)] == each.value for each in arguments) else []
    runs = (arguments[at : at + len(values)] for at in range(0, len(arguments), len(values)))
    return [argument for run in runs if [each.value for each in run] == values for argument in run]


def _name(argument: _Argument) -> str:
    return argument.parameter.local.name
