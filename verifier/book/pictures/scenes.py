"""Running a view: from a position to the marks that stand in its picture."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, assert_never

from verifier.book.nouns import Nouns
from verifier.book.pictures.sight import ONLOOKER, UNSEEN, Sight
from verifier.errors import Code, mistake
from verifier.interpreter.frame import PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.operations import Fault
from verifier.model import ir, manual
from verifier.model import types as ty
from verifier.model.manual import COLOURS, ShapeKind
from verifier.model.values import NONE, Value, show
from verifier.syntax.spelling import in_a_sentence

MOST_STEPS = 50_000
"""Shapes, conditions and rounds in one picture."""
FARTHEST = 10_000

_IN_TURN = ("red", "blue", "green", "yellow", "purple", "orange", "brown", "pink", "black", "white", "grey")
"""For seats, and for whatever else is not named after a colour."""
_SIZES = {
    ShapeKind.CELL: (10, 10),
    ShapeKind.TOKEN: (8, 8),
    ShapeKind.DIE: (10, 10),
    ShapeKind.CARD: (20, 28),
    ShapeKind.LINE: (1, 1),
    ShapeKind.LABEL: (5, 5),
}

Bound = dict[ir.Local, Value]


class Subject(NamedTuple):
    """A value that a mark stands for. An index, such as the variable of a `for`, tells the mark from its neighbours."""

    name: str
    type: ty.Type
    value: Value
    is_index: bool


@dataclass(frozen=True)
class Mark:
    """A shape with its numbers worked out. `x` and `y` are its middle, or where a line begins."""

    kind: ShapeKind
    x: int
    y: int
    width: int
    height: int
    to: tuple[int, ...] = ()
    colour: str | None = None
    text: str = ""
    face_down: bool = False
    subjects: tuple[Subject, ...] = field(default=(), compare=False)
    """By these, a click on the mark finds the moves that name it."""


class Scenes:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._sight, self._nouns = machine, Sight(machine), Nouns(machine.game)
        self.views = [view for view in machine.game.manual.views if view.row is None]
        self._marks: list[Mark] = []
        self._steps = 0
        self._indexes: set[ir.Local] = set()

    def position(self, moment: Moment, viewer: int) -> list[Mark]:
        """Raises `RulesError` if the view asks for what is not there."""
        self._sight.look(moment, viewer)
        return self._run([drawing for view in self.views for drawing in view.body], {})

    def row(self, view: manual.View, row: Value) -> list[Mark]:
        assert view.row
        self._sight.look(self._machine.frame.blank, ONLOOKER)
        return self._run(view.body, {view.row: row})

    def _run(self, drawings: Iterable[manual.Drawing], bound: Bound) -> list[Mark]:
        self._marks, self._steps = [], 0
        try:
            self._block(drawings, bound)
        except Fault as fault:
            hint = "Put an `if` round the shapes that cannot always be drawn."
            raise mistake(Code.CONSTANT, f"the view cannot be drawn: {fault.message}", fault.span, hint) from None
        return self._marks

    def _block(self, drawings: Iterable[manual.Drawing], outer: Bound) -> None:
        bound, value = dict(outer), self._sight.value
        for drawing in drawings:
            self._steps += 1
            if self._steps > MOST_STEPS:
                hint = f"A picture may take {MOST_STEPS:,} shapes and conditions. Use shorter loops."
                raise mistake(Code.LIMIT, "this view draws too much", drawing.span, hint)
            match drawing:
                case manual.Shape():
                    self._shape(drawing, bound)
                case ir.Bind():
                    bound[drawing.local] = value(drawing.value, bound)
                case manual.Either():
                    # Either branch would give the secret away.
                    if (holds := value(drawing.condition, bound)) is not UNSEEN:
                        self._block(drawing.then if holds else drawing.otherwise, bound)
                case manual.Each():
                    items = value(drawing.source, bound)
                    self._indexes.add(drawing.local)
                    for item in () if items is UNSEEN or not drawing.body else items:
                        self._block(drawing.body, {**bound, drawing.local: item})
                case manual.During():
                    if self._sight.moment[PHASE] == drawing.phase.number:
                        self._block(drawing.body, bound)
                case _:
                    assert_never(drawing)

    def _shape(self, shape: manual.Shape, bound: Bound) -> None:
        at, to, size = ([self._sight.value(n, bound) for n in part] for part in (shape.at, shape.to, shape.size))
        if UNSEEN in (*at, *to, *size):
            return
        if max(map(abs, (*at, *to, *size))) > FARTHEST or min(size, default=1) < 1:
            hint = f"A size is 1 or more, and no number in a view is beyond {FARTHEST:,}."
            raise mistake(Code.LIMIT, "this shape is too small, too large or too far away", shape.span, hint)
        width, height = (size[0], size[-1]) if size else _SIZES[shape.kind]
        shown = [(part, part if isinstance(part, str) else self._sight.value(part, bound)) for part in shape.showing]
        face_down = any(value is UNSEEN for _, value in shown)
        text = "".join(self._words(part, value) for part, value in shown)
        colour = shape.colour if isinstance(shape.colour, str) else None
        # A player's piece has the seat's colour and its number, whichever of the two was asked for.
        tints = shown if shape.kind is ShapeKind.TOKEN and len(shown) == 1 and shape.colour is None else []
        if shape.colour is not None and not isinstance(shape.colour, str):
            tints = [(shape.colour, self._sight.value(shape.colour, bound))]
        for source, value in tints:
            if not isinstance(source, str) and (source is shape.colour or self._nouns.is_player(source.type)):
                colour = colour_of(value, source.type)
                if colour and not shape.showing and self._nouns.is_player(source.type):
                    text = str(value)
        subjects = [Subject(local.name, local.type, value, local in self._indexes) for local, value in bound.items()]
        subjects += [Subject("", part.type, value, False) for part, value in shown if not isinstance(part, str)]
        seen = tuple(subject for subject in subjects if subject.value is not UNSEEN)
        self._marks.append(Mark(shape.kind, at[0], at[1], width, height, tuple(to), colour, text, face_down, seen))

    def _words(self, part: str | ir.Expr, value: Value) -> str:
        if isinstance(part, str):
            return part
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
