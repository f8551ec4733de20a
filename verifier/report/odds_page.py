"""Odds as one web page with charts. It needs no other file, and has no script."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from math import gcd, isfinite

from verifier.errors import counted
from verifier.odds.results import Figure, Odds
from verifier.report import charts
from verifier.report.charts import Mark
from verifier.report.odds import Run, cell, detail, headline, hedged, names, remarks, who_plays
from verifier.report.pieces import harmless
from verifier.results.verdicts import Result

_OUTCOMES = ("wins", "no_winner", "never_ends")
_MOST_GROUPED = 4
"""Points of a sweep that stand side by side as bars. More become lines."""
_BINS = 40
_GIVE_OR_TAKE = "\xb1"

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999", "#b8ac00")
_STYLE = """
:root { color-scheme: light dark; --ink: #1c2330; --faint: #5c6675; --rule: #dde1e7; --paper: #fff }
@media (prefers-color-scheme: dark) { :root { --ink: #e6e9ee; --faint: #a2abb8; --rule: #39404b; --paper: #171a1f } }
body { font: 16px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 760px;
  margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { font-size: 1.15rem; margin: 2.2rem 0 .2rem }
p { color: var(--faint); margin: .3rem 0 .7rem }
section { break-inside: avoid } svg { width: 100%; font-size: 13px } text { fill: var(--ink) }
.faint { fill: var(--faint) } .value { font-size: 12px } .grid { stroke: var(--rule) }
.whisker { stroke: var(--ink); stroke-width: 1.5 } rect, circle { fill: currentColor }
.course { stroke: currentColor; stroke-width: 2 }
.key span { margin-right: 1.1em; white-space: nowrap } .wide { overflow-x: auto }
.key i { display: inline-block; width: .8em; height: .8em; margin-right: .35em; background: currentColor }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .9rem }
th, td { padding: .2rem .7rem; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap }
tr > :first-child { text-align: left; padding-left: 0 } tbody th { font-weight: normal }
""" + "".join(f".s{at} {{ color: {colour} }}\n" for at, colour in enumerate(_COLOURS))


def page(runs: Sequence[Run]) -> str:
    first = next((run.outcome for run in runs if isinstance(run.outcome, Odds)), None)
    title = f"{first.title}: the odds" if first else "No odds"
    body = [f"<h1>{escape(title)}</h1>"]
    if first:
        settings = [f"{name} = {value}" for name, value in first.settings.items() if name not in runs[0].point]
        play = who_plays(first)
        body.append(_paragraph(f"{play[0].upper()}{play[1:]}{'. Settings: ' * bool(settings)}{', '.join(settings)}."))
    body += map(_paragraph, remarks(runs))
    for run in runs:
        if isinstance(finding := run.outcome, Result):
            where, place = f" at {run.label}" * bool(run.point), finding.where[0] if finding.where else finding.game
            body.append(_paragraph(f"There are no odds{where}. {finding.check}: {finding.message} ({place})."))
    body += [*_charts(runs), _section("All figures", "", _table(runs))] if first else []
    text = (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n" + "\n".join(body)
    )
    # In ASCII, the page is the same in a file and through a terminal of any code page.
    return f"{harmless(text)}\n</body>\n</html>".encode("ascii", "xmlcharrefreplace").decode()


def _paragraph(words: str) -> str:
    return f"<p>{escape(words)}</p>" if words else ""


def _section(title: str, words: str, *parts: str) -> str:
    return f"<section><h2>{escape(title)}</h2>{_paragraph(words)}{''.join(parts)}</section>"


def _key(labels: Sequence[str]) -> str:
    items = (f'<span><i class="s{at % charts.COLOURS}"></i>{escape(label)}</span> ' for at, label in enumerate(labels))
    return f'<p class="key">{"".join(items)}</p>' if len(labels) > 1 else ""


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


def _any(runs: Sequence[Run], name: str) -> Figure:
    return next(figure for run in runs if (figure := run.figure(name)))


def _charts(runs: Sequence[Run]) -> Iterator[str]:
    families = {key: list(own) for key, own in itertools.groupby(names(runs), lambda name: name.partition("(")[0])}
    outcomes = [name for key in _OUTCOMES for name in families.get(key, ()) if _any(runs, name).kind == "chance"]
    shown = [name for name in outcomes if "(" in name or any((m := _mark(run, name)) and m.value for run in runs)]
    if shown:
        labels = [f"Player {name[5:-1]}" if name.startswith("wins(") else name.replace("_", " ") for name in shown]
        yield _section("Wins by seat", "A shared win counts for each winner.", _chart(runs, "Wins", shown, labels))
    if "length" in families:
        yield _section("Game length", "Counted in moves and outcomes of chance.", *_lengths(runs))
    for key, own in families.items():
        if key == "length" or own[0] in outcomes or (len(own) == 1 and len(runs) == 1):
            continue
        own.sort(key=lambda name: -sum(mark.value or 0 for run in runs if (mark := _mark(run, name))))
        texts, title = {_any(runs, name).text for name in own}, key.replace("_", " ")
        labels = [(name.partition("(")[2][:-1] or name).replace("_", " ").strip('"') for name in own]
        words = texts.pop() if len(texts) == 1 else ""
        yield _section(title[:1].upper() + title[1:], words, _chart(runs, title, own, labels))


def _chart(runs: Sequence[Run], title: str, figures: Sequence[str], labels: Sequence[str]) -> str:
    tick = _percent if _any(runs, figures[0]).kind == "chance" else _number
    marks = [[_mark(run, name) for run in runs] for name in figures]
    in_order = len(runs[0].point) == 1 and all(run.heading.lstrip("-").isdigit() for run in runs)
    if len(runs) > _MOST_GROUPED and in_order and len(figures) <= charts.COLOURS:
        return _key(labels) + charts.lines(title, ", ".join(runs[0].point), [r.heading for r in runs], marks, tick)
    if len(runs) > 1 and len(figures) <= charts.COLOURS:
        return _key(labels) + charts.bars(title, [run.label for run in runs], list(zip(*marks, strict=True)), tick)
    return _key([run.label for run in runs]) + charts.bars(title, labels, marks, tick)


def _lengths(runs: Sequence[Run]) -> Iterator[str]:
    spreads = {run.label: run.outcome.lengths for run in runs if isinstance(run.outcome, Odds) and run.outcome.lengths}
    if len(runs) > 1 or not spreads:
        yield _chart(runs, "Average length", ["length"], ["on average"])
    if not spreads or len(spreads) > charts.COLOURS:
        return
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
        spans = {s: f"{s:,} to " * (width > stride) + counted(s + width - stride, "step") for s in starts}
        series.append([Mark(shares[s], shares[s], shares[s], f"{spans[s]}: {shares[s]:.2%}") for s in starts])
    labels, across = [f"{start:,}" for start in starts], "steps" + f", in bins of {width:,}" * (width > stride)
    if len(runs) > 1:
        yield _key(list(spreads)) + charts.lines("Share of games by length", across, labels, series, _percent)
        return
    (spread,) = spreads.values()
    words = f"The average is {cell(runs[0], 'length', _GIVE_OR_TAKE)}."
    if sum(spread.values()) > 0.5:
        words += (
            f" Half of all games are over after {counted(_share_within(spread, 0.5 / sum(spread.values())), 'step')}."
        )
    yield _paragraph(f"{words} The chart shows {sum(mark.value or 0 for mark in series[0]):.1%} of all games.")
    yield charts.columns("Share of games by length", across, labels, series[0], _percent)


def _share_within(spread: Mapping[int, float], share: float) -> int:
    """The least length within which this share of the games in `spread` end."""
    totals = list(itertools.accumulate(spread.values()))
    return next(steps for steps, total in zip(spread, totals, strict=True) if total >= share * totals[-1])


def _table(runs: Sequence[Run]) -> str:
    odds = runs[0].outcome
    if isinstance(odds, Odds) and not runs[0].point:
        heads = ["figure", "value", "interval" if odds.games else "precisely"]
        rows = [[figure.name, hedged(figure, odds), detail(figure, odds)] for figure in odds.figures]
    else:
        heads = [", ".join(runs[0].point), *(run.heading for run in runs)]
        rows = [[name, *(cell(run, name, _GIVE_OR_TAKE) for run in runs)] for name in names(runs)]
    head = "".join(f"<th>{escape(words)}</th>" for words in heads)
    body = "".join(
        f"<tr><th>{escape(name)}</th>{''.join(f'<td>{escape(words)}</td>' for words in cells)}</tr>\n"
        for name, *cells in rows
    )
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>'
