"""The rulebook, at once, for reading beside the rules."""

from __future__ import annotations

import functools

from verifier.book.drift.record import Comparison, Record
from verifier.book.formats import html
from verifier.book.previews import Previews
from verifier.loading.rules import Request
from verifier.studio.answers.desk import Desk
from verifier.studio.messages.book import ShowBook


def show(call: ShowBook, desk: Desk) -> str:
    edition = desk.edition(call.game)
    loaded = edition.load_one(Request())
    sentences = Comparison([loaded.variants[0].game], Record()).sentences if call.stale else {}
    stale = {span for span, sentence in sentences.items() if sentence.text in call.stale}
    return html.write(_previews(desk).book(loaded, edition.files, stale, call.literal))


@functools.lru_cache(maxsize=1)
def _previews(desk: Desk) -> Previews:
    return Previews()
