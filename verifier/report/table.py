"""How the table stands, in lines of text."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.report.layout import WIDTH, wrapped
from verifier.results.places import Grid, Situation, State

_LARGEST_GRID, _WIDEST_CELL = 400, 10
_MOST_LINES, _LONG_VALUE, _LONGEST_LINE = 12, 50, 700
_INDENT = 4


def indented(now: Situation) -> Iterator[str]:
    """For a report. A line that would fill the screen is cut short."""
    for line in situation(now):
        yield from wrapped(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} ...", _INDENT)


def situation(now: Situation) -> list[str]:
    return [now.outcome or f"phase: {now.phase}", *(line for each in now.states for line in state(each))]


def state(shown: State) -> Iterator[str]:
    """`top: [1] 4  [2] 5`, a grid if it has two indexes, or a line for each of a few long values."""
    values = {key: value or "none" for key, value in shown.values.items()}
    if shown.grid and max(map(len, lines := _board(shown.grid))) <= WIDTH - _INDENT:
        key = ", ".join(f"{short} is {value}" for short, value in shown.grid.key.items())
        yield from (f"{shown.name}:", *lines, *([f"  {key}"] if key else ()))
    elif not shown.indexes:
        yield f"{shown.name}: {values[()]}"
    elif len(shown.indexes) == 2 and len(values) <= _LARGEST_GRID and max(map(len, values.values())) <= _WIDEST_CELL:
        yield from _grid(shown)
    elif len(set(values.values())) == 1 and len(values) > 2:
        yield f"{shown.name}: all {next(iter(values.values()))}"
    else:
        entries = [f"[{', '.join(key)}] {value}" for key, value in values.items()]
        if len(entries) <= _MOST_LINES and max(map(len, entries)) > _LONG_VALUE:
            yield from (f"{shown.name}:", *(f"  {entry}" for entry in entries))
        else:
            yield f"{shown.name}: {'  '.join(entries)}"


def _board(grid: Grid) -> list[str]:
    """Row 1 of squares is at the bottom. That of hexagons is at the top, and each row is half a space further on."""
    width = max(len(text) for row in (grid.columns, *grid.rows.values()) for text in row) + 1
    width += grid.hexagons and width % 2
    margin = max(map(len, grid.rows)) + 2

    def line(shift: int, heading: str, texts: tuple[str, ...]) -> str:
        return (heading.rjust(margin + shift) + "".join(text.rjust(width) for text in texts)).rstrip()

    rows = [line(at * width // 2 * grid.hexagons, *row) for at, row in enumerate(grid.rows.items())]
    return [line(0, "", grid.columns), *rows] if grid.hexagons else [*reversed(rows), line(0, "", grid.columns)]


def _grid(shown: State) -> Iterator[str]:
    across, down = (list(dict.fromkeys(key[at] for key in shown.values)) for at in (0, 1))
    rows = [["", *across], *([y, *(shown.values[x, y] or "." for x in across)] for y in down)]
    width = max(len(text) for row in rows for text in row)
    yield f"{shown.name}: {shown.indexes[0]} across, {shown.indexes[1]} down"
    for number, (head, *rest) in enumerate(rows):
        yield f"  {head:>{width}} {'|' if number else ' '} " + " ".join(text.rjust(width) for text in rest)
