"""The `view` that boards have if the author has written none: their spaces, and the states that lie on them."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from verifier.model import ir, manual
from verifier.model import types as ty
from verifier.model.boards import geometry, growing
from verifier.model.boards.board import Board
from verifier.model.boards.calls import Call
from verifier.model.boards.geometry import PITCH, Point
from verifier.model.manual import COLOURS, Drawing, ShapeKind
from verifier.model.scope import Scope, fit
from verifier.model.snippets import Snippets
from verifier.model.values import NONE, all_values, count_values

_PIECE, _SMALL_PIECE, _TILE = 11, 6, 2 * PITCH
_CORNERS = ((-3, -3), (3, -3), (-3, 3), (3, 3))
_GAP = 3 * PITCH
_MOST_TOKENS = 500


def view_of(scope: Scope, variables: Sequence[ir.Variable]) -> manual.View | None:
    """One board stands below the other."""
    boards = list(scope.names.boards.by_name.values()) if scope.names.boards else []
    body, top = list[Drawing](), 0
    for board in sorted(boards, key=lambda board: (board.grows, board.name)):
        picture = _Picture(scope, board, top)
        body += picture.of_tiles(variables) if board.grows else (*picture.spaces(), *picture.states(variables))
        top = picture.bottom + _GAP
    return manual.View(boards[0].node.span, None, tuple(body), ir.Notes()) if body else None


def lattices(scope: Scope, variables: Sequence[ir.Variable]) -> dict[ir.Variable, manual.Lattice]:
    """The states that `play` shows as a grid."""
    found, boards = {}, scope.names.boards
    for variable in variables if boards else ():
        indexes = growing.indexes_of(scope, variable)
        board = boards.of_type(indexes[0].type) if boards and len(indexes) == 1 else None
        if board and board.steps and indexes[0].type == board.space:
            shape = () if board.grows else (board.geometry.size, board.geometry.cells)
            found[variable] = manual.Lattice(len(board.steps) == 6, board.grows, *shape)
        elif board and indexes[0].type == board.space and (cells := _named_as_squares(board)):
            columns, rows = map(max, zip(*cells, strict=True))
            found[variable] = manual.Lattice(False, False, (columns, rows), cells)
    return found


def _named_as_squares(board: Board) -> tuple[Point, ...]:
    """The column and row of each space of a map, if all have names such as `a1`."""
    names = board.geometry.names if board.node.shape == "map" else ()
    if not all(re.fullmatch("[a-z][1-9][0-9]?", name) for name in names):
        return ()
    return tuple((ord(name[0]) - ord("a") + 1, int(name[1:])) for name in names)


def _centres(scope: Scope, board: Board) -> Sequence[Point]:
    """Those of its shape, unless its table has the columns `x` and `y`. Their unit does not matter."""
    shape, columns = board.geometry, scope.names.columns[board.name]
    given = [columns[name].get().body for name in "xy" if name in columns]
    cells = [
        [cell.value for cell in each.cells if isinstance(cell, ir.Const)] for each in given if isinstance(each, ir.Pick)
    ]
    if len(cells) < 2 or any(len(own) < len(shape.names) or {type(n) for n in own} != {int} for own in cells):
        return shape.centres
    points = list(zip(*cells, strict=True))
    across, down = (sorted(set(own)) for own in cells)
    extent = max(across[-1] - across[0], down[-1] - down[0])
    nearest = min(
        (max(abs(a[0] - b[0]), abs(a[1] - b[1])) for a, b in itertools.combinations(set(points), 2)), default=1
    )
    scale = min(PITCH * (3 if shape.look == "map" else 1) / nearest, 100 * PITCH / (extent or 1))
    return [(round((x - across[0]) * scale), round((y - down[0]) * scale)) for x, y in points]


class _Picture:
    def __init__(self, scope: Scope, board: Board, top: int) -> None:
        assert scope.names.boards
        self._scope, self._board, self._lookups = scope, board, scope.names.boards.lookups[board]
        self._code, self._space = Snippets(board.node.span), ir.Local("s", board.space)
        self.bottom = self._top = top
        if not board.grows:
            centres = _centres(scope, board)
            self._shift = top - min(y for _, y in centres)
            self._centres = [(x, y + self._shift) for x, y in centres]
            self._is_regular = centres is board.geometry.centres
            self.bottom = max(y for _, y in self._centres)
            self._axes = [self._axis(at) for at in (0, 1)]

    def _axis(self, at: int) -> ir.Function:
        return self._lookups.table("centre", [self._board.space], ty.INT, lambda space: self._centres[space][at])

    # ---- Shapes

    def _shape(
        self,
        kind: ShapeKind,
        at: Sequence[ir.Expr | int],
        size: int,
        colour: ir.Expr | str | None = None,
        showing: ir.Text = (),
        to: Sequence[int] = (),
    ) -> manual.Shape:
        code = self._code
        place, end = (tuple(code.const(n) if isinstance(n, int) else n for n in each) for each in (at, to))
        return manual.Shape(code.span, kind, place, end, (code.const(size),), colour, showing)

    def _cell(self, at: Sequence[ir.Expr | int], size: int, colour: str, showing: ir.Text = ()) -> manual.Shape:
        return replace(self._shape(ShapeKind.CELL, at, size, colour, showing), hexagonal=len(self._board.steps) == 6)

    def _at(self, space: ir.Expr, offset: Point = (0, 0)) -> list[ir.Expr]:
        code = self._code
        centre = (ir.Call(code.span, ty.INT, axis, (fit(space, self._board.space),)) for axis in self._axes)
        return [code.number(ir.Op.ADD, own, code.const(more)) for own, more in zip(centre, offset, strict=True)]

    def _each(self, local: ir.Local, *body: Drawing, source: ir.Expr | None = None) -> Drawing:
        every = source or self._code.const(all_values(local.type), ty.CollectionType("set", local.type))
        return manual.Each(self._code.span, local, every, body)

    def _unless(self, value: ir.Expr, nothing: object, *body: Drawing) -> Drawing:
        differs = self._code.test(ir.Op.UNEQUAL, value, self._code.const(nothing, value.type))
        return manual.Either(self._code.span, differs, body, ())

    def _seat(self, seat: int) -> ir.Expr:
        return self._code.const(seat, self._scope.names.player)

    # ---- The board

    def spaces(self) -> Iterator[Drawing]:
        shape, space = self._board.geometry, self._code.get(self._space)
        if shape.look == "map" or (shape.look == "track" and not self._is_regular):
            yield from self._roads()
        if self._board.is_lattice and self._is_regular:
            yield from self._margins()
        match shape.look:
            case "points":
                own = [replace(self._cell(self._at(space), PITCH, "tint"), outline="none")]
            case "map":
                name = self._shape(ShapeKind.LABEL, self._at(space, (0, PITCH - 3)), 5, showing=(space,))
                own = [self._cell(self._at(space), PITCH, "white"), name]
            case _:
                colour = "grey" if shape.look == "dark squares" else "white"
                own = [self._cell(self._at(space), PITCH, colour)]
        yield self._each(self._space, *own)
        if shape.look == "points":
            yield from self._roads()
        elif shape.look == "track":
            yield from self._numbers()

    def _roads(self) -> Iterator[Drawing]:
        shape = self._board.geometry
        for a, b in sorted({tuple(sorted((a, b))) for a, around in enumerate(shape.neighbours) for b in around}):
            if shape.look != "points" or math.dist(shape.cells[a], shape.cells[b]) < 2:  # Not round a board that loops.
                yield self._shape(ShapeKind.LINE, self._centres[a], 1, "grey", to=self._centres[b])

    def _numbers(self) -> Iterator[Drawing]:
        """In a corner of each space of a track. Those of a lane and of a start have the colour of their seat."""
        shape = self._board.geometry
        starts = {route[0]: seat for seat, route in enumerate(shape.routes, 1) if route}
        for space, ((number, lane), (x, y)) in enumerate(zip(shape.cells, self._centres, strict=True)):
            seat = lane or (starts.get(space) if len(starts) == len(shape.routes) > 1 else None)
            colour = self._seat(seat) if seat else None
            yield self._shape(ShapeKind.LABEL, (x - 4, y - 5), 4 if seat else 3, colour, (str(number),))

    def _margins(self) -> Iterator[Drawing]:
        """The letters of the columns, the numbers of the rows, the light squares, and the edges that seats face."""
        shape = self._board.geometry
        (columns, rows), is_hexagons = shape.size, shape.look == "hexagons"

        def centre(cell: Point) -> Point:
            x, y = geometry.centre_of(cell, rows, is_hexagons)
            return x, y + self._shift

        for column in range(1, columns + 1):
            row = min((r for c, r in shape.cells if c == column), default=1) - 1 if is_hexagons else 0
            x, y = centre((column, row))
            yield self._shape(ShapeKind.LABEL, (x, y - 3 * is_hexagons), 5, showing=(geometry.letters(column),))
        for row in range(1, rows + 1):
            column = min((c for c, r in shape.cells if r == row), default=1) - 1 if is_hexagons else 0
            x, y = centre((column, row))
            yield self._shape(ShapeKind.LABEL, (x - 3 * is_hexagons, y), 5, showing=(str(row),))
        if shape.look == "dark squares":
            cells = itertools.product(range(1, columns + 1), range(1, rows + 1))
            yield from (self._cell(centre(c), PITCH, "white") for c in cells if sum(c) % 2)
        if is_hexagons and self._board.node.clause("facing"):
            for seat, way in enumerate(self._board.facing(self._code.span), 1):
                yield from (self._edge(seat, side) for side in (way, geometry.opposite(way)))

    def _edge(self, seat: int, side: str) -> Drawing:
        spaces, (right, up) = self._board.geometry.edge(side), geometry.ON_SQUARES[side]
        away = 0.7 * PITCH / math.hypot(right, up)
        first, last = (
            (x + round(right * away), y - round(up * away)) for x, y in (self._centres[spaces[at]] for at in (0, -1))
        )
        return self._shape(ShapeKind.LINE, first, 2, self._seat(seat), to=last)

    # ---- What lies on it

    def states(self, variables: Sequence[ir.Variable]) -> Iterator[Drawing]:
        """The first state that has a value for each space takes its middle, and all others its corners."""
        corners, middle_is_free = itertools.cycle(_CORNERS), True
        for variable in variables:
            others = [index for index in variable.indexes if ty.certain(index.type) != self._board.space]
            if len(others) == len(variable.indexes) - 1 and all(map(self._is_player, others)) and len(others) < 2:
                yield self._on_each_space(variable, (0, 0) if middle_is_free else next(corners))
                middle_is_free = False
            elif len(variable.keys) <= _MOST_TOKENS:
                yield from self._standing_on_spaces(variable, corners)

    def _is_player(self, value: ir.Local | ir.Expr) -> bool:
        return ty.certain(value.type) == self._scope.names.player

    def _on_each_space(self, variable: ir.Variable, offset: Point) -> Drawing:
        """Such as `stone[s]`, or `men[p, s]`."""
        code, space = self._code, self._code.get(self._space)
        size = _PIECE if offset == (0, 0) else _SMALL_PIECE
        if len(variable.indexes) == 1:
            piece = self._piece(code.read(variable, space), self._at(space, offset), size)
            return self._each(self._space, piece)
        seats, pieces = count_values(self._scope.names.player), []
        for seat, corner in zip(range(1, seats + 1), itertools.cycle(_CORNERS[1:] + _CORNERS[:1])):
            value = code.read(variable, *(self._seat(seat) if self._is_player(i) else space for i in variable.indexes))
            pieces.append(self._piece(value, self._at(space, corner), _SMALL_PIECE + 1, self._seat(seat)))
        return self._each(self._space, *pieces)

    def _piece(self, value: ir.Expr, at: Sequence[ir.Expr], size: int, owner: ir.Expr | None = None) -> Drawing:
        """Nothing is drawn for `none`, 0, `false` or an empty collection."""
        code = self._code
        if isinstance(value.type, ty.MaybeType):
            return self._unless(value, NONE, self._piece(fit(value, value.type.inner), at, size, owner))
        match value.type:
            case ty.CollectionType():
                whole = ir.Apply(code.span, ty.CollectionType("bag", value.type.item), ir.Op.CONVERT, (value,))
                return self._piece(
                    code.number(ir.Op.SIZE, whole if value.type.kind == "pile" else value), at, size, owner
                )
            case ty.BoolType():
                return self._unless(value, False, self._shape(ShapeKind.TOKEN, at, size // 2, owner or "black", (" ",)))
            case ty.IntType() if not self._is_player(value):
                kind = ShapeKind.TOKEN if owner else ShapeKind.LABEL
                return self._unless(value, 0, self._shape(kind, at, size if owner else size * 2 // 3, owner, (value,)))
        parts = [value]
        if isinstance(value.type, ty.RecordType):
            fields = enumerate(value.type.fields)
            parts = [ir.Apply(code.span, own, ir.Op.FIELD, (value, code.const(n))) for n, (_, own) in fields]
        colour = owner or next((part for part in parts if self._is_player(part) or _is_colour(part.type)), None)
        showing = [each for part in parts if part is not colour for each in (" ", part)][1:]
        return self._shape(ShapeKind.TOKEN, at, size, colour, tuple(showing))

    def _standing_on_spaces(self, variable: ir.Variable, corners: Iterator[Point]) -> Iterator[Drawing]:
        """Such as `at[p, pawn]`, whose value is a space or a collection of them."""
        code, whole = self._code, ty.certain(variable.type)
        several = isinstance(whole, ty.CollectionType) and whole.kind != "pile" and whole == variable.type
        if (whole.item if isinstance(whole, ty.CollectionType) and several else whole) != self._board.space:
            return
        for key in variable.keys:
            own = [ir.Local(index.name, index.type) for index in variable.indexes]
            value = code.read(variable, *map(code.get, own))
            owner = next((code.get(local) for local in own if self._is_player(local)), None)
            rest = tuple(code.get(local) for local in own if not self._is_player(local))
            name = rest[:1] or (() if owner else (variable.name.replace("_", " "),))
            token: Drawing
            if several:
                at = self._at(code.get(self._space), next(corners))
                token = self._each(
                    self._space, self._shape(ShapeKind.TOKEN, at, 3, owner or "black", (" ",)), source=value
                )
            else:
                token = self._shape(ShapeKind.TOKEN, self._at(value, next(corners)), _SMALL_PIECE + 1, owner, name)
                token = self._unless(value, NONE, token) if whole != variable.type else token
            for local, index in zip(own, key, strict=True):
                token = self._each(local, token, source=code.const((index,), ty.CollectionType("set", local.type)))
            yield token

    def of_tiles(self, variables: Sequence[ir.Variable]) -> Iterator[Drawing]:
        """On a board that grows: each tile, and the empty spaces next to them."""
        code, is_hexagons = self._code, len(self._board.steps) == 6
        space, size = code.get(self._space), _TILE
        top = self._top and self._top + size * math.isqrt(self._board.sizes[0])
        across = f"{size} * s.x + {size // 2} * s.y" if is_hexagons else f"{size} * s.x"
        down = f"{top} + {round(size * math.sqrt(3) / 2)} * s.y" if is_hexagons else f"{top} - {size} * s.y"
        at = [Call(self._scope, code.span, self._lookups, {"s": space}).formula(each) for each in (across, down)]
        own = [
            each for each in variables if (tiles := growing.lies_on(self._scope, each)) and tiles.board is self._board
        ]
        for variable, corner in zip(own, itertools.cycle(_CORNERS[-1:] + _CORNERS[:-1])):
            laid, local, value = growing.each_tile(self._scope, code.span, variable)
            value = ir.Let(code.span, value.type, local, space, value)
            if variable is own[0]:
                around = Call(self._scope, code.span, self._lookups, {"spaces": laid})
                free = around.formula("apart({n for c in spaces for n in adjacent(c)} + Space(0, 0), spaces)")
                yield self._each(self._space, self._cell(at, size - 8, "white"), source=free)
                yield self._each(self._space, self._cell(at, size, "tint", (value,)), source=laid)
            else:
                beside = [code.number(ir.Op.ADD, n, code.const(3 * more)) for n, more in zip(at, corner, strict=True)]
                yield self._each(self._space, self._piece(value, beside, _SMALL_PIECE + 2), source=laid)
        self.bottom = top + size * math.isqrt(self._board.sizes[0])


def _is_colour(type_: ty.Type) -> bool:
    own = ty.certain(type_)
    return isinstance(own, ty.NamesType) and set(own.members) <= set(COLOURS)
