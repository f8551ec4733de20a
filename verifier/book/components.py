"""What is in the box. The book lists these components, and the kit prints them.

They are a game's `piece`s and its `view each`. A game that has no `piece` also gets those that its logic implies:
cards for its piles, tokens for its other `components`, the board and the tokens of its view, and dice for its throws.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verifier import limits
from verifier.book import document as d
from verifier.book import styled
from verifier.book.english import English
from verifier.book.nouns import capital, row_heading, spaced
from verifier.book.pictures.figures import Figures
from verifier.book.pictures.marks import Mark, fitted, frame_of, group
from verifier.book.pictures.reachable import first_time_in, random_moments
from verifier.book.pictures.sight import ONLOOKER
from verifier.book.styled import Sign
from verifier.errors import Code, Span, mistake
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.model import ir, manual
from verifier.model import types as ty
from verifier.model.bounds import most_items
from verifier.model.game import Components as Declared
from verifier.model.game import StepKind
from verifier.model.manual import PieceKind, ShapeKind
from verifier.model.values import NONE, Value, items_of

CARD = (63, 88)
"""Millimetres, for a card whose size is not given."""
_TOKEN = 24
_BOARD_SCALES = (1.6, 2.6)
"""Millimetres to a unit, for a board that is taken from a view. Between these, it is made to fill one page."""
_PAGE = (186, 246)


@dataclass(frozen=True)
class Face:
    """One design, of which there are so many `copies`. The first mark of a card or token is its edge."""

    name: str
    front: tuple[Mark, ...]
    back: tuple[Mark, ...] = ()
    copies: int = 1


@dataclass(frozen=True)
class Component:
    """`rows` is the type of which it shows each value. A unit of its faces is printed as `scale` millimetres."""

    name: str
    kind: PieceKind | None
    faces: tuple[Face, ...]
    span: Span
    remark: str = ""
    is_assumed: bool = False
    rows: ty.Type | None = None
    scale: float = 1
    is_counted: bool = True
    """False for tokens of which play brings on more and more: there are then enough to fill the board."""

    @property
    def count(self) -> int:
        return sum(face.copies for face in self.faces)


class Components:
    """Random play shows how many tokens a view needs, and takes so many `steps`."""

    def __init__(self, machine: Machine, english: English, figures: Figures, steps: int = 40) -> None:
        self._machine, self._game, self._steps = machine, machine.game, steps
        self._english, self._nouns, self._say = english, english.nouns, english.say
        self._figures, self._scenes = figures, figures.scenes

    def all(self) -> list[Component]:
        manual_ = self._game.manual
        found = [self.of_piece(piece) for piece in manual_.pieces]
        found += [
            self.of_view(view) for view in manual_.views if view.row and all(c.rows != view.row.type for c in found)
        ]
        if not manual_.pieces:
            piles = (ty.certain(variable.type) for variable in self._game.variables)
            items = dict.fromkeys(p.item for p in piles if isinstance(p, ty.CollectionType) and p.kind == "pile")
            found += [self._plain_cards(item) for item in items if all(each.rows != item for each in found)]
            others = (each for each in self._game.components if all(own.rows != each.type for own in found))
            found += [self._plain_pieces(each) for each in others]
            found = [*self._board_and_tokens(), *found, *self._dice()]
        return [component for component in found if component.count]

    def listed(self) -> list[d.Block]:
        items = tuple(d.Component(self.counted(each), each.remark, self._sample(each)) for each in self.all())
        return [d.Components(items)] if items else []

    def counted(self, component: Component) -> str:
        if not component.is_counted:
            return capital(component.name)
        return f"{component.count} {component.name}{Sign.ASSUMED if component.is_assumed else ''}"

    def _sample(self, component: Component) -> d.Image | None:
        """A few of its designs side by side, after the back if there is one."""
        faces = [face for face in component.faces if face.front and face.copies]
        if component.kind is PieceKind.CARD:
            sides, step = (
                [side for face in faces[:1] for side in [face.back] if side] + [f.front for f in faces[:2][::-1]],
                0.5,
            )
        else:
            backs = [face.back for face in faces[:1] if face.back]
            sides, step = backs + [face.front for face in faces[: 2 if backs else 6]], 1.15
        groups = [group(side) for side in sides]
        row = [each.at(at * step * groups[0].width, 0) for at, each in enumerate(groups)]
        if not row:
            return None
        whole = group(row)
        return self._figures.painter.cut_out(
            [fitted(whole, min(1.3 * whole.width, 50), min(1.3 * whole.height, 40))], component.name
        )

    def _named(self, noun: str, faces: Sequence[Face]) -> str:
        return noun if sum(face.copies for face in faces) == 1 else self._nouns.many(noun)

    # ---- What the file declares

    def of_piece(self, piece: manual.Piece) -> Component:
        drawing, faces, span = piece.drawing, [], piece.drawing.span
        rows = drawing.parameters[0].type if len(drawing.parameters) == 1 else None
        in_piles = self._in_piles(rows) if piece.kind is PieceKind.CARD else None
        for case in piece.cases:
            bound = dict(zip(drawing.parameters, case, strict=True))
            copies = self._copies(piece.copies, bound) if piece.copies else in_piles[case[0]] if in_piles else 1
            name = ", ".join(self._nouns.value(value, local.type) for local, value in bound.items())
            front, back = (tuple(self._scenes.before_play(side, bound)) for side in (drawing.body, drawing.back))
            faces.append(Face(name or spaced(drawing.name), front, back, copies))
        label, remark = drawing.notes.label, " ".join(self._english.paragraphs(drawing.notes))
        name = self._english.text(label) if label else self._named(self._nouns.spaced(drawing.name), faces)
        return _within_limit(
            Component(name, piece.kind, tuple(faces), span, remark, bool(drawing.notes.assumptions), rows)
        )

    def _copies(self, copies: ir.Expr, bound: dict[ir.Local, Value]) -> int:
        try:
            count = int(self._machine.evaluate(copies, self._machine.frame.blank, bound))
        except Fault as fault:
            raise mistake(Code.CONSTANT, fault.message, fault.span, "Give each piece a number of copies.") from None
        if count < 0:
            raise mistake(Code.CONSTANT, f"there cannot be {count} copies", copies.span, "Make it 0 or more.")
        return count

    def _in_piles(self, item: ty.Type | None) -> Counter[Value] | None:
        """How often each card is in a pile or a hand when the game begins. None if no pile holds them then."""
        if declared := next((each for each in self._game.components if each.type == item), None):
            return Counter(declared.pieces)
        found, has_pile = Counter[Value](), False
        for variable in self._game.variables:
            if isinstance(whole := ty.certain(variable.type), ty.CollectionType) and whole.item == item:
                items = [each for value in variable.first if value is not NONE for each in items_of(value, whole.kind)]
                found.update(items)
                has_pile |= whole.kind == "pile" and bool(items)
        return found if has_pile else None

    def of_view(self, view: manual.View) -> Component:
        """A `view each` says nothing of millimetres, so its cards are made to fit the usual size."""
        assert view.row and isinstance(view.row.type, ty.NamesType)
        rows = view.row.type
        in_piles, faces = self._in_piles(rows), []
        for row in range(len(rows.members)):
            if front := tuple(self._scenes.before_play(view.body, {view.row: row})):
                faces.append(Face(self._nouns.value(row, rows), front, (), in_piles[row] if in_piles else 1))
        frame = frame_of(mark for face in faces for mark in face.front)
        scale = min(most / (side or 1) for most, side in zip(CARD, sorted((frame.width, frame.height)), strict=True))
        name, edge = (
            self._named(self._nouns.kind(rows), faces),
            Mark(ShapeKind.CARD, *frame.middle, frame.width, frame.height),
        )
        faces = [
            face if frame_of(face.front[:1]) == frame else replace(face, front=(edge, *face.front)) for face in faces
        ]
        backed = tuple(replace(face, back=self._plain_back(edge)) for face in faces)
        is_assumed = bool(self._game.notes.get(rows.name, ir.Notes()).assumptions)
        return _within_limit(Component(name, PieceKind.CARD, backed, view.span, "", is_assumed, rows, scale))

    # ---- What the logic implies

    def _plain_cards(self, item: ty.Type) -> Component:
        edge, in_piles = Mark(ShapeKind.CARD, 0, 0, *CARD), self._in_piles(item) or Counter()
        faces = [
            Face(
                self._nouns.value(value, item),
                (edge, *self._plain_front(value, item, in_piles)),
                self._plain_back(edge),
                copies,
            )
            for value, copies in sorted(in_piles.items())
        ]
        name = self._named(self._nouns.kind(item), faces)
        return _within_limit(Component(name, PieceKind.CARD, tuple(faces), self._game.span, rows=item))

    def _plain_pieces(self, declared: Declared) -> Component:
        """Those that never lie in a pile. They are cards only if they are called so."""
        noun = self._nouns.kind(declared.type)
        if self._nouns.catalogue.mentions("cards", noun):
            return self._plain_cards(declared.type)
        faces = []
        for value, copies in Counter(declared.pieces).items():
            name = self._nouns.value(value, declared.type)
            colour = name if name in manual.COLOURS else "tint"
            faces.append(
                Face(name, (Mark(ShapeKind.TOKEN, 0, 0, _TOKEN, _TOKEN, colour=colour, text=name),), (), copies)
            )
        return _within_limit(
            Component(self._named(noun, faces), PieceKind.TOKEN, tuple(faces), declared.span, rows=declared.type)
        )

    def _plain_front(self, value: Value, item: ty.Type, in_piles: Counter[Value]) -> Iterator[Mark]:
        """Its name, and for a row of a table its text and its other cells."""
        table, texts, facts = self._game.manual.tables.get(str(item)), [], []
        for key, column in table.columns.items() if table else ():
            assert table and isinstance(column.body, ir.Pick)
            cells = [cell.value if isinstance(cell, ir.Const) else NONE for cell in column.body.cells]
            gives_copies = all(cell == in_piles[row] for row, cell in enumerate(cells))
            if cells[value] is not NONE and key != table.name_column and not gives_copies and not column.parameters[1:]:
                words = self._nouns.value(cells[value], column.body.type)
                if isinstance(ty.certain(column.body.type), ty.TextType):
                    texts.append(words)
                else:
                    facts.append(f"{capital(spaced(key))}:\xa0{words}")
        name = row_heading(item.as_written[value]) if isinstance(item, ty.NamesType) else self._nouns.value(value, item)
        title = styled.bold(capital(name))
        yield Mark(ShapeKind.CELL, 0, -33, 55, 14, colour="accent", outline="none", text=title, letters=7)
        if texts:
            yield Mark(ShapeKind.TEXT, 0, 2, 53, 50, text=" ".join(texts), letters=4.6)
        else:
            yield Mark(ShapeKind.TEXT, 0, 3, 53, 44, colour="accent", text=title, letters=30 if len(name) < 4 else 11)
        if facts:
            yield Mark(
                ShapeKind.CELL, 0, 34, 55, 12, colour="tint", outline="none", text=" \xb7 ".join(facts), letters=4.4
            )

    def _plain_back(self, edge: Mark) -> tuple[Mark, ...]:
        least = min(edge.width, edge.height)
        panel = replace(
            edge, width=edge.width - least / 8, height=edge.height - least / 8, colour="accent", outline="none"
        )
        return edge, replace(panel, text=styled.bold(self._game.title), letters=least / 7)

    def _board_and_tokens(self) -> Iterator[Component]:
        board, span = self._scenes.board, self._game.span
        frame = frame_of(board)
        filling = min(most / (side or 1) for most, side in zip(_PAGE, sorted((frame.width, frame.height)), strict=True))
        scale = min(max(filling, _BOARD_SCALES[0]), _BOARD_SCALES[1])
        if any(mark.kind is not ShapeKind.LABEL for mark in board):
            name = self._say("board")
            yield Component(name, PieceKind.BOARD, (Face(name, tuple(board)),), span, scale=scale)
        most, totals, places = Counter[Mark](), [], set()
        for moment in itertools.islice(random_moments(self._machine), self._steps if self._scenes.views else 0):
            marks = self._scenes.position(moment, ONLOOKER)
            tokens = [m for m in marks if m.kind is ShapeKind.TOKEN and m not in board and not m.face_down]
            most |= Counter(mark.at(0, 0) for mark in tokens)
            places |= {(mark.x, mark.y) for mark in tokens}
            totals.append(len(tokens))
        if most:
            fills_the_board = max(totals) > totals[0] and max(most.values()) > 1
            cells = sum(mark.kind is ShapeKind.CELL for mark in board)
            enough = max(len(places), cells) if fills_the_board else 0
            faces = [
                Face(mark.text or self._say("token"), (mark,), (), max(copies, enough)) for mark, copies in most.items()
            ]
            name = self._say("token") if sum(face.copies for face in faces) == 1 else self._say("tokens")
            faces.sort(key=lambda face: face.name)
            yield Component(name, PieceKind.TOKEN, tuple(faces), span, scale=scale, is_counted=not fills_the_board)

    def _dice(self) -> Iterator[Component]:
        """For the throw with the most dice. A throw has a word for dice in its names, and numbers from 1 up."""
        throws = []
        for step in (step for phase in self._game.phases for step in phase.steps if step.kind is StepKind.CHANCE):
            names = " ".join(spaced(name) for name in (step.name, *(p.local.name for p in step.parameters)))
            types = [p.local.type for p in step.parameters]
            if step.implied and isinstance(handful := types[0], ty.CollectionType):
                types = [handful.item] * most_items(handful)
            ranges = {each.bounds if isinstance(each, ty.IntType) else None for each in types}
            if (
                self._nouns.catalogue.mentions("dice", names)
                and ranges == {(1, 6)}
                and first_time_in(self._machine, step.phase)
            ):
                throws.append(len(types))
        if throws:
            faces = tuple(
                Face("", (Mark(ShapeKind.DIE, 0, 0, 10, 10, text=str(5 - at % 5)),)) for at in range(max(throws))
            )
            yield Component(self._say("die") if len(faces) == 1 else self._say("dice"), None, faces, self._game.span)


def _within_limit(component: Component) -> Component:
    if component.kind and component.count > limits.PIECES:
        hint = f"One kind of piece may have {limits.PIECES:,} copies in all."
        raise mistake(Code.LIMIT, f"these are {component.count:,} pieces", component.span, hint)
    return component
