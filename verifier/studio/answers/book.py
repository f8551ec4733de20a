"""The rulebook: at once for reading beside the rules, and checked for printing."""

from __future__ import annotations

import base64
from pathlib import PurePosixPath

from verifier.book import edition, vetting
from verifier.book.formats import html, pdf
from verifier.loading.rules import Request
from verifier.studio.answers.desk import Desk
from verifier.studio.messages.book import Book, Print, Printed, ShowBook


def show(call: ShowBook, desk: Desk) -> Book:
    loaded, warnings = desk.edition(call.game).load_one(Request()), list[str]()
    return Book(html.write(edition.document(loaded, draft=True, literal=call.literal, warn=warnings.append)), warnings)


def printed(call: Print, desk: Desk) -> Printed:
    """A game with a hole is printed as a draft, as by `--draft`."""
    from verifier.studio.answers.checking import checked

    loaded, warnings = desk.edition(call.game).load_one(Request()), list[str]()
    verdicts = vetting.kept(loaded.rules, Request(), only_usual=True)
    if verdicts is None:
        verdicts = list(map(vetting.of_result, checked(loaded.rules.load(Request())).results))
    is_draft = bool(edition.unsettled(loaded) or edition.faults(loaded, verdicts)[0])
    document = edition.document(loaded, verdicts, draft=is_draft, warn=warnings.append)
    name = f"{PurePosixPath(call.game).stem}.pdf"
    return Printed(name, base64.b64encode(pdf.write(document, warnings.append)).decode(), warnings)
