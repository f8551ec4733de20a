"""The cells of a table file, each with its place, and the reading of CSV and its kin.

The `csv` module is not used: it gives no places, and lets one unclosed quote swallow the rows below it.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from verifier import limits
from verifier.errors import Code, Source, Span, mistake

_SEPARATORS = "\t,;|"
_NAMED_SEPARATOR = re.compile(r'"?sep=([^\w"\n])[^\w\n]*\n', re.IGNORECASE)
_ENCLOSED = re.compile(r'"[^"]*"|\([^()\n]*\)|\{[^{}\n]*\}')
_NO_ROW = re.compile(r'#(?![\d,;|\t]|N/A|[A-Z/0]+[!?]).*|```.*|\|[ :|]*+-[-:| ]*+$|[\s,;|]*+$|(?:""[,;|\t]?)++$')
"""A comment, the fence and the ruler of Markdown, or nothing. `#`, `#1` and `#REF!` are cells."""
_UNSEEN = re.compile("[\u200b\u2060\ufeff\xad]")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"[ \xa0]*')


class Entry(NamedTuple):
    span: Span
    text: str


@dataclass
class Record:
    """The filled cells of a row, by column. `spread` are those that a merged cell covers."""

    after_gap: bool
    cells: dict[int, Entry] = field(default_factory=dict)
    spread: dict[int, Entry] = field(default_factory=dict)

    @property
    def span(self) -> Span:
        first, last = self.cells[min(self.cells)].span, self.cells[max(self.cells)].span
        return Span(first.source, first.start, max(first.start, last.end))


def within_limits(rows: int, columns: int, cells: int, span: Span) -> None:
    for count, most, what in (
        (rows, limits.TABLE_ROWS, "rows"),
        (columns, limits.TABLE_COLUMNS, "columns"),
        (cells, limits.TABLE_CELLS, "cells"),
    ):
        if count > most:
            raise mistake(Code.LIMIT, f"this table has too many {what}", span, f"A table has at most {most:,} {what}.")


def records(source: Source) -> list[Record]:
    """The rows that hold anything."""
    text = source.text
    named = _NAMED_SEPARATOR.match(text)
    reader = _Reader(source, named[1] if named else _separator(text))
    found: list[Record] = []
    at, cells, gap = named.end() if named else 0, 0, False
    end = len(text.rstrip(f" \n{_SEPARATORS}"))
    if text.count("\n", 0, end) > limits.LINES:
        within_limits(limits.LINES, 0, 0, Span(Source(source.path, ""), 0, 0))
    while at < end:
        line_end = text.find("\n", at) % (len(text) + 1)
        record = Record(after_gap=gap)
        at = line_end + 1 if _NO_ROW.match(text, at, line_end) else reader.row(at, record)
        gap = not record.cells
        if record.cells:
            found.append(record)
            cells += len(record.cells)
            within_limits(len(found) - limits.TABLE_HEAD, 0, cells, record.span)
    return found


def _separator(text: str) -> str:
    """The one that splits the most lines alike."""
    lines = [line for line in _ENCLOSED.sub("", text[:100_000]).split("\n") if not line.startswith("# ")][:100]

    def agreement(separator: str) -> tuple[int, int]:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return max(((lines_alike, count) for count, lines_alike in counts.items()), default=(0, 0))

    return max(_SEPARATORS, key=agreement)


class _Reader:
    def __init__(self, source: Source, separator: str) -> None:
        self._source = source
        self._separator = separator
        escaped = re.escape(separator)
        self._blanks = re.compile(rf"(?:[^\S\n]|{escaped})*+")
        self._plain = re.compile(rf"[^\n{escaped}]*+")

    def row(self, at: int, record: Record) -> int:
        """Fills the record from the row that starts at `at`, and gives the start of the next."""
        text, column = self._source.text, 0
        while True:
            blanks = self._match(self._blanks, at)
            at, column = at + len(blanks), column + blanks.count(self._separator)
            if text[at : at + 1] in ("", "\n"):
                return at + 1
            if column >= limits.TABLE_COLUMNS:
                within_limits(0, column + 1, 0, Span(self._source, at, at))
            entry, at = self._cell(at)
            if entry.text:
                record.cells[column] = entry

    def _cell(self, at: int) -> tuple[Entry, int]:
        text = self._source.text
        quoted = _QUOTED.match(text, at)
        if quoted and text[quoted.end() : quoted.end() + 1] in ("", "\n", self._separator):
            start = quoted.end(1) - len(quoted[1].lstrip())
            span = Span(self._source, start, start + len(quoted[1].strip()))
            return Entry(span, tidy(quoted[1].replace('""', '"'))), quoted.end()
        plain = self._match(self._plain, at)
        if plain.startswith('"') and plain.count('"') % 2:
            hint = 'End the cell with a quote, and double each quote inside it: "Say ""stop"" now".'
            raise mistake(Code.TABLE, "this cell's quotes do not pair up", Span(self._source, at, at + 1), hint)
        return Entry(Span(self._source, at, at + len(plain.rstrip())), tidy(plain)), at + len(plain)

    def _match(self, pattern: re.Pattern[str], at: int) -> str:
        found = pattern.match(self._source.text, at)
        return found[0] if found else ""


def tidy(cell: str) -> str:
    """On one line, and without what cannot be seen."""
    return " ".join((cell if cell.isascii() else _UNSEEN.sub("", cell)).split())
