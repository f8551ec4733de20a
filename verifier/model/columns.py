"""One column of a table: whether it holds values or text, and the value of each cell.

A column is text if a cell has quotes or, in a file, if one is not a plain formula. A sentence shows such a cell as it
is written. Where the game needs a value of it, the column is read a second time: a dash is then `none`, `Old Mill` a
row, and `wood; clay` a list.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial

from verifier.errors import Code, Problem, RulesError, Span, mistake
from verifier.model import cells, effects, ir
from verifier.model import types as ty
from verifier.model.names import Lazy
from verifier.model.scope import Scope, common_type, fit, type_error
from verifier.model.typeexprs import read_type, typed_parameters
from verifier.model.values import NONE
from verifier.syntax import tree as t
from verifier.syntax.cells import could_be_number_or_list, formula_of, has_no_value

_ANY_LIST = ty.CollectionType("list", ty.NOTHING)
_LISTING = "A cell that lists values has no quotes round the list: `| wood, clay |`."


class ColumnCells:
    def __init__(self, scope: Scope, table: t.Table, at: int) -> None:
        self._scope = scope
        self._node = table.columns[at]
        self._at = at
        self._name, self.span = self._node.name.text, self._node.name.span
        self._cells = [row.cells[at] for row in table.rows if at < len(row.cells)]

    def function(self, row_type: ty.NamesType, rows: Sequence[t.Row]) -> ir.Function:
        """From a row to its cell."""
        function = self._function(row_type, rows, self._is_text)
        as_values = partial(self._function, row_type, rows, as_text=False)
        values = Lazy(self._node.name, as_values)

        def by_use(use: ir.Expr, as_collection: bool) -> ir.Expr:
            nonlocal values
            assert isinstance(use, ir.Call)
            self._check_use(use, as_collection, rows)
            if not self._is_text:
                return use
            try:
                return ir.Call(use.span, values.get(use.span).body.type, values.get(), use.arguments)
            except RulesError:
                values = Lazy(self._node.name, as_values)  # Each use reports it: the first may be only a trial.
                raise

        if not self._node.type:
            self._scope.names.read_by_use[function] = by_use
        return function

    def cell(self, row: t.Row) -> ir.Expr:
        """For a `where` that looks at this row."""
        cell = row.cells[self._at]
        if not self._is_text:
            return self._value(self._scope, cell, None)

        def by_use(use: ir.Expr, as_collection: bool) -> ir.Expr:
            self._check_use(use, as_collection, [row])
            return self._value(self._scope, cell, None)

        text = self._text(cell)
        if not self._node.type:
            self._scope.names.read_by_use[text] = by_use
        return text

    def _function(self, row_type: ty.NamesType, rows: Sequence[t.Row], as_text: bool) -> ir.Function:
        node, row = self._node, ir.Local("row", row_type)
        parameters = typed_parameters(self._scope, node.parameters)
        scope = self._scope.having(*parameters)
        values: list[ir.Expr] = []
        problems: list[Problem] = []
        for cell in (each.cells[self._at] for each in rows):
            try:
                first = values[0].type if values else None
                values.append(self._text(cell) if as_text else self._value(scope, cell, first))
            except RulesError as error:
                problems += error.problems
        if len(values) < len(rows):
            raise RulesError(*problems)
        body = ir.Pick(
            node.span, self._declared or common_type(values), ir.Get(node.span, row_type, row), tuple(values)
        )
        name = f"{row_type.name}.{self._name}"
        function = ir.Function(name, node.span, (row, *parameters), body, effects.reads(body), ir.Notes())
        scope.names.code_sizes.add(function)
        return function

    @cached_property
    def _declared(self) -> ty.Type | None:
        written = self._node.type
        if isinstance(written, t.Name) and written.text == "text" and "text" not in self._scope.names.values:
            return ty.TextType()
        return read_type(self._scope, written) if written else None

    @cached_property
    def _is_text(self) -> bool:
        if self._declared or self._node.parameters:
            return isinstance(self._declared, ty.TextType)
        return any(
            isinstance(cell, t.Words)
            or (isinstance(cell, t.FileCell) and not cells.is_plain_formula(self._scope, cell))
            for cell in self._cells
        )

    @cached_property
    def _not_one_value(self) -> list[t.Cell]:
        filled = (cell for cell in self._cells if self._is_text and not has_no_value(cell))
        return [cell for cell in filled if not cells.one_value(self._scope, cell)]

    @cached_property
    def _only_text(self) -> set[t.Cell]:
        return set(self._not_one_value) - set(self._lists)

    @cached_property
    def _lists(self) -> list[t.Cell]:
        """The cells that can be read as lists and in no other way. One of them makes the column a column of lists."""
        return [cell for cell in self._not_one_value if cells.as_list(self._scope, cell)]

    @cached_property
    def _doubtful(self) -> t.Cell | None:
        """A cell such as `2,5`, which leaves open whether the column holds numbers or lists."""
        return next(filter(could_be_number_or_list, self._lists or self._cells), None)

    def _check_use(self, use: ir.Expr, as_collection: bool, rows: Sequence[t.Row]) -> None:
        """Raises if the game uses the column in a way that some cell of these rows cannot serve."""
        for row in rows if self._only_text else ():
            if row.cells[self._at] in self._only_text:
                raise type_error(use, "a value", _why_text(row.cells[self._at]))
        if self._doubtful and as_collection != bool(self._lists):
            hint = (
                f"{_quoted(self._doubtful)} could be one number or a list. For lists, give the column a type, as in "
                f"`{self._name}: list of 0..9 up to 2`: in its heading, or after `with` in the `table` line. "
                "Write a whole number in plain digits, as in 1200."
            )
            raise type_error(use, "a collection" if as_collection else "a value", hint)

    def _text(self, cell: t.Cell) -> ir.Expr:
        if not isinstance(cell, t.Words | t.FileCell | t.Blank):
            quoted = None if self._declared else next((c for c in self._cells if isinstance(c, t.Words)), None)
            hint = "Put this in quotes."
            if quoted:
                hint = f"That is because of {_quoted(quoted)}. Put this in quotes too, or take those away. {_LISTING}"
            raise mistake(Code.TABLE, f"`{self._name}` is a column of text", cell.span, hint)
        return ir.Const(cell.span, ty.TextType(), "" if isinstance(cell, t.Blank) else cell.text)

    def _value(self, scope: Scope, cell: t.Cell, type_of_first: ty.Type | None) -> ir.Expr:
        """`type_of_first`, the type of the column's first cell, settles what a name of several types means."""
        declared = self._declared
        wanted = declared or type_of_first or (_ANY_LIST if self._lists else None)
        holds_lists = isinstance(ty.certain(declared), ty.CollectionType) if declared else bool(self._lists)
        formula = cells.one_value(scope, cell)
        if formula is None and has_no_value(cell):
            empty = holds_lists and not isinstance(declared, ty.MaybeType)
            expr = _empty(scope, cell, wanted) if empty else _none(cell.span)
        elif holds_lists and isinstance(cell, t.FileCell):
            assert wanted
            expr = self._collection(scope, cell, formula, wanted)
        else:
            expr = scope.infer(formula or self._unknown_formula(cell), wanted)
        return fit(expr, declared, f"`{self._name}`") if declared else expr

    def _collection(self, scope: Scope, cell: t.FileCell, formula: t.Expr | None, wanted: ty.Type) -> ir.Expr:
        """A formula such as `{2, 3}`, or else the items that the cell lists."""
        is_item = isinstance(formula, t.Number) or (isinstance(formula, t.Name) and scope.names.spellings.find(formula))
        if formula and not is_item:
            expr = scope.infer(formula, wanted)
            if isinstance(ty.certain(expr.type), ty.CollectionType):
                return expr
            if expr.type == ty.MaybeType(ty.NOTHING):
                return expr if isinstance(wanted, ty.MaybeType) else _empty(scope, cell, wanted)
        depth, item = 0, ty.certain(self._declared or _ANY_LIST)
        while isinstance(item, ty.CollectionType):
            depth, item = depth + 1, ty.certain(item.item)
        items = cells.as_list(scope, cell, depth, may_be_truth=not isinstance(item, ty.NamesType))
        if items is None:
            hint = "Write numbers or known names, with `;` or `,` between them."
            raise mistake(Code.TABLE, f"this cell of `{self._name}` cannot be read as a list", cell.span, hint)
        expr = scope.infer(items, wanted)
        if isinstance(expr, ir.Const) and isinstance(items.items, tuple) and len(expr.value) < len(items.items):
            hint = "A set holds each item once. To keep both, make the column a `bag` or a `list`."
            raise mistake(Code.TABLE, f"this cell of `{self._name}` names an item twice", cell.span, hint)
        return expr

    def _unknown_formula(self, cell: t.Cell) -> t.Expr:
        """Typing it reports the name that is not known."""
        if formula := formula_of(cell):
            return formula
        hint = "Write a number, a name or a formula, as in a rules file."
        raise mistake(Code.TABLE, f"this cell of `{self._name}` cannot be read as a value", cell.span, hint)


def _empty(scope: Scope, cell: t.Cell, wanted: ty.Type | None) -> ir.Expr:
    return scope.infer(t.Collection(cell.span, False, ()), wanted)


def _none(span: Span) -> ir.Const:
    return ir.Const(span, ty.MaybeType(ty.NOTHING), NONE)


def _quoted(cell: t.Cell) -> str:
    return f"`{cell.text if isinstance(cell, t.FileCell) else cell.span.text}` at {cell.span}"


def _why_text(cell: t.Cell) -> str:
    if not isinstance(cell, t.FileCell):
        shown = "Text can only be shown, with `{...}` in a sentence."
        return f"{shown} The column is text because of {_quoted(cell)}. {_LISTING}"
    why = f"Its column counts as text, since {_quoted(cell)} is not a whole number, a known name or a formula."
    if any(map(str.isdigit, cell.text)):
        return f"{why} Write a number in plain digits, as in 1200 or -3."
    return f"{why} Names are made known by a table, or by a line such as `type Good = wood | clay`."
