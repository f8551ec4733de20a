"""Bold, italics, icons and signs inside the text of a book.

While a book is composed, text is cut, joined and compared as plain strings. So its styles travel inside it, as
characters that Unicode reserves for such use. Each format turns them into `Run`s last.
"""

from __future__ import annotations

import enum
import re
from dataclasses import dataclass

from verifier.model import markup

_CODES = {"bold": "\ufdd0", "italic": "\ufdd1", "end": "\ufdd2"}
_ICON, _ICON_END = "\ufdd3", "\ufdd4"


class Sign(enum.StrEnum):
    """Follows a sentence or a number that is not the original's, or a sentence that has to be confirmed."""

    RULING = "\ufdd5"
    DEPARTURE = "\ufdd6"
    ASSUMED = "\ufdd7"
    STALE = "\ufdd8"


GLYPHS = {Sign.RULING: "\xb0", Sign.DEPARTURE: "\u2020", Sign.ASSUMED: "*", Sign.STALE: "(?)"}
OPENING = _CODES["bold"] + _CODES["italic"]
CLOSING = _CODES["end"] + "".join(Sign)
"""The codes that can stand before the first letter of a sentence, and after its full stop."""

_ANY = re.compile("[\ufdd0-\ufdef]")
_SPLIT = re.compile(f"({_ICON}\\w+{_ICON_END}|{_ANY.pattern})")


@dataclass(frozen=True)
class Run:
    """Text of one style. For an icon, `text` is its name in words, and for a sign its glyph."""

    text: str
    bold: bool = False
    italic: bool = False
    icon: str = ""
    sign: str = ""


def coded(piece: str) -> str:
    """One piece of an author's text, which may be a `Tag`."""
    if not isinstance(piece, markup.Tag):
        return _ANY.sub("", piece)
    return f"{_ICON}{piece.icon}{_ICON_END}" if piece.kind == "icon" else _CODES[piece.kind]


def bold(text: str) -> str:
    return _CODES["bold"] + text + _CODES["end"]


def of_cell(text: str) -> str:
    return "".join(map(coded, markup.pieces(text)))


def runs(text: str) -> list[Run]:
    found, styles = [], list[str]()
    for piece in filter(None, _SPLIT.split(text)):
        if piece in OPENING:
            styles.append(piece)
        elif piece == _CODES["end"]:
            del styles[-1:]
        elif piece in GLYPHS:
            found.append(Run(GLYPHS[Sign(piece)], sign=Sign(piece).name.lower()))
        elif piece.startswith(_ICON) and len(piece) > 1:
            found.append(Run(piece[1:-1].replace("_", " "), icon=piece[1:-1]))
        elif not _ANY.match(piece):
            found.append(Run(piece, _CODES["bold"] in styles, _CODES["italic"] in styles))
    return found


def unstyled(text: str) -> str:
    return "".join(run.text for run in runs(text) if not run.sign)


def unsigned(text: str) -> str:
    return text.translate(dict.fromkeys(map(ord, Sign)))
