"""The rulebook, at once, for reading beside the rules."""

from __future__ import annotations

from verifier.book import edition
from verifier.book.drift.record import Comparison, Record
from verifier.book.formats import html
from verifier.loading.rules import Request
from verifier.studio.answers.desk import Desk
from verifier.studio.messages.book import ShowBook


def show(call: ShowBook, desk: Desk) -> str:
    loaded = desk.edition(call.game).load_one(Request())
    sentences = Comparison([loaded.variants[0].game], Record()).sentences if call.stale else {}
    stale = {span for span, sentence in sentences.items() if sentence.text in call.stale}
    return html.write(edition.preview(loaded, stale, call.literal))
