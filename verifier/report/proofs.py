"""What Z3's verdicts rest on, and the states that stand in the way of others."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.report import table, wording
from verifier.report.layout import wrapped
from verifier.results.facts import Unproved
from verifier.results.places import Situation
from verifier.results.verdicts import GameReport, Result, Verdict

_DOUBTS = 2
"""How many are shown for one game without `--verbose`."""


def _title(result: Result) -> str:
    return f"{result.check} {result.name}" if result.name else result.check


def doubts(game: GameReport, verbose: bool) -> Iterator[list[str]]:
    """While a game has faults they come first, and often cause the doubts."""
    own: dict[str, tuple[Result, Situation]] = {}
    for result in game.results:
        if isinstance(result.obstacle, Unproved) and result.obstacle.state:
            own.setdefault(_title(result), (result, result.obstacle.state))
    quiet = any(result.verdict is Verdict.FAILED for result in game.results)
    for result, state in list(own.values())[: None if verbose else 0 if quiet else _DOUBTS]:
        said = wording.words(result)
        yield [
            f"undecided: {_title(result)}, in {game.title} at the size {result.size_label}",
            "",
            *(row for line in said.details for row in wrapped(line, 2, 0)),
            "  No play is known to lead there, so this is no finding.",
            *(row for line in table.situation(state) for row in wrapped(line[:700], 4)),
            "",
            *wrapped(said.hint, 2, 0),
        ]


def explained(game: GameReport) -> Iterator[list[str]]:
    for result in game.results:
        if result.invariants:
            head = (
                f"{_title(result)}, in {game.title} at the size {result.size_label}: {result.message}. That rests on:"
            )
            yield [*wrapped(head, 0), *(row for line in result.invariants for row in wrapped(line, 2, 4))]
