"""The play of a finding, moment by moment, each with a picture or a table of how things then stand."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from verifier.book.document import Block
from verifier.book.english import English
from verifier.book.narrator import Narrator
from verifier.book.pictures.figures import Figures
from verifier.book.pictures.sight import ONLOOKER
from verifier.errors import RulesError
from verifier.interpreter import words
from verifier.interpreter.frame import OVER, PHASE, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import PlayEvent, Playthrough
from verifier.loading.rules import Request, Rules
from verifier.syntax import text

MOST_MOMENTS = 40
"""At the end of a long play."""
MOST_WAYS = 4


@dataclass(frozen=True)
class Snapshot:
    """`number` counts the moments of the whole play, of which the first is 1."""

    number: int
    told: str
    visibility: str
    table: Block


@dataclass(frozen=True)
class Replay:
    moments: list[Snapshot]
    ways: list[Snapshot]
    """Where the rules fork at its end, what each of them would do first."""


class Replays:
    def __init__(self) -> None:
        self._rules: dict[str, Rules] = {}
        self._machines: dict[tuple[str, ...], Machine] = {}

    def replay(self, path: str, request: Request, play: Sequence[str]) -> Replay | None:
        """None, if the file has changed since it was checked and the play no longer fits it."""
        try:
            machine = self._machine(path, request)
            game = Playthrough(machine)
            first = game.moment
            game.follow_written(play)
        except RulesError:
            return None
        english = English(machine)
        figures, narrator = Figures(machine, english), Narrator(machine, english)
        every = [("The start.", first, ONLOOKER), *_told(game.events, narrator, machine)]
        moments = _moments(machine, figures, every[-MOST_MOMENTS:], max(len(every) - MOST_MOMENTS, 0) + 1)
        ways = []
        for rule in game.options()[:MOST_WAYS] if not game.stop and not game.menu.is_position else ():
            (branch := game.copy()).take(rule)
            way = (narrator.told(game.moment, rule, ONLOOKER), branch.moment, ONLOOKER)
            ways.append(_moments(machine, figures, [("", game.moment, ONLOOKER), way], 0)[1])
        return Replay(moments, ways)

    def _machine(self, path: str, request: Request) -> Machine:
        if path not in self._rules:
            self._rules[path] = Rules(text.read(Path(path)))
        if (key := (path, *request.flags)) not in self._machines:
            self._machines[key] = Machine(self._rules[path].load_one(request).variants[0].game)
        return self._machines[key]


def _moments(
    machine: Machine, figures: Figures, shown: Sequence[tuple[str, Moment, int]], first: int
) -> list[Snapshot]:
    lines, moments, viewers = zip(*shown, strict=True)
    tables: list[Block] = []
    # A view may rely on the very thing that has gone wrong.
    with contextlib.suppress(RulesError):
        tables += figures.series(moments, viewers, lines) if figures.has_view else []
    tables = tables or [figures.state(moment, viewer) for _, moment, viewer in shown]
    secrets = any(variable.secret for variable in machine.game.variables)
    return [
        Snapshot(number, line, _visibility(viewer) if secrets else "", table)
        for number, ((line, _, viewer), table) in enumerate(zip(shown, tables, strict=True), first)
    ]


def _told(events: Sequence[PlayEvent], narrator: Narrator, machine: Machine) -> Iterator[tuple[str, Moment, int]]:
    """Each is seen by the player who acts in it. A rule that changes nothing and has no words is passed over."""
    for choice, before, after, named in events:
        viewer = choice[0].player if len(choice) == 1 else ONLOOKER
        ending = [narrator.outcome(after)] if after and after[PHASE] == OVER else []
        if after is None:
            ending = ["This cannot be done."]
        if named or ending or choice[0].step.notes.label or (after and words.changed(machine, before, after)):
            yield (
                " ".join([*(narrator.told(before, each, viewer) for each in choice), *ending]),
                after or before,
                viewer,
            )


def _visibility(viewer: int) -> str:
    return f"As Player {viewer} sees it." if viewer else "As an onlooker sees it."
