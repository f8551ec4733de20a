"""Odds for a terminal, as JSON and as CSV."""

from __future__ import annotations

import csv
import io
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from math import inf, isfinite
from typing import Any, NamedTuple

from verifier.errors import counted, listed, ticked
from verifier.odds.results import Caveat, Figure, Odds
from verifier.report import data, faults
from verifier.report.layout import WIDTH, columns, paragraphs, wrapped
from verifier.results.verdicts import Result

_DIGITS = 10
_LONGEST_FRACTION = 25
_MEANINGS = {
    "no_winner": "it ends, and nobody wins",
    "never_ends": "it goes on for ever",
    "length": "moves, throws and draws in an average game",
}


class Run(NamedTuple):
    """The outcome at one point of a sweep: its odds, or the finding that stands in their way."""

    point: Mapping[str, str]
    outcome: Odds | Result

    @property
    def label(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.point.items())

    @property
    def heading(self) -> str:
        return ", ".join(self.point.values())

    def figure(self, name: str) -> Figure | None:
        figures = self.outcome.figures if isinstance(self.outcome, Odds) else ()
        return next((figure for figure in figures if figure.name == name), None)


def names(runs: Sequence[Run]) -> list[str]:
    """Those of every figure. One that only some runs have stands with its own kind."""
    families = {f.name: f.family for _, odds in runs if isinstance(odds, Odds) for f in odds.figures}
    order = list(dict.fromkeys(families.values()))
    return sorted(families, key=lambda name: order.index(families[name]))


# ---- Numbers


def _decimal(value: float, digits: int, rounding: str = ROUND_HALF_EVEN) -> str:
    rounded = Context(digits, rounding).create_decimal(Decimal(value))
    return format(rounded, ",f" if 1e-7 <= abs(value) < 1e15 or not value else "e")


def short(value: float, figure: Figure) -> str:
    """Rounded, and never so that a chance looks like 0 or 100% when it is not."""
    if not isfinite(value):
        return "infinite" if value > 0 else "minus infinity"
    if figure.kind == "average":
        return _decimal(value, max(4, len(f"{abs(value):.0f}")))
    if value in (0, 1):
        return f"{value:.0%}"
    return "over 99.99%" if value > 0.9999 else f"{value:.2%}" if value >= 0.001 else f"{_decimal(100 * value, 2)}%"


def headline(figure: Figure) -> str:
    if figure.value is not None:
        return short(figure.value, figure)
    return f"at least {short(low, figure)}" if isfinite(low := (figure.interval or (inf, inf))[0]) else "unknown"


def hedged(figure: Figure, odds: Odds) -> str:
    """The headline, which says so if bounds are too wide to vouch for its digits."""
    ends = {short(end, figure) for end in figure.interval or ()}
    is_rough = len(ends) > 1 and figure.value is not None and not odds.games
    return f"about {headline(figure)}" if is_rough else headline(figure)


def detail(figure: Figure, odds: Odds) -> str:
    """What is known beyond the rounded value."""
    if figure.exact is not None and figure.value is not None:
        written = str(figure.exact)
        if figure.exact.denominator == 1:
            return "exactly"
        digits = _decimal(figure.value, _DIGITS)
        return f"{digits} = {written}" if len(written) <= _LONGEST_FRACTION else digits
    if figure.interval is None:
        return "gains and losses both go on for ever" if figure.value is None else "play can go on for ever"
    low, high = figure.interval
    if not isfinite(low) or not isfinite(high):
        if figure.value is None:
            return "no limit is known" if not isfinite(low) else "no upper limit is known"
        return f"{short(low, figure)} or more" if isfinite(low) else "as far as the games were played"
    if odds.games:
        return f"{short(low, figure)} to {short(high, figure)}"
    if _decimal(low, _DIGITS) == _decimal(high, _DIGITS):
        return _decimal(low, _DIGITS)
    return f"between {_decimal(low, _DIGITS, ROUND_FLOOR)} and {_decimal(high, _DIGITS, ROUND_CEILING)}"


def cell(run: Run, name: str, give_or_take: str = "+-") -> str:
    """The value, and how far off it may be if that shows."""
    figure = run.figure(name)
    if figure is None:
        return "-" if isinstance(run.outcome, Odds) else "no odds"
    if figure.value is None or figure.interval is None:
        return headline(figure)
    low, high = figure.interval
    if not isfinite(high - low):
        return f"{headline(figure)} or more" if isfinite(low) else f"{headline(figure)} so far"
    margin = max(figure.value - low, high - figure.value) * (100 if figure.kind == "chance" else 1)
    return (
        headline(figure) if margin < 1e-5 else f"{headline(figure)} {give_or_take}{_decimal(margin, 2, ROUND_CEILING)}"
    )


# ---- Words


def worded(odds: Odds) -> Odds:
    return replace(odds, notes=tuple(_note(caveat, odds) for caveat in odds.caveats))


def _note(caveat: Caveat, odds: Odds) -> str:
    match caveat.kind:
        case "simulated":
            return f"These figures are simulated, since {caveat.detail[0]}."
        case "interpreted":
            return f"The interpreter played these games, which is slow: {caveat.detail[0]}."
        case "cut off":
            return (
                f"{counted(odds.cut_off, 'game')} had to be cut off, after {counted(odds.max_steps or 0, 'step')} "
                "or at an `open` bound. The intervals allow for any way in which they could have gone on."
            )
        case "secrets seen":
            return (
                f"These players choose as if they could see every secret: {ticked(caveat.detail)}. Real ones cannot, "
                "so each figure is a limit that they may not reach."
            )
        case "beyond":
            return "Some plays go beyond an `open` bound or a limit, and could go on in any way. `check` shows where."


