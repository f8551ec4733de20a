"""The verdicts of a whole `check`, as far as a book needs them."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from verifier.book import memory
from verifier.loading.rules import Request, Rules
from verifier.results.facts import Gap, Unused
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


def keep(report: Report, request: Request, is_usual: bool) -> None:
    """The usual check is the one that `book` runs. One that was short of something may have missed a fault."""
    for game in () if report.interrupted else report.games:
        rows = [asdict(verdict) for verdict in map(of_result, game.results)]
        memory.keep("last check", game.digest, request, rows)
        if is_usual and not report.shortages:
            memory.keep("usual check", game.digest, request, rows)


def kept(rules: Rules, request: Request, only_usual: bool) -> list[Verdict] | None:
    rows = memory.recall("usual check" if only_usual else "last check", rules.digest, request)
    return None if rows is None else [Verdict(**{**row, "sites": tuple(row["sites"])}) for row in rows]


def of_result(result: Result) -> Verdict:
    sites = result.steps
    if isinstance(result.fact, Gap):
        sites = (result.fact.phase,)
    elif isinstance(result.fact, Unused):
        sites = sites or tuple(part.name for part in result.fact.parts if part.kind == "phase")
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
