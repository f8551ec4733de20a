"""The check, with each finding sent as soon as it is known."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from verifier.api.checking import check_loaded
from verifier.book import vetting
from verifier.book.nouns import capital, sentence, spaced
from verifier.checks.effort import Effort
from verifier.errors import RulesError, counted, listed
from verifier.loading.rules import Loaded, Request
from verifier.model.sizes import ALL
from verifier.report import summary, wording
from verifier.report.extents import covered
from verifier.report.faults import faults
from verifier.results import facts
from verifier.results import verdicts as results
from verifier.results.verdicts import EXAMPLE, GameReport, Report, Result
from verifier.studio.answers.desk import Desk, at_size, pool_for_long_work
from verifier.studio.answers.findings import finding_of
from verifier.studio.messages.findings import Check, Checked, Verdict

_SECONDS_BETWEEN_NEWS = 0.4
_WORST_FIRST: dict[results.Verdict, Literal["failed", "tried", "accepted", "proved"]] = {
    results.Verdict.FAILED: "failed",
    results.Verdict.UNDECIDED: "tried",
    results.Verdict.ACCEPTED: "accepted",
    results.Verdict.PROVED: "proved",
}


def check(call: Check, desk: Desk) -> Checked:
    loaded = desk.edition(call.game).rules.load(Request())
    news = _News(call.game, loaded, desk)
    (game,) = checked(loaded, news.progress, news.so_far).games
    remarks = [
        f"{capital(at_size(size.label))}, with {counted(size.players, 'player')}: {covered(size.extent)}."
        for size in game.sizes
    ]
    remarks += [sentence(desk.folder.shortened(remark.strip())) for remark in wording.remarks(game)]
    findings = [finding_of(same, call.game, loaded, desk) for same in faults(game)]
    return Checked(findings, list(_verdicts(game, desk)), remarks, "")


def checked(
    loaded: Loaded, progress: Callable[[str], None] | None = None, so_far: Callable[[Report], None] | None = None
) -> Report:
    """As by `ruleproof check`. The verdicts are kept, so that printing the book need not wait for them again."""
    if misquotes := loaded.rules.tracer.misquotes():
        raise RulesError(*misquotes)
    report = check_loaded([loaded], Effort(), pool_for_long_work(), progress, so_far)
    vetting.keep(report, Request(), is_usual=True)
    return report


class _News:
    def __init__(self, game: str, loaded: Loaded, desk: Desk) -> None:
        self._game, self._loaded, self._desk = game, loaded, desk
        self._known, self._last_told = Checked([], [], [], ""), 0.0
        self._lock = threading.Lock()  # Each process of the pool is heard by a thread of its own.

    def progress(self, message: str) -> None:
        with self._lock:
            if time.monotonic() > self._last_told + _SECONDS_BETWEEN_NEWS:
                self._tell(replace(self._known, progress=capital(message)))

    def so_far(self, report: Report) -> None:
        with self._lock:
            findings = [finding_of(same, self._game, self._loaded, self._desk) for same in faults(report.games[0])]
            self._tell(replace(self._known, findings=findings))

    def _tell(self, known: Checked) -> None:
        self._known, self._last_told = known, time.monotonic()
        self._desk.tell(known)


def _verdicts(game: GameReport, desk: Desk) -> Iterator[Verdict]:
    """Each check gets the worst verdict that it has at any size, and for any of its arguments.

    What is accepted is listed in any case.
    """
    checks: dict[tuple[str, str], list[Result]] = {}
    for result in game.results:
        checks.setdefault((result.check, result.subject), []).append(result)
    for own in checks.values():
        worst = min(own, key=lambda result: list(_WORST_FIRST).index(result.verdict))
        accepted = {result.message: result for result in own if result.verdict is results.Verdict.ACCEPTED}
        for shown in [*([] if worst.verdict is results.Verdict.ACCEPTED else [worst]), *accepted.values()]:
            at = shown.where[0] if shown.where and (shown.name or shown.verdict is results.Verdict.ACCEPTED) else None
            place = desk.folder.place(at.file, at.line, at.column) if at else None
            detail = desk.folder.shortened(_detail(shown, own, game))
            yield Verdict(_WORST_FIRST[shown.verdict], _claim(shown), detail, place)


def _claim(result: Result) -> str:
    if result.check == EXAMPLE:
        return f"The example \u201c{result.name}\u201d plays as written."
    if result.verdict is results.Verdict.ACCEPTED:
        return sentence(result.message)
    if result.name is None:
        return sentence("every rule is reached by some play" if result.check == "unused" else summary.promise(result))
    return f"Your claim \u201c{result.check} {spaced(result.subject)}\u201d holds."


def _detail(worst: Result, own: Sequence[Result], game: GameReport) -> str:
    if worst.verdict is not results.Verdict.UNDECIDED:
        stopped = (
            worst.verdict is results.Verdict.PROVED and worst.name is None and summary.some_plays_stop(game.results)
        )
        return "That holds up to where a fault stops the play." if stopped else ""
    open_at = {result.size_label: None for result in own if result.verdict is results.Verdict.UNDECIDED}
    proved_at = {result.size_label: None for result in own if result.size_label not in open_at}
    says_more = worst.within_bounds or (isinstance(worst.fact, facts.NotSeen) and worst.fact.suspicion)
    parts = [f"Not proved {listed(map(at_size, open_at))}."] if ALL not in open_at else []
    parts += [sentence(worst.message)] if says_more or ALL in open_at else []
    parts += [f"Proved {listed(map(at_size, proved_at))}."] if proved_at else []
    return " ".join([*parts, f"Tried: {worst.covered}."])
