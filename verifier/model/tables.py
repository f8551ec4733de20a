"""Tables: a type of the rows that `where` keeps, and one function for each column."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import partial

from verifier.errors import Code, RulesError, counted, mistake
from verifier.model import builtins, ir
from verifier.model import types as ty
from verifier.model.columns import ColumnCells
from verifier.model.names import Lazy, Meaning, ProcedureColumn, distinct
from verifier.model.scope import CellOfRow, Scope
from verifier.model.typeexprs import typed_parameters
from verifier.syntax import row_names
from verifier.syntax import tree as t
from verifier.syntax.cells import holds_procedures
from verifier.syntax.spelling import NUMBER


class TableRows:
    def __init__(self, scope: Scope, node: t.Table) -> None:
        self._scope = scope
        self._node = node
        self._name_columns = node.name_columns
        self._columns = [ColumnCells(scope, node, at) for at in range(len(node.columns))]
        self._kept = Lazy(node.name, self._kept_rows)
        self.type: Lazy[Meaning] = Lazy(node.name, self._type)
        self.columns = {
            column.name.text: Lazy(column.name, partial(self._function, at)) for at, column in enumerate(node.columns)
        }
        self.names_depend_on_where = (
            bool(node.where and not node.named_by and node.name_columns != (0,) and row_names.has_simple_names(node, 0))
            and "name" not in self.columns
        )
        """Whether the first column names the rows after all, if `where` drops those that repeat a cell of it."""

    def procedure_columns(self) -> dict[tuple[str, str], Lazy[ProcedureColumn]]:
        """They hold no values, and are taken out of `columns`. Call it once the game's values are declared."""
        node, found = self._node, {}
        for at, column in enumerate(node.columns):
            if holds_procedures(column) and "procedure" not in self._scope.names.values:
                self.columns.pop(column.name.text, None)
                found[node.name.text, column.name.text] = Lazy(column.name, partial(self._procedures, at))
        return found

    def _procedures(self, at: int) -> ProcedureColumn:
        column, row = self._node.columns[at], self.type.get()
        assert isinstance(row, ty.NamesType)
        parameters = (ir.Local("row", row), *typed_parameters(self._scope, column.parameters))
        head = ir.ProcedureHead(f"{row.name}.{column.name.text}", column.span, parameters)
        return ProcedureColumn(head, self._node, at, tuple(self._kept.get()))

    def settle_names(self) -> list[t.Name]:
        """Decides which columns name the rows, and gives the names. Call it once the game's values are declared."""
        node, names = self._node, self._scope.names
        if self.names_depend_on_where and not self._where_reads_first_column():
            with names.attempt():
                if row_names.all_differ(self._kept.get(), 0):
                    self._name_columns = (0,)
        if len(self._name_columns) == 1 and node.columns:  # It has none if its file could not be read.
            (at,) = self._name_columns
            names.name_columns[node.name.text] = node.columns[at].name.text
            if not row_names.is_readable(node, at, self._name_columns):
                del self.columns[node.columns[at].name.text]
        return [name for _, name in row_names.spellings(node, self._name_columns) if not NUMBER.fullmatch(name.text)]

    def _where_reads_first_column(self) -> bool:
        """It cannot, if that column names the rows by words. A name that is declared elsewhere means that thing."""
        heading, names = self._node.columns[0].name.text, self._scope.names
        if row_names.is_readable(self._node, 0, (0,)) or heading in names.values or heading in names.members:
            return False
        parts = set(t.walk(self._node.where)) - builtins.names_in(self._node.where)
        return any(isinstance(part, t.Name) and part.text == heading for part in parts)

    def _kept_rows(self) -> list[t.Row]:
        node, names = self._node, self._scope.names
        distinct([column.name for column in node.columns])
        may_name = (0,) if self.names_depend_on_where and not self._where_reads_first_column() else node.name_columns
        readable = {
            column.name.text: self._columns[at]
            for at, column in enumerate(node.columns)
            if row_names.is_readable(node, at, may_name) and not column.parameters
        }
        known, kept, rows_checked = len(names.problems), [], 0
        for row in node.rows:
            with names.attempt():
                self._check_length(row)
                scope = replace(
                    self._scope,
                    locals={name: CellOfRow((each.span,), partial(each.cell, row)) for name, each in readable.items()},
                )
                if node.where is None or self._scope.value_of(scope.condition(node.where)):
                    kept.append(row)
                rows_checked += 1
        if rows_checked < len(node.rows) or len(names.problems) > known:
            raise RulesError()
        return kept

    def _check_length(self, row: t.Row) -> None:
        if len(row.cells) != len(self._node.columns):
            message = f"this row has {counted(len(row.cells), 'cell')}, and the header has {len(self._node.columns)}"
            raise mistake(Code.TABLE, message, row.span, "Give it one cell for each column. An empty cell is `none`.")

    def _type(self) -> ty.NamesType:
        rows, kept = self._node.rows, self._kept.get()
        written = self._written_names()
        if not self._node.file:
            distinct([written[row] for row in kept])  # In a rules file, two rows of one name are a slip.
        # A name stays as it is if only one row in play has it. Then that row gets it, before any that are dropped.
        in_play, is_kept = Counter(written[row].text for row in kept), set(kept)
        with_numbers = dict(zip(rows, row_names.numbered(list(written.values())), strict=True))
        names: dict[t.Row, t.Name] = {}
        taken = {name for name, count in in_play.items() if count > 1}
        for row in (*kept, *(row for row in rows if row not in is_kept)):
            names[row] = with_numbers[row] if written[row].text in taken else written[row]
            taken.add(written[row].text)
        distinct(list(names.values()))
        positions = {row: at for at, row in enumerate(names)}
        namesakes: dict[str, list[int]] = {}
        for row in rows:
            if with_numbers[row] is not written[row]:
                namesakes.setdefault(written[row].text, []).append(positions[row])
        texts = tuple(name.text for name in names.values())
        return ty.NamesType(self._node.name.text, texts[: len(kept)], texts[len(kept) :], namesakes=namesakes)

    def _written_names(self) -> dict[t.Row, t.Name]:
        written = {}
        for row in self._node.rows:
            with self._scope.names.attempt():
                written[row] = self._name_of(row)
        if len(written) < len(self._node.rows):
            raise RulesError()
        return written

    def _name_of(self, row: t.Row) -> t.Name:
        if name := row_names.name_of(row, self._name_columns):
            return name
        at = self._name_columns[0]
        if self._node.file:
            column = self._node.columns[at].name.text
            hint = f"The column `{column}` names the rows. Give each a name, with no `#` before it."
        else:
            hint = 'The first column names the rows: by a word, a whole number, or words in quotes such as "Town Hall".'
        raise mistake(Code.TABLE, "this cannot be the name of a row", row.cells[at].span, hint)

    def _function(self, at: int) -> ir.Function:
        row_type = self.type.get()
        assert isinstance(row_type, ty.NamesType)
        return self._columns[at].function(row_type, self._kept.get())
