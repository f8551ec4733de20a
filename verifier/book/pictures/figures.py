"""A position, or a change of position, for one viewer: as pictures if the game has a view, else as a table."""

from __future__ import annotations

import random
from collections.abc import Sequence

from verifier.book import flow
from verifier.book.document import Block, Figure, Gallery, Image, Panel, Paragraph, Table
from verifier.book.english import English
from verifier.book.nouns import capital, plural, row_heading, spaced
from verifier.book.pictures import svg
from verifier.book.pictures.scenes import Mark, Scenes
from verifier.book.pictures.sight import ONLOOKER, Sight
from verifier.errors import counted
from verifier.interpreter import words
from verifier.interpreter.frame import PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.interpreter.secrets import sizes
from verifier.interpreter.words import Place
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.manual import ShapeKind
from verifier.model.values import NONE
from verifier.syntax import tree as t

_LONGEST_WAY = 20_000
"""Steps of random play in which a phase that is to be pictured must come up."""
_ROWS = 8
"""Places of one state that a table lists one by one, whatever they hold."""


def first_time_in(machine: Machine, phase: ir.PhaseHead) -> Moment | None:
    """The table when a seeded play first comes to a phase."""
    dice, game = random.Random(1), Playthrough(machine)
    for _ in range(_LONGEST_WAY):
        if game.moment[PHASE] == phase.number:
            return game.moment
        if options := () if game.menu.faults else game.options():
            # Of Python's random numbers, only `random()` is the same in every version, as a book must be.
            ticket = int(dice.random() * sum(option.weight for option in options))
            game.take(next(option for option in options if (ticket := ticket - option.weight) < 0))
        else:
            game = Playthrough(machine)
    return None


