"""Random games under one version, and how many come to a moment at which another version parts from it."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from verifier.compare.pairing import Comparison
from verifier.compare.search import Path, confirmed
from verifier.compare.side import Node, Side
from verifier.explore.sample import LONGEST_GAME

_OWN_COST = 15
"""How many times a step of a rival costs more than one that all observers share."""


@dataclass
class Tally:
    """`choices` are those made before the versions parted. `shortest` is a rival, by number, and the way there."""

    games: int = 0
    parted: int = 0
    choices: int = 0
    shortest: tuple[int, Path] | None = None

    @property
    def share(self) -> float:
        return self.parted / self.games

    @property
    def rate(self) -> float:
        """How often they part for each choice that is made. It tells apart what happens in every game."""
        return self.parted / max(self.choices + self.parted, 1)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's interval for the share, at 95%."""
        from scipy.stats import binomtest  # Slow to import.

        low, high = binomtest(self.parted, self.games).proportion_ci(method="wilson")
        return float(low), float(high)


def merged(tallies: Sequence[Tally]) -> Tally:
    found = [tally.shortest for tally in tallies if tally.shortest]
    return Tally(
        sum(tally.games for tally in tallies),
        sum(tally.parted for tally in tallies),
        sum(tally.choices for tally in tallies),
        min(found, key=lambda each: len(each[1]), default=None),
    )


@dataclass(eq=False)
class Observer:
    """Some rivals of the version that is played. A game counts as soon as one of them parts from it."""

    rivals: Sequence[Comparison]
    tally: Tally = field(default_factory=Tally)

    @property
    def work(self) -> int:
        return max(rival.work for rival in self.rivals) + _OWN_COST * sum(rival.their_work for rival in self.rivals)


def play(
    side: Side,
    observers: Sequence[Observer],
    seeds: Iterable[str],
    budget: int,
    longest: int = LONGEST_GAME,
    visited: list[Node] | None = None,
) -> None:
    """One game for each seed. An observer that has used up its budget of steps sits out the games that follow.

    The games depend on `side` alone, so each observer sees just what it would if it were the only one.
    """
    limits = [observer.work + budget for observer in observers]
    for seed in seeds:
        active = [observer for observer, limit in zip(observers, limits, strict=True) if observer.work < limit]
        if not active:
            return
        _play_one(side, active, random.Random(seed), longest, visited)


class _RivalGame:
    """One rival in one game. `their_options` has its option at each choice at which the two were not in step."""

    def __init__(self, observer: Observer, number: int, start: Node) -> None:
        self.observer, self.number, self.rival = observer, number, observer.rivals[number]
        self.pair = self.rival.start(start)
        self.their_options: dict[int, int] = {}
        self.guessed = False


def _play_one(
    side: Side, observers: Sequence[Observer], dice: random.Random, longest: int, visited: list[Node] | None
) -> None:
    node = side.start()
    taken: list[int] = []
    rival_games = [
        _RivalGame(observer, number, node) for observer in observers for number in range(len(observer.rivals))
    ]
    together = set(observers)
    while rival_games:
        option = node.options.at_random(dice) if node.edges and len(taken) < longest else -1
        lost = []
        for rival_game in rival_games:
            theirs = option
            if not isinstance(rival_game.pair[1], tuple):
                match = rival_game.rival.match(rival_game.pair)
                if not match.agree and rival_game.observer in together and _note_difference(rival_game, taken):
                    together.remove(rival_game.observer)
                theirs = next((b for a, b in match.links if a == option), -1) if match.agree else -1
                rival_game.their_options[len(taken)] = theirs
                rival_game.guessed |= match.guessed
            if theirs < 0:
                lost.append(rival_game)
            else:
                rival_game.pair = rival_game.rival.follow(rival_game.pair, (option, theirs))
        if lost:
            rival_games = [each for each in rival_games if each not in lost and each.observer in together]
        if rival_games:
            taken.append(option)
            node = side.after(node, option).to
            if visited is not None:
                visited.append(node)
    for observer in observers:
        observer.tally.games += 1
        if observer in together:
            observer.tally.choices += len(taken)


def _note_difference(rival_game: _RivalGame, taken: Sequence[int]) -> bool:
    """Notes a difference, unless it was only a wrong guess."""
    path = [(option, rival_game.their_options.get(at, option)) for at, option in enumerate(taken)]
    if rival_game.guessed and not confirmed(rival_game.rival, path):
        return False
    tally = rival_game.observer.tally
    tally.parted += 1
    tally.choices += len(path)
    if tally.shortest is None or len(path) < len(tally.shortest[1]):
        tally.shortest = (rival_game.number, path)
    return True
