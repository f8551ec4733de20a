"""Enters a game's boards into `Names`, with the spaces, directions and columns that they bring."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from verifier.errors import Code, Span, mistake, suggest
from verifier.model import ir
from verifier.model import types as ty
from verifier.model.boards import lookups
from verifier.model.boards.board import Board
from verifier.model.boards.geometry import COMPASS
from verifier.model.names import Lazy, Meaning, distinct
from verifier.model.scope import Scope
from verifier.model.tables import TableRows
from verifier.syntax import row_names
from verifier.syntax import tree as t
from verifier.syntax.spelling import NUMBER, Spellings, in_rules

if TYPE_CHECKING:
    from verifier.model.boards.growing import Tiles


class Boards:
    def __init__(self, scope: Scope) -> None:
        self._scope, names = scope, scope.names
        nodes = names.outline.all(t.Board)
        tables = {table.name.text: table for table in reversed(names.outline.all(t.Table))}
        self._tables = {node: tables[node.name.text] for node in nodes if node.name.text in tables}
        self.by_name: dict[str, Board] = {}
        self.lookups: dict[Board, lookups.Lookups] = {}
        self.tiles: dict[ir.Variable, Tiles] = {}
        """The states that lie on boards that grow."""
        self.brought: dict[tuple[str, str], tuple[t.Board, str]] = {}
        """For an editor: the help for each name that a board has declared. A column has that of its type before it."""
        self._direction_name = "Direction"
        if nodes:
            self._first = nodes[0]
            names.boards = self
            self._direction: Lazy[Meaning] = Lazy(t.Name(nodes[0].span, "Direction"), self._direction_type)

    @property
    def direction(self) -> ty.NamesType:
        type_ = self._direction.get()
        assert isinstance(type_, ty.NamesType)
        return type_

    def of_type(self, type_: ty.Type) -> Board | None:
        """The board of which this is a space."""
        type_ = ty.certain(type_)
        return self.by_name.get(type_.name) if isinstance(type_, ty.NamesType | ty.RecordType) else None

    def brings(self, owner: Lazy[Meaning]) -> bool:
        """Whether the names of this type's values were made for it, and not written by the author."""
        return owner is self._direction or any(b.type is owner and b.node.shape != "map" for b in self.by_name.values())

    def takes(self, table: t.Table) -> bool:
        """Whether a table belongs to a board of its name."""
        return table in self._tables.values()

    def check_has_an_end(self, type_: ty.Type, span: Span) -> None:
        for part in ty.parts(type_):
            if (board := self.of_type(part)) and board.grows:
                hint = "Run through `laid(tile)`, the spaces that have a tile, or `frontier(tile)`, those next to them."
                raise mistake(Code.TYPE, f"nothing may range over `{board.name}`, which has no end", span, hint)

    def declare(self, node: t.Board) -> list[TableRows]:
        """Gives the table of its name, if there is one."""
        scope, names, table = self._scope, self._scope.names, self._tables.get(node)
        board = Board(scope, node, partial(self._left_out, node))
        rows = None
        if table and node.shape == "map":
            rows = TableRows(scope, table)
            board.type = rows.type
        elif table:
            rows = _FurtherColumns(scope, table, board)
        names.declare(names.values, board.type)
        if names.values[board.name] is not board.type:
            return []
        self._enter(board, rows.columns if rows else {})
        return [rows] if rows else []

    def _enter(self, board: Board, columns: dict[str, Lazy[ir.Function]]) -> None:
        self.by_name[board.name] = board
        self.lookups[board] = lookups.Lookups(board, lambda: self.direction)
        if not board.grows:
            self._scope.names.columns[board.name] = columns

    def declare_members(self) -> None:
        """Call it once the author's names are declared, as each of them hides one of these."""
        names = self._scope.names
        for board in self.by_name.values():
            with names.attempt():
                self._declare_spaces(board)
        if any(board.steps for board in self.by_name.values()):
            is_free = self._declare_value("Direction", self._direction, "The directions of the board, clockwise.")
            self._direction_name = "Direction" if is_free else "CompassPoint"
            for name in COMPASS:
                self._declare_member(name, self._direction, "A direction.")
            for name, is_diagonal, text in (
                ("orthogonal", False, "Those of north, east, south and west that the board has."),
                ("diagonal", True, "The directions of the board other than north, east, south and west."),
            ):
                self._declare_value(name, self._lazy(name, partial(self._directions, is_diagonal)), text)

    def _declare_spaces(self, board: Board) -> None:
        if board.grows:
            middle = self._lazy("origin", lambda: ir.Const(board.node.span, board.space, (0, 0)))
            self._declare_value("origin", middle, "The space from which the others are counted.")
            for field in ("x", "y"):
                self.brought[board.name, field] = (board.node, f"The {field} of a space, counted from `origin`.")
        elif board.node.shape != "map":
            columns = self._scope.names.columns[board.name]
            for at, column in enumerate(("column", "row") if board.is_lattice else ("number",)):
                work = partial(self.lookups[board].column, column, at)
                if column not in columns:
                    columns[column] = Lazy(t.Name(board.node.span, column), work)
                    self.brought[board.name, column] = (board.node, f"The {column} of a space, counted from 1.")
            for name in board.whole.get().names:
                if not NUMBER.fullmatch(name):
                    self._declare_member(name, board.type, f"A space of the board {board.name}.", board.node)

    def _lazy(self, name: str, work: Callable[[], Meaning]) -> Lazy[Meaning]:
        return Lazy(replace(self._direction.name, text=name), work)

    def _declare_value(self, name: str, lazy: Lazy[Meaning], text: str) -> bool:
        names = self._scope.names
        if is_free := name not in names.values and name not in names.members:
            names.values[name], self.brought["", name] = lazy, (self._first, text)
        return is_free

    def _declare_member(self, name: str, owner: Lazy[Meaning], text: str, node: t.Board | None = None) -> None:
        names = self._scope.names
        if name not in names.values:
            if name not in names.members:
                self.brought["", name] = (node or self._first, text)
            names.members[name] = [*names.members.get(name, ()), owner]
            names.spellings.add(name)

    def _direction_type(self) -> ty.Type:
        used = tuple(name for name in COMPASS if any(name in board.steps for board in self.by_name.values()))
        return ty.NamesType(self._direction_name, used, tuple(name for name in COMPASS if name not in used))

    def _directions(self, is_diagonal: bool) -> ir.Const:
        own = tuple(at for at, name in enumerate(self.direction.members) if ("_" in name) == is_diagonal)
        return ir.Const(self._direction.name.span, ty.CollectionType("set", self.direction), own)

    def _left_out(self, node: t.Board) -> frozenset[str]:
        """What follows `without` speaks of the board as it is before anything is left out."""
        if not (clause := node.clause("without")):
            return frozenset()
        names, name = self._scope.names, node.name.text
        own = names.values[name]
        members = {word: kept for word, types in names.members.items() if (kept := [x for x in types if x is not own])}
        before = replace(names, values=dict(names.values), columns=dict(names.columns), members=members)
        before.spellings = Spellings(members)
        scope = replace(self._scope, names=before)
        whole = Board(scope, replace(node, clauses=tuple(each for each in node.clauses if each is not clause)))
        boards, before.values[name] = Boards(scope), whole.type
        before.boards, boards._direction = boards, self._direction
        boards._enter(whole, {})
        boards._declare_spaces(whole)
        spaces = scope.value_of(scope.expect(clause.values[0], ty.CollectionType("bag", whole.space)))
        return frozenset(whole.geometry.names[space] for space in spaces)


