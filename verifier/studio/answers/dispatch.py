"""Which function answers which call. Each is imported when it is first needed, so that a worker starts quickly."""

from __future__ import annotations

import importlib
from typing import Any

from verifier.studio.answers.desk import Desk
from verifier.studio.messages import analyses, book, findings, games, play
from verifier.studio.messages.base import Call

ANSWERS: dict[type, str] = {
    games.OutlineGame: "outline.outline",
    games.ReadWorkbook: "workbooks.sheets",
    games.ListSamples: "samples.listed",
    games.CopySample: "samples.copy",
    games.ReadManual: "manual.pages",
    play.Play: "playing.play",
    play.AskWhyNot: "playing.why_not",
    play.KeepExample: "keeping.keep",
    play.Replay: "replays.replay",
    analyses.CompareReadings: "comparing.readings",
    analyses.CompareVersions: "comparing.versions",
    analyses.Rule: "rulings.rule",
    findings.Check: "checking.check",
    findings.Propose: "rulings.propose",
    findings.Accept: "rulings.accept",
    book.ShowBook: "book.show",
    book.ReviewSentences: "sentences.review",
    book.ConfirmSentences: "sentences.confirm",
    book.Print: "printing.printed",
    analyses.WorkOutOdds: "odds.work_out",
}


def answer(call: Call[Any, Any], desk: Desk) -> object:
    module, _, function = ANSWERS[type(call)].partition(".")
    return getattr(importlib.import_module(f"{__package__}.{module}"), function)(call, desk)