def who_plays(odds: Odds) -> str:
    seats = odds.play.split(",")
    if len(seats) > 1:
        seats += seats[-1:] * (int(odds.settings["players"]) - len(seats))
        return listed(f"{word} in seat {seat}" for seat, word in enumerate(seats, 1))
    return {
        "best": "best play: for each figure, all try to make it large",
        "worst": "worst play: for each figure, all try to make it small",
        "search": "search players",
    }.get(odds.play, f"{odds.play} play")


def _method(odds: Odds, every: Sequence[Odds]) -> str:
    """The same words for all of `every` that were solved."""
    if odds.games:
        return f"{counted(odds.games, 'game')} played with seed {odds.seed}; intervals hold with 95% confidence."
    solved = [other for other in every if not other.games]
    sizes = sorted({other.positions or 0 for other in solved})
    bounded = any(figure.interval for other in solved for figure in other.figures)
    span = f"{sizes[0]:,} to {sizes[-1]:,} positions" if len(sizes) > 1 else counted(sizes[0], "position")
    return f"Solved over all {span}, within guaranteed bounds." if bounded else f"Solved over all {span}."


def remarks(runs: Sequence[Run]) -> list[str]:
    """How the figures came about, and the notes. What holds only at some points of a sweep says at which."""
    found: dict[str, list[str]] = {}
    every = [run.outcome for run in runs if isinstance(run.outcome, Odds)]
    for run in runs:
        if isinstance(run.outcome, Odds):
            for note in (_method(run.outcome, every), *run.outcome.notes):
                found.setdefault(note, []).append(run.label)
    return [note if len(labels) == len(every) else f"At {listed(labels)}: {note}" for note, labels in found.items()]


def lines(runs: Sequence[Run]) -> list[str]:
    blocks = []
    if first := next((run.outcome for run in runs if isinstance(run.outcome, Odds)), None):
        swept = runs[0].point
        players = "" if "players" in swept else f", {counted(int(first.settings['players']), 'player')}"
        blocks.append([f"{first.title}{players}, {who_plays(first)}"])
        blocks += _columns(runs) if swept else [list(_rows(first))]
        blocks.append([row for remark in remarks(runs) for row in wrapped(remark, 0)])
    for run in runs:
        if isinstance(finding := run.outcome, Result):
            where = f" at {run.label}" if run.point else ""
            blocks.append(faults.fault([finding]))
            blocks.append([f"There are no odds{where} until this is settled."])
    return paragraphs(blocks)


def _rows(odds: Odds) -> Iterator[str]:
    rows = [(each.name, hedged(each, odds), detail(each, odds), _meaning(each)) for each in odds.figures]
    meaning = "meaning" if any(row[-1] for row in rows) else ""
    head, *rest = columns([("figure", "value", "95% interval" if odds.games else "more exactly", meaning), *rows], [1])
    yield head
    said = ""
    for number, (figure, line) in enumerate(zip(odds.figures, rest, strict=True)):
        if figure.text != said:
            if number:
                yield ""
            yield from wrapped(said := figure.text, 2, 0)
        yield line


def _meaning(figure: Figure) -> str:
    """Of a figure that every game has. One that the file declares has the file's own words."""
    is_a_seat = figure.family == "wins" and figure.arguments.isdigit()
    return f"Player {figure.arguments} wins" if is_a_seat else _MEANINGS.get(figure.name, "")


def _columns(runs: Sequence[Run]) -> list[list[str]]:
    """A column for each run, in as many tables as the width needs."""
    figures = names(runs)
    tables: list[list[list[str]]] = []
    for run in runs:
        column = [run.heading, *(cell(run, name) for name in figures)]
        if not tables or sum(max(map(len, each)) + 3 for each in (*tables[-1], column)) > WIDTH:
            tables.append([[", ".join(runs[0].point), *figures]])
        tables[-1].append(column)
    return [columns(zip(*each, strict=True), right=range(1, len(each))) for each in tables]


# ---- Data


def _finite(number: float | None) -> float | None:
    return number if number is not None and isfinite(number) else None


def document(runs: Sequence[Run]) -> str:
    results = [
        {
            "name": figure.name,
            "value": _finite(figure.value),
            "exact": None if figure.exact is None else str(figure.exact),
            "interval": figure.interval and list(map(_finite, figure.interval)),
            "kind": figure.kind,
            "infinite": figure.value in (inf, -inf),
            "sweep": dict(point),
        }
        for point, odds in runs
        if isinstance(odds, Odds)
        for figure in odds.figures
    ]
    return data.document({"results": results, "runs": list(map(_run, runs))})


def _run(run: Run) -> dict[str, Any]:
    outcome = run.outcome
    known = {"sweep": dict(run.point), "settings": dict(outcome.settings)}
    if isinstance(outcome, Result):
        return known | {"finding": data.of_result(outcome)}
    return known | {
        "finding": None,
        "play": outcome.play,
        "positions": outcome.positions,
        "games": outcome.games,
        "cut_off": outcome.cut_off,
        "seed": outcome.seed,
        "notes": outcome.notes,
    }


def table(runs: Sequence[Run]) -> str:
    """A row for each figure of each run. A spreadsheet would read `1/2` as a date, so a fraction takes two cells."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow([*runs[0].point, "name", "kind", "value", "low", "high", "numerator", "denominator"])
    for (point, odds), name in itertools.product(runs, names(runs)):
        if figure := Run(point, odds).figure(name):
            fraction = ("", "") if figure.exact is None else figure.exact.as_integer_ratio()
            writer.writerow(
                [*point.values(), name, figure.kind, figure.value, *(figure.interval or ("", "")), *fraction]
            )
    return out.getvalue().rstrip("\n")