class _FurtherColumns(TableRows):
    """The table of a board that has spaces of its own. A space that has no row has empty cells."""

    def __init__(self, scope: Scope, node: t.Table, board: Board) -> None:
        super().__init__(scope, node)
        self._board, self.type = board, board.type
        self.names_depend_on_where = False
        if board.grows:
            hint = "Give the tiles a table of their own, under another name."
            with scope.names.attempt():
                raise mistake(Code.MISPLACED, "a board that grows has no table", node.span, hint, board.node.span)

    def settle_names(self) -> list[t.Name]:
        super().settle_names()
        return []

    def _kept_rows(self) -> list[t.Row]:
        space, rows = self._board.space, super()._kept_rows()
        assert isinstance(space, ty.NamesType)
        written = [self._name_of(row) for row in rows]
        distinct(written)
        for name in written:
            if name.text not in space.positions:
                hint = suggest(name.text, space.members, f"Its spaces are {space.members[0]} to {space.members[-1]}.")
                raise mistake(Code.TABLE, f"`{space}` has no space `{in_rules(name.text)}`", name.span, hint)
        by_name = {name.text: row for name, row in zip(written, rows, strict=True)}
        return [by_name.get(name) or self._empty_row(name) for name in space.members]

    def _empty_row(self, name: str) -> t.Row:
        span = self._node.span
        own = t.Number(span, int(name)) if NUMBER.fullmatch(name) else t.Blank(span)
        named_by_number = row_names.is_readable(self._node, self._name_columns[0], self._name_columns)
        is_name = [named_by_number and (at,) == self._name_columns for at in range(len(self._node.columns))]
        return t.Row(span, tuple(own if each else t.Blank(span) for each in is_name))
