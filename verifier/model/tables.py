"""Tables: a type of the rows that `where` keeps, and one function for each column."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from verifier.errors import Code, RulesError, counted, mistake
from verifier.model import effects, ir
from verifier.model import types as ty
from verifier.model.expressions import BUILT_IN_NAMES
from verifier.model.names import Lazy, Meaning, distinct
from verifier.model.scope import Scope, fit, joined
from verifier.model.typeexprs import read_type, typed_parameters
from verifier.model.values import NONE
from verifier.syntax import tree as t


class Table:
    """The first column names the rows, each by a word or a whole number."""

    def __init__(self, scope: Scope, node: t.Table) -> None:
        self._scope = scope
        self._node = node
        self._kept: list[t.Row] = []
        self._texts: dict[int, ty.TextType | None] = {}
        self.type: Lazy[Meaning] = Lazy(node.name, self._type)
        self.columns = {
            column.name.text: Lazy(column.name, partial(self._column, at)) for at, column in enumerate(node.columns)
        }
        if not all(isinstance(_formula(row.cells[0]), t.Number) for row in node.rows):
            del self.columns[node.columns[0].name.text]

    def row_names(self) -> list[t.Name]:
        return [name for row in self._node.rows if isinstance(name := _formula(row.cells[0]), t.Name)]

    def _type(self) -> ty.NamesType:
        node, names = self._node, self._scope.names
        distinct([column.name for column in node.columns])
        known = len(names.problems)
        kept, dropped = [], []
        for row in node.rows:
            with names.attempt():
                name = self._name_of(row)
                if self._keeps(row):
                    self._kept.append(row)
                    kept.append(name)
                else:
                    dropped.append(name.text)
        if len(kept) + len(dropped) < len(node.rows) or len(names.problems) > known:
            raise RulesError()
        distinct(kept)
        members = tuple(name.text for name in kept)
        return ty.NamesType(
            node.name.text, members, tuple(name for name in dict.fromkeys(dropped) if name not in members)
        )

    def _name_of(self, row: t.Row) -> t.Name:
        if len(row.cells) != len(self._node.columns):
            message = f"this row has {counted(len(row.cells), 'cell')}, and the header has {len(self._node.columns)}"
            raise mistake(Code.TABLE, message, row.span, "Give it one cell for each column. An empty cell is `none`.")
        match _formula(row.cells[0]):
            case t.Name() as name:
                return name
            case t.Number(value=value) if value >= 0:
                return t.Name(row.cells[0].span, str(value))
        hint = "The first column names the rows: one word such as `town_hall`, or a whole number."
        raise mistake(Code.TABLE, "this cannot be the name of a row", row.cells[0].span, hint)

    def _keeps(self, row: t.Row) -> bool:
        if self._node.where is None:
            return True
        cells = {
            column.name.text: partial(self._cell, self._scope, at, row)
            for at, column in enumerate(self._node.columns)
            if column.name.text in self.columns and not column.parameters
        }
        return bool(self._scope.value_of(replace(self._scope, locals=cells).condition(self._node.where)))

    def _declared(self, at: int) -> ty.Type | None:
        written = self._node.columns[at].type
        if isinstance(written, t.Name) and written.text == "text" and "text" not in self._scope.names.values:
            return ty.TextType()
        return read_type(self._scope, written) if written else None

    def _cell(self, scope: Scope, at: int, row: t.Row, hint: ty.Type | None = None) -> ir.Expr:
        cell, column, declared = row.cells[at], self._node.columns[at], self._declared(at)
        text = declared if isinstance(declared, ty.TextType) else None if declared else self._as_text(at)
        if text:
            if not isinstance(cell, t.Words | t.Loose | t.Blank):
                raise mistake(Code.TABLE, f"`{column.name.text}` is a column of text", cell.span, "Put this in quotes.")
            return ir.Const(cell.span, text, "" if isinstance(cell, t.Blank) else cell.text)
        if isinstance(cell, t.Blank):
            expr: ir.Expr = ir.Const(cell.span, ty.MaybeType(ty.NOTHING), NONE)
        elif formula := _formula(cell):
            expr = scope.infer(formula, declared or hint)
        else:
            hint_ = "Write a number, a name or a formula, as in a rules file."
            raise mistake(Code.TABLE, f"this cell of `{column.name.text}` cannot be read as a value", cell.span, hint_)
        return fit(expr, declared, f"`{column.name.text}`") if declared else expr

    def _as_text(self, at: int) -> ty.TextType | None:
        """A column is text if a cell has quotes or, in a file, if one is not a formula of known names."""
        if at not in self._texts:
            self._texts[at] = None
            for row in self._node.rows if not self._node.columns[at].parameters else ():
                cell = row.cells[at] if at < len(row.cells) else None
                if isinstance(cell, t.Words):
                    self._texts[at] = ty.TextType()
                elif isinstance(cell, t.Loose) and not self._is_formula(cell):
                    why = f"Its column counts as text, since `{cell.text}` at {cell.span} is not a whole number, "
                    why += "a known name or a formula."
                    why += " Write a number in plain digits, as in 1200 or -3." * any(map(str.isdigit, cell.text))
                    self._texts[at] = ty.TextType(why)
                    break
        return self._texts[at]

    def _is_formula(self, cell: t.Loose) -> bool:
        names = self._scope.names
        parts = list(t.walk(cell.formula))
        own = {p.name.text for p in parts if isinstance(p, t.Member | t.ForClause | t.LetIn | t.Binding | t.After)}
        known = (own, names.values, names.members, BUILT_IN_NAMES)
        return bool(parts) and all(any(p.text in space for space in known) for p in parts if isinstance(p, t.Name))

    def _column(self, at: int) -> ir.Function:
        column, row_type = self._node.columns[at], self.type.get()
        assert isinstance(row_type, ty.NamesType)
        row = ir.Local("row", row_type)
        parameters = typed_parameters(self._scope, column.parameters)
        scope = self._scope.having(*parameters)
        cells: list[ir.Expr] = []
        for kept in self._kept:
            with scope.names.attempt():
                cells.append(self._cell(scope, at, kept, joined(cells[:1]) if cells else None))
        if len(cells) < len(self._kept):
            raise RulesError()
        body = ir.Pick(
            column.span, self._declared(at) or joined(cells), ir.Get(column.span, row_type, row), tuple(cells)
        )
        name = f"{row_type.name}.{column.name.text}"
        function = ir.Function(name, column.span, (row, *parameters), body, effects.reads(body), ir.Notes())
        scope.names.scales.enter(function)
        return function


def _formula(cell: t.Cell) -> t.Expr | None:
    if isinstance(cell, t.Loose):
        return cell.formula
    return None if isinstance(cell, t.Words | t.Blank) else cell
