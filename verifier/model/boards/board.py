"""One `board` line: its type, its geometry, and which way each seat faces."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from verifier import limits
from verifier.errors import Code, RulesError, Span, mistake, ticked
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.boards import geometry
from verifier.model.boards.geometry import COMPASS, ON_HEXAGONS, ON_SQUARES, Geometry, Point
from verifier.model.names import Lazy, Meaning, one_of
from verifier.model.scope import Scope, type_error
from verifier.model.values import NONE, count_values
from verifier.syntax import tree as t

_LATTICES = ("grid", "rhombus", "hexagon")
_SHAPES_OF_CLAUSE = {
    "with diagonals": ("grid", "growing grid"),
    "on dark squares": ("grid",),
    "on points": ("grid",),
    "looping": ("grid", "track"),
    "one way": ("map",),
    "in opposite ways": ("track",),
    "with lanes of": ("track",),
    "starting at": ("track",),
    "facing": _LATTICES,
    "without": (*_LATTICES, "track"),
}
_USUAL_FACING = {1: ("north",), 2: ("north", "south"), 4: ("north", "east", "south", "west")}


class Board:
    def __init__(self, scope: Scope, node: t.Board, left_out: Callable[[], frozenset[str]] = frozenset) -> None:
        """`left_out` gives the names of the spaces after `without`."""
        self.scope, self.node, self.name = scope, node, node.name.text
        self._left_out = Lazy(node.name, left_out)
        self.type: Lazy[Meaning] = Lazy(node.name, self._type, may_be_called=True)
        self._geometry = Lazy(node.name, lambda: self._shape(self._left_out.get()))
        self.whole = Lazy(node.name, lambda: self._shape(frozenset()))
        """With the spaces that `without` leaves out."""
        self.grows = node.shape.startswith("growing")
        self.is_lattice = node.shape in _LATTICES

    @property
    def space(self) -> ty.NamesType | ty.RecordType:
        type_ = self.type.get()
        assert isinstance(type_, ty.NamesType | ty.RecordType)
        return type_

    @property
    def geometry(self) -> Geometry:
        return (self._geometry if self.node.clause("without") else self.whole).get()

    @cached_property
    def steps(self) -> Mapping[str, Point]:
        """Its directions. They do not depend on its size."""
        node = self.node
        if node.shape in ("track", "map"):
            return {}
        if not node.shape.endswith("grid"):
            return ON_HEXAGONS
        is_dark, has_all = bool(node.clause("on dark squares")), node.clause("with diagonals")
        return {name: step for name, step in ON_SQUARES.items() if has_all or ("_" in name) == is_dark}

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(self._count(size, "a board cannot have a size of {}") for size in self.node.sizes)

    def check(self) -> None:
        """Reports the mistakes in its line, even if the game asks nothing of it."""
        self.type.get()
        if not self.grows:
            _ = self.geometry
        if self.node.clause("facing"):
            self.facing(self.node.span)

    def facing(self, used_at: Span) -> Sequence[str]:
        """`forward` for each seat."""
        seats, clause = count_values(self.scope.names.player), self.node.clause("facing")
        if clause is None and seats in _USUAL_FACING:
            return _USUAL_FACING[seats]
        if clause is None or len(clause.values) < seats:
            example = ", ".join(itertools.islice(itertools.cycle(self.steps), seats))
            hint = f"End the `board` line with a direction for each of the {seats} seats: `facing {example}`."
            raise mistake(Code.MISSING, "it is not said which way each player faces", used_at, hint, self.node.span)
        return [one_of(name, COMPASS, "direction") for name in clause.values if isinstance(name, t.Name)][:seats]

    # ---- Reading the line

    def _count(self, node: t.Expr, message: str) -> int:
        value: int = self.scope.value_of(self.scope.number(node))
        if value < 1:
            hint = "Make it 1 or more. If it depends on a setting, `require` a large enough one."
            raise mistake(Code.TYPE, message.format(value), node.span, hint)
        self._check_limit(value)
        return value

    def _check_limit(self, spaces: int) -> None:
        if spaces > limits.SPACES:
            hint = f"A board has at most {limits.SPACES:,}. Where tiles are laid without bounds, use a `growing grid`."
            raise mistake(Code.LIMIT, "this board has too many spaces", self.node.span, hint)

    def check_clauses(self) -> None:
        node = self.node
        for clause in node.clauses:
            if (first := node.clause(clause.words)) and first is not clause:
                raise mistake(Code.DUPLICATE, "this board already says that", clause.span, "Keep one.", first.span)
            if node.shape not in _SHAPES_OF_CLAUSE[clause.words]:
                own = [words for words, shapes in _SHAPES_OF_CLAUSE.items() if node.shape in shapes]
                hint = f"It is for a {ticked(_SHAPES_OF_CLAUSE[clause.words], 'or')}."
                hint += f" A `{node.shape}` can say {ticked(own)}." if own else ""
                raise mistake(Code.MISPLACED, f"a `{node.shape}` cannot say `{clause.words}`", clause.span, hint)
        dark = node.clause("on dark squares")
        if other := dark and (node.clause("with diagonals") or node.clause("on points")):
            hint = "On dark squares, pieces stand inside the squares and all steps are diagonal. Keep one of the two."
            raise mistake(Code.MISPLACED, f"`{other.words}` does not go with `on dark squares`", other.span, hint)

    def _type(self) -> ty.Type:
        self.check_clauses()
        if self.grows:
            reach = ty.IntType((-self.sizes[0] - 1, self.sizes[0] + 1))  # A tile's neighbours have neighbours too.
            return ty.RecordType(self.name, (("x", reach), ("y", reach)))
        if self.node.shape == "map":
            if {"table", self.name} <= self.scope.names.outline.damaged:
                raise RulesError()  # Its table has a mistake, which has been reported.
            hint = f'Write `map from "map.csv" joined by ...`, or add a `table {self.name}` with a row for each space.'
            raise mistake(Code.MISSING, f"the map `{self.name}` has no spaces", self.node.name.span, hint)
        left_out = self._left_out.get()
        return ty.NamesType(self.name, self.geometry.names, tuple(n for n in self.whole.get().names if n in left_out))

    def _shape(self, left_out: frozenset[str]) -> Geometry:
        node = self.node
        self.check_clauses()
        if node.shape == "map":
            return self._map()
        if left_out and left_out.issuperset(self.whole.get().names):
            raise mistake(Code.TYPE, "this leaves the board no space", node.span, "Leave out fewer.")
        if node.shape == "track":
            return self._track(left_out)
        side = self.sizes[0]
        columns, rows = (2 * side - 1,) * 2 if node.shape == "hexagon" else self.sizes
        is_dark, loops = node.clause("on dark squares"), node.clause("looping")
        self._check_limit(3 * side * (side - 1) + 1 if node.shape == "hexagon" else columns * rows)
        if is_dark and loops and (columns % 2 or rows % 2):
            hint = "Give it an even number of columns and of rows."
            raise mistake(Code.TYPE, "the dark squares do not meet across the edges", loops.span, hint)
        cells = [
            (column, row)
            for row in range(1, rows + 1)
            for column in range(1, columns + 1)
            if not (is_dark and (column + row) % 2)
            and (node.shape != "hexagon" or side < column + row < 3 * side)
            and geometry.name_of((column, row)) not in left_out
        ]
        if node.shape != "grid":
            return geometry.lattice("hexagons", (columns, rows), self.steps, False, cells)
        if is_dark:
            return geometry.lattice("dark squares", (columns, rows), self.steps, bool(loops), cells)
        on_points = node.clause("on points")
        return geometry.lattice("points" if on_points else "squares", (columns, rows), self.steps, bool(loops), cells)

    def _track(self, left_out: frozenset[str]) -> Geometry:
        node, (length,), seats = self.node, self.sizes, count_values(self.scope.names.player)
        loops, two_ways = bool(node.clause("looping")), bool(node.clause("in opposite ways"))
        lanes, written = node.clause("with lanes of"), node.clause("starting at")
        lane = self._count(lanes.values[0], "a lane cannot have {} spaces") if lanes else 0
        self._check_limit(length + lane * seats)
        starts = [length if two_ways and seat % 2 else 1 for seat in range(seats)]
        if written:
            starts = [self._count(each, "there is no space {}") for each in written.values]
            if max(starts) > length or len(starts) < seats:
                hint = f"Give a number from 1 to {length} for each of the {seats} seats."
                raise mistake(Code.TYPE, "this does not give every seat a space to start at", written.span, hint)
        elif lanes and loops:
            if length % seats:
                message = f"{seats} players cannot start at even distances on {length} spaces"
                hint = "Say where each seat starts, as in `starting at 1, 11, 21`."
                raise mistake(Code.MISSING, message, node.span, hint)
            starts = [1 + seat * length // seats for seat in range(seats)]
        return geometry.track(length, loops, lane, starts[:seats], two_ways, left_out)

    def _map(self) -> Geometry:
        """Its type is that of its table."""
        node, space = self.node, self.space
        assert isinstance(space, ty.NamesType) and node.joined_by
        self._check_limit(len(space.members))
        if not space.members:
            raise mistake(Code.MISSING, f"the map `{self.name}` has no spaces", node.span, "Give its table a row.")
        columns = self.scope.names.columns[self.name]
        self.scope.resolution.use(node.joined_by, ("part", self.name))
        name = one_of(node.joined_by, list(columns), "column")
        column, span = columns[name].get(node.joined_by.span), node.joined_by.span
        if column.parameters[1:] or column.reads:
            hint = "Name a column that only lists rows. For roads that open and close, use `among` in play."
            raise mistake(Code.CONSTANT, f"`{name}` is not known before play", span, hint)
        use: ir.Expr = ir.Call(span, column.body.type, column, (ir.Const(span, space, 0),))
        if by_use := self.scope.names.read_by_use.get(column):
            use = by_use(use, isinstance(ty.certain(use.type), ty.CollectionType) or self._lists_several(name))
        whole = ty.certain(use.type)
        if ty.join(whole.item if isinstance(whole, ty.CollectionType) else whole, space) is None:
            hint = f"For rows that have numbers for names, give the column a type: `{name}: set of {self.name}`."
            raise type_error(use, f"a column that lists rows of `{self.name}`", hint)
        roads = []
        for row in range(len(space.members)):
            assert isinstance(use, ir.Call)
            value = self.scope.value_of(replace(use, arguments=(ir.Const(span, space, row),)))
            ends = value if isinstance(value, tuple) else (value,)
            roads.append([end for end in ends if end is not NONE and end < len(space.members)])
        return geometry.map_of(space.members, roads, both_ways=not node.clause("one way"))

    def _lists_several(self, column: str) -> bool:
        tables = [table for table in self.scope.names.outline.all(t.Table) if table.name.text == self.name]
        if not tables:
            raise RulesError()
        at = [each.name.text for each in tables[0].columns].index(column)
        return any(isinstance(cell := row.cells[at], t.FileCell) and "," in cell.text for row in tables[0].rows)
