"""One book for every number of players, from the books for each.

What they agree on is printed once. A value that differs is given for each number, as in "Take 11 (3 to 5 players),
9 (6 players) or 7 (7 players) chips." A rule or a row that only some numbers have says which.
"""

from __future__ import annotations

import difflib
import itertools
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from verifier.book import document as d
from verifier.book.catalogue import Catalogue
from verifier.book.nouns import sentence, sentences
from verifier.book.styled import CLOSING

T = TypeVar("T", bound=Hashable)
ByCount = Mapping[int, T]
"""Something as it is for each number of players that has it."""

_WORD = re.compile(rf"(\s+|[,;:.!?)\u201d{CLOSING}]+(?=\s|$)|[(\u201c])")
_LONGEST_VALUE = 6
"""Words. Where more differ, the whole sentence is repeated for each number."""


class PlayerCounts:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self.say = catalogue, catalogue.say

    def players(self, counts: Iterable[int]) -> str:
        """`1 player`, `3 to 5 players`, or `2, 4 or 6 players`."""
        numbers, parts = sorted(counts), list[str]()
        for _, run in itertools.groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
            own = [str(number) for _, number in run]
            parts += [self.say("{low} to {high}", low=own[0], high=own[-1])] if len(own) > 2 else own
        return (
            self.say("1 player")
            if numbers == [1]
            else self.say("{numbers} players", numbers=self._catalogue.one_of(parts))
        )

    def _with(self, counts: Iterable[int]) -> str:
        return self.say("With {players}:", players=self.players(counts))

    def merged(self, books: ByCount[d.Document]) -> d.Document:
        opening = self._paragraphs({count: tuple(map(d.Paragraph, book.opening)) for count, book in books.items()})
        return replace(
            _first(books),
            opening=tuple(paragraph.text for paragraph in opening),
            blocks=self._blocks(_part(books, "blocks")),
        )

    def _blocks(self, versions: ByCount[Sequence[d.Block]]) -> tuple[d.Block, ...]:
        return tuple(block for slot in _aligned(versions) for block in self._block(slot, len(slot) == len(versions)))

    def _block(self, versions: ByCount[d.Block], is_for_all: bool) -> Iterator[d.Block]:
        first = _first(versions)
        match first:
            case _ if is_for_all and len(_grouped(versions)) == 1:
                yield first
            case d.Paragraph():
                yield self._paragraph(versions, is_for_all)
            case d.Heading():
                text = self._words(_part(versions, "text"))
                yield replace(first, text=text if is_for_all else f"{text} ({self.players(versions)})")
            case d.Items() | d.Entries() if is_for_all:
                yield replace(first, items=self._paragraphs(_part(versions, "items")))
            case d.Table() if is_for_all and len(_grouped(_part(versions, "header"))) == 1:
                yield replace(first, rows=tuple(self._rows(_part(versions, "rows"))))
            case d.Box() if is_for_all:
                yield replace(
                    first, title=self._words(_part(versions, "title")), blocks=self._blocks(_part(versions, "blocks"))
                )
            case _:
                for block, counts in _grouped(versions).items():
                    yield from (d.Paragraph(self._with(counts)), block)

    def _paragraphs(self, versions: ByCount[Sequence[d.Paragraph]]) -> tuple[d.Paragraph, ...]:
        return tuple(self._paragraph(slot, len(slot) == len(versions)) for slot in _aligned(versions))

    def _paragraph(self, versions: ByCount[d.Block], is_for_all: bool) -> d.Paragraph:
        text, lead, aside = (self._text(_part(versions, name)) for name in ("text", "lead", "aside"))
        return d.Paragraph(
            text if is_for_all else f"{self._with(versions)} {text}", lead, aside, _first(_part(versions, "number"))
        )

    def _rows(self, versions: ByCount[Sequence[tuple[str, ...]]]) -> Iterator[tuple[str, ...]]:
        for slot in _aligned(versions, key=lambda row: row[0]):
            name, *cells = (
                self._text(dict(zip(slot, column, strict=True))) for column in zip(*slot.values(), strict=True)
            )
            yield (name if len(slot) == len(versions) else f"{name} ({self.players(slot)})", *cells)

    def _text(self, versions: ByCount[str]) -> str:
        if len(_grouped(versions)) == 1:
            return _first(versions)
        split = {count: sentences(text) for count, text in versions.items()}
        if len(set(map(len, split.values()))) > 1:
            return self._in_full(versions)
        return " ".join(self._words(dict(zip(split, each, strict=True))) for each in zip(*split.values(), strict=True))

    def _words(self, versions: ByCount[str]) -> str:
        """One sentence, with the alternatives where its words differ."""
        split = {count: [piece for piece in _WORD.split(text) if piece] for count, text in versions.items()}
        shortest = min(map(len, split.values()))
        if all(len(pieces) == shortest for pieces in split.values()):
            text = ""
            columns = zip(*split.values(), strict=True)
            for is_same, run in itertools.groupby(_with_gaps_closed(list(columns)), key=lambda pair: pair[1]):
                values = ["".join(pieces) for pieces in zip(*(column for column, _ in run), strict=True)]
                if not is_same and _is_long(values):
                    return self._in_full(versions)
                text += self._alternatives(dict(zip(split, values, strict=True)))
            return text
        start = _agreeing(zip(*split.values(), strict=False))
        end = min(_agreeing(zip(*map(reversed, split.values()), strict=False)), shortest - start)
        middles = {count: "".join(pieces[start : len(pieces) - end]) for count, pieces in split.items()}
        if _is_long(middles.values()) or any(not middle or not middle[0].isalnum() for middle in middles.values()):
            return self._in_full(versions)
        pieces = next(iter(split.values()))
        return "".join([*pieces[:start], self._alternatives(middles), *pieces[len(pieces) - end :]])

    def _alternatives(self, versions: ByCount[str]) -> str:
        groups = _grouped(versions)
        if len(groups) == 1:
            return _first(versions)
        if all(value == str(count) for count, value in versions.items()):
            return self.say("{numbers} (the number of players)", numbers=self._catalogue.one_of(groups))
        return self._catalogue.one_of(f"{value} ({self.players(counts)})" for value, counts in groups.items())

    def _in_full(self, versions: ByCount[str]) -> str:
        parts = [f"{self._with(counts)} {text}" for text, counts in _grouped(versions).items() if text]
        return " ".join(sentence(part) for part in parts)


