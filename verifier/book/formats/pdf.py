"""A `Document` as a PDF. Typst gets it as data for fixed templates, so no text can become markup."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any
from unicodedata import category

from verifier.book import document as d
from verifier.book import styled
from verifier.book.catalogue import catalogue
from verifier.errors import Code, mistake
from verifier.templating import asset, plain

_EACH_LETTER = """
#import "parts.typ": *
#set document(date: datetime(year: 2000, month: 1, day: 1))
#set text(font: fonts(theme.font, theme.headings))
#for letter in json(bytes(sys.inputs.letters)) [#letter \\ ]
"""
_NEVER_MISSING = re.compile(r"[\x00-\x7f\ufe00-\ufe0f\ufdd0-\ufdef]")
"""ASCII is in every font, a variation selector only changes the letter before it, and our codes are not printed."""


def require_typst(what: str = "a PDF") -> None:
    if importlib.util.find_spec("typst") is None:
        raise mistake(Code.USAGE, f"{what} needs the package `typst`", None, "Run `pip install 'ruleproof[pdf]'`.")


class Typesetter:
    """Typst with a document and its fonts. `folder` is all that Typst can read.

    The machine's own fonts are used only where the others will not do, so that most books are the same everywhere.
    """

    def __init__(self, document: d.Document, folder: Path, more_text: str = "") -> None:
        import typst

        self.folder, theme = folder, document.theme
        fonts = [font for font in (theme.font, theme.headings) if font]
        for at, file in enumerate(file for font in fonts for file in font.files):
            (folder / f"font-{at}.otf").write_bytes(file.content)
        (folder / "parts.typ").write_text(asset("parts.typ"), encoding="utf-8")
        phrases = {"logic": catalogue(theme.language).say("By its logic:")}
        self._book = json.dumps({**as_data(document), "phrases": phrases}, ensure_ascii=False)
        self._fonts = typst.Fonts(include_system_fonts=False, font_paths=[str(folder)])
        self.missing_letters = self._without_glyph(self._book + more_text)
        """Those that no font has. The PDF shows a box in their place."""
        if self.missing_letters or self._lacks(fonts):
            self._fonts = typst.Fonts(include_system_fonts=True, font_paths=[str(folder)])
            self.missing_letters = self._without_glyph("".join(self.missing_letters))
        self.missing_fonts = self._lacks(fonts)

    def compiler(self, template: str, **inputs: str) -> Any:
        import typst

        (main := self.folder / "main.typ").write_text(template, encoding="utf-8")
        return typst.Compiler(main, self.folder, self._fonts, sys_inputs={"book": self._book, **inputs})

    def warnings(self) -> Iterator[str]:
        for family in self.missing_fonts:
            yield f"Warning: the font {family} is not installed, so another is used. Install it, or name its file."
        if letters := self.missing_letters:
            shown = ", ".join(f"{letter} (U+{ord(letter):04X})" for letter in letters[:8])
            yield f"Warning: no font has {shown}{' and more' if letters[8:] else ''}. The PDF shows a box for each."
            yield "  Install a font that has them, such as one of the Noto fonts, and print again."

    def _lacks(self, fonts: list[d.Font]) -> list[str]:
        families = {family.lower() for family in self._fonts.families()}
        return list(
            dict.fromkeys(font.family for font in fonts if not font.files and font.family.lower() not in families)
        )

    def _without_glyph(self, text: str) -> list[str]:
        """Typst passes over a missing glyph in silence, except in a PDF for archives, where each is an error."""
        import typst

        letters = sorted(each for each in set(text) if not _NEVER_MISSING.match(each) and category(each) != "Cf")
        try:
            if letters:
                self.compiler(_EACH_LETTER, letters=json.dumps(letters)).compile(pdf_standards="a-2b")
        except typst.TypstError as error:
            named = set(re.findall(r'the text `"(.+?)"` could not be displayed', error.diagnostic))
            return [letter for letter in letters if letter in named or f"\\u{{{ord(letter):x}}}" in named]
        return []


@contextlib.contextmanager
def typesetter(document: d.Document, more_text: str = "") -> Iterator[Typesetter]:
    require_typst()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Typesetter(document, Path(folder), more_text)


def on_paper(document: d.Document, paper: str) -> d.Document:
    return replace(document, theme=replace(document.theme, paper=paper))


def write(document: d.Document, warn: Callable[[str], None] = lambda message: None) -> bytes:
    is_booklet = document.theme.paper == "booklet"
    with typesetter(on_paper(document, "a5") if is_booklet else document) as typst:
        for warning in typst.warnings():
            warn(warning)
        compiler = typst.compiler(asset("book.typ"))
        content: bytes = compiler.compile()
        if is_booklet:
            pages = int(compiler.query("<pages>", field="value", one=True))
            (typst.folder / "book.pdf").write_bytes(content)
            sides = json.dumps(folded(pages))
            content = typst.compiler(asset("booklet.typ"), sides=sides, title=plain(document.title)).compile()
        return content


def folded(pages: int) -> list[tuple[int, int]]:
    """The left and right page of each side of each sheet. Blank pages, which are 0, go before the last page."""
    blanks = [0] * (-pages % 4)
    order = [*range(1, pages), *blanks, pages] if pages > 1 else [1, *blanks]
    return [(order[at], order[-1 - at]) if at % 2 else (order[-1 - at], order[at]) for at in range(len(order) // 2)]


def as_data(value: Any) -> Any:
    """For JSON. Text that has any style becomes a list of runs."""
    match value:
        case d.Image():
            return vars(value)
        case d.Font():
            return {"family": value.family}
        case str():
            runs = styled.runs(text := plain(value))
            return text if runs in ([], [styled.Run(text)]) and styled.unstyled(text) == text else list(map(vars, runs))
        case tuple() | list():
            return list(map(as_data, value))
        case Mapping():
            return {key: as_data(item) for key, item in value.items()}
    if is_dataclass(value):
        return {"kind": type(value).__name__, **{f.name: as_data(getattr(value, f.name)) for f in fields(value)}}
    return value
