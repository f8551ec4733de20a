"""The book and the kit as PDF. As on the command line, the game is checked first."""

from __future__ import annotations

import base64
from collections.abc import Callable
from pathlib import PurePosixPath

from verifier.book import edition, vetting
from verifier.book.document import Document
from verifier.book.formats import pdf
from verifier.book.kit import printing as kit
from verifier.book.kit import sheets
from verifier.book.kit.faces import Box
from verifier.errors import Code, mistake
from verifier.loading.rules import Loaded, Request
from verifier.model.manual import PAPERS
from verifier.studio.answers.checking import checked
from verifier.studio.answers.desk import Desk
from verifier.studio.messages.book import Print, Printed


def printed(call: Print, desk: Desk) -> Printed:
    if call.paper not in ("", *map(str.lower, PAPERS)):
        raise mistake(Code.USAGE, f"there is no paper `{call.paper}`", None, "Reload the page.")
    loaded, warnings = desk.edition(call.game).load_one(Request()), list[str]()
    box = Box(edition.for_most_players(loaded)) if call.what == "kit" else None
    book = _checked_book(loaded, warnings.append)
    book = pdf.on_paper(book, call.paper or book.theme.paper)
    content = _kit(box, book, warnings.append) if box else pdf.write(book, warnings.append)
    name = f"{PurePosixPath(call.game).stem}{'-kit' if box else ''}.pdf"
    return Printed(name, base64.b64encode(content).decode(), [desk.folder.shortened(w.strip()) for w in warnings])


def _checked_book(loaded: Loaded, warn: Callable[[str], None]) -> Document:
    """A game with a hole is printed as a draft, as by `--draft`."""
    verdicts = vetting.kept(loaded.rules, Request(), only_usual=True)
    if verdicts is None:
        verdicts = list(map(vetting.of_result, checked(loaded.rules.load(Request())).results))
    is_draft = bool(edition.unsettled(loaded) or edition.faults(loaded, verdicts)[0])
    return edition.document(loaded, verdicts, draft=is_draft, warn=warn)


def _kit(box: Box, book: Document, warn: Callable[[str], None]) -> bytes:
    book = book if book.theme.paper in sheets.PAPERS else pdf.on_paper(book, "a4")
    with pdf.typesetter(book, box.text) as typesetter:
        for warning in typesetter.warnings():
            warn(warning)
        box.measure(typesetter, book.theme)
        return kit.pdf(box, book, typesetter, with_rules=True)
