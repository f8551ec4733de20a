"""The kit as one PDF: what to do with it, the player aid, the sheets of pieces, and the rules."""

from __future__ import annotations

import json
from collections.abc import Iterator

from verifier.book import document as d
from verifier.book import styled
from verifier.book.formats.pdf import Typesetter, as_data
from verifier.book.kit.faces import Box
from verifier.book.kit.sheets import Sheets, lay_out
from verifier.templating import asset

_FIRST_SHEET = 3
"""The instructions and the player aid come before it, so the first fronts are on the front of a sheet."""


def pdf(box: Box, book: d.Document, typesetter: Typesetter, with_rules: bool) -> bytes:
    sheets, say = lay_out(box, book.theme.paper), box.catalogue.say
    steps = (d.Paragraph(text, number=at) for at, text in enumerate(_instructions(box, sheets, with_rules), 1))
    first_page = [
        d.Heading(1, say("Components")),
        *box.counter.listed(),
        d.Heading(1, say("Print and play")),
        d.Items(tuple(steps)),
    ]
    aid = [at for at, block in enumerate(book.blocks) if isinstance(block, d.Box) and block.style == "aid"]
    kit = {
        "first_page": first_page,
        "ruler": say("At the right size, this line is 10 cm long."),
        "aid": [block for at in aid for block in book.blocks[at - 1 : at + 1]],
        "sheets": [*sheets.two_sided, *sheets.one_sided],
        "with_rules": with_rules,
    }
    content: bytes = typesetter.compiler(asset("kit.typ"), kit=json.dumps(as_data(kit))).compile()
    return content


def _instructions(box: Box, sheets: Sheets, with_rules: bool) -> Iterator[str]:
    say, last = box.catalogue.say, _FIRST_SHEET - 1

    def pages(count: int) -> str:
        nonlocal last
        first, last = last + 1, last + count
        return styled.bold(
            say("page {number}", number=first) if count == 1 else say("pages {first} to {last}", first=first, last=last)
        )

    yield say("Print at 100%, without fitting to the page. Use card, or glue the paper to card before you cut.")
    if sheets.two_sided:
        yield say(
            "Print {pages} on both sides, turning over the long edge, or glue the fronts to the backs that follow.",
            pages=pages(len(sheets.two_sided)),
        )
    if sheets.one_sided:
        yield say("Print {pages} on one side only.", pages=pages(len(sheets.one_sided)))
    yield say("Cut from mark to mark, with a ruler and a knife.")
    if sheets.has_tiles:
        yield say(
            "Lay the parts of the board edge to edge, row by row from the left, and tape them together from behind."
        )
    if own := [styled.unsigned(box.counter.counted(each)) for each in box.components if not each.kind]:
        yield say("Bring your own: {things}.", things=styled.bold(box.catalogue.all_of(own)))
    yield say("The player aid is on the next page.") + (
        f" {say('The rules follow the last sheet.')}" if with_rules else ""
    )
