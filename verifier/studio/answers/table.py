"""A game on the table: how a moment looks to one viewer, and how the steps that led there are told to them."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence

from markupsafe import Markup

from verifier.book.english import English
from verifier.book.narrator import Narrator
from verifier.book.nouns import sentence, spaced
from verifier.book.pictures import changes
from verifier.book.pictures.figures import Figures
from verifier.book.pictures.marks import Mark, Subject, extent, unpacked
from verifier.book.pictures.sight import Sight
from verifier.book.pictures.svg import WHITE
from verifier.book.styled import unstyled
from verifier.errors import RulesError
from verifier.interpreter import words
from verifier.interpreter.frame import OVER, PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.interpreter.plays import PlayEvent
from verifier.interpreter.secrets import has_secrets
from verifier.model import place_drawing
from verifier.model.game import Game, Step, StepKind
from verifier.model.manual import ShapeKind
from verifier.model.views import state_read
from verifier.studio.answers.areas import Areas
from verifier.studio.answers.pieces import Piece
from verifier.studio.messages.play import Box, Picture, Scene, Told
from verifier.templating import element

_LONGEST_RUN = 3
"""Outcomes of one step in a row that are told one by one. More, such as a deal, get one line."""
_MOVED_OFTEN = (ShapeKind.TOKEN, ShapeKind.DIE, ShapeKind.CARD)
_MARKS_KEPT = 4_000
"""Most of a picture stays the same from move to move, and is drawn only once."""


class Table:
    def __init__(self, game: Game) -> None:
        self.game, self.machine = game, Machine(game)
        self.has_secrets = has_secrets(game)
        self.english = English(self.machine)
        self._narrator = Narrator(self.machine, self.english)
        self._figures, self._sight = Figures(self.machine, self.english), Sight(self.machine)
        self._scenes = self._figures.scenes
        # The page lays out rows of cards better than a picture can: they wrap, so their letters keep their size.
        self._has_picture = not all(place_drawing.has_written(view, game) for view in self._scenes.views)
        self._drawn = state_read(tuple(drawing for view in self._scenes.views for drawing in view.body))
        self._svg_of = functools.lru_cache(_MARKS_KEPT)(self._as_svg)
        self._label = functools.lru_cache(_MARKS_KEPT)(self._label_of)
        self._public = [p.slot for p in words.places(self.machine) if not (p.variable.secret or p.variable.internal)]

    def scene(self, moment: Moment, viewer: int, before: Moment | None = None) -> tuple[Scene, list[Piece]]:
        """What is new since `before` is pointed out."""
        pieces: list[Piece] = []
        picture, remark = None, ""
        try:
            if self._has_picture and (marks := self._scenes.position(moment, viewer)):
                picture = self._picture(marks, self._scenes.position(before, viewer) if before else marks, pieces)
        except RulesError as error:  # A view may rely on the very thing that has gone wrong.
            remark = sentence(error.problems[0].message)
        hidden, changed = self._hidden(moment, viewer), set[int]()
        if before:
            unseen = hidden | self._hidden(before, viewer)
            changed = {slot for slot, value in enumerate(moment) if value != before[slot]} - unseen
        areas = Areas(self.machine, moment, hidden, pieces)
        variables = dict.fromkeys(place.variable for place in words.on_the_table(self.machine, moment))
        drawn = [variable for variable in variables if picture and variable in self._drawn]
        others = [variable for variable in variables if variable not in drawn]
        states = [*areas.of_states(others, changed, drawn=False), *areas.of_states(drawn, changed, drawn=True)]
        return Scene(viewer, picture, [*areas.of_phase(), *states], remark), pieces

    def deed(self, moment: Moment, step: Instance, viewer: int) -> str:
        """Such as "take 2"."""
        return unstyled(self._narrator.deed(moment, step, viewer))

    def said(self, moment: Moment, step: Instance, viewer: int) -> str:
        """Such as "Player 1 takes 2"."""
        return unstyled(self._narrator.told(moment, step, viewer))

    def told(self, events: Sequence[PlayEvent], viewer: int) -> Iterator[tuple[int, Told]]:
        """Each with the number of events up to its end. A rule that has no words and no public effect is left out."""
        done = 0
        for step, group in itertools.groupby(events, _step_of_chance):
            run = list(group)
            if step and len(run) > _LONGEST_RUN:
                done += len(run)
                yield done, Told(sentence(f"{spaced(step.name)}, {len(run)} times"), 0)
                continue
            for event in run:
                done += 1
                if self._is_worth_telling(event):
                    lines = [self.said(event.before, each, viewer) for each in event.choice]
                    player = event.choice[0].player if len(event.choice) == 1 else 0
                    yield done, Told(" ".join([*lines, *_ending(event)]), player)

    def _is_worth_telling(self, event: PlayEvent) -> bool:
        choice, before, after, named = event
        if named or _ending(event) or choice[0].step.notes.label or after is None:
            return True
        return any(before[slot] != after[slot] for slot in self._public)

    def _hidden(self, moment: Moment, viewer: int) -> set[int]:
        self._sight.look(moment, viewer)
        return self._sight.hidden

    def _picture(self, marks: Sequence[Mark], before: Sequence[Mark], pieces: list[Piece]) -> Picture:
        painter, change = self._figures.painter, changes.between(before, marks)
        frame = painter.frame(marks)
        point = changes.Pointers(painter, frame)
        rings = point.rings([*change.new, *(move.new for move in change.moves)])
        arrows = point.arrows(change.moves if len(change.moves) <= changes.MOST_POINTERS else ())
        paper = element("rect", x=frame.left, y=frame.top, width=frame.width, height=frame.height, fill=WHITE)
        fixed = next((at for at, mark in enumerate(marks) if mark.kind in _MOVED_OFTEN), len(marks))
        under, over = (element("g", *map(self._svg_of, part)) for part in (marks[:fixed], marks[fixed:]))
        board = painter.image([paper, under], frame, "The board")
        image, boxes = painter.image([over, *rings, *arrows], frame, "The table"), []
        for mark in unpacked(marks, _is_a_place):
            if mark.kind not in (ShapeKind.LINE, ShapeKind.ARROW) and (label := self._label(mark.subjects)):
                left, top, right, bottom = extent(mark, painter.lettering)
                across = ((left - frame.left) / frame.width, (right - left) / frame.width)
                down = ((top - frame.top) / frame.height, (bottom - top) / frame.height)
                (x, width), (y, height) = ([round(share, 5) for share in each] for each in (across, down))
                boxes.append(Box(len(pieces), label, x, y, width, height, mark.kind is ShapeKind.TOKEN))
                pieces.append(Piece(mark.subjects))
        return Picture(board.svg, image.svg, image.width, image.height, boxes)

    def _as_svg(self, mark: Mark) -> Markup:
        return Markup().join(self._figures.painter.drawn([mark]))

    def _label_of(self, subjects: tuple[Subject, ...]) -> str:
        """What a screen reader calls a mark. It is empty for one that stands for nothing that a move could name."""
        nouns = self.english.nouns
        names = []
        for subject in subjects:
            if nouns.is_player(subject.type):
                names.append(nouns.value(subject.value, subject.type))
            elif subject.is_index or nouns.kind(subject.type) != "number":
                noun = spaced(subject.name) if len(subject.name) > 2 else nouns.kind(subject.type)
                names.append(f"{noun} {nouns.value(subject.value, subject.type)}")
        return unstyled(", ".join(dict.fromkeys(names)))


@functools.lru_cache(maxsize=6)
def table_of(game: Game) -> Table:
    return Table(game)


def _is_a_place(mark: Mark) -> bool:
    """Inside a drawing, such as a field of a board."""
    return mark.kind is not ShapeKind.IMAGE and any(subject.is_index for subject in mark.subjects)


def _step_of_chance(event: PlayEvent) -> Step | None:
    step = event.choice[0].step
    return step if step.kind is StepKind.CHANCE and not _ending(event) and step.seen_by else None


def _ending(event: PlayEvent) -> list[str]:
    if event.after is None:
        return ["This cannot be done."]
    return [sentence(words.outcome(event.after))] if event.after[PHASE] == OVER else []
