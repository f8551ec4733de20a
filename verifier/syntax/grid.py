"""The cells of a table file, each with its place, and the reading of CSV, TSV and Markdown tables."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from verifier import limits
from verifier.errors import Code, Source, Span, mistake

_SEPARATORS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\n])[^\w\n]*\n', re.IGNORECASE)
_IN_QUOTES_OR_BRACKETS = re.compile(r'"[^"]*"|\([^()\n]*\)|\{[^{}\n]*\}')
_SKIPPED_LINE = re.compile(
    r"#(?![\d,;|\t]|N/A|[A-Z/0]+[!?]).*"  # A comment. `#`, `#1` and `#REF!` are cells.
    r"|```.*|\|[ :|]*+-[-:| ]*+$"  # In Markdown, a fence, or the ruler under the header.
    r'|[\s,;|]*+$|(?:""[,;|\t]?)++$'  # An empty row.
)
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\xad]")


class Cell(NamedTuple):
    """A filled cell of a file, before anything is made of its text."""

    span: Span
    text: str


@dataclass
class Record:
    """The filled cells of a row, by column.

    `after_gap` says that an empty row stands above it. `merged` has the cells that a merged cell of a workbook covers.
    """

    after_gap: bool
    cells: dict[int, Cell] = field(default_factory=dict)
    merged: dict[int, Cell] = field(default_factory=dict)

    @property
    def span(self) -> Span:
        first, last = self.cells[min(self.cells)].span, self.cells[max(self.cells)].span
        return Span(first.source, first.start, max(first.start, last.end))


def check_size(rows: int, columns: int, cells: int, span: Span) -> None:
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
    named = _SEPARATOR_LINE.match(text)
    splitter = _Splitter(source, separator_of(text))
    found: list[Record] = []
    at, cells, gap = named.end() if named else 0, 0, False
    end = len(text.rstrip(f" \n{_SEPARATORS}"))
    if text.count("\n", 0, end) > limits.LINES:
        check_size(limits.LINES, 0, 0, Span(Source(source.path, ""), 0, 0))
    while at < end:
        line_end = _line_end(text, at)
        record = Record(after_gap=gap)
        at = line_end + 1 if _SKIPPED_LINE.match(text, at, line_end) else splitter.row(at, record)
        gap = not record.cells
        if record.cells:
            found.append(record)
            cells += len(record.cells)
            check_size(len(found) - limits.TABLE_HEAD, 0, cells, record.span)
    return found


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end


def separator_of(text: str) -> str:
    """The one that the first line names, or else the one that splits the most lines into the same number of cells."""
    if named := _SEPARATOR_LINE.match(text):
        return named[1]
    lines = [line for line in _IN_QUOTES_OR_BRACKETS.sub("", text[:100_000]).split("\n") if not line.startswith("# ")][
        :100
    ]

    def agreement(separator: str) -> tuple[int, int]:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return max(((lines_alike, count) for count, lines_alike in counts.items()), default=(0, 0))

    return max(_SEPARATORS, key=agreement)


class _Splitter:
    """`csv` splits each row. It gives no places and forgives any quoting, so each field is then found in the text."""

    def __init__(self, source: Source, separator: str) -> None:
        self._source = source
        self._separator = separator
        # `csv` skips only plain spaces before a quote. Each character keeps its place.
        self._text = re.sub(rf"[^\S\n {re.escape(separator)}]", " ", source.text)

    def row(self, at: int, record: Record) -> int:
        """Fills the record from the row that starts at `at`, and gives the start of the next."""
        fields = self._fields(at)
        if any(map(str.strip, fields[limits.TABLE_COLUMNS :])):
            check_size(0, len(fields), 0, Span(self._source, at, at))
        end = at
        for column, content in enumerate(fields[: limits.TABLE_COLUMNS]):
            entry, end = self._cell(at, content)
            if entry:
                record.cells[column] = entry
            at = end + 1
        return _line_end(self._text, end) + 1

    def _fields(self, at: int) -> list[str]:
        usual_limit = csv.field_size_limit(limits.FILE_BYTES)
        try:
            return next(csv.reader(self._lines(at), delimiter=self._separator, skipinitialspace=self._separator != " "))
        finally:
            csv.field_size_limit(usual_limit)

    def _lines(self, at: int) -> Iterator[str]:
        while at < len(self._text):
            start, at = at, _line_end(self._text, at) + 1
            yield self._text[start:at]

    def _cell(self, at: int, content: str) -> tuple[Cell | None, int]:
        """The cell that `csv` has read as `content`, and where its field ends."""
        text = self._text
        if text.startswith((self._separator, "\n"), at):
            return None, at
        start = at = self._after_spaces(at)
        if not text.startswith('"', at):
            last = end = at + len(content)
        elif closing := self._closing_quote(at, content):
            start, last, end = at + 1, closing, self._after_spaces(closing + 1)
        else:
            content = self._with_its_quotes(at)
            last = end = at + len(content)
        written = text[start:last]
        span = Span(self._source, last - len(written.lstrip()), start + len(written.rstrip()))
        return Cell(span, tidied) if (tidied := tidy(content)) else None, end

    def _closing_quote(self, at: int, content: str) -> int | None:
        """Where it stands, if the field is `content` in quotes, and nothing but spaces follows."""
        opened = '"' + content.rstrip(" ").replace('"', '""')
        closing = self._after_spaces(at + len(opened))
        if not (self._text.startswith(opened, at) and self._text.startswith('"', closing)):
            return None
        end = self._after_spaces(closing + 1)
        return closing if self._text[end : end + 1] in ("", "\n", self._separator) else None

    def _with_its_quotes(self, at: int) -> str:
        """A field such as `"Stop" ends the turn`. An odd quote would have swallowed the cells that follow it."""
        written = self._text[at : _line_end(self._text, at)].partition(self._separator)[0]
        if written.count('"') % 2:
            hint = 'End the cell with a quote, and double each quote inside it: "Say ""stop"" now".'
            raise mistake(Code.TABLE, "this cell's quotes do not pair up", Span(self._source, at, at + 1), hint)
        return written

    def _after_spaces(self, at: int) -> int:
        while self._separator != " " and self._text.startswith(" ", at):
            at += 1
        return at


def tidy(cell: str) -> str:
    """On one line, with single spaces, and without invisible characters."""
    return " ".join((cell if cell.isascii() else _INVISIBLE.sub("", cell)).split())
