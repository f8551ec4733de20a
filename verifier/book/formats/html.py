"""A `Document` as one HTML page that needs no other file."""

from __future__ import annotations

from verifier.book import document as d
from verifier.templating import render


def write(document: d.Document) -> str:
    chapters = [at for at, block in enumerate(document.blocks) if isinstance(block, d.Heading) and block.level == 1]
    anchors = {at: f"chapter-{number}" for number, at in enumerate(chapters, 1)}
    return str(render("book.html", book=document, anchors=anchors))
