"""Which encoding a file is in. No byte is ever dropped or replaced: what cannot be told is refused."""

from __future__ import annotations

import codecs
import re

from verifier.errors import Code, RulesError, Source, Span, mistake

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_AS_UTF_8 = 'Save it as UTF-8. In Excel that is "CSV UTF-8"; an .xlsx file can be named as it is.'
_AS_TEXT = "Save rules and drafts as plain text, and a table as CSV or .xlsx."
_NOT_TEXT = (
    (rb"\{\\rtf", "rich text", "Save it as plain text. In TextEdit, choose Format > Make Plain Text first."),
    (rb"PK\x03\x04", "an office document or an archive", _AS_TEXT),
    (rb"\xd0\xcf\x11\xe0", "an old or password-protected Office file", _AS_TEXT),
    (rb"%PDF-", "a PDF", _AS_TEXT),
    (rb"(?i)\s*<(!doctype html|html|\?xml)", "a web page or XML", f"Download the file itself. {_AS_TEXT}"),
    (rb"version \S+git-lfs", "a Git LFS pointer", "Fetch the file itself with `git lfs pull`."),
)
_UTF_8_LETTER = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]")
_MISREAD = re.compile(
    r"[\xc0-\xff]{4}"  # Cyrillic, Greek, Hebrew, Arabic
    r"|[^\s\x00-\x7f\u2018\u2019\u201c\u201d\u201e\u2026\u2022\xb7\u2014\u2013]{5}"  # Chinese, Japanese, Korean
    r"|[a-z][\u0160\u0152\u017d\u0178\xc0-\xd6\xd8-\xde\u201a\u0192\u02c6\u2021]"  # Mac Roman, DOS, Central European
    r"|[A-Za-z][\u201e\u201d\u201c\u2020\u2030\u2039\u203a\u02dc\xa1-\xac\xaf\xb1-\xb3\xb6\xb8-\xbf][a-z]"
)
"""What the text of other code pages looks like when it is read as Windows-1252, and Western text does not."""


def decode(name: str, data: bytes) -> tuple[str, str]:
    """The text, with its byte-order mark if it has one, and its encoding."""
    for opening, kind, hint in _NOT_TEXT:
        if re.match(opening, data.removeprefix(codecs.BOM_UTF8)[:200]):
            raise _refused(name, "", f"is {kind}, not plain text", hint)
    declared = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None) or _wide(data)
    if not declared and b"\0" in data:
        before = data.partition(b"\0")[0].decode("utf-8", "replace")
        raise _refused(name, before, "is not a text file: it holds a zero byte", _AS_TEXT)
    encoding = declared or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if not declared and not _UTF_8_LETTER.search(data):
            return _western(name, data), "cp1252"
        before = data[: error.start].decode(encoding)
        hint = "Text in another encoding was pasted in, or the file is cut short. Type that character again."
        raise _refused(name, before, f"is in {encoding.upper()}, but a character of it is not", hint) from None
    if "\0" in text:
        raise _refused(name, text.partition("\0")[0], "is not a text file: it holds a zero byte", _AS_TEXT)
    return text, encoding


def _wide(data: bytes) -> str | None:
    """UTF-16 with no mark shows by the zero in every other byte of a Latin letter."""
    even, odd = data[:400:2], data[1:400:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 3 and low.count(0) < len(low) / 10:
            return encoding
    return None


def _western(name: str, data: bytes) -> str:
    text = data.decode("cp1252", "replace")
    odd = re.search("\ufffd", text) or _MISREAD.search(text)
    if odd:
        raise _refused(name, text[: odd.end()], "is saved in neither Unicode nor Windows-1252", _AS_UTF_8)
    return text


def _refused(name: str, before: str, what: str, hint: str) -> RulesError:
    """Points at the end of `before`, the part of the file that could be read."""
    source = Source(name, re.sub(r"\r\n?", "\n", before.removeprefix("\ufeff")))
    return mistake(Code.FILE, f"`{name}` {what}", Span(source, len(source.text), len(source.text)), hint)
