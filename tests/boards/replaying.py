"""Playing a game of the library side by side with another account of it, and counting its plays."""

import random
import re
from collections import Counter
from functools import cache

import verifier
from tests.support import ROOT
from verifier.interpreter import words
from verifier.interpreter.frame import OVER, PHASE, WINNERS
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.native.model import build
from verifier.native.steps import CompiledSteps

LIBRARY, BY_HAND = ROOT / "examples/games", ROOT / "benchmarks/games/sound"


@cache
def machine(path, **settings):
    return Machine(verifier.load(path, settings=settings))


def begun(path, **settings):
    game = Playthrough(machine(path, **settings))
    game.follow()
    return game


def offered(game):
    """Each option as a play writes it."""
    assert game.stop is None and game.menu.is_position
    return {words.call(option): option for option in game.options()}


def take(game, option):
    game.take(option)
    game.follow()


def winners(game):
    return set(game.moment[WINNERS]) if game.moment[PHASE] == OVER else None


def state_of(game, name):
    """The values of a state, by their indexes."""
    (variable,) = (each for each in game.machine.game.variables if each.name == name)
    return dict(zip(variable.keys, (game.moment[slot] for slot in game.machine.frame.places[variable]), strict=True))


def beside_the_file_by_hand(name, translated, seed):
    """A random play of the file in language 1. At each step, the same options are on offer to the same player."""
    old, new, dice = begun(BY_HAND / f"{name}.rules"), begun(LIBRARY / f"{name}.rules"), random.Random(seed)
    while theirs := {translated(text): option for text, option in offered(old).items()}:
        ours = offered(new)
        assert {text: each[2:] for text, each in ours.items()} == {text: each[2:] for text, each in theirs.items()}
        picked = dice.choice(sorted(ours))
        take(old, theirs[picked])
        take(new, ours[picked])
    assert winners(new) == winners(old) is not None


def perft(name, turns, given=None, **choices):
    """The number of plays of 1, 2, ... whole turns. A turn goes on for as long as the same player moves."""
    own = Machine(verifier.load(LIBRARY / f"{name}.rules", **choices))
    start = list(own.start())
    for variable, slots in own.frame.places.items():
        for slot, value in zip(slots, (given or {}).get(variable.name, ()), strict=False):
            start[slot] = value
    steps, plays, counts = CompiledSteps(build(own)), Counter([tuple(start)]), []

    def after_a_turn(moment, is_last):
        menu = steps.menu(moment)
        if menu.rules and name == "reversi":
            yield steps.apply(moment, menu.rules[:1])  # A pass counts as a turn.
        if is_last and len(own.game.phases) == 1:
            yield from [None] * len(menu.moves)
            return
        for move in menu.moves:
            if (after := steps.apply(moment, (move,)))[PHASE] != OVER and own.game.phases[after[PHASE]].head.within:
                yield from after_a_turn(after, is_last)
            else:
                yield after

    for turn in range(1, turns + 1):
        before, plays = plays, Counter()
        for moment, ways in before.items():
            for after, times in Counter(after_a_turn(moment, turn == turns)).items():
                plays[after] += ways * times
        counts.append(plays.total())
    return counts


def words_of_logic(path):
    """Every word and number outside comments and quotes, but for claims, examples, sizes and views."""
    text = re.sub(r"#.*", "", re.sub(r'"(\\.|[^"\\\n])*"', "", path.read_text(encoding="utf-8")))
    others = r"\s*(always|never|possible|example|size|odds|average|progress|accept|view|book|section)\b"
    return sum(len(re.findall(r"\w+", each)) for each in re.split(r"\n(?=[^\s}])", text) if not re.match(others, each))
