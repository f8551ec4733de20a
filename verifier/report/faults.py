"""Faults as text: first the game's words and the play, then the lines of the file, and last how to mend it."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Hashable, Iterator, Sequence

from verifier.errors import at_most, counted, listed
from verifier.model.sizes import ALL, DEFAULT
from verifier.report import table, wording
from verifier.report.layout import excerpts, marked, paragraphs, told, wrapped
from verifier.report.openings import opening
from verifier.results.facts import ExampleFails
from verifier.results.verdicts import EXAMPLE, Engine, GameReport, Report, Result, Verdict

_LONGEST_WHOLE_PLAY, _LAST_STEPS = 12, 8
_MOST_QUOTES = 4
_LONGEST_COMMAND = 6_000


def faults(game: GameReport) -> list[list[Result]]:
    """The failed results. Those of one fault stand together, the one with the best play first."""
    same: dict[Hashable, list[Result]] = {}
    for result in game.results:
        if result.verdict is Verdict.FAILED:
            same.setdefault(result.identity, []).append(result)
    return [sorted(group, key=lambda r: (not r.shortest, len(r.play or ()))) for group in same.values()]


class FaultWriter:
    """Writes each fault once, however many reports have it. Of faults that are alike, only the first is in full."""

    def __init__(self, verbose: bool) -> None:
        self._verbose = verbose
        self._written: dict[Hashable, Result] = {}

    def new_in(self, report: Report) -> list[str]:
        groups: dict[Hashable, list[list[str]]] = {}
        for same in (same for game in report.games for same in faults(game)):
            result = same[0]
            if result.identity not in self._written:
                like = None if self._verbose else next((r for r in self._written.values() if _alike(r, result)), None)
                lines = _briefly(result, like) if like else fault(same, self._verbose)
                groups.setdefault((like or result).identity, []).append(lines)
                self._written[result.identity] = result
        return paragraphs(lines for group in groups.values() for lines in group)

    def shorter_plays(self, report: Report) -> Iterator[str]:
        """A fault is written as soon as one play shows it. Another size, or search, may find a far shorter one."""
        for best, *_ in (same for game in report.games for same in faults(game)):
            if best.play is not None and len(best.play) + _LAST_STEPS < len(self._written[best.identity].play or ()):
                yield f"A shorter play{_at_size(best)} leads to the {_title(best)} at {_place(best)}:"
                yield from _replays(best)


def _alike(a: Result, b: Result) -> bool:
    """Whether one edit is likely to mend both: they are of one kind, and share a step, a line or a reason."""
    if (a.game, a.check, a.readings) != (b.game, b.check, b.readings):
        return False
    if isinstance(a.fact, ExampleFails):
        return a.fact == b.fact
    return a.name is None and (bool(set(a.steps) & set(b.steps)) or a.where[:1] == b.where[:1])


def fault(same: Sequence[Result], verbose: bool = False) -> list[str]:
    """In full. `same` are the results of one fault."""
    result, said = same[0], wording.words(same[0])
    others = [name for name in dict.fromkeys(other.name for other in same) if name and name != result.name]
    details = [*said.details, f"The same goes for {listed(at_most(others, 6))}."] if others else said.details
    blocks = [
        _opening(result),
        _play(result, verbose),
        [row for line in details for row in wrapped(line, 2)],
        ["  How things stand:", *table.indented(result.story.situation)] if result.story.situation else [],
        [f"  At {_place(result)}:", *excerpts(result.where)] if result.where else [f"  In {result.game}."],
        wrapped(said.hint, 2, 0),
    ]
    if question := result.story.question:
        blocks += [["  To settle it, paste this at the left margin and add a `ruling`:"], question.splitlines()]
    return paragraphs((*blocks, _replays(result)))


def _briefly(result: Result, like: Result) -> list[str]:
    where = f"At {_place(result)}. It is like the {like.check} at {_place(like)}; `-v` shows both in full."
    return [*_opening(result), *wrapped(where, 2, 0), *_replays(result)]


def _title(result: Result) -> str:
    return f'example "{result.name}"' if result.check == EXAMPLE else result.check


def _place(result: Result) -> str:
    return str(result.where[0]) if result.where else result.game


def _at_size(result: Result) -> str:
    return "" if result.size_label in (DEFAULT, ALL) else f" at the size {result.size_label}"


def quotes(result: Result) -> list[str]:
    said = (f'{name}: "{text}"' for name, text in result.quotes if text)
    return at_most(said, _MOST_QUOTES, "and {} more")


def _opening(result: Result) -> list[str]:
    first, *rest = wrapped(f"{_title(result)}: {opening(result)}", 0)
    return [marked(first, bad=result.check), *rest, *(row for line in quotes(result) for row in wrapped(line, 4))]


def _play(result: Result, verbose: bool) -> Iterator[str]:
    steps = result.story.steps
    if not steps:
        if result.play is None and result.check != EXAMPLE:
            yield from wrapped(f"Checked{_at_size(result)}: {result.covered}.", 2)
        elif _at_size(result):
            yield f"  This is so{_at_size(result)}."
        return
    if result.check == EXAMPLE:
        kind = "What happens"
    else:
        kind = "Shortest play" if result.shortest else "A play that Z3 found" if result.by is Engine.Z3 else "A play"
    yield f"  {kind}{_at_size(result)}:"
    shown = steps if verbose or len(steps) <= _LONGEST_WHOLE_PLAY else steps[-_LAST_STEPS:]
    numbers = [step.number for step in shown if step.number]
    before = numbers[0] - 1 if numbers else len(result.play or ())
    if before or len(shown) < len(steps):
        earlier = counted(before, "earlier step") if before else "earlier rules"
        yield f"    ... {earlier}{'' if verbose else ' (`-v` shows more)'} ..."
    yield from told(shown, 4)


def _replays(result: Result) -> Iterator[str]:
    round_ = (*result.play, *result.loop) if result.loop and result.play is not None else None
    for head, play in (("Replay:", result.play), ("The other play:", result.other_play), ("With the loop:", round_)):
        if play is not None:
            yield marked(f"  {head} {replay_command(result.game, result.flags, play)}", code=head)


def replay_command(game: str, flags: Sequence[str], play: Sequence[str]) -> str:
    text = ", ".join(play)
    if len(text) > _LONGEST_COMMAND:
        return f"it has {len(play):,} steps. `--format json` gives them all, and `play --replay-file` reads them."
    words = ["ruleproof", "play", game, *flags, "--replay"]
    return f"{subprocess.list2cmdline(words) if os.name == 'nt' else shlex.join(words)} {play_for_a_shell(text)}"


def play_for_a_shell(play: str) -> str:
    """Words, numbers and brackets are safe between double quotes in every shell. A name in quotes may hold anything."""
    if '"' not in play:
        return f'"{play}"'
    return subprocess.list2cmdline([play]) if os.name == "nt" else shlex.quote(play)
