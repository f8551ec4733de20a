"""The verdicts of a whole `check`, as far as a book needs them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass

from verifier.book.memory import recalled
from verifier.loading.rules import Request, Rules
from verifier.model.game import Game
from verifier.results.verdicts import Report, Result


@dataclass(frozen=True)
class Verdict:
    """What a book needs of a `Result`. `sites` are the labels of steps and the names of phases that it is about."""

    size: str
    settings: str
    check: str
    name: str
    verdict: str
    by: str
    covered: str
    message: str
    sites: tuple[str, ...]


def verdicts(rules: Rules, request: Request, game: Game, check: Callable[[], Report]) -> list[Verdict]:
    def work() -> tuple[object, bool]:
        """A check that was short of something may have missed a fault that the next one finds."""
        report = check()
        return [asdict(_verdict(result, game)) for result in report.results], not report.shortages

    rows = recalled("verdicts", rules, request, work)
    return [Verdict(**{**row, "sites": tuple(row["sites"])}) for row in rows]


def _verdict(result: Result, game: Game) -> Verdict:
    lines = {(place.file, place.line) for place in result.where}
    heads = [(phase.head.name, phase.head.span) for phase in game.phases]
    heads += [(step.label, step.span) for phase in game.phases for step in phase.steps]
    sites = result.steps or tuple(dict.fromkeys(name for name, span in heads if (span.file, span.line) in lines))
    return Verdict(
        size=result.size_label,
        settings=", ".join(f"{name.replace('_', ' ')} {value}" for name, value in result.settings.items()),
        check=str(result.check),
        name=result.name or "",
        verdict=result.verdict.value,
        by=result.by.value,
        covered=result.covered,
        message=result.message,
        sites=sites,
    )
