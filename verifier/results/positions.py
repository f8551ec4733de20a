"""Where a replayed play has led, as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from verifier.interpreter import words
from verifier.interpreter.frame import ARGUMENTS, WINNERS
from verifier.interpreter.plays import Playthrough
from verifier.model.game import FindingKind
from verifier.model.values import show


@dataclass(frozen=True)
class Position:
    """Values are written as in a rules file. docs/api.md describes the fields."""

    phase: str | None
    arguments: Mapping[str, str]
    state: Mapping[str, str]
    to_move: tuple[int, ...]
    options: tuple[str, ...]
    winners: tuple[int, ...] | None
    finding: str | None


def finding_at(game: Playthrough) -> str | None:
    """The kind of finding at which play rests, if any. `beyond` is an `open` bound or a limit of ruleproof's."""
    menu = game.menu
    if game.stop:
        return game.stop.kind.value if game.stop.kind else "beyond"
    if not menu.is_position:
        one_rule = len({rule.step for rule in menu.rules}) == 1
        return (FindingKind.OPEN_CHOICE if one_rule else FindingKind.CONFLICT).value
    return menu.clashes[0].kind.value if menu.clashes else None


def position_of(game: Playthrough) -> Position:
    moment, phase = game.moment, game.menu.phase
    arguments = zip(phase.head.parameters if phase else (), moment[ARGUMENTS:], strict=False)
    return Position(
        phase=phase.head.name if phase else None,
        arguments={local.name: show(value, local.type) for local, value in arguments},
        state={
            place.name: show(moment[place.slot], place.variable.type)
            for place in words.on_the_table(game.machine, moment)
        },
        to_move=tuple(sorted({option.player for option in game.options()} - {0})),
        options=tuple(map(words.call, game.options())),
        winners=None if phase or game.stop else moment[WINNERS],
        finding=finding_at(game),
    )
