"""Whether two games differ, judged by the interpreter alone, to hold against what `diff` says."""

import random
from fractions import Fraction

from verifier.explore.sample import choose
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.interpreter.secrets import Visibility
from verifier.results.positions import position_of
from verifier.syntax import text

CHOICES = 600
LONGEST_SILENCE = 100


def table(play):
    """All that players could tell apart at one moment. The phase is not part of that."""
    at = position_of(play)
    weights = [0 if option.player else option.weight for option in play.options()]
    chances = [Fraction(weight, sum(weights) or 1) for weight in weights]
    return at.state, at.to_move, dict(zip(at.options, chances, strict=True)), at.winners, at.finding


def ends_apart(games, difference):
    """Whether the two plays of a difference end differently. Raises `RulesError` if one does not replay."""
    ends = []
    for game, branch in zip(games, difference.branches, strict=True):
        play = Playthrough(Machine(game))
        play.follow(game.read_play(text.normal("play", ", ".join(branch.play))))
        visibility = Visibility(play.machine) if difference.aspect == "secret" else None
        ends.append(
            (table(play), visibility and [visibility.view(play.moment, seat + 1) for seat in range(game.players)])
        )
    return ends[0] != ends[1]


def diary(game):
    """The table at each real choice, and at each end, of some seeded random games."""
    machine, dice, seen = Machine(game), random.Random(0), []
    play, silence = Playthrough(machine), 0
    while len(seen) < CHOICES:
        play.follow()
        options = play.options()
        silence = silence + 1 if len(options) == 1 else 0
        if len(options) != 1 or silence > LONGEST_SILENCE:
            seen.append(table(play))
        if not options or silence > LONGEST_SILENCE:
            play, silence = Playthrough(machine), 0
        elif len(options) == 1 or play.menu.rules:
            play.take(options[0])
        else:
            for pick in choose(play.menu, dice):
                play.take(pick)
    return seen
