"""From the cells of a spreadsheet to a table: which row is the header, and which rows are no members of the table."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from verifier import limits
from verifier.errors import Code, RulesError, Span, mistake
from verifier.syntax import cells, row_names
from verifier.syntax import tree as t
from verifier.syntax.grid import Cell, Record, check_size
from verifier.syntax.parse import parse_column
from verifier.syntax.spelling import WORD

_TOTAL = r"(grand |sub-? ?)?totals?|totale|totaal|sum|summe|somme|suma|gesamt"
_LABEL_OF_TOTALS = re.compile(rf"({_TOTAL})( cards)?[:.]?", re.IGNORECASE)
_MENTIONS_A_TOTAL = re.compile(rf"\b({_TOTAL})\b", re.IGNORECASE)


def fill(table: t.Table, records: list[Record], file: Span) -> t.Table:
    """The table, with the columns and rows of its file."""
    if not records:
        raise mistake(Code.TABLE, "this table's file is empty", file, "Its first row names the columns.")
    header, *body = records[_header_at(records, table.name.text) :]
    headings = _texts(header)
    body = [record for record in body if _texts(record) != headings]
    if not body:
        raise mistake(Code.TABLE, "this table has no rows under its header", header.span, "Add one for each member.")
    check_size(len(body), 0, len(body) * len(header.cells), body[-1].span)
    places = sorted(header.cells)
    table = _with_types(replace(table, columns=tuple(_column(header.cells[at], header) for at in places)))
    columns = dict(zip(places, table.columns, strict=True))
    table = replace(table, rows=tuple(_row(record, columns, header) for record in body))
    table = replace(table, name_columns=row_names.choose_columns(table))
    if (at := _column_of_simple_names(table)) is not None:
        _refuse_last_total(table, at)
    else:
        _refuse_notes(table, body)
        _refuse_totals(table)
        _refuse_near_namesakes(table)
    return table


def _texts(record: Record) -> dict[int, str]:
    return {at: entry.text for at, entry in record.cells.items()}


def _header_at(records: list[Record], table: str) -> int:
    """The header is the first row of several cells, unless a wider row of words follows after an empty row.

    A title above it fills one cell. Details such as `Exported,2024-01-02` fill more, and are set off by an empty row.
    """
    head = records[: limits.TABLE_HEAD]
    wide = [at for at, record in enumerate(records) if len(record.cells) > 1]
    if len(wide) < 2 or wide[0] >= len(head):
        return _header_of_one_column(head, table)
    widest = len(records[wide[0]].cells)
    for at in range(wide[0] + 1, len(head)):
        cells = head[at].cells.values()
        if len(cells) > widest and head[at].after_gap and all(entry.text[0].isalpha() for entry in cells):
            return at
        widest = max(widest, len(cells))
    return wide[0]


def _header_of_one_column(head: list[Record], table: str) -> int:
    """In a table of one column, a title and a heading look alike."""
    names = [next(iter(record.cells.values())).text.lower() for record in head[:3]]
    for usual in ("name", table.lower()):
        if usual in names:
            return names.index(usual)
    if len(head) > 2 and head[1].after_gap and len(head[0].cells) == 1:
        hint = "Head the column `name`, or remove the title or the empty row."
        raise mistake(Code.TABLE, "this could be a title, or the heading of the only column", head[0].span, hint)
    return 0


def _column(heading: Cell, header: Record) -> t.Column:
    """`Leads to` names the column `leads_to`, and `Cost (gold)` the column `cost`."""
    words = re.split(r"[(:\[]", heading.text)[0]
    rest = heading.text[len(words) :].rstrip(":")
    name = "number" if words.strip() == "#" else re.sub(r"\W+", "_", words.lower()).strip("_")
    if not WORD.fullmatch(name):
        hint = f"Row {header.span.line} is taken as the header. Start each of its cells with a word."
        raise mistake(Code.TABLE, f"`{heading.text}` cannot be the heading of a column", heading.span, hint)
    if ":" not in rest:
        return t.Column(heading.span, t.Name(heading.span, name), (), None)
    return parse_column(heading.span, name.ljust(len(words)) + rest)


def _with_types(table: t.Table) -> t.Table:
    """Gives the columns the types that follow `with` in the rules file."""
    columns = list(table.columns)
    for given in table.column_types:
        at = row_names.position_of(table, given.name)
        if earlier := columns[at].type:
            message = f"the column `{given.name.text}` has a type already"
            raise mistake(Code.DUPLICATE, message, given.span, "Keep one of the two.", earlier.span)
        columns[at] = replace(columns[at], type=given.type)
    return replace(table, columns=tuple(columns))


def _row(record: Record, columns: dict[int, t.Column], header: Record) -> t.Row:
    for at, entry in record.cells.items():
        if at not in columns:
            hint = (
                f"Row {header.span.line} is taken as the header. If it is none, put an empty row under it. "
                "Else give this column a heading, or put quotes round a cell that holds the separator."
            )
            raise mistake(Code.TABLE, "this cell stands under no heading", entry.span, hint)
    span, entries = record.span, record.merged | record.cells
    return t.Row(
        span, tuple(_cell(entries[at], each) if at in entries else t.Blank(span) for at, each in columns.items())
    )


def _cell(entry: Cell, column: t.Column) -> t.FileCell:
    # Where the column has a type of the game's own, `yes` may be one of its names.
    cell = cells.read(entry.span, entry.text, column.type is None or column.type.span.text.rstrip("?") == "bool")
    return cells.with_statements(cell) if cells.holds_procedures(column) else cell


def _column_of_simple_names(table: t.Table) -> int | None:
    """The first column or the one headed `name`, if it gives each row a word or a number of its own.

    Such a sheet was laid out for a program, so each of its rows is taken for a member. `where` may drop repeats.
    """
    headings = [column.name.text for column in table.columns]
    at = headings.index("name") if table.name_columns != (0,) and "name" in headings else 0
    return (
        at if row_names.has_simple_names(table, at) and (table.where or row_names.all_differ(table.rows, at)) else None
    )


def _refuse_notes(table: t.Table, body: list[Record]) -> None:
    """A row of one cell may be a heading between the cards, or a note under them."""
    if len(table.columns) == 1 or (
        len(table.columns) == 2 and all(_number(row.cells[1]) is None for row in table.rows)
    ):
        return
    for record in body:
        if len(record.cells) == 1:
            hint = "If it is a heading or a note, remove it. If it is a member of the table, put `-` in another cell."
            raise mistake(Code.TABLE, "this row has only one cell filled in", record.span, hint)


def _refuse_near_namesakes(table: t.Table) -> None:
    """`Archer` and `ARCHER` may be meant as one name. A rule about `Archer` would then miss a row, unnoticed."""
    seen: dict[str, t.Name] = {}
    for row in () if table.named_by else table.rows:
        if name := row_names.name_of(row, table.name_columns):
            first = seen.setdefault(unicodedata.normalize("NFKC", name.text).casefold().rstrip("."), name)
            if first.text != name.text:
                columns = ", ".join(table.columns[at].name.text for at in table.name_columns)
                message = f"`{name.text}` and `{first.text}` are nearly the same name"
                hint = f"Spell them alike. If they are meant to differ, add `named by {columns}` after the file's name."
                raise mistake(Code.TABLE, message, name.span, hint, first.span)


def _refuse_last_total(table: t.Table, names_at: int) -> None:
    *above, last = table.rows
    sums = _sums(last, above)
    for at, cell in enumerate(last.cells):
        is_label = isinstance(cell, t.FileCell) and _LABEL_OF_TOTALS.fullmatch(cell.text)
        if is_label and any(sums) and (at in (names_at, *table.name_columns) or all(sums)):
            raise _adds_up(last)


def _refuse_totals(table: t.Table) -> None:
    """A row of totals adds up the rows above it. It says so, or is the last and has nothing but numbers."""
    after_last_label = 0
    for at, row in enumerate(table.rows):
        words = [cell.text for cell in row.cells if isinstance(cell, t.FileCell) and _number(cell) is None]
        if any(map(_LABEL_OF_TOTALS.fullmatch, words)):
            is_total = any(_sums(row, table.rows[0 if row is table.rows[-1] else after_last_label : at]))
            after_last_label = at + 1
        elif row is table.rows[-1] and (any(map(_MENTIONS_A_TOTAL.search, words)) or _lacks_cells(row, words)):
            is_total = set(_sums(row, table.rows[:at])) == {True}
        else:
            continue
        if is_total:
            raise _adds_up(row)


def _lacks_cells(row: t.Row, words: list[str]) -> bool:
    return not words and any(isinstance(cell, t.Blank) for cell in row.cells)


def _sums(row: t.Row, above: Sequence[t.Row]) -> list[bool]:
    """For each number in a row, whether it is the sum of two or more in the rows above."""
    found = []
    for at, cell in enumerate(row.cells):
        if (number := _number(cell)) is not None:
            parts = [_number(other.cells[at]) or 0 for other in above if not isinstance(other.cells[at], t.Blank)]
            found.append(len(parts) > 1 and number == sum(parts))
    return found


def _number(cell: t.Cell) -> int | None:
    return formula.value if isinstance(formula := cells.formula_of(cell), t.Number) else None


def _adds_up(row: t.Row) -> RulesError:
    hint = "It would count as a member of the table. Remove it, or if it is one, rename it."
    return mistake(Code.TABLE, "this row adds up the others", row.span, hint)
