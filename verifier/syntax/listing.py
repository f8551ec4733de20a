"""The rows of a table in a rules file, where a cell may list several values without brackets: `| wood, clay |`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verifier.errors import Code, mistake
from verifier.syntax import tree as t
from verifier.syntax.parts import Part


def rows_of(rows: Sequence[Part]) -> tuple[t.Row, ...]:
    """As in a table file, one such cell makes its column a column of lists."""
    cells = [[cell.items[0] if cell.items else t.Blank(cell.span) for cell in row.items] for row in rows]
    lists = {at for own in cells for at, cell in enumerate(own) if isinstance(cell, Part)}
    return tuple(
        t.Row(row.span, tuple(_as_list(cell) if at in lists else cell for at, cell in enumerate(own)))
        for row, own in zip(rows, cells, strict=True)
    )


def _as_list(cell: t.Cell | Part) -> t.Cell:
    match cell:
        case Part():
            if any(re.search(r"\b\d+,$", _up_to(item)) and item.span.text[0].isdigit() for item in cell.items):
                hint = "Write a number in plain digits, as in 1200. In a list, put a space after each comma."
                raise mistake(Code.TABLE, "this could be one number or a list", cell.span, hint)
            return t.Collection(cell.span, False, tuple(cell.items))
        case t.Blank() | t.Name(text="none"):
            return t.Collection(cell.span, False, ())
        case t.Words():
            return t.Collection(cell.span, False, (t.QuotedName(cell.span, " ".join(cell.text.split())),))
        case t.Collection() | t.Range() | t.Statements() | t.FileCell():
            return cell
    return t.Collection(cell.span, False, (cell,))


def _up_to(item: t.Expr) -> str:
    """What stands before it on its line."""
    return item.span.source.text[item.span.start - item.span.column + 1 : item.span.start]
