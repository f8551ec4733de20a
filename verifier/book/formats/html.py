"""A `Document` as one HTML page that needs no other file."""

from __future__ import annotations

import base64

from verifier.book import document as d
from verifier.book import signs
from verifier.book.catalogue import catalogue
from verifier.book.pictures.svg import is_dark
from verifier.book.styled import runs
from verifier.templating import render


def write(document: d.Document) -> str:
    chapters = [at for at, block in enumerate(document.blocks) if isinstance(block, d.Heading) and block.level == 1]
    theme = document.theme
    files = [(font, file) for font in (theme.font, theme.headings) if font for file in font.files]
    page = render(
        "book.html",
        book=document,
        anchors={at: f"chapter-{number}" for number, at in enumerate(chapters, 1)},
        language=theme.language,
        on_accent="#fff" if is_dark(theme.accent) else theme.ink,
        font_files=[(font.family, file, base64.b64encode(file.content).decode()) for font, file in files],
        **for_blocks(document),
    )
    return str(page)


def for_blocks(document: d.Document | None = None) -> dict[str, object]:
    """What the macros of `blocks.html` need."""
    language, icons = (document.theme.language, document.icons) if document else ("en", {})
    say = catalogue(language).say
    meanings = {sign.name.lower(): words for sign, words in signs.in_short(say).items()}
    return {"runs": runs, "say": say, "icons": icons, "signs": meanings}
