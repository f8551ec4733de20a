"""A game's `table` in its book: as the pictures of its cards, or as rows and columns."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.book import flow, styled
from verifier.book.components import Component, Components
from verifier.book.document import Block, Gallery, Paragraph, Table
from verifier.book.english import English
from verifier.book.nouns import capital, row_heading, spaced
from verifier.book.pictures.figures import Figures
from verifier.book.pictures.marks import every_mark, frame_of
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.game import Game
from verifier.model.manual import ShapeKind
from verifier.model.values import NONE


class Tables:
    def __init__(self, game: Game, english: English, figures: Figures, components: Components) -> None:
        self._game, self._english, self._figures, self._components = game, english, figures, components

    def blocks(self, name: str, literal: bool) -> list[Block]:
        table, text = self._game.manual.tables[name], " ".join(self._english.paragraphs(self._game.notes[name]))
        galleries = list(self._galleries(table.type))
        blocks: list[Block] = [*([Paragraph(text)] if text else []), *galleries]
        if not literal and (galleries or not flow.has_data(self._game, name)):
            return blocks
        texts = any(isinstance(ty.certain(c.body.type), ty.TextType) for c in table.columns.values())
        columns = {
            key: column
            for key, column in table.columns.items()
            if key != table.name_column and (literal or not texts or not (column.reads or column.parameters[1:]))
        }
        header = (capital(self._english.nouns.kind(table.type)), *(capital(spaced(key)) for key in columns))
        cells = [
            (row_heading(table.type.as_written[row]), *(self._cell(column, row) for column in columns.values()))
            for row in range(len(table.type.members))
        ]
        return [*blocks, Table(header, tuple(cells))]

    def _galleries(self, rows: ty.NamesType) -> Iterator[Gallery]:
        manual = self._game.manual
        for piece in (piece for piece in manual.pieces if flow.shows_each(piece, rows)):
            yield from self._gallery(self._components.of_piece(piece), "")
        for view in (view for view in manual.views if view.row and view.row.type == rows):
            yield from self._gallery(self._components.of_view(view), " ".join(self._english.paragraphs(view.notes)))

    def _gallery(self, component: Component, caption: str) -> Iterator[Gallery]:
        faces = [face for face in component.faces if face.front]
        frame, images = frame_of(mark for face in faces for mark in face.front), []
        for face in faces:
            words = (mark.text for mark in every_mark(face.front) if mark.text and mark.kind is not ShapeKind.DIE)
            description = ", ".join(map(styled.unstyled, words)) or face.name
            images.append(self._figures.painter.picture(face.front, description, frame.grown(2, 2)))
        if images:
            standard = self._english.say("The {count} {things}.", count=component.count, things=component.name)
            yield Gallery(component.name, tuple(images), caption or standard)

    def _cell(self, column: ir.Function, row: int) -> str:
        assert isinstance(column.body, ir.Pick)
        english = self._english
        cell, known = column.body.cells[row], english.having({}, column.parameters[1:])
        if not isinstance(cell, ir.Const):
            return english.condition(cell, known) if cell.type == ty.BOOL else english.term(cell, known)
        if cell.type == ty.BOOL and column.parameters[1:]:
            return english.say("always") if cell.value else english.say("never")
        return "" if cell.value is NONE else english.nouns.value(cell.value, cell.type)
