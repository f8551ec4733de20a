"""Which sentences have fallen behind their logic, and confirming them again."""

from __future__ import annotations

from verifier.book import edition
from verifier.book.drift import record
from verifier.book.drift.record import Comparison, Record, Stale
from verifier.book.drift.wording import Wording
from verifier.book.nouns import sentence
from verifier.errors import ticked
from verifier.loading.rules import Request
from verifier.model import markup
from verifier.studio.answers.desk import Desk
from verifier.studio.messages.analyses import Line
from verifier.studio.messages.book import ConfirmSentences, Drift, Remark, ReviewSentences, Sentences, StaleSentence
from verifier.studio.messages.games import Rewrite

_MOST_LINES = 12


def review(call: ReviewSentences, desk: Desk) -> Sentences:
    known = _record(call.game, desk)
    games = edition.as_ruled(desk.edition(call.game).load_one(Request()), every_count=known is not None)
    comparison = Comparison(games, known or Record())
    by_change: dict[object, list[Stale]] = {}
    for each in comparison.stale if known else ():
        by_change.setdefault(each.changes, []).append(each)
    doubts = Wording(games[0]).doubts(comparison.sentences.values())
    return Sentences(
        known is not None,
        [_drift(group, desk) for group in by_change.values()],
        [Remark(sentence(doubt.message), desk.folder.place_of(doubt.span)) for doubt in doubts],
    )


def confirm(call: ConfirmSentences, desk: Desk) -> Rewrite:
    """The record is edited like any other file, so that this can be undone, and is saved with the rules."""
    games = edition.as_ruled(desk.edition(call.game).load_one(Request()), every_count=True)
    comparison = Comparison(games, _record(call.game, desk) or Record())
    spans = [each.span for each in comparison.stale]
    chosen = [span for span in spans if call.places is None or desk.folder.place_of(span) in call.places]
    path = record.path_for(desk.folder.find(call.game))
    return desk.rewrite(path, lambda _: record.written(comparison.confirmed(chosen)))


def _record(game: str, desk: Desk) -> Record | None:
    path = desk.record_of(game)
    return record.read(path, desk.overlay(path, "now")) if path else None


def _drift(group: list[Stale], desk: Desk) -> Drift:
    changes = group[0].changes
    if changes is None:
        change = "This is new, and has not been confirmed."
    elif changes:
        change = f"The logic of {ticked(name for name, _ in changes)} has changed."
    else:
        change = "The logic reads as before, but a name in it or a step beside it has changed."
    lines = [Line("new" if line[0] == "+" else "gone", line[1:]) for _, diff in changes or () for line in diff]
    sentences = [StaleSentence(each.text, _plain(each.text), desk.folder.place_of(each.span)) for each in group]
    return Drift(change, lines[:_MOST_LINES], sentences)


def _plain(text: str) -> str:
    pieces = markup.pieces(text, is_sentence=True)
    return "".join(f"{{{piece}}}" if isinstance(piece, markup.Placeholder) else piece for piece in pieces)
