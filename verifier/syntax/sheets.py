"""From the cells of a spreadsheet to a table: which row is the header, and what each cell says.

A cell that could mean two values, such as `1,200` or `1-6`, is text. That is an error, which names the cell, once the
game uses its column as anything else, and so a column of prices or dates that the game ignores does no harm.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from decimal import Decimal

from verifier import limits
from verifier.errors import Code, RulesError, Span, mistake
from verifier.syntax import tree as t
from verifier.syntax.grid import Entry, Record, within_limits
from verifier.syntax.parse import parse_column, parse_expression

_TRUTHS = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_TRANSLATED = dict.fromkeys(("WAHR", "VRAI", "VERDADERO", "VERDADEIRO", "VERO", "WAAR", "SANT", "PRAWDA"), "true")
_TRANSLATED |= dict.fromkeys(("FALSCH", "FAUX", "FALSO", "ONWAAR", "FALSKT", "FA\u0141SZ"), "false")
_TOTALS = re.compile(r"(grand |sub)?totals?|totale|totaal|sum|summe|somme|suma|gesamt", re.IGNORECASE)

_NAME = re.compile(r"[^\W\d]\w*")
_WHOLE = re.compile(r"(\d+|\d{1,3}([ '\u2019]\d{3})+|\d{1,3}(,\d{3}){2,}|\d{1,3}(\.\d{3}){2,})", re.ASCII)
_ZEROS = re.compile(r"(\d+)[.,](?:00?|0{4,})|(\d{1,3}(?:,\d{3})+)\.00?|(\d{1,3}(?:[. ]\d{3})+),00?", re.ASCII)
"""Exactly three zeros after the point could be a thousand."""
_EXPONENT = re.compile(r"\d+([.,]\d+)?[eE]\+?\d\d?", re.ASCII)
_NO_SUM = re.compile(r"\d+( ?[-/] ?\d+)+|\( ?\d+ ?\)")
"""A date, a range, a fraction, or a negative number as accountants write it."""


def fill(table: t.Table, records: list[Record], file: Span) -> t.Table:
    """The table, with the columns and rows of its file."""
    if not records:
        raise mistake(Code.TABLE, "this table's file is empty", file, "Its first row names the columns.")
    header, *body = records[_header_at(records, table.name.text) :]
    headings = _texts(header)
    body = [record for record in body if _texts(record) != headings]
    if not body:
        raise mistake(Code.TABLE, "this table has no rows under its header", header.span, "Add one for each member.")
    within_limits(len(body), 0, len(body) * len(header.cells), body[-1].span)
    columns = {at: _column(entry, header) for at, entry in sorted(header.cells.items())}
    columns = _names_first(columns, body)
    _no_totals(body, next(iter(columns)))
    return replace(table, columns=tuple(columns.values()), rows=tuple(_row(each, columns, header) for each in body))


def _texts(record: Record) -> dict[int, str]:
    return {at: entry.text for at, entry in record.cells.items()}


def _header_at(records: list[Record], table: str) -> int:
    """A title fills one cell of its row. Other lines above the header are narrower, and set off by an empty row."""
    head = records[: limits.TABLE_HEAD]
    wide = [at for at, record in enumerate(records) if len(record.cells) > 1]
    if len(wide) < 2 or wide[0] >= len(head):
        return _lone_header_at(head, table)
    widest = len(records[wide[0]].cells)
    for at in range(wide[0] + 1, len(head)):
        cells = head[at].cells.values()
        if len(cells) > widest and head[at].after_gap and all(entry.text[0].isalpha() for entry in cells):
            return at
        widest = max(widest, len(cells))
    return wide[0]


def _lone_header_at(head: list[Record], table: str) -> int:
    """In a table of one column, a title and a heading look alike."""
    names = [next(iter(record.cells.values())).text.lower() for record in head[:3]]
    for usual in ("name", table.lower()):
        if usual in names:
            return names.index(usual)
    if len(head) > 2 and head[1].after_gap and len(head[0].cells) == 1:
        hint = "Head the column `name`, or remove the title or the empty row."
        raise mistake(Code.TABLE, "this could be a title, or the heading of the only column", head[0].span, hint)
    return 0


def _column(heading: Entry, header: Record) -> t.Column:
    """`Leads to` names the column `leads_to`, and `Cost (gold)` the column `cost`."""
    words = re.split(r"[(:\[]", heading.text)[0]
    rest = heading.text[len(words) :].rstrip(":")
    name = "number" if words.strip() == "#" else re.sub(r"\W+", "_", words.lower()).strip("_")
    if not _NAME.fullmatch(name):
        hint = f"Row {header.span.line} is taken as the header. Start each of its cells with a word."
        raise mistake(Code.TABLE, f"`{heading.text}` cannot be the heading of a column", heading.span, hint)
    if ":" not in rest:
        return t.Column(heading.span, t.Name(heading.span, name), (), None)
    return parse_column(heading.span, name.ljust(len(words)) + rest)


def _names_first(columns: dict[int, t.Column], body: list[Record]) -> dict[int, t.Column]:
    """The first column names the rows. If it cannot, one that is headed `name` does."""
    first = min(columns)
    texts = {record.cells[first].text for record in body if first in record.cells}
    if len(texts) == len(body) and all(_NAME.fullmatch(text) or _whole(text) is not None for text in texts):
        return columns
    return {at: column for at, column in columns.items() if column.name.text == "name"} | columns


def _no_totals(body: list[Record], first: int) -> None:
    *above, last = body
    if first not in last.cells or not _TOTALS.fullmatch(last.cells[first].text):
        return
    for at, entry in last.cells.items():
        parts = [_whole(record.cells[at].text) or 0 for record in above if at in record.cells]
        if len(parts) > 1 and _whole(entry.text) == sum(parts):
            hint = "It would count as a member of the table. Remove it, put `#` before its name, or rename it."
            raise mistake(Code.TABLE, "this row adds up the others", last.span, hint)


def _row(record: Record, columns: dict[int, t.Column], header: Record) -> t.Row:
    for at, entry in record.cells.items():
        if at not in columns:
            hint = (
                f"Row {header.span.line} is taken as the header. If it is none, put an empty row under it. "
                "Else give this column a heading, or put quotes round a cell that holds the separator."
            )
            raise mistake(Code.TABLE, "this cell stands under no heading", entry.span, hint)
    span, first, cells = record.span, next(iter(columns)), record.spread | record.cells
    return t.Row(
        span,
        tuple(
            _cell(cells[at], at == first, column) if at in cells else t.Blank(span) for at, column in columns.items()
        ),
    )


def _cell(entry: Entry, names_the_row: bool, column: t.Column) -> t.Loose:
    span, text = entry.span, entry.text
    # Where the heading gives a type of the game's own, `yes` may be one of its names.
    if not names_the_row and (column.type is None or column.type.span.text.rstrip("?") == "bool"):
        text = _TRUTHS.get(text.lower()) or _TRANSLATED.get(text, text)
    formula: t.Expr | None = None
    if _NAME.fullmatch(text):
        formula = t.Name(span, text)
    elif (number := _whole(text)) is not None:
        formula = t.Number(span, number) if number >= 0 else parse_expression(span, str(number))
    elif "#" not in text and len(text) <= limits.LINE_LENGTH and not _NO_SUM.fullmatch(text):
        try:
            formula = parse_expression(span, text)
        except RulesError:
            formula = None
    return t.Loose(span, entry.text, formula)


def _whole(text: str) -> int | None:
    """The whole number that the text stands for in every country's spelling, if there is one."""
    if len(text) > limits.DIGITS:
        return None
    text = "".join(str(unicodedata.decimal(char, char)) for char in text)
    sign = -1 if text[0] in "-\u2212\u2013" else 1
    digits = text[1:] if sign < 0 or text[0] == "+" else text
    if zeros := _ZEROS.fullmatch(digits):
        return sign * int(re.sub(r"\D", "", zeros[1] or zeros[2] or zeros[3]))
    if _WHOLE.fullmatch(digits):
        return sign * int(re.sub(r"\D", "", digits))
    if _EXPONENT.fullmatch(digits):
        value = Decimal(digits.replace(",", "."))
        # From twelve digits on, a spreadsheet rounds a number to write it so.
        return sign * int(value) if value < 10**11 and value == int(value) else None
    return None
