"""The player for the seats that no person takes: the search player, or a modest one where that cannot run."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from verifier.errors import RulesError
from verifier.explore.sample import pick
from verifier.interpreter.frame import OVER, PHASE, WINNERS, Config
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import Moment, settle

if TYPE_CHECKING:
    from verifier.odds.player import SearchPlayer

_MOST_MOVES = 60
"""With more, looking ahead would keep people waiting."""


class Opponent:
    def __init__(self, machine: Machine, dice: random.Random) -> None:
        self._machine, self._dice = machine, dice

    @cached_property
    def _searcher(self) -> SearchPlayer | None:
        """None where the game cannot be compiled."""
        from verifier.odds.player import SearchPlayer

        with contextlib.suppress(RulesError):
            return SearchPlayer(self._machine)
        return None

    def choose(self, config: Config, options: Sequence[Instance]) -> Instance:
        if len(options) > 1 and self._searcher:
            return self._searcher.choose(config, options[0].player, self._dice.getrandbits(64))
        return _modestly(self._machine, config, options, self._dice)


def _modestly(machine: Machine, config: Config, options: Sequence[Instance], dice: random.Random) -> Instance:
    """Takes a win, gives the next player none, and otherwise picks at random.

    Where there are secrets or simultaneous picks, looking ahead would be cheating, and it does not.
    """
    if machine.game.audiences or options[0].step.each or len(options) > _MOST_MOVES:
        return pick(options, dice)
    worth = {
        move: min((_worth(machine, moment, move.player) for moment in _after(machine, config, move)), default=-2)
        for move in options
    }
    return pick([move for move in options if worth[move] == max(worth.values())], dice)


def _after(machine: Machine, config: Config, move: Instance) -> Iterator[Moment]:
    try:
        yield from settle(machine, machine.apply(config, (move,))).positions
    except Fault:
        return


def _worth(machine: Machine, moment: Moment, player: int) -> int:
    config, menu = moment
    if config[PHASE] == OVER:
        return 1 if player in config[WINNERS] else -2 if config[WINNERS] else 0
    replies = [] if menu.simultaneous else [move for move in menu.moves if move.player not in (0, player)]
    ends = (end for reply in replies[:_MOST_MOVES] for end, _ in _after(machine, config, reply))
    return -1 if any(end[WINNERS] and player not in end[WINNERS] for end in ends) else 0
