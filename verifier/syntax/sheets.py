"""Reading a table from a CSV file, as spreadsheets save them."""

from __future__ import annotations

import csv
import re
from dataclasses import replace

from verifier.errors import Code, RulesError, Source, Span, mistake
from verifier.syntax import tree as t
from verifier.syntax.parse import parse_column, parse_expression

_SEPARATORS = ",;\t|"
_TRUTHS = {"true": "true", "yes": "true", "false": "false", "no": "false"}

_Record = list[tuple[Span, str]]


def fill(table: t.Table, source: Source) -> t.Table:
    """The table, with the columns and rows of its file."""
    records = [record for record in _records(source, _separator(source)) if any(text for _, text in record)]
    widest = max((sum(1 for _, text in record if text) for record in records), default=0)
    # A title above the header fills one cell, where the header fills them all.
    while widest > 1 and sum(1 for _, text in records[0] if text) == 1:
        del records[0]
    if not records:
        raise mistake(Code.TABLE, "this table file is empty", Span(source, 0, 0), "Its first row names the columns.")
    header, *body = records
    kept = [at for at, (_, text) in enumerate(header) if text]
    return replace(
        table,
        columns=tuple(_column(*header[at]) for at in kept),
        rows=tuple(_row(record, kept) for record in body),
    )


def _separator(source: Source) -> str:
    """The one that a `sep=` line names, or else the one that splits the most lines alike."""
    if named := re.match(r"sep=(.)\n", source.text):
        return named[1]
    lines = [re.sub(r'"[^"]*"|\([^()]*\)|\{[^{}]*\}', "", line) for line in source.text.split("\n")[:50]]

    def agreement(separator: str) -> tuple[int, int]:
        counts = [line.count(separator) for line in lines if separator in line]
        return max(((counts.count(count), count) for count in counts), default=(0, 0))

    return max(_SEPARATORS, key=agreement)


def _records(source: Source, separator: str) -> list[_Record]:
    lines = [line + "\n" for line in source.text.split("\n")]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records = []
    start = 0
    try:
        for cells in reader:
            end = source.line_starts[reader.line_num - 1] + len(lines[reader.line_num - 1]) - 1
            if not source.text.startswith(("sep=", "#"), start):
                records.append(_located(source, start, end, cells))
            start = end + 1
    except csv.Error as error:
        hint = "Check that each opening quote has its closing one."
        raise mistake(Code.TABLE, f"this row cannot be read: {error}", Span(source, start, start), hint) from None
    return records


def _located(source: Source, start: int, end: int, cells: list[str]) -> _Record:
    record = []
    for cell in cells:
        text = cell.strip()
        found = source.text.find(text.replace('"', '""'), start, end)
        at = found if found >= 0 else start
        start = min(at + len(text), end)
        record.append((Span(source, at, start), text))
    return record


def _column(span: Span, text: str) -> t.Column:
    """A heading. `Leads to` names the column `leads_to`."""
    name = re.split(r"[(:]", text)[0].rstrip()
    return parse_column(span, re.sub(r"[\s-]", "_", name.lower()) + text[len(name) :])


def _row(record: _Record, kept: list[int]) -> t.Row:
    first, last = record[0][0], record[-1][0]
    for at, (span, text) in enumerate(record):
        if text and at not in kept:
            hint = "Give its column a heading, or put quotes round a cell that holds the separator."
            raise mistake(Code.TABLE, "this cell stands under no heading", span, hint)
    cells = (_cell(*record[at]) if at < len(record) else t.Blank(last) for at in kept)
    return t.Row(Span(first.source, first.start, last.end), tuple(cells))


def _cell(span: Span, text: str) -> t.Cell:
    if not text:
        return t.Blank(span)
    # Three zeros after the point could be a thousands separator, so those are not read as a number.
    whole = re.fullmatch(r"\+?(-?\d+)(?:[.,]00?)?", text)
    formula = whole[1] if whole else _TRUTHS.get(text.lower(), text)
    try:
        return t.Loose(span, text, None if "#" in text else parse_expression(span, formula))
    except RulesError:
        return t.Loose(span, text, None)
