"""A modest player for the seats that no person takes."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence

from verifier.explore.sample import pick
from verifier.interpreter.frame import OVER, PHASE, WINNERS, Config
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Instance
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import Moment, settle

_MOST_MOVES = 60
"""With more, looking ahead would keep people waiting."""


def choose(machine: Machine, config: Config, options: Sequence[Instance], dice: random.Random) -> Instance:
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
