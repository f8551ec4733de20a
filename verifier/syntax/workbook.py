"""The cells of one sheet of an .xlsx file.

Messages point into text, so the sheet is written out as a text with one line for each row.
"""

from __future__ import annotations

import contextlib
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from verifier import limits
from verifier.errors import Code, RulesError, Source, Span, mistake, ticked
from verifier.syntax import text
from verifier.syntax.grid import Cell, Record, check_size, tidy

SUFFIXES = (".xlsx", ".xlsm")

_LAST_ROW = 1_048_576
_MOST_CELLS_VISITED = 5_000_000
"""It counts empty cells too, which a sheet may have by the million if they are formatted."""
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_VALUE = re.compile(rb"<v>[^<]|<is>")
_FORMULA = re.compile(rb"<(\w+:)?f[\s>]")
_NOT_CALCULATED = re.compile(
    rb"""<(\w+:)?(sheetC|c)alcPr\s[^<>]*(fullCalcOnLoad\s*=\s*["'](1|true)|calcCompleted\s*=\s*["'](0|false))[^<>]*"""
)
"""A workbook or a sheet that asks the spreadsheet to work its formulas out when it is opened."""
_FROM_XLSXWRITER = re.compile(rb"""calcId\s*=\s*["']124519["']""")
_STRICT_NAMESPACE = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument|drawingml)/""")
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].|\[[^][]*\]')
"""In a number format: quoted text, an escaped or padding character, and a colour or currency in brackets."""

_Values = dict[tuple[int, int], str]
"""By row and column, both counted from 1."""


def records(path: str, data: bytes, sheet: str | None, table: str, asked_at: Span) -> list[Record]:
    """The rows of the sheet that is named, or of the only one, or of the one that is named like the table."""
    with _opened(path, data, asked_at) as book:
        return book.records(book.sheet(sheet, table))


def every_sheet(path: str, data: bytes, asked_at: Span) -> dict[str, list[Record]]:
    with _opened(path, data, asked_at) as book:
        return {sheet.title: book.records(sheet) for sheet in book.sheets}


@contextlib.contextmanager
def _opened(path: str, data: bytes, asked_at: Span) -> Iterator[_Book]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They concern what openpyxl would lose in saving.
            yield _Book(path, data, asked_at)
    except RulesError:
        raise
    except Exception as error:  # A damaged archive or damaged XML can fail in any way.
        hint = "Open it in a spreadsheet, and save it again as .xlsx, with no password, or as CSV."
        raise mistake(Code.FILE, f"`{path}` cannot be read as a workbook ({error})", asked_at, hint) from None


class _Book:
    def __init__(self, path: str, data: bytes, asked_at: Span) -> None:
        self._path = path
        self._asked_at = asked_at
        self._parts = self._unpacked(data)
        self._book = self._open(formulas=False)
        self._cells_visited = 0
        self.sheets = self._book.worksheets

    def _unpacked(self, data: bytes) -> dict[str, bytes]:
        """The XML without the pictures. The sizes that an archive states are not trusted."""
        parts, bytes_left = {}, limits.WORKBOOK_XML_BYTES
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                if not member.filename.endswith((".xml", ".rels")):
                    continue
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError("it is not packed as a spreadsheet would")
                with archive.open(member) as file:
                    content = file.read(bytes_left + 1)
                bytes_left -= len(content) + 1_000
                if bytes_left < 0:
                    raise self._too_large()
                if b"<!DOCTYPE" in content.replace(b"\0", b""):
                    raise ValueError("it declares XML entities")
                # Strict Open XML holds cells in the same way under other namespaces, which openpyxl does not know.
                parts[member.filename] = _STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", content)
        if "[Content_Types].xml" not in parts:
            raise ValueError("it is another kind of document")
        return parts

    def _too_large(self) -> RulesError:
        hint = "Save the table's sheet alone, as CSV."
        return mistake(Code.LIMIT, f"the sheets of `{self._path}` are too large", self._asked_at, hint)

    def _open(self, formulas: bool) -> Any:
        import openpyxl

        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in self._parts.items():
                archive.writestr(name, content)
        return openpyxl.load_workbook(packed, read_only=True, data_only=not formulas, keep_links=False)

    def sheet(self, name: str | None, table: str) -> Any:
        sheets = self.sheets
        if name is None:
            sheets = [
                sheet
                for sheet in sheets
                if sheet.sheet_state == "visible" and any(cell.value is not None for cell in self._cells(sheet))
            ] or sheets[:1]
            if len(sheets) == 1:
                return sheets[0]
        wanted = {_letters_only(name)} if name else {_letters_only(table), f"{_letters_only(table)}s"}
        fitting = [sheet for sheet in sheets if sheet.title == name] or [
            s for s in sheets if _letters_only(s.title) in wanted
        ]
        if len(fitting) == 1:
            return fitting[0]
        titles = [sheet.title for sheet in sheets]
        trouble = f"has no sheet `{name}`" if name else "has several sheets"
        hint = f"Put `#` and one of {ticked(titles[:20], 'or')} after the file's name, inside the quotes."
        raise mistake(Code.TABLE, f"`{self._path}` {trouble}", self._asked_at, hint)

    def _cells(self, sheet: Any) -> Iterator[Any]:
        sheet.reset_dimensions()  # Some programs state a wrong size, and cells outside it would be lost.
        for row in itertools.islice(sheet.iter_rows(), _LAST_ROW):
            self._cells_visited += len(row) + 1
            if self._cells_visited > _MOST_CELLS_VISITED:
                raise self._too_large()
            yield from row

    def records(self, sheet: Any) -> list[Record]:
        xml = self._parts[sheet._worksheet_path]
        # Counting in the XML refuses most sheets that are too large in a fraction of the time that reading takes.
        filled = [count for row in xml.split(b"</row>") if (count := len(_VALUE.findall(row)))]
        check_size(len(filled) - limits.TABLE_HEAD, 0, sum(filled), self._asked_at)
        values: _Values = {}
        rows: set[int] = set()
        empty_results = set()
        for cell in self._cells(sheet):
            if cell.value is None:
                if cell.data_type == "str":
                    empty_results.add(cell.coordinate)
            elif shown := _shown(cell):
                values[cell.row, cell.column] = shown
                rows.add(cell.row)
                check_size(len(rows) - limits.TABLE_HEAD, cell.column, len(values), self._asked_at)
        if _FORMULA.search(xml):
            self._check_formulas(sheet, values, empty_results)
        found = _records(self._path, values)
        self._add_merged_cells(found, xml)
        return list(found.values())

    def _check_formulas(self, sheet: Any, values: _Values, empty_results: set[str]) -> None:
        """Refuses a formula whose saved result is missing, or may not be what the formula gives.

        A program that cannot calculate marks the workbook as not calculated, and saves an old result or a 0.
        XlsxWriter cannot read workbooks and so has no old results: any other than 0 was given by its user.
        """
        others = {other._worksheet_path for other in self._book.worksheets if other is not sheet}
        marks = [
            mark[0] for name, xml in self._parts.items() if name not in others for mark in _NOT_CALCULATED.finditer(xml)
        ]
        may_be_old = any(not _FROM_XLSXWRITER.search(mark) for mark in marks)
        for cell in self._cells(self._open(formulas=True)[sheet.title]):
            if cell.data_type != "f":
                continue
            result = values.get((cell.row, cell.column), "" if cell.coordinate in empty_results else None)
            if result is None or may_be_old or (marks and _is_like_zero(result)):
                message = f"the formula in {cell.coordinate} of `{self._path}` was saved without being worked out"
                hint = (
                    "Open the file in a spreadsheet, and save it again. "
                    "In LibreOffice, first choose Data > Calculate > Recalculate Hard."
                )
                raise mistake(Code.TABLE, message, self._asked_at, hint)

    def _add_merged_cells(self, found: dict[int, Record], xml: bytes) -> None:
        """A merged cell counts for every row and column that it covers."""
        from openpyxl.worksheet.cell_range import CellRange

        for reference in _MERGED.findall(xml):
            left, top, right, bottom = CellRange(reference.decode()).bounds
            entry = found[top].cells.get(left) if top in found else None
            self._cells_visited += (bottom - top + 1) * (right - left + 1) if entry else 0
            if self._cells_visited > _MOST_CELLS_VISITED:
                raise self._too_large()
            for row in range(top, bottom + 1):
                if entry is None:
                    break
                if row in found:
                    found[row].merged |= dict.fromkeys(range(left, right + 1), entry)


def _is_like_zero(shown: str) -> bool:
    """Whether this is how a saved 0 shows in some number format: plain, as a percentage, or as a time."""
    return not shown.strip("0%:")


def _letters_only(name: str) -> str:
    return re.sub(r"[\W_]", "", text.normal("", name).text.casefold())


def _shown(cell: Any) -> str:
    """The value as text. A date or a percentage is written as one, so that it is not taken for a plain number."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if "%" in _LITERAL_IN_FORMAT.sub("", cell.number_format or ""):
            return f"{value * 100:.15g}%"
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    shown = re.sub(r"_x000[9AD]_", " ", value) if isinstance(value, str) else str(value).removesuffix(" 00:00:00")
    return tidy(text.normal("", shown).text)


def _records(path: str, values: _Values) -> dict[int, Record]:
    if sum(map(len, values.values())) > limits.FILE_BYTES:
        hint = f"A table holds at most {limits.FILE_BYTES:,} characters."
        raise mistake(Code.LIMIT, "this table holds too much text", Span(Source(path, ""), 0, 0), hint)
    pieces: list[str] = []
    starts = {}
    length, line = 0, 1
    for (row, column), value in sorted(values.items()):
        lead = " | " if pieces and row == line else "\n" * (row - line)
        starts[row, column] = length + len(lead)
        pieces.append(lead + value)
        length, line = length + len(pieces[-1]), row
    source = Source(path, "".join(pieces))
    found: dict[int, Record] = {}
    for (row, column), start in starts.items():
        value = values[row, column]
        record = found.setdefault(row, Record(after_gap=row - 1 not in found))
        record.cells[column] = Cell(Span(source, start, start + len(value)), value)
    return found
