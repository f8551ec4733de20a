"""What differs between two pictures, and the arrows, rings, numbers and crosses that point it out."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from verifier.book.pictures.marks import Frame, Mark, frame_of
from verifier.book.pictures.svg import WHITE, Painter, Point, arrowhead, box, points
from verifier.book.styled import Run
from verifier.model.manual import ShapeKind
from verifier.templating import Element, element

MOST_POINTERS = 6
"""Arrows or rings in one picture. If more has changed, pointing at all of it would not help."""

_ARROW, _RING, _FORBIDDEN = "#1f2430", "#e0590b", "#c81e1e"
_MOVABLE = (ShapeKind.TOKEN, ShapeKind.DIE, ShapeKind.CARD, ShapeKind.IMAGE, None)
_LEGIBLE_WIDTH = 200
"""Units. Of a wider picture, an example shows only the part in which something happens."""


class Move(NamedTuple):
    old: Mark
    new: Mark


class Change(NamedTuple):
    """`gone` and `new` are the marks that no move explains."""

    moves: list[Move]
    gone: list[Mark]
    new: list[Mark]

    @property
    def marks(self) -> list[Mark]:
        return [*(mark for move in self.moves for mark in move), *self.gone, *self.new]


def between(before: Sequence[Mark], after: Sequence[Mark]) -> Change:
    """A piece has moved if it is gone from one place, and one that looks the same is new in another."""
    then, now = Counter(before), Counter(after)
    gone, new = list((then - now).elements()), list((now - then).elements())
    moves = []
    for old in [mark for mark in gone if mark.kind in _MOVABLE] if len(gone) <= 10 * MOST_POINTERS else ():
        alike = [mark for mark in new if mark.at(0, 0) == old.at(0, 0)]
        # A `drawing` may look different in its new place, as long as there is only one of it.
        if old.drawing and not alike and all(sum(m.drawing == old.drawing for m in ms) == 1 for ms in (before, after)):
            alike = [mark for mark in new if mark.drawing == old.drawing]
        if alike:
            move = Move(old, min(alike, key=lambda mark: _distance(old, mark)))
            gone.remove(move.old)
            new.remove(move.new)
            moves.append(move)
    return Change([move for move in moves if not _only_makes_room(move, moves)], gone, new)


def _only_makes_room(move: Move, moves: Sequence[Move]) -> bool:
    """Pieces in a row shift when one joins them, and close the gap when one leaves."""
    size = 10 if move.old.drawing else min(move.old.width, move.old.height)
    closes_a_gap = any((other.old.x, other.old.y) == (move.new.x, move.new.y) for other in moves)
    return _distance(*move) < size * (1.2 if closes_a_gap else 0.9)


def _distance(one: Mark, other: Mark) -> float:
    return math.dist((one.x, one.y), (other.x, other.y))


def detail(whole: Frame, marks: Sequence[Mark], aspect: float) -> Frame:
    """The part of a large picture around these marks, if that is much smaller.

    It is at least `aspect` times as wide as it is high.
    """
    if whole.width <= _LEGIBLE_WIDTH or not marks:
        return whole
    part = frame_of(marks).grown(whole.width / 16, whole.width / 16)
    height = min(max(part.height, whole.height / 2.6), whole.height)
    width = min(max(part.width, height * aspect), whole.width)
    if width * height > whole.width * whole.height * 0.7:
        return whole
    left = min(max(part.middle[0] - width / 2, whole.left), whole.right - width)
    top = min(max(part.middle[1] - height / 2, whole.top), whole.bottom - height)
    return Frame(left, top, left + width, top + height)


class Pointers:
    """For one frame. They grow with it, so that they come out about equally thick in print."""

    def __init__(self, painter: Painter, frame: Frame) -> None:
        self._painter, self._frame = painter, frame
        self._thickness = min(max(frame.width, frame.height, 70) / 95, 2.2)
        self.callout_radius = max(frame.width, frame.height, 110) / 50

    def rings(self, marks: Iterable[Mark]) -> list[Element]:
        """Around the pieces among these."""
        pieces = [
            mark
            for mark in dict.fromkeys(marks)
            if mark.kind in _MOVABLE or (mark.kind is ShapeKind.CELL and mark.text)
        ]
        width = self._thickness * 0.7
        paint = {"fill": "none", "stroke": _RING, "stroke_dasharray": points((2 * width, 1.2 * width))}
        return [box(mark, 1.4 * width, **paint, stroke_width=width) for mark in pieces if len(pieces) <= MOST_POINTERS]

    def faded(self, marks: Iterable[Mark], scene: Sequence[Mark]) -> list[Element]:
        """Where pieces were or will be, unless another such piece is there in the scene."""
        taken = {(mark.x, mark.y, mark.kind, mark.width) for mark in scene}
        marks = {
            (mark.x, mark.y): mark for mark in marks if (mark.x, mark.y, mark.kind, mark.width) not in taken
        }.values()
        return [element("g", *self._painter.drawn([mark]), opacity=0.4) for mark in marks]

    def arrows(self, moves: Sequence[Move], numbered: bool = False, dashed: bool = False) -> Iterator[Element]:
        for number, move in enumerate(moves, 1):
            start, bend, tip = self._curve(move)
            head, base = arrowhead(tip, bend, min(3.4 * self._thickness, math.dist(start, tip) * 0.6))
            path, dashes = f"M{points(start)}Q{points(bend, base)}", points((1.6 * self._thickness, self._thickness))
            for colour, more in ((WHITE, 0.9 * self._thickness), (_ARROW, 0)):
                paint = {"stroke": colour, "stroke_dasharray": dashes if dashed and not more else None}
                yield element("path", d=path, fill="none", stroke_width=self._thickness + more, **paint)
                yield element(
                    "polygon", points=head, fill=colour, stroke=colour, stroke_width=more, stroke_linejoin="round"
                )
            if numbered:
                x, y = ((a + 2 * b + c) / 4 for a, b, c in zip(start, bend, base, strict=True))
                yield from self._badge(number, (x, y), 3.1 * self._thickness, _ARROW)

    def _curve(self, move: Move) -> tuple[Point, Point, Point]:
        """From the edge of the old place to that of the new, bent upwards."""
        (x, y), (to_x, to_y) = ((mark.x, mark.y) for mark in move)
        dx, dy, length = to_x - x, to_y - y, _distance(*move)
        side = -1 if dx < 0 else 1
        rise = max(0.28, min(0.9, 0.9 * min(move.old.width, move.old.height) / length))
        bend_x, bend_y = (x + to_x) / 2 + side * dy * rise, (y + to_y) / 2 - side * dx * rise
        inner = self._frame.grown(-self._thickness, -self._thickness)
        bend = (min(max(bend_x, inner.left), inner.right), min(max(bend_y, inner.top), inner.bottom))

        def edge(mark: Mark) -> Point:
            share = min(0.55 * min(mark.width, mark.height) / (math.dist(bend, (mark.x, mark.y)) or 1), 0.6)
            return mark.x + (bend[0] - mark.x) * share, mark.y + (bend[1] - mark.y) * share

        return edge(move.old), bend, edge(move.new)

    def callouts(self, places: dict[int, Point]) -> Iterator[Element]:
        for number, place in places.items():
            yield from self._badge(number, place, self.callout_radius, self._painter.theme.accent)

    def _badge(self, number: int, place: Point, radius: float, colour: str) -> Iterator[Element]:
        yield element("circle", cx=place[0], cy=place[1], r=radius, fill=colour, stroke=WHITE, stroke_width=radius / 6)
        yield from self._painter.lines([[Run(str(number), bold=True)]], place, radius * 1.45, WHITE)

    def cross(self) -> Element:
        """Over the whole picture, and thin enough to leave it legible."""
        left, top, right, bottom = self._frame.grown(-2 * self._thickness, -2 * self._thickness)
        path = f"M{points((left, top), (right, bottom))}M{points((left, bottom), (right, top))}"
        width = 1.3 * self._thickness
        return element(
            "path", d=path, stroke=_FORBIDDEN, stroke_width=width, stroke_opacity=0.62, stroke_linecap="round"
        )
