"""The player for the seats that no person takes: the search player, or a modest one where that cannot run."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from verifier.errors import RulesError
from verifier.explore.sample import pick
from verifier.interpreter.frame import OVER, PHASE, WINNERS, Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import MomentWithMenu, settle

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

    def choose(self, moment: Moment, options: Sequence[Instance]) -> Instance:
        if len(options) > 1 and self._searcher:
            return self._searcher.choose(moment, options[0].player, self._dice.getrandbits(64))
        return _modestly(self._machine, moment, options, self._dice)


def _modestly(machine: Machine, moment: Moment, options: Sequence[Instance], dice: random.Random) -> Instance:
    """Takes a win, gives the next player none, and otherwise picks at random.

    Where there are secrets or simultaneous picks, looking ahead would be cheating, and it does not.
    """
    if machine.game.audiences or options[0].step.each or len(options) > _MOST_MOVES:
        return pick(options, dice)
    worth = {
        move: min((_worth(machine, position, move.player) for position in _after(machine, moment, move)), default=-2)
        for move in options
    }
    return pick([move for move in options if worth[move] == max(worth.values())], dice)


def _after(machine: Machine, moment: Moment, move: Instance) -> Iterator[MomentWithMenu]:
    try:
        yield from settle(machine, machine.apply(moment, (move,))).positions
    except Fault:
        return


def _worth(machine: Machine, position: MomentWithMenu, player: int) -> int:
    moment, menu = position
    if moment[PHASE] == OVER:
        return 1 if player in moment[WINNERS] else -2 if moment[WINNERS] else 0
    replies = [] if menu.simultaneous else [move for move in menu.moves if move.player not in (0, player)]
    ends = (end for reply in replies[:_MOST_MOVES] for end, _ in _after(machine, moment, reply))
    return -1 if any(end[WINNERS] and player not in end[WINNERS] for end in ends) else 0
