"""How the table stands, in lines of text."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.results.places import Situation, State

_LARGEST_GRID, _WIDEST_CELL = 400, 10


def situation(now: Situation) -> list[str]:
    return [now.outcome or f"phase: {now.phase}", *(line for each in now.states for line in state(each))]


def state(shown: State) -> Iterator[str]:
    """`top: [1] 4  [2] 5`, or a grid of lines if it has two indexes."""
    values = {key: value or "none" for key, value in shown.values.items()}
    if not shown.indexes:
        yield f"{shown.name}: {values[()]}"
    elif len(shown.indexes) == 2 and len(values) <= _LARGEST_GRID and max(map(len, values.values())) <= _WIDEST_CELL:
        yield from _grid(shown)
    elif len(set(values.values())) == 1 and len(values) > 2:
        yield f"{shown.name}: all {next(iter(values.values()))}"
    else:
        yield f"{shown.name}: " + "  ".join(f"[{', '.join(key)}] {value}" for key, value in values.items())


def _grid(shown: State) -> Iterator[str]:
    across, down = (list(dict.fromkeys(key[at] for key in shown.values)) for at in (0, 1))
    rows = [["", *across], *([y, *(shown.values[x, y] or "." for x in across)] for y in down)]
    width = max(len(text) for row in rows for text in row)
    yield f"{shown.name}: {shown.indexes[0]} across, {shown.indexes[1]} down"
    for number, (head, *rest) in enumerate(rows):
        yield f"  {head:>{width}} {'|' if number else ' '} " + " ".join(text.rjust(width) for text in rest)
