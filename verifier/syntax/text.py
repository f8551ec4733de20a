"""Reading a file as text, however an editor or a spreadsheet saved it, and writing it back in the same form."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from verifier import limits
from verifier.errors import Code, RulesError, Source, Span, mistake, suggest
from verifier.syntax import overwriting
from verifier.syntax.decoding import decode
from verifier.syntax.parse_cache import cached
from verifier.syntax.project import Project, listing
from verifier.syntax.writing import write_atomically

Overlay = Callable[[Path], bytes | str | None]
"""Gives files from elsewhere than the disk, such as an editor's buffers or a git revision.

It is given an absolute path, whose links are not followed, and answers with the
file's content, with None to leave it to the disk, or with `FileNotFoundError`."""

_LONG_RUN_OF_ACCENTS = re.compile(r"[^\w\x00-\x7f]{500}")
"""Normalising sorts the accents of each letter in quadratic time, so a line with such a run is left as it is."""


@dataclass(frozen=True)
class Saved:
    """A file, and the form in which it was saved. Unlike the source's text, `text` has its accents as they were."""

    source: Source
    text: str
    encoding: str
    has_byte_order_mark: bool
    line_end: str

    def write(self, text: str) -> None:
        """Replaces the file by `text`, whose lines end in `\\n`."""
        mark = "\ufeff" if self.has_byte_order_mark else ""
        try:
            content = (mark + text.replace("\n", self.line_end)).encode(self.encoding)
        except UnicodeEncodeError as error:
            message = f"`{self.source.path}` is saved as {self.encoding}, which has no `{error.object[error.start]}`"
            raise mistake(Code.FILE, message, Span(self.source, 0, 0), "Save it as UTF-8 first.") from None
        write_atomically(Path(self.source.path), content, is_source=True)


def normal(name: str, text: str) -> Source:
    """The text with `\\n` for each line end, and with accents composed (Unicode's NFC)."""
    text = _with_plain_line_ends(text)
    if not text.isascii():
        lines = text.split("\n")
        text = "\n".join(
            line if _LONG_RUN_OF_ACCENTS.search(line) else unicodedata.normalize("NFC", line) for line in lines
        )
    return Source(name, text)


def _with_plain_line_ends(text: str) -> str:
    """Also without a byte-order mark, and without the Ctrl-Z with which DOS programs end a file."""
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read(path: Path, asked_at: Span | None = None, overlay: Overlay | None = None) -> Source:
    """The text of a file. `asked_at` is the line that names it, if one does."""
    return read_saved(path, asked_at, overlay).source


def read_saved(path: Path, asked_at: Span | None = None, overlay: Overlay | None = None) -> Saved:
    data = read_bytes(path, asked_at, overlay, limits.FILE_BYTES)
    text, encoding = cached((decode, path), data, lambda: decode(str(path), data))
    crlf = text.count("\r\n")
    ends = {"\n": text.count("\n") - crlf, "\r\n": crlf, "\r": text.count("\r") - crlf}
    commonest = max(ends, key=ends.__getitem__)
    return Saved(normal(str(path), text), _with_plain_line_ends(text), encoding, text.startswith("\ufeff"), commonest)


def read_bytes(path: Path, asked_at: Span | None, overlay: Overlay | None, most: int) -> bytes:
    try:
        data = overlay(Path(os.path.abspath(path))) if overlay else None
        if data is None:
            if asked_at is None:
                Project(path).admit(path, str(path), None)
            if not path.is_file():
                raise FileNotFoundError
            overwriting.note_input(path)
            with path.open("rb") as file:
                data = file.read(most + 1)
    except FileNotFoundError:
        raise _missing(path, asked_at) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise mistake(Code.FILE, f"`{path}` cannot be read: {reason}", asked_at, "Check its name and rights.") from None
    if len(data) > most:
        here = asked_at or Span(Source(str(path), ""), 0, 0)
        raise mistake(Code.LIMIT, f"`{path}` is too large", here, f"Such a file holds at most {most:,} bytes.")
    return data.encode("utf-8", "replace") if isinstance(data, str) else data


def _missing(path: Path, asked_at: Span | None) -> RulesError:
    if os.path.isdir(path):
        return mistake(Code.FILE, f"`{path}` is a folder", asked_at, "Name a file in it.")
    others = [name for name in listing(path.parent) if name.endswith(path.suffix) or name.startswith(path.stem)]
    hint = suggest(str(path), [str(path.parent / name) for name in others], "Check its name and its folder.")
    return mistake(Code.FILE, f"there is no file `{path}`", asked_at, hint)
