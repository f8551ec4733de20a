"""A state that lies on a board of squares or hexagons, with a few letters and digits for each of its values."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from verifier.model import ir
from verifier.model import types as ty
from verifier.model.boards.geometry import letters
from verifier.model.manual import Lattice
from verifier.model.values import NONE, Value, items_of, name_of, show
from verifier.results.places import Grid

HIDDEN = object()
"""In place of a value that the viewer does not see."""
_LONGEST = 5


def grid_of(variable: ir.Variable, board: Lattice, values: Sequence[Value]) -> Grid | None:
    """`values` has one for each place of the state."""
    type_ = variable.type
    if board.grows:
        assert isinstance(type_, ty.CollectionType) and isinstance(type_.item, ty.RecordType)
        by_cell, type_ = dict(values[0]), type_.item.fields[1][1]
    else:
        by_cell = dict(zip(board.cells, values, strict=True))
    if not by_cell or ty.has_pile(type_):
        return None
    shown = sorted({value for value in by_cell.values() if value is not HIDDEN and value is not NONE})
    short = {value: _short(value, type_) for value in shown}
    if len(set(short.values())) < len(short) or any(len(text) > _LONGEST for text in short.values()):
        short = {value: letters(at).upper() for at, value in enumerate(short, 1)}
    texts = {cell: "?" if value is HIDDEN else short.get(value, ".") for cell, value in by_cell.items()}
    key = {text: show(value, type_) for value, text in short.items() if text not in (".", show(value, type_))}
    if board.grows:
        across, down = (range(min(each), max(each) + 1) for each in zip(*texts, strict=True))
    else:
        across, down = (range(1, size + 1) for size in board.size)
    rows = {str(row): tuple(texts.get((column, row), "") for column in across) for row in down}
    return Grid(tuple(map(str if board.grows else letters, across)), rows, board.hexagons, key)


def _short(value: Value, type_: ty.Type) -> str:
    """A name is cut to what tells it from the others of its type, and a record is its parts in a row."""
    if value is NONE:
        return "-"
    match type_ := ty.certain(type_):
        case ty.BoolType():
            return "x" if value else "."
        case ty.NamesType():
            name = name_of(value, type_)
            starts = (name[:length] for length in itertools.count(1))
            others = [other for other in type_.members if other != name]
            return next(start for start in starts if start == name or not any(x.startswith(start) for x in others))
        case ty.RecordType(fields=fields):
            return "".join(_short(part, field) for part, (_, field) in zip(value, fields, strict=True))
        case ty.CollectionType():
            return "".join(_short(item, type_.item) for item in items_of(value, type_.kind)) or "."
    return str(value)
