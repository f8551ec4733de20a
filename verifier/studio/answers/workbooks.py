"""The sheets of an Excel file, for showing. The studio does not write such files."""

from __future__ import annotations

from verifier import limits
from verifier.errors import Source, Span
from verifier.studio.answers.desk import Desk
from verifier.studio.messages.games import ReadWorkbook, Sheet
from verifier.syntax import text, workbook


def sheets(call: ReadWorkbook, desk: Desk) -> list[Sheet]:
    path = desk.folder.find(call.path)
    data = text.read_bytes(path, None, None, limits.WORKBOOK_BYTES)
    found = []
    for name, records in workbook.every_sheet(str(path), data, Span(Source(str(path), ""), 0, 0)).items():
        columns = sorted({column for record in records for column in record.cells})
        rows = [[cell.text if (cell := record.cells.get(at)) else "" for at in columns] for record in records]
        found.append(Sheet(name, rows))
    return found
