"""The `view` that components have if the author has written none: a row for each place, and the counters under them.

It ends at height 0, so that it stands above a board that draws itself.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.model import ir, manual
from verifier.model import types as ty
from verifier.model.bounds import most_items
from verifier.model.game import Components, Game
from verifier.model.manual import Drawing, ShapeKind
from verifier.model.scope import convert, fit
from verifier.model.snippets import Snippets
from verifier.model.values import NONE, Value

_CARD, _PITCH, _ROW, _LINE, _MARGIN = (22, 22), 24, 26, 9, 46
_LETTERS = 9
"""On a card, where its words are short enough."""
_IN_A_ROW = 13
_MOST_ROWS = 12
"""For one state. One with more is left out."""

Key = tuple[Value, ...]


def view_of(boxes: Sequence[Components], variables: Sequence[ir.Variable]) -> manual.View | None:
    if not boxes:
        return None
    table, places = _Table(Snippets(boxes[0].span)), [place for box in boxes for place in box.places]
    counters = [each for each in variables if each not in places and _is_counter(each)]
    body = [shape for variable in counters[::-1] for shape in table.counter(variable)]
    body += [shape for variable in places[::-1] for shape in table.place(variable)]
    return manual.View(boxes[0].span, None, tuple(body), ir.Notes()) if body else None


def has_written(view: manual.View, game: Game) -> bool:
    """Whether a view is the one from `view_of`."""
    return any(view.span == box.span for box in game.components)


def _is_counter(variable: ir.Variable) -> bool:
    is_plain = isinstance(ty.certain(variable.type), ty.IntType | ty.NamesType)
    return is_plain and len(variable.keys) <= 6 and len(variable.indexes) < 2 and variable.name.isidentifier()


def _noun(index: ir.Expr) -> str:
    """What goes before a number: `Player 2`."""
    return f"{index.type.name} " if isinstance(index.type, ty.IntType) and index.type.name else ""


class _Table:
    """It is laid out from the bottom upwards."""

    def __init__(self, code: Snippets) -> None:
        self._code, self._top = code, -_ROW

    def _next_row(self, height: int) -> int:
        self._top -= height
        return self._top + height // 2

    def _shape(self, kind: ShapeKind, x: ir.Expr | int, y: int, *showing: str | ir.Expr, back: bool = False) -> Drawing:
        code = self._code
        at = (code.const(x) if isinstance(x, int) else x, code.const(y))
        size = tuple(map(code.const, _CARD)) if kind is ShapeKind.CARD else ()
        letters = code.const(_LETTERS) if kind is ShapeKind.CARD else None
        return manual.Shape(code.span, kind, at, (), size, "accent" if back else None, showing, letters)

    def _indexes(self, variable: ir.Variable, key: Key) -> list[ir.Expr]:
        return [self._code.const(value, index.type) for value, index in zip(key, variable.indexes, strict=True)]

    def _read(self, variable: ir.Variable, key: Key) -> ir.Read:
        return self._code.read(variable, *self._indexes(variable, key))

    def _name(self, variable: ir.Variable, key: Key, y: int) -> Drawing:
        indexes = self._indexes(variable, (*key, *variable.keys[0][len(key) :]))[: len(key)]
        words = [part for index in indexes for part in (", ", _noun(index), index)]
        return self._shape(ShapeKind.LABEL, -_MARGIN // 2, y, variable.name.replace("_", " "), *words)

    def counter(self, variable: ir.Variable) -> Iterator[Drawing]:
        y = self._next_row(_LINE)
        yield self._name(variable, (), y)
        for at, key in enumerate(variable.keys):
            whose = [part for index in self._indexes(variable, key) for part in (_noun(index), index, ": ")]
            yield self._shape(ShapeKind.LABEL, _PITCH + 2 * _PITCH * at, y, *whose, self._read(variable, key))

    def place(self, variable: ir.Variable) -> Iterator[Drawing]:
        """Piles and single cards stand side by side. Any other place has a row to itself."""
        is_spread = isinstance(variable.type, ty.CollectionType) and variable.type.kind != "pile"
        rows: dict[Key, list[Key]] = {}
        for key in variable.keys:
            rows.setdefault(key if is_spread else key[:-1], []).append(key)
        if len(rows) > _MOST_ROWS or len(variable.keys) > len(rows) * _IN_A_ROW:
            return
        for start, keys in reversed(rows.items()):
            y = self._next_row(_ROW)
            yield self._name(variable, start, y)
            for at, key in enumerate(keys):
                place = self._read(variable, key)
                yield from self._spread(place, y) if is_spread else self._stack(place, _PITCH * (at + 1), y)

    def _stack(self, place: ir.Read, x: int, y: int) -> Iterator[Drawing]:
        code = self._code
        if isinstance(place.type, ty.CollectionType):
            yield self._shape(ShapeKind.CARD, x, y, code.number(ir.Op.SIZE, convert(place, "bag")), back=True)
        elif place.variable.secret:
            yield self._shape(ShapeKind.CARD, x, y, place)
        else:
            is_there = code.test(ir.Op.UNEQUAL, place, code.const(NONE, place.type))
            card = self._shape(ShapeKind.CARD, x, y, fit(place, ty.certain(place.type)))
            yield manual.Either(code.span, is_there, (card,), ())

    def _spread(self, place: ir.Read, y: int) -> Iterator[Drawing]:
        """Whoever does not see the cards sees as many backs."""
        code, position = self._code, ir.Local("position", ty.INT)
        size, most = code.number(ir.Op.SIZE, place), code.const(_IN_A_ROW)
        has_more = code.test(ir.Op.MORE, size, most)
        x = code.number(ir.Op.MULTIPLY, code.get(position), code.const(_PITCH))
        card = self._shape(ShapeKind.CARD, x, y, code.item(convert(place, "list"), code.get(position)))
        yield manual.Each(
            code.span, position, code.range(code.const(1), ir.If(code.span, ty.INT, has_more, most, size)), (card,)
        )
        if most_items(place.type) > _IN_A_ROW:
            rest = self._shape(
                ShapeKind.LABEL, _PITCH * (_IN_A_ROW + 1), y, "+", code.number(ir.Op.SUBTRACT, size, most)
            )
            yield manual.Either(code.span, has_more, (rest,), ())
