"""Sentences that may no longer say what their logic does, for a terminal."""

from __future__ import annotations

import shlex
import textwrap
from collections.abc import Iterator, Sequence

from verifier.book.drift.record import Stale
from verifier.errors import ticked

_MOST_LINES = 12
"""Of the change to one declaration."""
_WIDTH = 110


def count(sentences: Sequence[Stale]) -> str:
    return "1 sentence is stale" if len(sentences) == 1 else f"{len(sentences):,} sentences are stale"


def stale(sentences: Sequence[Stale], file: str) -> Iterator[str]:
    """Each change once, with all the sentences that it bears on."""
    groups: dict[object, list[Stale]] = {}
    for each in sentences:
        groups.setdefault(each.changes, []).append(each)
    for group in groups.values():
        yield from _change(group[0])
        for each in group:
            yield f"  {each.span}, on {ticked(each.of[:3])}{' and more' if each.of[3:] else ''}:"
            yield from textwrap.wrap(f'"{each.text}"', _WIDTH, initial_indent="    ", subsequent_indent="     ")
        yield ""
    yield f"{count(sentences)}. Read each against its logic, mend what is no longer true, and then run:"
    yield f"  {shlex.join(['ruleproof', 'book', file, '--confirm'])}"


def _change(sentence: Stale) -> Iterator[str]:
    if sentence.changes is None:
        yield "stale: this is new, and has not been confirmed"
    elif not sentence.changes:
        yield "stale: the logic reads as before, but a name in it or a step beside it has changed"
    for name, lines in sentence.changes or ():
        yield f"stale: `{name}` has changed"
        yield from (f"  {line[0]} {line[1:]}" for line in lines[:_MOST_LINES])
        yield from [f"    and {len(lines) - _MOST_LINES} more lines"] if len(lines) > _MOST_LINES else []
