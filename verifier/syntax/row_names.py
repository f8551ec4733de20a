"""Which columns of a table name its rows, and what each row is called."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from verifier.errors import Code, mistake, suggest, ticked
from verifier.syntax import cells
from verifier.syntax import tree as t
from verifier.syntax.spelling import WORD, as_word, needs_quotes

_HEADINGS_OF_NAMES = ("title", "nom", "nombre", "nome", "naam", "namn", "navn", "nazwa", "titel", "titre")
_HEADINGS_OF_COUNTS = ("count", "copies", "quantity", "qty", "amount")
_LEADING_COLUMNS = 3
"""So many columns are looked at for names, if no heading shows where they are."""
_MOST_WORDS = 6
"""A cell with more is a sentence, and no name."""
_SHARE_OF_DIFFERENT_NAMES = 0.8
"""In a column with fewer different cells, they are kinds or colours, and no names."""


def name_in(cell: t.Cell) -> t.Name | None:
    """The name that a cell gives its row, if it can give one."""
    if isinstance(cell, t.FileCell) and WORD.fullmatch(cell.text):
        return t.Name(cell.span, cell.text)  # Its formula would make a truth value of `yes`.
    match cells.formula_of(cell):
        case t.Name() as name if not isinstance(name, t.QuotedName):
            return name
        case t.Number(value=value) if value >= 0:
            return t.Name(cell.span, str(value))
    if not isinstance(cell, t.FileCell | t.Words) or cells.has_no_value(cell):
        return None
    text = " ".join(cell.text.split())
    # In a file, `#` begins a comment or a spreadsheet's error, such as `#REF!`.
    return t.QuotedName(cell.span, text) if text and not (isinstance(cell, t.FileCell) and text[0] == "#") else None


def name_of(row: t.Row, columns: Sequence[int]) -> t.Name | None:
    """Several columns name a row together: `red` and `3` make `red 3`."""
    parts = [name for at in columns if (name := name_in(row.cells[at]))]
    if len(parts) < 2:
        return parts[0] if parts else None
    return t.QuotedName(parts[0].span, " ".join(part.text for part in parts))


def numbered(names: Sequence[t.Name]) -> list[t.Name]:
    """Rows of one name are told apart as `Archer (1)`, `Archer (2)` and so on. The others keep their names."""
    rows, seen = Counter(name.text for name in names), Counter[str]()
    found = []
    for name in names:
        seen[name.text] += 1
        found.append(t.QuotedName(name.span, f"{name.text} ({seen[name.text]})") if rows[name.text] > 1 else name)
    return found


def as_written(table: t.Table, columns: Sequence[int]) -> list[tuple[t.Row, t.Name]]:
    """Each row that has a name, with that name."""
    whole = (row for row in table.rows if len(row.cells) == len(table.columns))
    return [(row, name) for row in whole if (name := name_of(row, columns))]


def spellings(table: t.Table, columns: Sequence[int]) -> list[tuple[t.Row, t.Name]]:
    """Each name by which a game can ask for a row, with that row."""
    named = as_written(table, columns)
    apart = zip(named, numbered([name for _, name in named]), strict=True)
    return named + [(row, with_number) for (row, name), with_number in apart if with_number is not name]


def is_readable(table: t.Table, at: int, name_columns: Sequence[int]) -> bool:
    """A column that names the rows by itself is no column to the game, unless it holds numbers."""
    if tuple(name_columns) != (at,):
        return True
    return all(isinstance(cells.formula_of(row.cells[at]), t.Number) for row in table.rows)


def has_simple_names(table: t.Table, at: int) -> bool:
    """Whether each cell of a column is one word or a whole number."""
    return all((name := name_in(row.cells[at])) and not needs_quotes(name.text) for row in table.rows)


def all_differ(rows: Sequence[t.Row], at: int) -> bool:
    return _different_names(rows, (at,)) == len(rows)


def position_of(table: t.Table, column: t.Name) -> int:
    """Of a column that the rules file names."""
    known = [each.name.text for each in table.columns]
    if column.text not in known:
        hint = suggest(column.text, known, f"It has {ticked(known)}.")
        raise mistake(Code.UNKNOWN_NAME, f"this table has no column `{column.text}`", column.span, hint)
    return known.index(column.text)


def choose_columns(table: t.Table) -> tuple[int, ...]:
    """Those that name the rows of a table file. docs/files.md gives the order in which they are tried."""
    if table.named_by:
        return tuple(position_of(table, column) for column in table.named_by)
    headings, own = [column.name.text for column in table.columns], as_word(table.name.text)
    firsts = (cell.text for row in table.rows if isinstance(cell := row.cells[0], t.FileCell))
    yields_to_name = "name" in headings and any(text.startswith("(") for text in firsts)  # Such as `(promo)`.
    if has_simple_names(table, 0) and all_differ(table.rows, 0) and not yields_to_name:
        return (0,)
    for usual in ("name", f"{own}_name", "card_name", own, "card", *_HEADINGS_OF_NAMES):
        if usual in headings:
            return (headings.index(usual),)
    leading = [
        at
        for at, column in enumerate(table.columns)
        if not column.parameters and column.name.text not in _HEADINGS_OF_COUNTS and _is_short(table, at)
    ][:_LEADING_COLUMNS]
    for at in leading:
        if _looks_like_names(table, at):
            return (at,)
    choices = [tuple(leading[: count + 1]) for count in range(len(leading))]
    return max(choices, key=lambda columns: _different_names(table.rows, columns), default=(0,))


def _is_short(table: t.Table, at: int) -> bool:
    texts = (cell.text for row in table.rows if isinstance(cell := row.cells[at], t.FileCell))
    return all(len(text.split()) <= _MOST_WORDS and ";" not in text and not text.endswith(".") for text in texts)


def _looks_like_names(table: t.Table, at: int) -> bool:
    names = [name_in(row.cells[at]) for row in table.rows]
    if table.columns[at].type or not all(name and any(map(str.isalpha, name.text)) for name in names):
        return False
    return _different_names(table.rows, (at,)) >= _SHARE_OF_DIFFERENT_NAMES * len(names)


def _different_names(rows: Sequence[t.Row], columns: Sequence[int]) -> int:
    return len({name.text for row in rows if (name := name_of(row, columns))})