def _first(versions: ByCount[T]) -> T:
    return next(iter(versions.values()))


def _part(versions: ByCount[T], name: str) -> dict[int, Any]:
    return {count: getattr(version, name) for count, version in versions.items()}


def _grouped(versions: ByCount[T]) -> dict[T, list[int]]:
    """Each different version, with the numbers of players that have it."""
    groups: dict[T, list[int]] = {}
    for count, version in sorted(versions.items()):
        groups.setdefault(version, []).append(count)
    return groups


def _aligned(versions: ByCount[Sequence[T]], key: Callable[[T], Hashable] | None = None) -> list[dict[int, T]]:
    """The items of several lists, with those that stand for each other put together.

    Those are the ones with the same `key`. With no key they are equal ones, and ones of a kind that are in each
    other's place between those.
    """
    slots: list[dict[int, T]] = []
    for count, items in versions.items():
        known = [_first(slot) for slot in slots]
        ours, theirs = (list(map(key, each)) if key else list(each) for each in (known, items))
        joined = []
        for tag, a, a_end, b, b_end in difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
            old, new = slots[a:a_end], items[b:b_end]
            if tag == "equal" or (not key and list(map(type, known[a:a_end])) == list(map(type, new))):
                joined += [slot | {count: item} for slot, item in zip(old, new, strict=True)]
            else:
                joined += [*old, *({count: item} for item in new)]
        slots = joined
    return slots


def _with_gaps_closed(columns: Sequence[tuple[str, ...]]) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Each column of pieces, and whether all agree on it. The space between two words that differ goes with them."""
    same = [len(set(column)) == 1 for column in columns]
    for at, column in enumerate(columns):
        is_gap = column[0].isspace() and 0 < at < len(columns) - 1 and not (same[at - 1] or same[at + 1])
        yield column, same[at] and not is_gap


def _agreeing(columns: Iterable[tuple[str, ...]]) -> int:
    return len(list(itertools.takewhile(lambda column: len(set(column)) == 1, columns)))


def _is_long(values: Iterable[str]) -> bool:
    return any(len(value.split()) > _LONGEST_VALUE for value in values)
