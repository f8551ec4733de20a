"""A `Document` as a PDF. Typst gets it as data for the fixed template `book.typ`, so no text can become markup."""

from __future__ import annotations

import importlib.util
import json
import re
from dataclasses import fields, is_dataclass
from unicodedata import category

from markupsafe import Markup

from verifier.book import document as d
from verifier.errors import Code, mistake
from verifier.templating import asset, plain

_EACH_LETTER = b"""
#set document(date: datetime(year: 2000, month: 1, day: 1))
#set text(font: "Libertinus Serif")
#for letter in json(bytes(sys.inputs.letters)) [#letter \\ ]
"""
_NEVER_MISSING = re.compile(r"[\x00-\x7f\ufe00-\ufe0f]")
"""ASCII is in every font, and a variation selector only changes the letter before it."""


def require_typst() -> None:
    if importlib.util.find_spec("typst") is None:
        raise mistake(Code.USAGE, "a PDF needs the package `typst`", None, "Run `pip install 'ruleproof[pdf]'`.")


def write(document: d.Document) -> bytes:
    require_typst()
    import typst

    data = _json(document)
    # The same book on every machine, unless it needs letters that the fonts of Typst lack.
    own_fonts_suffice = not _without_glyph(data, system_fonts=False)
    return typst.compile(asset("book.typ").encode(), sys_inputs={"book": data}, ignore_system_fonts=own_fonts_suffice)


def missing_letters(document: d.Document) -> list[str]:
    """Those that no font of Typst or of this machine has. The PDF shows a box in their place."""
    lacking = _without_glyph(_json(document), system_fonts=False)
    return _without_glyph("".join(lacking), system_fonts=True)


def _without_glyph(text: str, system_fonts: bool) -> list[str]:
    """Typst passes over a missing glyph in silence, except in a PDF for archives, where each is an error."""
    import typst

    letters = sorted(letter for letter in set(text) if not _NEVER_MISSING.match(letter) and category(letter) != "Cf")
    try:
        if letters:
            inputs = {"letters": json.dumps(letters)}
            typst.compile(_EACH_LETTER, sys_inputs=inputs, ignore_system_fonts=not system_fonts, pdf_standards="a-2b")
    except typst.TypstError as error:
        named = set(re.findall(r'the text `"(.+?)"` could not be displayed', error.diagnostic))
        return [letter for letter in letters if letter in named or f"\\u{{{ord(letter):x}}}" in named]
    return []


def _json(document: d.Document) -> str:
    return json.dumps(_data(document), ensure_ascii=False)


def _data(value: object) -> object:
    if is_dataclass(value):
        return {"kind": type(value).__name__, **{f.name: _data(getattr(value, f.name)) for f in fields(value)}}
    if isinstance(value, tuple):
        return [_data(item) for item in value]
    return plain(value) if not isinstance(value, Markup) and isinstance(value, str) else value
