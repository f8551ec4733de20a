"""What Z3's verdicts rest on, and the states that stand in the way of others."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from verifier.report.pieces import wrapped
from verifier.results.verdicts import GameReport, Result, Verdict

_DOUBTS = 2
"""How many are shown for one game without `--verbose`."""


def _title(result: Result) -> str:
    return f"{result.check} {result.name}" if result.name else result.check


def doubts(game: GameReport, size_of: Callable[[Result], str], verbose: bool) -> Iterator[list[str]]:
    """While a game has faults they come first, and often cause the doubts."""
    own = {_title(r): r for r in reversed(game.results) if r.verdict is Verdict.UNDECIDED and r.story.table}
    quiet = any(result.verdict is Verdict.FAILED for result in game.results)
    for result in list(own.values())[::-1][: None if verbose else 0 if quiet else _DOUBTS]:
        story = result.story
        yield [
            f"undecided: {_title(result)}, in {game.title} at the size {size_of(result)}",
            "",
            *(row for line in story.details for row in wrapped(line, 2, 0)),
            "  No play is known to lead there, so this is no finding.",
            *(row for line in story.table for row in wrapped(line[:700], 4)),
            "",
            *wrapped(story.hint, 2, 0),
        ]


def explained(game: GameReport, size_of: Callable[[Result], str]) -> Iterator[list[str]]:
    for result in game.results:
        if result.invariants:
            head = f"{_title(result)}, in {game.title} at the size {size_of(result)}: {result.message}. That rests on:"
            yield [*wrapped(head, 0), *(row for line in result.invariants for row in wrapped(line, 2, 4))]
