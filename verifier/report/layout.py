"""What all text output is made of: lines, tables, source excerpts, and a play told in two columns."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from verifier.errors import at_most

if TYPE_CHECKING:
    from verifier.results.places import Location, ToldStep

WIDTH = 110


class Marked(str):
    """A line in which some stretches have a role, such as `bad` or `code`. A terminal gives each role a colour."""

    roles: list[tuple[str, int, int]]


def marked(line: str, **parts: str) -> Marked:
    """`marked(line, bad="error")` gives that role to the first `error` in the line."""
    result = Marked(line)
    result.roles = [(role, at, at + len(part)) for role, part in parts.items() if (at := line.find(part)) >= 0]
    return result


def paragraphs(blocks: Iterable[Iterable[str]]) -> list[str]:
    """The lines of all blocks that have any, with an empty line between one and the next."""
    return [line for block in filter(None, map(list, blocks)) for line in ("", *block)][1:]


def columns(rows: Iterable[Sequence[str]], right: Collection[int] = (), gap: int = 3) -> list[str]:
    """A table, indented by two. The columns whose numbers are in `right` are aligned to the right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, gap))
    for row in rows:
        table.add_row(*map(Text, row))
    for number in right:
        table.columns[number].justify = "right"
    lines = Console(width=sys.maxsize).render_lines(table, pad=False)
    return [f"  {''.join(segment.text for segment in line)}".rstrip() for line in lines]


def wrapped(text: str, indent: int, hanging: int = 2) -> list[str]:
    own = len(text) - len(text.lstrip())
    first, rest = " " * indent, " " * (indent + own + hanging)
    return textwrap.wrap(
        text, WIDTH, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )


def excerpts(places: Sequence[Location]) -> Iterator[str]:
    """The lines at each place, from top to bottom. One in another file than the first is headed by its name."""
    width = max((len(str(place.line + len(place.excerpt))) for place in places), default=0)
    shown: set[tuple[str, int]] = set()
    files = [place.file for place in places]
    for place in sorted(places, key=lambda place: (files.index(place.file), place.line)):
        lines = [
            (place.line + at, line)
            for at, line in enumerate(place.excerpt)
            if (place.file, place.line + at) not in shown
        ]
        shown.update((place.file, number) for number, _ in lines)
        if lines and place.file != places[0].file:
            yield f"  {place}"
        for number, line in lines:
            margin = f"  {number:>{width}} |"
            yield marked(
                f"{margin} {textwrap.shorten(line, 300) if len(line) > 300 else line.expandtabs(4)}", code=margin
            )


def told(steps: Iterable[ToldStep], indent: int) -> Iterator[str]:
    """The steps of a play, each with what it changes beside it."""
    steps = list(steps)
    digits = max((len(str(step.number)) for step in steps if step.number), default=1)
    heads = [f"{f'{step.number}.' if step.number else '':>{digits + 1}} {step.text}" for step in steps]
    column = min(max((len(head) for head, step in zip(heads, steps, strict=True) if step.changes), default=0), 56) + 3
    for head, step in zip(heads, steps, strict=True):
        rows: list[str] = []
        for change in at_most(step.changes, 6, "and {} more"):
            if rows and indent + column + len(rows[-1]) + len(change) + 2 <= WIDTH:
                rows[-1] += f", {change}"
            else:
                rows.append(change)
        if not rows or len(head) >= column - 1:
            yield " " * indent + head
            head = ""
        for row in rows:
            yield " " * indent + head.ljust(column) + row
            head = ""
