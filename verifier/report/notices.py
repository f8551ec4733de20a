"""What the formats for CI have in common: one notice for each thing to mend, at a place in the repository."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from verifier.errors import Problem, listed
from verifier.report import faults, problems
from verifier.results.places import Location
from verifier.results.verdicts import Report, Result, Verdict


@dataclass(frozen=True)
class Notice:
    """`kind` is a check or an error's code. `result` is None for a mistake in the input."""

    kind: str
    message: str
    details: str
    places: tuple[Location, ...]
    result: Result | None = None


def of_report(report: Report, strict: bool) -> list[Notice]:
    """Each fault once. Under `--strict`, also each check that is undecided, once for all its sizes."""
    found = [of_fault(same) for game in report.games for same in faults.faults(game)]
    return found + (undecided(report) if strict else [])


def of_fault(same: list[Result]) -> Notice:
    result = same[0]
    details = "\n".join(faults.fault(same))
    return Notice(result.check, result.message, details, _places(result), result)


def undecided(report: Report) -> list[Notice]:
    alike: dict[tuple[str, str, str], list[Result]] = {}
    for result in report.results:
        if result.verdict is Verdict.UNDECIDED:
            alike.setdefault((result.game, result.check, result.subject), []).append(result)
    notices = []
    for (_, check, subject), same in alike.items():
        sizes = listed(dict.fromkeys(result.size_label for result in same))
        message = f"`{subject}` is undecided at the size {sizes}"
        notices.append(Notice(check, message, same[0].message, _places(same[0]), same[0]))
    return notices


def of_problems(found: Iterable[Problem]) -> list[Notice]:
    notices = []
    for problem in found:
        spans = (problem.span, *problem.related) if problem.span else ()
        places = tuple(Location(span.file, span.line, span.column, end=span.end_place) for span in spans)
        notices.append(Notice(problem.code.value, problems.shortened(problem.message), problem.hint, places))
    return notices


def _places(result: Result) -> tuple[Location, ...]:
    return result.where or (Location(result.game, 1, 1),)


def in_repository(file: str) -> str:
    """The path from the top of the repository that the command runs in, or else from the current folder.

    A file outside it keeps its whole path.
    """
    here, path = Path.cwd(), Path(os.path.realpath(file))
    top = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    return (path.relative_to(top) if path.is_relative_to(top) else path).as_posix()
