"""Pieces on sheets of paper, at their true size and with cut marks. All lengths are millimetres."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from verifier.book import styled
from verifier.book.components import Component
from verifier.book.document import Image
from verifier.book.kit.faces import Box, Side, called, without_outline
from verifier.book.nouns import capital
from verifier.book.pictures.marks import Frame
from verifier.book.pictures.svg import points
from verifier.book.styled import Run
from verifier.errors import Code, mistake
from verifier.model.manual import PieceKind
from verifier.templating import Element, element

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
_MARGIN = 7.5
"""Most printers reach this near to the edge. Nine cards of the usual size then fit on Letter too."""
_GAP = 14
"""Between pieces of different kinds."""
_MARK = 3.5


@dataclass
class _Block:
    """Pieces of one size, edge to edge."""

    caption: str
    size: tuple[float, float]
    rows: list[Sequence[tuple[Side, Side | None]]]

    @property
    def height(self) -> float:
        return len(self.rows) * self.size[1]

    @property
    def has_backs(self) -> bool:
        return any(back for row in self.rows for _, back in row)


@dataclass
class Sheets:
    """In `two_sided`, the backs follow each sheet of fronts. They match when paper is turned over its long edge."""

    two_sided: list[Image] = field(default_factory=list)
    one_sided: list[Image] = field(default_factory=list)
    has_tiles: bool = False


def lay_out(box: Box, paper: str) -> Sheets:
    layout, sheets = _Layout(box, *PAPERS[paper]), Sheets()
    small = [each for each in box.printed if each.kind is not PieceKind.BOARD]
    for page in layout.pages(sorted(small, key=lambda each: not any(face.back for face in each.faces))):
        if any(block.has_backs for block in page):
            sheets.two_sided += [layout.sheet(page, is_back=False), layout.sheet(page, is_back=True)]
        else:
            sheets.one_sided.append(layout.sheet(page, is_back=False))
    for board in (each for each in box.printed if each.kind is PieceKind.BOARD):
        for marks in (side for face in board.faces for side in (face.front, face.back) * face.copies if side):
            sheets.one_sided += (tiles := list(layout.tiles(board, box.side(board, marks))))
            sheets.has_tiles |= len(tiles) > 1
    return sheets


class _Layout:
    def __init__(self, box: Box, width: float, height: float) -> None:
        self._box, self._width, self._height, self._say = box, width, height, box.catalogue.say

    def pages(self, components: Sequence[Component]) -> list[list[_Block]]:
        """The blocks of each page, from the top."""
        pages: list[list[_Block]] = []
        room, whole = 0.0, self._height - 2 * _MARGIN
        for component in components:
            for size, pieces in self._by_size(component).items():
                columns = int((self._width - 2 * _MARGIN) / size[0])
                if not columns or size[1] > whole:
                    message = f"a {component.kind} of {size[0]:g} by {size[1]:g} mm does not fit on the paper"
                    raise mistake(
                        Code.LIMIT, message, component.span, "Make it smaller, or have it `printed as board`."
                    )
                rows = [pieces[at : at + columns] for at in range(0, len(pieces), columns)]
                while rows:
                    # What fits on one page is kept together.
                    if room - _GAP < size[1] or room - _GAP < len(rows) * size[1] <= whole:
                        pages.append([])
                        room = whole + _GAP
                    count = int((room - _GAP) / size[1] + 1e-9)
                    pages[-1].append(block := _Block(self._box.counter.counted(component), size, list(rows[:count])))
                    rows, room = rows[count:], room - _GAP - block.height
        return pages

    def _by_size(self, component: Component) -> dict[tuple[float, float], list[tuple[Side, Side | None]]]:
        found: dict[tuple[float, float], list[tuple[Side, Side | None]]] = {}
        for face in (face for face in component.faces if face.front and face.copies):
            front = self._box.side(component, face.front)
            back = self._box.side(component, without_outline(face.back)) if face.back else None
            if back and back.size != front.size:
                message = f"the back of {called(component, face)} is not as large as its front"
                raise mistake(Code.TYPE, message, component.span, "Begin both with a shape of the same size.")
            found.setdefault(front.size, []).extend([(front, back)] * face.copies)
        return found

    def sheet(self, blocks: Sequence[_Block], is_back: bool) -> Image:
        """Each block is centred, so that its mirror image lies behind it."""
        parts: list[Element] = []
        spare = self._height - sum(block.height for block in blocks) - _GAP * (len(blocks) - 1)
        top = min(spare / 2, 18)
        for block in blocks:
            (width, height), columns = block.size, len(block.rows[0])
            left = (self._width - columns * width) / 2
            for row, pieces in enumerate(block.rows):
                for column, (front, back) in enumerate(pieces):
                    if side := back if is_back else front:
                        x = left + width * (columns - 1 - column if is_back else column)
                        parts.append(self._box.drawn(side, x, top + row * height))
            if not is_back:
                across = [left + at * width for at in range(columns + 1)]
                parts += _cut_marks(across, [top + at * height for at in range(len(block.rows) + 1)])
                parts += self._caption(block.caption, self._width, top)
            elif block.has_backs:
                parts += self._caption(self._say("{things}: backs", things=block.caption), self._width, top)
            top += block.height + _GAP
        return self._page(parts, self._width, self._height, ", ".join(block.caption for block in blocks))

    def tiles(self, board: Component, side: Side) -> Iterator[Image]:
        """As few equal parts as will do, on upright paper or on paper that lies on its side."""

        def parts_on(paper: tuple[float, float]) -> tuple[int, int]:
            across, down = (
                math.ceil(length / (room - 2 * _MARGIN - 4)) for length, room in zip(side.size, paper, strict=True)
            )
            return across, down

        paper = min(
            (self._width, self._height), (self._height, self._width), key=lambda each: math.prod(parts_on(each))
        )
        (columns, rows), edge = parts_on(paper), side.edge
        width, height = edge.width / columns, edge.height / rows
        left, top = (paper[0] - width * side.scale) / 2, (paper[1] - height * side.scale) / 2
        for row, column in itertools.product(range(rows), range(columns)):
            part = Frame(
                edge.left + column * width,
                edge.top + row * height,
                edge.left + (column + 1) * width,
                edge.top + (row + 1) * height,
            )
            caption = capital(board.name)
            if rows * columns > 1:
                caption = self._say(
                    "{board}: row {row}, part {column} of {columns}",
                    board=caption,
                    row=row + 1,
                    column=column + 1,
                    columns=columns,
                )
            marks = _cut_marks([left, paper[0] - left], [top, paper[1] - top])
            yield self._page(
                [self._box.drawn(side, left, top, part), *marks, *self._caption(caption, paper[0], top)],
                *paper,
                caption,
            )

    def _caption(self, words: str, width: float, above: float) -> Iterator[Element]:
        return self._box.painter.lines(
            [[Run(styled.unstyled(words))]], (width / 2, above - 2.6 - _MARK * (above > 12)), 2.8
        )

    def _page(self, parts: Sequence[Element], width: float, height: float, description: str) -> Image:
        return self._box.painter.image(parts, Frame(0, 0, width, height), description)


def _cut_marks(across: Sequence[float], down: Sequence[float]) -> Iterator[Element]:
    """In the margin, at both ends of each cut."""
    for outer, sign in ((0, -1), (-1, 1)):
        strokes = [f"M{points((x, down[outer] + sign))}v{sign * _MARK}" for x in across]
        strokes += [f"M{points((across[outer] + sign, y))}h{sign * _MARK}" for y in down]
        yield element("path", d="".join(strokes), stroke="#000", stroke_width=0.2)
