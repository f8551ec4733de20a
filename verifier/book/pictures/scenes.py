"""Running a view: from a position to the marks that stand in its picture."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import assert_never

from verifier.book import styled
from verifier.book.nouns import Nouns
from verifier.book.pictures.art import ArtFolder
from verifier.book.pictures.marks import Mark, Subject, every_mark, group
from verifier.book.pictures.sight import ONLOOKER, UNSEEN, Sight, State
from verifier.errors import Code, Span, mistake, ticked
from verifier.interpreter.frame import PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.model import effects, ir, manual
from verifier.model import types as ty
from verifier.model.manual import COLOURS, ShapeKind
from verifier.model.values import NONE, Value, show
from verifier.model.views import state_read
from verifier.syntax.spelling import in_a_sentence

MOST_STEPS = 50_000
"""Shapes, conditions and rounds in one picture."""
FARTHEST = 10_000
_POSITIONS_KEPT = 16
"""The position after one step is needed again as that before the next."""

_IN_TURN = ("red", "blue", "green", "yellow", "purple", "orange", "brown", "pink", "black", "white", "grey")
"""For seats, and for whatever else is not named after a colour."""
_SIZES = {
    ShapeKind.CELL: (10, 10),
    ShapeKind.TOKEN: (8, 8),
    ShapeKind.DIE: (10, 10),
    ShapeKind.CARD: (20, 28),
    ShapeKind.LINE: (1, 1),
    ShapeKind.ARROW: (1, 1),
    ShapeKind.LABEL: (5, 5),
    ShapeKind.TEXT: (40, 20),
    ShapeKind.IMAGE: (20, 20),
}

Bound = dict[ir.Local, Value]


class Scenes:
    def __init__(self, machine: Machine) -> None:
        game = machine.game
        self._machine, self._sight, self._nouns = machine, Sight(machine), Nouns(game)
        self.views = [view for view in game.manual.views if view.row is None]
        self.art = ArtFolder(Path(game.span.file))
        self.all_state: State = frozenset((*game.variables, ir.ControlState.CONTROL))
        self._body = tuple(drawing for view in self.views for drawing in view.body)
        self._pieces = {piece.drawing for piece in game.manual.pieces}
        self._groups: dict[Hashable, Mark] = {}
        """The drawings that depend on nothing but their arguments."""
        self._icons: dict[str, Mark] = {}
        self._steps = self._depth = 0
        self._indexes: set[ir.Local] = set()
        self._position = functools.lru_cache(_POSITIONS_KEPT)(self._drawn)

    @property
    def state_shown(self) -> State:
        """What the views read, and what decides who sees the secrets among that."""
        read = state_read(self._body)
        return read | effects.reads(
            tuple(each.condition for each in self._machine.game.audiences if each.variable in read)
        )

    def position(
        self, moment: Moment, viewer: int, drawing: manual.NamedDrawing | None = None, ignoring: State = frozenset()
    ) -> list[Mark]:
        """By the views, or else by this drawing. Raises `RulesError` if they ask for what is not there."""
        return list(self._position(moment, viewer, drawing, ignoring))

    def _drawn(self, moment: Moment, viewer: int, drawing: manual.NamedDrawing | None, ignoring: State) -> list[Mark]:
        self._sight.look(moment, viewer, ignoring)
        return self._run(drawing.body if drawing else self._body, {})

    @functools.cached_property
    def board(self) -> list[Mark]:
        """What the views draw whatever the position. A cell whose content changes is there, and is empty."""
        marks = self.position(self._machine.frame.blank, ONLOOKER, ignoring=self.all_state)
        kept = (mark for mark in marks if not mark.face_down or mark.kind is ShapeKind.CELL)
        return [replace(mark, text="", face_down=False) if mark.face_down else mark for mark in kept]

    def before_play(self, body: Iterable[manual.Drawing], bound: Bound) -> list[Mark]:
        self._sight.look(self._machine.frame.blank, ONLOOKER)
        return self._run(body, bound)

    def icon(self, name: str) -> Mark | None:
        drawing = self._machine.game.manual.drawings.get(name)
        if drawing and not drawing.parameters and name not in self._icons:
            self._icons[name] = group(self.before_play(drawing.body, {}))
        return self._icons.get(name)

    def _run(self, drawings: Iterable[manual.Drawing], bound: Bound) -> list[Mark]:
        self._steps = self._depth = 0
        try:
            return list(self._block(drawings, bound))
        except Fault as fault:
            hint = "Put an `if` round the shapes that cannot always be drawn."
            raise mistake(Code.CONSTANT, f"the view cannot be drawn: {fault.message}", fault.span, hint) from None

    def _count(self, steps: int, span: Span) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            hint = f"A picture may take {MOST_STEPS:,} shapes and conditions. Use shorter loops."
            raise mistake(Code.LIMIT, "this view draws too much", span, hint)

    def _block(self, drawings: Iterable[manual.Drawing], outer: Bound) -> Iterator[Mark]:
        bound, value = dict(outer), self._sight.value
        for drawing in drawings:
            self._count(1, drawing.span)
            match drawing:
                case manual.Shape():
                    yield from self._shape(drawing, bound)
                case manual.Placed():
                    yield from self._placed(drawing, bound)
                case ir.Bind():
                    bound[drawing.local] = value(drawing.value, bound)
                case manual.Either():
                    # Either branch would give the secret away.
                    if (holds := value(drawing.condition, bound)) is not UNSEEN:
                        yield from self._block(drawing.then if holds else drawing.otherwise, bound)
                case manual.Each():
                    items = value(drawing.source, bound)
                    self._indexes.add(drawing.local)
                    for item in () if items is UNSEEN or not drawing.body else items:
                        yield from self._block(drawing.body, {**bound, drawing.local: item})
                case manual.During():
                    is_known = ir.ControlState.CONTROL not in self._sight.ignoring
                    if is_known and self._sight.moment[PHASE] == drawing.phase.number:
                        yield from self._block(drawing.body, bound)
                case _:
                    assert_never(drawing)

    def _numbers(self, span: Span, bound: Bound, *parts: Iterable[ir.Expr | None]) -> list[list[int]] | None:
        """The places of a shape, and then its sizes. None if any of them is a secret."""
        places, *sizes = found = [[self._sight.value(n, bound) for n in part if n] for part in parts]
        if any(UNSEEN in part for part in found):
            return None
        if any(abs(n) > FARTHEST for n in places) or not all(1 <= n <= FARTHEST for part in sizes for n in part):
            hint = f"A size is 1 or more, and no number in a view is beyond {FARTHEST:,}."
            raise mistake(Code.LIMIT, "this shape is too small, too large or too far away", span, hint)
        return found

    def _placed(self, placed: manual.Placed, bound: Bound) -> Iterator[Mark]:
        """A piece whose arguments are a secret shows its back, if it has one."""
        if not (numbers := self._numbers(placed.span, bound, placed.at, [placed.width])):
            return
        (x, y), width, drawing = numbers[0], next(iter(numbers[1]), None), placed.drawing
        arguments = tuple(self._sight.value(argument, bound) for argument in placed.arguments)
        subjects = self._subjects(bound, zip(placed.arguments, arguments, strict=True))
        if (key := (drawing, arguments, width)) in self._groups:
            self._count(sum(1 for _ in every_mark(self._groups[key].inside)), placed.span)
            yield self._groups[key].shifted(x, y).but(subjects=subjects)
            return
        is_hidden = UNSEEN in arguments
        self._depth += 1
        side = drawing.back if is_hidden and drawing.back else drawing.body
        marks = list(self._block(side, dict(zip(drawing.parameters, arguments, strict=True))))
        self._depth -= 1
        if drawing.reads and not width:
            yield from (mark.shifted(x, y) for mark in marks)  # Its parts change one by one.
        elif marks:
            whole = replace(
                group(marks, width), face_down=is_hidden, drawing="" if drawing in self._pieces else drawing.name
            )
            if not drawing.reads:
                self._groups[key] = whole
            yield replace(whole.shifted(x, y), subjects=subjects)

    def _shape(self, shape: manual.Shape, bound: Bound) -> Iterator[Mark]:
        if not (numbers := self._numbers(shape.span, bound, (*shape.at, *shape.to), shape.size, [shape.letters])):
            return
        (x, y, *to), size, letters = numbers
        width, height = (size[0], size[-1]) if size else _SIZES[shape.kind]
        shown = [(part, part if isinstance(part, str) else self._sight.value(part, bound)) for part in shape.showing]
        mark = Mark(
            shape.kind,
            *(x, y, width, height, tuple(to)),
            text="".join(self._words(part, value) for part, value in shown),
            face_down=any(value is UNSEEN for _, value in shown),
            letters=next(iter(letters), None),
            outline=self._colour(shape.outline, bound),
            dashed=shape.dashed,
            hexagonal=shape.hexagonal,
            subjects=self._subjects(bound, shown),
        )
        if shape.kind is not ShapeKind.IMAGE:
            yield self._coloured(mark, shape, bound)
        elif mark.face_down:
            yield replace(mark, text="?")
        elif all(value is not NONE for _, value in shown) and (name := "".join(itertools.starmap(_in_a_path, shown))):
            art = self.art.picture(name, shape.span)
            yield replace(mark, text="", art=art, height=height if size[1:] else width / art.aspect)

    def _subjects(self, bound: Bound, shown: Iterable[tuple[str | ir.Expr, Value]]) -> tuple[Subject, ...]:
        subjects = [Subject(local.name, local.type, value, local in self._indexes) for local, value in bound.items()]
        subjects += [Subject("", part.type, value, False) for part, value in shown if not isinstance(part, str)]
        return tuple(subject for subject in subjects if subject.value is not UNSEEN)

    def _coloured(self, mark: Mark, shape: manual.Shape, bound: Bound) -> Mark:
        """A player's piece has the seat's colour and its number, whichever of the two was asked for."""
        source, shown = shape.colour, shape.showing[0] if len(shape.showing) == 1 else ""
        if source is None and shape.kind is ShapeKind.TOKEN and not isinstance(shown, str):
            source = shown if self._nouns.is_player(shown.type) else None
        mark = mark.but(colour=self._colour(source, bound))
        if mark.colour is None or source is None:
            # On a board to be printed, a piece whose colour changes in play is no part of the board.
            return replace(mark, face_down=True) if source and self._sight.ignoring == self.all_state else mark
        if isinstance(source, str):
            is_piece = shape.kind in (ShapeKind.TOKEN, ShapeKind.DIE) and not self._depth
            matters = is_piece and source in COLOURS and source != "grey"
            return replace(mark, colour_name=self._nouns.catalogue.say(source)) if matters else mark
        value = self._sight.value(source, bound)
        if self._nouns.is_player(source.type):
            if not shape.showing:
                return replace(mark, text=str(value))
            tells_the_seat = mark.text == str(value) or shape.kind not in (ShapeKind.TOKEN, ShapeKind.DIE)
            return mark if tells_the_seat else replace(mark, colour_name=self._nouns.value(value, source.type))
        has_face = shape.kind in (ShapeKind.CELL, ShapeKind.TOKEN, ShapeKind.DIE, ShapeKind.CARD)
        is_named = not isinstance(ty.certain(source.type), ty.IntType) and mark.colour in COLOURS
        return replace(mark, colour_name=self._words(source, value)) if has_face and is_named else mark

    def _colour(self, source: ir.Expr | str | None, bound: Bound) -> str | None:
        if source is None or isinstance(source, str):
            return source
        value, type_ = self._sight.value(source, bound), ty.certain(source.type)
        if value is UNSEEN or value is NONE or value == "":
            return None
        name = show(value, type_).strip('"').lower().replace("gray", "grey")
        name = next((colour for colour in COLOURS if self._nouns.catalogue.say(colour) == name), name)
        if name in COLOURS or re.fullmatch(manual.HEX_COLOUR, name):
            return name
        if isinstance(type_, ty.TextType):
            hint = f"Write {ticked(COLOURS, 'or')}, or a code such as `#3a7d44`."
            raise mistake(Code.UNKNOWN_NAME, f"there is no colour `{value}`", source.span, hint)
        return colour_of(value, type_)

    def _words(self, part: str | ir.Expr, value: Value) -> str:
        if isinstance(part, str):
            return styled.coded(part)
        if value is UNSEEN:
            return "?"
        if value is not NONE and isinstance(type_ := ty.certain(part.type), ty.NamesType):
            return in_a_sentence(type_.as_written[value])
        return "" if value is NONE else self._nouns.value(value, part.type, bare=True)


def colour_of(value: Value, type_: ty.Type) -> str | None:
    if value is UNSEEN or value is NONE:
        return None
    if isinstance(ty.certain(type_), ty.NamesType):
        name = show(value, type_).lower().replace("gray", "grey")
        return name if name in COLOURS else _IN_TURN[int(value) % len(_IN_TURN)]
    return _IN_TURN[(int(value) - 1) % len(_IN_TURN)]


def _in_a_path(part: str | ir.Expr, value: Value) -> str:
    """The name of a row stays as it is written, with its underscores."""
    if not isinstance(part, str) and isinstance(type_ := ty.certain(part.type), ty.NamesType):
        return type_.as_written[value]
    return str(value)
