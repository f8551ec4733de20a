"""From the bytes of a file to its text. No byte is ever dropped or replaced."""

from __future__ import annotations

import codecs
import math
import re

from charset_normalizer import CharsetMatch, from_bytes

from verifier.errors import Code, RulesError, Source, Span, mistake

_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_32", "utf_16_le", "utf_16_be"]
"""Of those that fit a file, the first is taken. The library's own ranking goes by how usual the text looks, and takes
some short UTF-8 files with symbols such as a star for Windows-1252."""
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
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


def decode(name: str, data: bytes) -> tuple[str, str]:
    """The text, with its byte-order mark if it has one, and the encoding that turns it into the same bytes again."""
    for opening, kind, hint in _NOT_TEXT:
        if re.match(opening, data.removeprefix(codecs.BOM_UTF8)[:200]):
            raise _refused(name, b"", f"is {kind}, not plain text", hint)
    marked = next((encoding for mark, encoding in _BYTE_ORDER_MARKS.items() if data.startswith(mark)), None)
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    fitting = (match for match in matches if match.bom == bool(marked) and _is_text(match))
    if match := min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None):
        encoding = marked or match.encoding
        return data.decode(encoding), encoding
    if marked:
        hint = "Text in another encoding was pasted in, or the file is cut short. Save it again as UTF-8."
        raise _refused(name, b"", f"is marked as {marked.upper()}, but is not text in that encoding", hint)
    if b"\0" in data:
        raise _refused(name, data.partition(b"\0")[0], "is not a text file: it holds a zero byte", _AS_TEXT)
    raise _refused(name, b"", "is saved in neither Unicode nor Windows-1252", _AS_UTF_8)


def _is_text(match: CharsetMatch) -> bool:
    """Nearly any bytes are valid UTF-16. Without a byte-order mark, only real text has many Latin letters that way."""
    text = str(match)
    is_guess, start = match.encoding in ("utf_16_le", "utf_16_be"), text[:200]
    return "\0" not in text and (not is_guess or 3 * sum(char <= "\xff" for char in start) > len(start))


def _refused(name: str, before: bytes, what: str, hint: str) -> RulesError:
    """Points at the end of `before`, the part of the file that could be read."""
    source = Source(name, re.sub(r"\r\n?", "\n", before.decode("utf-8", "replace")))
    return mistake(Code.FILE, f"`{name}` {what}", Span(source, len(source.text), len(source.text)), hint)
