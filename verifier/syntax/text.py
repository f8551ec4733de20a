"""Bytes to text, however an editor or a spreadsheet saved them."""

from __future__ import annotations

import codecs
import os
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from verifier import limits
from verifier.errors import Code, Source, Span, mistake, suggest
from verifier.syntax.writing import write_atomically

Overlay = Callable[[Path], bytes | str | None]
"""Stands in for the disk. It is given an absolute path, whose links are not followed, and answers with the
file's content, with None to leave it to the disk, or with `FileNotFoundError`."""

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


@dataclass(frozen=True)
class Saved:
    """A file's text, and the form in which it was saved."""

    source: Source
    encoding: str
    marked: bool
    line_end: str

    def write(self, text: str) -> None:
        """Replaces the file by `text`, whose lines end in `\\n`, in the same form."""
        content = "\ufeff" * self.marked + text.replace("\n", self.line_end)
        write_atomically(Path(self.source.path), content.encode(self.encoding))


def normal(name: str, text: str) -> Source:
    """One kind of line end, and one spelling of each accented letter."""
    text = text.removeprefix("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    return Source(name, unicodedata.normalize("NFC", text))


def read(path: Path, asked_at: Span | None = None, overlay: Overlay | None = None) -> Source:
    """The text of a file. `asked_at` is the line that names it, if one does."""
    return read_saved(path, asked_at, overlay).source


def read_saved(path: Path, asked_at: Span | None = None, overlay: Overlay | None = None) -> Saved:
    data = read_bytes(path, asked_at, overlay)
    encoding = _encoding(data)
    text = data.decode(encoding, errors="replace")
    if "\0" in text:
        hint = "Save rules as plain text, and a table as CSV, best in UTF-8."
        raise mistake(Code.FILE, f"`{path}` is not a text file", asked_at or Span(Source(str(path), ""), 0, 0), hint)
    line_end = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
    return Saved(normal(str(path), text), encoding, text.startswith("\ufeff"), line_end)


def read_bytes(path: Path, asked_at: Span | None = None, overlay: Overlay | None = None) -> bytes:
    try:
        data = overlay(Path(os.path.abspath(path))) if overlay else None
        if data is None:
            if not path.is_file():
                raise FileNotFoundError
            with path.open("rb") as file:
                data = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        beside = [str(other) for other in path.parent.glob(f"*{path.suffix}")] if path.parent.is_dir() else []
        hint = suggest(str(path), beside, "Check its name and its folder.")
        raise mistake(Code.FILE, f"there is no file `{path}`", asked_at, hint) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise mistake(Code.FILE, f"`{path}` cannot be read: {reason}", asked_at, "Check its name and rights.") from None
    if len(data) > limits.FILE_BYTES:
        here = asked_at or Span(Source(str(path), ""), 0, 0)
        raise mistake(Code.LIMIT, f"`{path}` is too large", here, f"A file holds at most {limits.FILE_BYTES:,} bytes.")
    return data.encode("utf-8", "replace") if isinstance(data, str) else data


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"
