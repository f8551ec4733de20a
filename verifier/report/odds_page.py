"""Odds as one web page with charts. It needs no other file, and has no script."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import gcd, isfinite
from typing import NamedTuple

from verifier.book.nouns import sentence
from verifier.errors import counted
from verifier.model.game import Game
from verifier.odds.results import Figure, Odds
from verifier.report import charts
from verifier.report.charts import Mark
from verifier.report.odds import Run, cell, detail, headline, hedged, names, remarks, who_plays
from verifier.report.odds_words import Wording
from verifier.results.verdicts import Result
from verifier.templating import Element, render

_OUTCOMES = ("wins", "no_winner", "never_ends")
_MOST_GROUPED = 4
"""Points of a sweep that stand side by side as bars. More become lines."""
_BINS = 40
_GIVE_OR_TAKE = "\xb1"


class _Chart(NamedTuple):
    picture: Element
    key: Sequence[str] = ()
    """What each colour stands for."""


class _Section(NamedTuple):
    title: str
    words: Sequence[str]
    charts: Sequence[_Chart]


def page(runs: Sequence[Run], games: Sequence[Game]) -> str:
    """`games` has the game of each run."""
    wording, swept = Wording(games), runs[0].point
    runs = list(map(wording.worded, runs))
    first = next((run.outcome for run in runs if isinstance(run.outcome, Odds)), None)
    text = render(
        "odds.html",
        title=f"{first.title}: the odds" if first else "No odds",
        remarks=_remarks(runs, first, swept, wording),
        sections=_sections(runs, wording),
        table=_table(runs, wording) if first else [],
        colours=charts.COLOURS,
    )
    # In ASCII, the page is the same in a file and through a terminal of any code page.
    return text.encode("ascii", "xmlcharrefreplace").decode().rstrip()


def _remarks(runs: Sequence[Run], first: Odds | None, swept: Mapping[str, str], wording: Wording) -> Iterator[str]:
    if first:
        yield sentence(who_plays(first))
        if settings := list(wording.settings(first, swept)):
            yield " ".join(map(sentence, settings))
    yield from remarks(runs)
    for run in runs:
        if isinstance(finding := run.outcome, Result):
            where = f" at {run.label}" if run.point else ""
            place = finding.where[0] if finding.where else finding.game
            yield f"There are no odds{where}. {sentence(wording.without_names(finding.message))} See {place}."


def _percent(value: float) -> str:
    return f"{100 * value:.6g}%"


def _number(value: float) -> str:
    return f"{value:,.9g}"


def _mark(run: Run, name: str) -> Mark | None:
    figure = run.figure(name)
    if figure is None:
        return None
    if figure.value is None or not isfinite(figure.value):
        return Mark(None, 0, 0, headline(figure))
    low, high = (end if isfinite(end) else figure.value for end in figure.interval or (figure.value, figure.value))
    return Mark(figure.value, low, high, headline(figure))


def _figure(runs: Sequence[Run], name: str) -> Figure:
    return next(figure for run in runs if (figure := run.figure(name)))


def _sections(runs: Sequence[Run], wording: Wording) -> Iterator[_Section]:
    families = {key: list(own) for key, own in itertools.groupby(names(runs), lambda name: _figure(runs, name).family)}
    outcomes = [name for key in _OUTCOMES for name in families.get(key, ()) if _figure(runs, name).kind == "chance"]
    shown = [name for name in outcomes if "(" in name or any((m := _mark(run, name)) and m.value for run in runs)]
    if shown:
        labels = [wording.case(_figure(runs, name)) for name in shown]
        yield _Section("Wins by seat", ["A shared win counts for each winner."], [_chart(runs, "Wins", shown, labels)])
    if "length" in families:
        yield _lengths(runs)
    for key, own in families.items():
        if key == "length" or own[0] in outcomes or (len(own) == 1 and len(runs) == 1):
            continue
        own.sort(key=lambda name: -sum(mark.value or 0 for run in runs if (mark := _mark(run, name))))
        texts, title = {_figure(runs, name).text for name in own}, wording.title(_figure(runs, own[0]))
        labels = [wording.case(_figure(runs, name)) for name in own]
        yield _Section(title, list(texts) if len(texts) == 1 else [], [_chart(runs, title, own, labels)])


def _chart(runs: Sequence[Run], title: str, figures: Sequence[str], labels: Sequence[str]) -> _Chart:
    tick = _percent if _figure(runs, figures[0]).kind == "chance" else _number
    marks = [[_mark(run, name) for run in runs] for name in figures]
    in_order = len(runs[0].point) == 1 and all(run.heading.lstrip("-").isdigit() for run in runs)
    if len(runs) > _MOST_GROUPED and in_order and len(figures) <= charts.COLOURS:
        return _Chart(charts.lines(title, ", ".join(runs[0].point), [r.heading for r in runs], marks, tick), labels)
    if len(runs) > 1 and len(figures) <= charts.COLOURS:
        return _Chart(charts.bars(title, [run.label for run in runs], list(zip(*marks, strict=True)), tick), labels)
    return _Chart(charts.bars(title, labels, marks, tick), [run.label for run in runs])


def _lengths(runs: Sequence[Run]) -> _Section:
    spreads = {run.label: run.outcome.lengths for run in runs if isinstance(run.outcome, Odds) and run.outcome.lengths}
    title, unit = "Game length", "Counted in moves and outcomes of chance."
    average = _chart(runs, "Average length", ["length"], ["on average"])
    if not spreads or len(spreads) > charts.COLOURS:
        return _Section(title, [unit], [average])
    # A bin holds equally many of the lengths that occur, also where all of them are even, say.
    first, last = min(map(min, spreads.values())), max(_share_within(spread, 0.995) for spread in spreads.values())
    stride = gcd(*(steps - first for spread in spreads.values() for steps in spread)) or 1
    width = stride * ((last - first) // stride // _BINS + 1)
    starts = range(first, last + 1, width)
    series = []
    for spread in spreads.values():
        shares: defaultdict[int, float] = defaultdict(float)
        for steps, share in spread.items():
            shares[steps - (steps - first) % width] += share
        spans = {s: counted(s + width - stride, "step") for s in starts}
        if width > stride:
            spans = {s: f"{s:,} to {end}" for s, end in spans.items()}
        series.append([Mark(shares[s], shares[s], shares[s], f"{spans[s]}: {shares[s]:.2%}") for s in starts])
    labels, across = [f"{start:,}" for start in starts], f"steps, in bins of {width:,}" if width > stride else "steps"
    if len(runs) > 1:
        by_length = charts.lines("Share of games by length", across, labels, series, _percent)
        return _Section(title, [unit], [average, _Chart(by_length, list(spreads))])
    (spread,) = spreads.values()
    words = f"The average is {cell(runs[0], 'length', _GIVE_OR_TAKE)}."
    if sum(spread.values()) > 0.5:
        median = _share_within(spread, 0.5 / sum(spread.values()))
        words += f" Half of all games are over after {counted(median, 'step')}."
    words += f" The chart shows {sum(mark.value or 0 for mark in series[0]):.1%} of all games."
    by_length = charts.columns("Share of games by length", across, labels, series[0], _percent)
    return _Section(title, [unit, words], [_Chart(by_length)])


def _share_within(spread: Mapping[int, float], share: float) -> int:
    """The least length within which this share of the games in `spread` end."""
    totals = list(itertools.accumulate(spread.values()))
    return next(steps for steps, total in zip(spread, totals, strict=True) if total >= share * totals[-1])


def _table(runs: Sequence[Run], wording: Wording) -> list[list[str]]:
    """The first row has the headings."""
    odds = runs[0].outcome
    if isinstance(odds, Odds) and not runs[0].point:
        heads = ["", "Value", "Likely range" if odds.games else "More exactly"]
        return [
            heads,
            *([wording.label(figure), hedged(figure, odds), detail(figure, odds)] for figure in odds.figures),
        ]
    heads = [", ".join(runs[0].point), *(run.heading for run in runs)]
    return [
        heads,
        *(
            [wording.label(_figure(runs, name)), *(cell(run, name, _GIVE_OR_TAKE) for run in runs)]
            for name in names(runs)
        ),
    ]
