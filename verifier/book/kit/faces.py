"""The pieces of a game at their true size, and whether their text fits them."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verifier import limits
from verifier.book import styled
from verifier.book.components import Component, Components, Face
from verifier.book.document import Theme
from verifier.book.english import English
from verifier.book.formats.pdf import Typesetter
from verifier.book.pictures.figures import Figures
from verifier.book.pictures.lettering import Lettering
from verifier.book.pictures.marks import Frame, Mark, every_mark, extent, frame_of
from verifier.book.pictures.svg import Painter, points
from verifier.errors import Code, Problem, RulesError, mistake
from verifier.interpreter.machine import Machine
from verifier.model.game import Game
from verifier.model.manual import PieceKind, ShapeKind
from verifier.templating import Element, element

SMALLEST_LETTERS = 2.1
"""Millimetres, or 6 points. Text is made smaller to fit its shape, but not smaller than this."""
_PIXELS = 12
"""To a millimetre, or 300 to an inch."""
_STEPS = 600
"""Of random play, to see which tokens a view needs."""
_MEASURING = """
#import "parts.typ": *
#set text(font: fonts(theme.font), size: 100pt)
#context [#metadata(json(bytes(sys.inputs.letters)).map(letter => ("regular", "bold").map(weight => {
  let width(words) = measure(text(weight: weight, words)).width.pt() / 100
  width("|" + letter + "|") - width("||")
}))) <widths>]
"""


@dataclass(frozen=True)
class Side:
    """The front or back of a piece. `edge` is where it is cut out, in the units of its marks."""

    marks: tuple[Mark, ...]
    edge: Frame
    scale: float

    @property
    def size(self) -> tuple[float, float]:
        return round(self.edge.width * self.scale, 2), round(self.edge.height * self.scale, 2)


def called(component: Component, face: Face) -> str:
    return f"the {component.kind} \u201c{styled.unstyled(face.name)}\u201d"


def without_outline(marks: Sequence[Mark]) -> tuple[Mark, ...]:
    """For a back. No printer meets the front exactly, and what is left of a line would tell the cards apart."""
    edge, *others = marks
    return (
        replace(edge, inside=without_outline(edge.inside)) if edge.inside else replace(edge, outline="none"),
        *others,
    )


class Box:
    """All that is in the box of one game."""

    def __init__(self, game: Game) -> None:
        english = English(machine := Machine(game))
        figures = Figures(machine, english)
        self.catalogue, self._icon = english.nouns.catalogue, figures.scenes.icon
        self.counter = Components(machine, english, figures, _STEPS)
        self.components = self.counter.all()
        self.printed = [each for each in self.components if each.kind]
        self.painter = figures.painter
        marks = (mark for each in self.printed for face in each.faces for mark in every_mark(face.front + face.back))
        self.text = "".join(mark.text for mark in marks)
        if not self.printed:
            hint = "Declare a `piece` that is `printed as` a card, a token or a board, or give the game a `view`."
            raise mistake(Code.MISSING, "this game has nothing to print", game.span, hint)

    def measure(self, typesetter: Typesetter, theme: Theme) -> None:
        """From now on, text is laid out by the true widths of its letters. Raises `RulesError` if it does not fit."""
        letters = sorted(set(styled.unstyled(self.text) + " "))
        widths = json.loads(
            typesetter.compiler(_MEASURING, letters=json.dumps(letters)).query("<widths>", "value", True)
        )
        measured = {
            (letter, bold): own[bold] for letter, own in zip(letters, widths, strict=True) for bold in (False, True)
        }
        pixels = _PIXELS * max(each.scale for each in self.printed)
        self.painter = Painter(theme, self._icon, Lettering(self.painter.lettering.family, measured), pixels)
        if problems := [
            problem for each in self.printed for face in each.faces for problem in self._problems(each, face)
        ]:
            raise RulesError(*problems)

    def side(self, component: Component, marks: Sequence[Mark]) -> Side:
        """A card or token is cut along its first shape, and a board around all of its shapes."""
        whole = frame_of(marks, self.painter.lettering)
        if component.kind is not PieceKind.BOARD:
            return Side(tuple(marks), extent(marks[0]), component.scale)
        return Side(tuple(marks), whole if whole == extent(marks[0]) else whole.grown(2, 2), component.scale)

    def drawn(self, side: Side, x: float, y: float, part: Frame | None = None) -> Element:
        """With the top left corner of this part of it at a place, and nothing of it outside that part."""
        part = part or side.edge
        size = {"width": part.width * side.scale, "height": part.height * side.scale}
        view = points((part.left, part.top), (part.width, part.height))
        return element(
            "svg", *self.painter.drawn(side.marks, part), x=x, y=y, **size, viewBox=view, preserveAspectRatio="none"
        )

    def _problems(self, component: Component, face: Face) -> Iterator[Problem]:
        name = called(component, face)
        for side in (self.side(component, marks) for marks in (face.front, face.back) if marks and face.copies):
            if not 1 <= min(side.size) <= max(side.size) <= limits.PIECE_MILLIMETRES:
                hint = f"Its first shape gives it its size, which can be 1 to {limits.PIECE_MILLIMETRES:,} mm each way."
                yield Problem(
                    Code.LIMIT, f"{name} would be {side.size[0]:g} by {side.size[1]:g} mm", component.span, hint
                )
            elif misfit := next(self._misfits(side.marks, side.edge.grown(0.1, 0.1), side.scale), None):
                words, reason = styled.unstyled(misfit[0].text), misfit[1]
                shown = words if len(words) < 50 else f"{words[:46]} ..."
                hint = "Shorten the text, or give it more room."
                yield Problem(
                    Code.LIMIT, f"the text \u201c{shown}\u201d does not fit {name}: {reason}", component.span, hint
                )

    def _misfits(self, marks: Sequence[Mark], edge: Frame, scale: float) -> Iterator[tuple[Mark, str]]:
        for mark in marks:
            if mark.kind is None:
                yield from self._misfits(mark.inside, mark.within(edge), scale * mark.scale)
            elif mark.text and not (mark.kind is ShapeKind.DIE and mark.text.isdigit()):
                lines, size = ([], mark.width) if mark.kind is ShapeKind.LABEL else self.painter.fitted(mark)
                room = extent(mark, self.painter.lettering)
                if lines:
                    across = size * max(map(self.painter.lettering.width, lines)) / 2
                    room = Frame(mark.x, mark.y, mark.x, mark.y).grown(across, size * len(lines) / 2)
                if edge.including(room) != edge:
                    yield mark, "it runs over the edge"
                elif size * scale < SMALLEST_LETTERS and size < self.painter.largest_letters(mark):
                    yield mark, f"its letters would be {size * scale:.1f} mm high, and the least is {SMALLEST_LETTERS}"
