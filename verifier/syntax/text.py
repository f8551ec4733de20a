"""Bytes to text, however an editor or a spreadsheet saved them."""

from __future__ import annotations

import codecs
import unicodedata
from pathlib import Path

from verifier import limits
from verifier.errors import Code, Source, Span, mistake, suggest

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def normal(name: str, text: str) -> Source:
    """One kind of line end, and one spelling of each accented letter."""
    text = text.removeprefix("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    return Source(name, unicodedata.normalize("NFC", text))


def read(path: Path, asked_at: Span | None = None) -> Source:
    """The text of a file. `asked_at` is the line that names it, if one does."""
    try:
        if not path.is_file():
            beside = [str(other) for other in path.parent.glob(f"*{path.suffix}")] if path.parent.is_dir() else []
            hint = suggest(str(path), beside, "Check its name and its folder.")
            raise mistake(Code.FILE, f"there is no file `{path}`", asked_at, hint)
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise mistake(Code.FILE, f"`{path}` cannot be read: {reason}", asked_at, "Check its name and rights.") from None
    here = asked_at or Span(Source(str(path), ""), 0, 0)
    if len(data) > limits.FILE_BYTES:
        raise mistake(Code.LIMIT, f"`{path}` is too large", here, f"A file holds at most {limits.FILE_BYTES:,} bytes.")
    text = _decode(data)
    if "\0" in text:
        hint = "Save rules as plain text, and a table as CSV, best in UTF-8."
        raise mistake(Code.FILE, f"`{path}` is not a text file", here, hint)
    return normal(str(path), text)


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")