class Figures:
    def __init__(self, machine: Machine, english: English) -> None:
        self._machine, self._english, self._nouns = machine, english, english.nouns
        self._scenes, self._sight = Scenes(machine), Sight(machine)
        self.has_view = bool(self._scenes.views)

    def legend(self) -> str:
        return " ".join(text for view in self._scenes.views for text in self._english.paragraphs(view.notes))

    def images(self, moments: Sequence[Moment], viewers: Sequence[int], labels: Sequence[str]) -> list[Image]:
        """Pictures of one size. Each after the first points out what is new in it."""
        scenes = [self._scenes.position(moment, viewer) for moment, viewer in zip(moments, viewers, strict=True)]
        frame = svg.frame_of(mark for marks in scenes for mark in marks)
        images = []
        for at, marks in enumerate(scenes):
            same_eyes = at and viewers[at] == viewers[at - 1]
            before = scenes[at - 1] if same_eyes else self._scenes.position(moments[max(at - 1, 0)], viewers[at])
            images.append(svg.picture(marks, labels[at], frame, svg.news(before, marks)))
        return images

    def position(self, name: str, moment: Moment, caption: str) -> list[Block]:
        if not self.has_view:
            table = self.state(moment, ONLOOKER)
            rows = tuple(row for row in table.rows if row[1] != "empty")
            return [Table(("At the start", ""), rows)] if rows else []
        return [Figure(name, (Panel(self.images([moment], [ONLOOKER], [caption])[0]),), caption)]

    def only_adds(self, before: Moment, after: Moment, viewer: int) -> bool:
        """Whether the second picture has all that the first has."""
        return self.has_view and set(self._scenes.position(before, viewer)) <= set(self._scenes.position(after, viewer))

    def change(self, name: str, before: Moment, after: Moment, viewer: int) -> list[Block]:
        private = any(self._hidden(moment, viewer) != self._hidden(moment, ONLOOKER) for moment in (before, after))
        visibility = f", as Player {viewer} sees it" if private else ""
        if not self.has_view:
            old, new = self._values(before, viewer), self._values(after, viewer)
            rows = tuple((self._name(place), old[place], new[place]) for place in old if old[place] != new[place])
            return [Table((f"What changes{visibility}", "Before", "After"), rows)] if rows else []
        if self._scenes.position(before, viewer) == self._scenes.position(after, viewer):
            return [Figure(name, (Panel(self.images([before], [viewer], [name])[0], capital(visibility[2:])),))]
        labels = [f"Before{visibility}", f"After{visibility}"]
        images = self.images([before, after], [viewer, viewer], [f"{name}. {label}." for label in labels])
        return [Figure(name, tuple(map(Panel, images, labels)))]

    def state(self, moment: Moment, viewer: int) -> Table:
        values, rows = self._values(moment, viewer), []
        most_players = self._machine.game.manual.outline.all(t.Players)[0].most
        for variable in self._machine.game.variables:
            own = {place: text for place, text in values.items() if place.variable is variable}
            texts = list(own.values())
            usual = max(dict.fromkeys(texts), key=texts.count, default="")
            by_player = any(self._nouns.is_player(index.type) for index in variable.indexes)
            if (len(own) > 1 or (by_player and own and most_players > 1)) and (
                len(own) > _ROWS or len(set(texts)) == 1
            ):
                own = {place: text for place, text in own.items() if text != usual}
                every = [f"{'any other' if own else 'each'} {self._nouns.kind(i.type)}" for i in variable.indexes]
                name = self._nouns.place(variable, every if len(every) == 1 else [])
                where = "" if len(every) == 1 else ", elsewhere" if own else ", everywhere"
                rest = [(capital(name.removeprefix("the ")) + where, usual)]
            else:
                rest = []
            rows += [(self._name(place), text) for place, text in own.items()] + rest
        return Table(("What", "How it stands"), tuple(rows))

    def _hidden(self, moment: Moment, viewer: int) -> set[int]:
        self._sight.look(moment, viewer)
        return self._sight.hidden

    def _name(self, place: Place) -> str:
        pairs = zip(place.key, place.variable.indexes, strict=True)
        name = self._nouns.place(place.variable, [self._nouns.value(value, index.type) for value, index in pairs])
        return capital(name.removeprefix("the "))

    def _values(self, moment: Moment, viewer: int) -> dict[Place, str]:
        hidden, found = self._hidden(moment, viewer), {}
        for place in words.places(self._machine):
            value, type_ = moment[place.slot], place.variable.type
            whole = ty.certain(type_)
            if isinstance(whole, ty.CollectionType) and (place.slot in hidden or whole.kind == "pile"):
                count = sizes(value, type_)
                found[place] = f"{count} {'face down' if whole.kind == 'pile' else 'hidden'}" if count else "empty"
            elif place.slot in hidden:
                found[place] = "hidden"
            else:
                empty = (value is NONE and bool(place.key)) or value == ()
                found[place] = "empty" if empty else self._nouns.value(value, type_)
        return found

    def table(self, name: str, literal: bool) -> list[Block]:
        """Its rows as cards, if there is a view of them, or else as a table."""
        game = self._machine.game
        table, noun = game.manual.tables[name], self._nouns.kind(game.manual.tables[name].type)
        rows = range(len(table.type.members))
        blocks: list[Block] = (
            [Paragraph(text)] if (text := " ".join(self._english.paragraphs(game.notes[name]))) else []
        )
        views = [view for view in game.manual.views if view.row and view.row.type == table.type]
        for view in views:
            scenes = [self._scenes.row(view, row) for row in rows]
            frame = svg.frame_of(mark for marks in scenes for mark in marks)
            images = tuple(svg.picture(marks, _read_out(marks) or noun, frame) for marks in scenes if marks)
            caption = " ".join(self._english.paragraphs(view.notes)) or f"The {counted(len(images), noun)}."
            blocks += [Gallery(plural(noun), images, caption)] if images else []
        if not literal and (views or not flow.has_data(game, name)):
            return blocks
        texts = any(isinstance(ty.certain(c.body.type), ty.TextType) for c in table.columns.values())
        columns = {
            key: column
            for key, column in table.columns.items()
            if key != table.name_column and (literal or not texts or not (column.reads or column.parameters[1:]))
        }
        header = (capital(noun), *(capital(spaced(key)) for key in columns))
        cells = [
            (row_heading(table.type.as_written[row]), *(self._cell(column, row) for column in columns.values()))
            for row in rows
        ]
        return [*blocks, Table(header, tuple(cells))]

    def _cell(self, column: ir.Function, row: int) -> str:
        assert isinstance(column.body, ir.Pick)
        cell, known = column.body.cells[row], self._english.having({}, column.parameters[1:])
        if isinstance(cell, ir.Const) and cell.value is NONE:
            return ""
        if isinstance(cell, ir.Const) and cell.type == ty.BOOL and column.parameters[1:]:
            return "always" if cell.value else "never"
        if cell.type == ty.BOOL and not isinstance(cell, ir.Const):
            return self._english.condition(cell, known)
        return (
            self._nouns.value(cell.value, cell.type) if isinstance(cell, ir.Const) else self._english.term(cell, known)
        )


def _read_out(marks: Sequence[Mark]) -> str:
    return ", ".join(mark.text for mark in marks if mark.text and mark.kind is not ShapeKind.DIE)
