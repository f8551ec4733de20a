"""What Z3's verdicts rest on, and the states that stand in the way of others."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.report import table, wording
from verifier.report.layout import wrapped
from verifier.results.facts import Unproved
from verifier.results.places import Situation
from verifier.results.verdicts import GameReport, Result


def doubts(game: GameReport) -> Iterator[list[str]]:
    own: dict[str, tuple[Result, Situation, bool]] = {}
    for result in game.results:
        if isinstance(result.obstacle, Unproved) and result.obstacle.state:
            own.setdefault(result.title, (result, result.obstacle.state, result.obstacle.is_reached))
    for result, state, is_reached in own.values():
        said = wording.words(result)
        advice, *to_paste = said.hint.split("\n")
        yield [
            f"undecided: {result.title}, in {game.title} at the size {result.size_label}",
            "",
            *(row for line in said.details for row in wrapped(line, 2, 0)),
            f"  {'There may yet be one' if is_reached else 'No play is known to lead there'}, so this is no finding.",
            *table.indented(state),
            "",
            *wrapped(advice, 2, 0),
            *(f"    {line}" for line in to_paste),
        ]


def explained(game: GameReport) -> Iterator[list[str]]:
    for result in game.results:
        if result.invariants:
            head = f"{result.title}, in {game.title} at the size {result.size_label}: {result.message}. That rests on:"
            yield [*wrapped(head, 0), *(row for line in result.invariants for row in wrapped(line, 2, 4))]
