"""The state of a game as things to look at and to click, whether or not it has a picture."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from verifier.book.nouns import Nouns, capital, spaced
from verifier.book.pictures.marks import Subject
from verifier.book.pictures.scenes import colour_of
from verifier.book.styled import unstyled
from verifier.interpreter.frame import ARGUMENTS, OVER, PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.secrets import sizes
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.manual import COLOURS
from verifier.model.values import NONE, Value, items_of, show
from verifier.studio.answers.pieces import Piece
from verifier.studio.messages.play import Area, Cell, Item, Row

_MOST_PLACES = 400
_MOST_ITEMS = 120
_MOST_ALIKE = 6
"""More copies of one thing lie in a stack."""


class Areas:
    """For one moment and one viewer, who does not see the slots in `hidden`. It adds what it shows to `pieces`."""

    def __init__(self, machine: Machine, moment: Moment, hidden: Collection[int], pieces: list[Piece]) -> None:
        self._machine, self._moment, self._hidden, self._pieces = machine, moment, hidden, pieces
        self._nouns = Nouns(machine.game)

    def of_phase(self) -> list[Area]:
        """Its arguments, such as the die just thrown. Whose turn it is, the page says by itself."""
        if self._moment[PHASE] == OVER:
            return []
        head = self._machine.game.phases[self._moment[PHASE]].head
        areas = []
        for at, (local, value) in enumerate(zip(head.parameters, self._moment[ARGUMENTS:], strict=False)):
            is_the_authors = local.declared_at or not head.within
            if is_the_authors and (at or not self._nouns.is_player(local.type)):
                title = capital(spaced(local.name))
                cell = self._cell(title, "", (), value, local.type, local, in_sight=True, changed=False)
                areas.append(Area(title, "single", [Row("", 0, [cell])], 0, drawn=False))
        return areas

    def of_states(self, variables: Sequence[ir.Variable], changed: Collection[int], drawn: bool) -> list[Area]:
        """What each player has one of stands in one table, with a row for each seat."""
        own = [v for v in variables if len(v.indexes) == 1 and self._nouns.is_player(v.indexes[0].type)]
        areas = [self._of_state(variable, changed, drawn) for variable in variables if variable not in own]
        columns = [self._of_state(variable, changed, drawn) for variable in own]
        cells = ([replace(cell, heading=column.title) for cell in column.rows[0].cells] for column in columns)
        rows = [Row(f"Player {seat}", seat, list(row)) for seat, row in enumerate(zip(*cells, strict=False), 1)]
        return [*areas, Area("", "players", rows, 0, drawn)] if rows else areas

    def _of_state(self, variable: ir.Variable, changed: Collection[int], drawn: bool) -> Area:
        cells, nouns, indexes = [], self._nouns, variable.indexes
        for key, slot in itertools.islice(
            zip(variable.keys, self._machine.frame.places[variable], strict=True), _MOST_PLACES
        ):
            names = [nouns.value(value, index.type) for value, index in zip(key, indexes, strict=True)]
            label = capital(nouns.place(variable, names).removeprefix("the "))
            subjects = tuple(Subject(i.name, i.type, value, True) for i, value in zip(indexes, key, strict=True))
            value, heading = self._moment[slot], capital(names[-1]) if names else ""
            in_sight = slot not in self._hidden
            cell = self._cell(label, heading, subjects, value, variable.type, variable, in_sight, slot in changed)
            cells.append((capital(", ".join(names[:-1])), cell))
        rows = [Row(heading, 0, [cell for _, cell in own]) for heading, own in itertools.groupby(cells, lambda c: c[0])]
        shape: Literal["single", "lines", "tiles", "grid"] = "grid" if len(indexes) > 1 else "tiles"
        if not indexes:
            shape = "single"
        elif isinstance(ty.certain(variable.type), ty.CollectionType) and len(indexes) == 1:
            shape = "lines"
        return Area(capital(spaced(variable.name)), shape, rows, len(variable.keys) - len(cells), drawn)

    def _cell(
        self,
        label: str,
        heading: str,
        subjects: Sequence[Subject],
        value: Value,
        type_: ty.Type,
        variable: ir.Variable | ir.Local,
        in_sight: bool,
        changed: bool,
    ) -> Cell:
        whole, text, colour, items, face_down = ty.certain(type_), "", None, [], 0
        if not isinstance(whole, ty.CollectionType):
            if not in_sight:
                text = "?"
            elif value is not NONE:
                text, colour = unstyled(self._nouns.value(value, type_)), self._colour(value, type_)
                subjects = (*subjects, Subject("", type_, value, False))
        elif not in_sight or whole.kind == "pile":
            face_down = count if isinstance(count := sizes(value, type_), int) else 0
        elif value is not NONE:
            own = items_of(value, whole.kind)
            stacks = _stacks(own) if whole.kind == "bag" else [(item, 1) for item in own]
            for item, copies in stacks[:_MOST_ITEMS]:
                piece = self._piece((*subjects, Subject("", whole.item, item, True)), variable)
                name = unstyled(self._nouns.value(item, whole.item))
                items.append(Item(piece, name, self._colour(item, whole.item), copies))
            rest = sum(copies for _, copies in stacks[_MOST_ITEMS:])
            text = f"and {rest:,} more" if rest else ""
        return Cell(self._piece(subjects, variable), label, heading, text, colour, items, face_down, changed)

    def _piece(self, subjects: Sequence[Subject], variable: ir.Variable | ir.Local) -> int:
        self._pieces.append(Piece(tuple(subjects), variable))
        return len(self._pieces) - 1

    def _colour(self, value: Value, type_: ty.Type) -> str | None:
        """That of a seat, or the one that a value or a part of it is named after."""
        inner = ty.certain(type_)
        if value is NONE:
            return None
        if isinstance(inner, ty.RecordType):
            parts = (self._colour(part, field) for part, (_, field) in zip(value, inner.fields, strict=True))
            return next(filter(None, parts), None)
        is_named = isinstance(inner, ty.NamesType) and show(value, inner).lower() in COLOURS
        return colour_of(value, inner) if is_named or self._nouns.is_player(inner) else None


def _stacks(items: Sequence[Value]) -> list[tuple[Value, int]]:
    stacks: list[tuple[Value, int]] = []
    for item, alike in itertools.groupby(items):
        copies = len(list(alike))
        stacks += [(item, copies)] if copies > _MOST_ALIKE else [(item, 1)] * copies
    return stacks
