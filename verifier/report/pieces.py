"""What all text output is made of: wrapped lines, source excerpts, and a play told in two columns."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from verifier.results.places import Location, ToldStep

WIDTH = 110

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """The text with every character that a terminal would obey replaced by one that it shows."""
    return _CONTROL.sub("\ufffd", text)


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
            yield f"  {number:>{width}} | {textwrap.shorten(line, 300) if len(line) > 300 else line.expandtabs(4)}"


def told(steps: Iterable[ToldStep], indent: int) -> Iterator[str]:
    steps = list(steps)
    digits = max((len(str(step.number)) for step in steps if step.number), default=1)
    heads = [f"{f'{step.number}.' if step.number else '':>{digits + 1}} {step.text}" for step in steps]
    column = min(max((len(head) for head, step in zip(heads, steps, strict=True) if step.changes), default=0), 56) + 3
    for head, step in zip(heads, steps, strict=True):
        changes = [*step.changes[:5], f"and {len(step.changes) - 5} more"] if len(step.changes) > 6 else step.changes
        rows: list[str] = []
        for change in changes:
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
