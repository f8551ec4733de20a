"""Random games under one version, and how many come to a moment at which another version parts from it."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from verifier.compare.pairing import Comparison
from verifier.compare.search import Path, confirmed
from verifier.compare.side import Node, Side
from verifier.explore.sample import LONGEST_GAME

_OWN_COST = 15
_Z = 1.959964
"""For an interval of 95%."""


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
        """Wilson's."""
        n, share = self.games, self.share
        middle = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
        half = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
        return (middle - half if self.parted else 0.0), (middle + half if self.parted < n else 1.0)


def merged(tallies: Sequence[Tally]) -> Tally:
    found = [tally.shortest for tally in tallies if tally.shortest]
    return Tally(
        sum(tally.games for tally in tallies),
        sum(tally.parted for tally in tallies),
        sum(tally.choices for tally in tallies),
        min(found, key=lambda each: len(each[1]), default=None),
    )


@dataclass(eq=False)
class Watch:
    """Some rivals of the version that is played. A game counts as soon as one of them parts from it."""

    rivals: Sequence[Comparison]
    tally: Tally = field(default_factory=Tally)

    @property
    def work(self) -> int:
        """The steps of the version that is played are shared with other watches, and so count for less."""
        return max(rival.work for rival in self.rivals) + _OWN_COST * sum(rival.their_work for rival in self.rivals)


def play(
    side: Side,
    watches: Sequence[Watch],
    seeds: Iterable[str],
    budget: int,
    longest: int = LONGEST_GAME,
    visited: list[Node] | None = None,
) -> None:
    """One game for each seed. A watch that has used up its budget of steps sits out the games that follow.

    The games depend on `side` alone, so each watch sees just what it would if it were the only one.
    """
    limits = [watch.work + budget for watch in watches]
    for seed in seeds:
        awake = [watch for watch, limit in zip(watches, limits, strict=True) if watch.work < limit]
        if not awake:
            return
        _game(side, awake, random.Random(seed), longest, visited)


class _Walk:
    """One rival in one game. `crossed` has their option at each choice at which the two were not in step."""

    def __init__(self, watch: Watch, number: int, start: Node) -> None:
        self.watch, self.number, self.rival = watch, number, watch.rivals[number]
        self.pair = self.rival.start(start)
        self.crossed: dict[int, int] = {}
        self.guessed = False


def _game(side: Side, watches: Sequence[Watch], dice: random.Random, longest: int, visited: list[Node] | None) -> None:
    node = side.start()
    taken: list[int] = []
    walks = [_Walk(watch, number, node) for watch in watches for number in range(len(watch.rivals))]
    together = set(watches)
    while walks:
        option = node.options.at_random(dice) if node.edges and len(taken) < longest else -1
        lost = []
        for walk in walks:
            theirs = option
            if not isinstance(walk.pair[1], tuple):
                match = walk.rival.match(walk.pair)
                if not match.agree and walk.watch in together and _counts(walk, taken):
                    together.remove(walk.watch)
                theirs = next((b for a, b in match.links if a == option), -1) if match.agree else -1
                walk.crossed[len(taken)] = theirs
                walk.guessed |= match.guessed
            if theirs < 0:
                lost.append(walk)
            else:
                walk.pair = walk.rival.follow(walk.pair, (option, theirs))
        if lost:
            walks = [walk for walk in walks if walk not in lost and walk.watch in together]
        if walks:
            taken.append(option)
            node = side.after(node, option).to
            if visited is not None:
                visited.append(node)
    for watch in watches:
        watch.tally.games += 1
        watch.tally.choices += len(taken) * (watch in together)


def _counts(walk: _Walk, taken: Sequence[int]) -> bool:
    """Notes a difference, unless it was only a wrong guess."""
    path = [(option, walk.crossed.get(at, option)) for at, option in enumerate(taken)]
    if walk.guessed and not confirmed(walk.rival, path):
        return False
    tally = walk.watch.tally
    tally.parted += 1
    tally.choices += len(path)
    if tally.shortest is None or len(path) < len(tally.shortest[1]):
        tally.shortest = (walk.number, path)
    return True
