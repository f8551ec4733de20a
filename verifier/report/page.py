"""The report of `check` as one HTML page, on which the play of each finding can be stepped through."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verifier.book.formats import html
from verifier.book.replays import Replay, Replays
from verifier.errors import Problem, listed
from verifier.report import extents, faults, problems, summary, wording
from verifier.report.layout import excerpts
from verifier.report.openings import opening
from verifier.results.verdicts import GameReport, Report, Result, Verdict
from verifier.templating import render


class _Finding(NamedTuple):
    result: Result
    opening: str
    quotes: list[str]
    said: wording.Words
    excerpt: list[str]
    replays: dict[str, Replay]
    """By their headings."""
    as_text: list[str]


class _Size(NamedTuple):
    label: str
    totals: str
    covered: str
    results: list[Result]


def check(report: Report, strict: bool = False) -> str:
    replays = Replays()
    names = listed(game.title for game in report.games) if len(report.games) <= 3 else f"{len(report.games)} games"
    games = [
        (game, [_finding(game, same, replays) for same in faults.faults(game)], _sizes(game), wording.remarks(game))
        for game in report.games
    ]
    title, outcome = f"Check of {names}", summary.last_line(report)
    return render("check.html", **html.for_blocks(), title=title, outcome=outcome, games=games, mistakes="")


def errors(found: Sequence[Problem]) -> str:
    outcome = "Nothing was checked, because they have mistakes."
    return render(
        "check.html",
        **html.for_blocks(),
        title="Check of the rules",
        outcome=outcome,
        games=[],
        mistakes="\n".join(problems.problems(found)),
    )


def _sizes(game: GameReport) -> Iterator[_Size]:
    covered = {size.label: extents.covered(size.extent) for size in game.sizes}
    for label, results in summary.by_size(game).items():
        counts = Counter(result.verdict for result in results)
        totals = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
        yield _Size(label, totals, covered.get(label, ""), sorted(results, key=lambda r: r.verdict is Verdict.PROVED))


def _finding(game: GameReport, same: Sequence[Result], replays: Replays) -> _Finding:
    result = same[0]
    heading = "The shortest play" if result.shortest else "A play that leads there"
    if len(game.sizes) > 1:
        heading += f", at the size {result.size_label}"
    replayed = {
        name: replay
        for name, play in ((heading, result.play), ("The other play", result.other_play))
        if play is not None and (replay := replays.replay(result.game, result.request, play))
    }
    return _Finding(
        result,
        opening(result),
        faults.quotes(result),
        wording.words(result),
        [line[2:] for line in excerpts(result.where)],
        replayed,
        faults.fault(same, verbose=True),
    )
