"""A position, or a change of position, for one viewer: as pictures if the game has a view, else as a table."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

from verifier.book.document import Block, Figure, Panel, Table, Theme
from verifier.book.english import English
from verifier.book.nouns import capital
from verifier.book.pictures import changes
from verifier.book.pictures.changes import Pointers
from verifier.book.pictures.marks import Frame, extent
from verifier.book.pictures.scenes import Scenes
from verifier.book.pictures.sight import ONLOOKER, Sight, State
from verifier.book.pictures.svg import Painter, Point
from verifier.interpreter import words
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.secrets import sizes
from verifier.interpreter.words import Place
from verifier.model import types as ty
from verifier.model.manual import NamedDrawing
from verifier.model.values import NONE
from verifier.syntax import tree as t

_ROWS = 8
"""Places of one state that a table lists one by one, whatever they hold."""


class Figures:
    def __init__(self, machine: Machine, english: English) -> None:
        self._machine, self._english, self._nouns, self.say = machine, english, english.nouns, english.say
        self.scenes, self._sight = Scenes(machine), Sight(machine)
        self.has_view = bool(self.scenes.views)

    @functools.cached_property
    def painter(self) -> Painter:
        options, art = self._machine.game.manual.options, self.scenes.art
        fonts = (art.font(options.font), art.font(options.headings))
        theme = Theme(options.language, options.paper, options.accent, options.ink, options.tint, *fonts)
        return Painter(theme, self.scenes.icon)

    def legend(self) -> str:
        return " ".join(text for view in self.scenes.views for text in self._english.paragraphs(view.notes))

    def series(self, moments: Sequence[Moment], viewers: Sequence[int], labels: Sequence[str]) -> list[Figure]:
        """Pictures of one size. Each after the first points out what is new in it."""
        scenes = [self.scenes.position(moment, viewer) for moment, viewer in zip(moments, viewers, strict=True)]
        frame = self.painter.frame(mark for marks in scenes for mark in marks)
        point, key, figures = Pointers(self.painter, frame), self.painter.colour_key(m for s in scenes for m in s), []
        for at, marks in enumerate(scenes):
            same_eyes = at and viewers[at] == viewers[at - 1]
            before = scenes[at - 1] if same_eyes else self.scenes.position(moments[max(at - 1, 0)], viewers[at])
            change = changes.between(before, marks)
            rings = point.rings([*change.new, *(move.new for move in change.moves)])
            arrows = point.arrows(change.moves if len(change.moves) <= changes.MOST_POINTERS else ())
            figures.append(
                Figure("", (Panel(self.painter.picture(marks, labels[at], frame, [*rings, *arrows])),), "", key)
            )
        return figures

    def position(
        self, name: str, moment: Moment, caption: str, drawing: NamedDrawing | None, callouts: dict[int, Point]
    ) -> list[Block]:
        if not self.has_view and not drawing:
            nothing = (self.say("empty"), self.say("none"))
            rows = tuple(row for row in self.state(moment, ONLOOKER).rows if row[1] not in nothing)
            return [Table((self.say("At the start"), ""), rows)] if rows else []
        marks = self.scenes.position(moment, ONLOOKER, drawing)
        frame = self.painter.frame(marks)
        for x, y in callouts.values():
            room = Pointers(self.painter, frame).callout_radius + 1
            frame = frame.including(Frame(x, y, x, y).grown(room, room))
        image = self.painter.picture(marks, caption, frame, Pointers(self.painter, frame).callouts(callouts))
        return [Figure(name, (Panel(image),), caption, self.painter.colour_key(marks))]

    def place_of(self, moment: Moment, state: State, taken: Sequence[Point]) -> Point | None:
        """The corner of a shape that shows some of this state, and is clear of the places that are `taken`."""
        marks, without = (self.scenes.position(moment, ONLOOKER, ignoring=each) for each in (frozenset(), state))
        room = 2 * Pointers(self.painter, self.painter.frame(marks)).callout_radius
        corners = ((frame.left, frame.top) for frame in (extent(mark) for mark in marks if mark not in without))
        return next((corner for corner in corners if all(math.dist(corner, other) > room for other in taken)), None)

    def change(self, before: Moment, after: Moment, viewer: int, visibility: str) -> list[Block]:
        old, new = self._values(before, viewer), self._values(after, viewer)
        rows = tuple((self._name(place), old[place], new[place]) for place in old if old[place] != new[place])
        heading = f"{self.say('What changes')}. {visibility}" if visibility else self.say("What changes")
        return [Table((heading, self.say("Before"), self.say("After")), rows)] if rows else []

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
                which = self.say("any other") if own else self.say("each")
                every = [f"{which} {self._nouns.kind(index.type)}" for index in variable.indexes]
                name = capital(self._nouns.place(variable, every if len(every) == 1 else []).removeprefix("the "))
                if len(every) > 1:
                    name += f", {self.say('elsewhere') if own else self.say('everywhere')}"
                rest = [(name, usual)]
            else:
                rest = []
            rows += [(self._name(place), text) for place, text in own.items()] + rest
        return Table((self.say("What"), self.say("How it stands")), tuple(rows))

    def hidden(self, moment: Moment, viewer: int) -> set[int]:
        self._sight.look(moment, viewer)
        return self._sight.hidden

    def _name(self, place: Place) -> str:
        if place.variable.name == self._english.whose_turn:
            return self.say("Whose turn it is")
        pairs = zip(place.key, place.variable.indexes, strict=True)
        return self._nouns.heading(place.variable, [self._nouns.value(value, index.type) for value, index in pairs])

    def _values(self, moment: Moment, viewer: int) -> dict[Place, str]:
        hidden, found = self.hidden(moment, viewer), {}
        for place in (place for place in words.places(self._machine) if not place.variable.internal):
            value, type_ = moment[place.slot], place.variable.type
            whole = ty.certain(type_)
            if isinstance(whole, ty.CollectionType) and (place.slot in hidden or whole.kind == "pile"):
                count = sizes(value, type_)
                how = self.say("face down") if whole.kind == "pile" else self.say("hidden")
                found[place] = f"{count} {how}" if count else self.say("empty")
            elif place.slot in hidden:
                found[place] = self.say("hidden")
            else:
                empty = (value is NONE and bool(place.key)) or value == ()
                found[place] = self.say("empty") if empty else self._nouns.value(value, type_)
        return found
