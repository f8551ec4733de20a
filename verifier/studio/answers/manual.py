"""The manual and the pages of `ruleproof explain`, as HTML."""

from __future__ import annotations

import base64
import itertools
import re
from pathlib import Path

from markdown_it import MarkdownIt

from verifier.editing import explaining
from verifier.studio.answers.desk import Desk
from verifier.studio.messages.games import ManualPage, ReadManual
from verifier.studio.shipped import shipped

_FIRST = ("studio", "tutorial", "language", "book", "questions", "odds", "files", "verdicts")
"""What a designer needs most. The other pages follow by name."""


def pages(call: ReadManual, desk: Desk) -> list[ManualPage]:
    """A page of `explain` is named `explain-` and its code."""
    order = {name: at for at, name in enumerate(_FIRST)}
    files = sorted(shipped("docs").glob("*.md"), key=lambda file: (order.get(file.stem, len(order)), file.stem))
    texts = {file.stem: file.read_text(encoding="utf-8") for file in files}
    texts |= {
        f"explain-{code}": f"# {code}: {page.summary}\n\n{page.body}" for code, page in explaining.pages().items()
    }
    return [
        ManualPage(name, re.sub(r"[#`]", "", md.partition("\n")[0]).strip(), _html(md)) for name, md in texts.items()
    ]


def _html(markdown: str) -> str:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(markdown)
    for token, inside in itertools.pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("data-anchor", re.sub(r"[^\w -]", "", inside.content.lower()).replace(" ", "-"))
        for part in token.children or ():
            if part.type == "image":
                part.attrSet("src", _as_data(shipped("docs") / str(part.attrGet("src"))))
    return str(parser.renderer.render(tokens, parser.options, {}))


def _as_data(picture: Path) -> str:
    kind = "svg+xml" if picture.suffix == ".svg" else picture.suffix[1:]
    return f"data:image/{kind};base64,{base64.b64encode(picture.read_bytes()).decode()}"
