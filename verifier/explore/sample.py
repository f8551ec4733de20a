"""Seeded random play, for games that are too large to search. It can show a fault, and never rule one out."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence

from verifier.explore.monitor import Monitor, Trace
from verifier.explore.search import Progress
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Instance, Menu
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import settle

LONGEST_GAME = 100_000


def pick(options: Sequence[Instance], dice: random.Random) -> Instance:
    """Chance goes by its weights. A player picks a step and then its arguments, so that none crowds out the rest."""
    if len(options) == 1:
        return options[0]
    if not options[0].player:
        ticket = dice.randrange(sum(option.weight for option in options))
        for option in options:
            if (ticket := ticket - option.weight) < 0:
                return option
    step = dice.choice(list({option.step: None for option in options}))
    return dice.choice([option for option in options if option.step is step])


def choose(menu: Menu, dice: random.Random) -> Choice:
    groups = list(menu.by_player.values())
    if menu.simultaneous:
        return tuple(pick(options, dice) for options in groups)
    return (pick(groups[0] if len(groups) == 1 else dice.choice(groups), dice),)


class Sampler:
    def __init__(self, machine: Machine, monitor: Monitor, seed: int) -> None:
        self.machine = machine
        self.monitor = monitor
        self.games = 0
        self.finished = 0
        self.steps = 0
        """Moves and outcomes."""
        self.out_of_memory = False
        self._work = 0
        """Those and rules, which is what the budget counts."""
        self._dice = random.Random(seed)
        self._now: tuple[Trace, Menu, int] | None = None
        self._last_game: dict[Moment, int] = {}
        self._games_with: Counter[Moment] = Counter()

    def run(self, budget: int, progress: Progress | None = None) -> None:
        """Plays until that many steps are taken in all. A later call goes on with the same game."""
        try:
            self._play(budget, progress)
        except MemoryError:
            self.out_of_memory = True

    def forget(self) -> None:
        """Frees the positions that it has met. The counts stay, but it cannot go on or `estimate`."""
        self._now, self._last_game, self._games_with = None, {}, Counter()

    def _play(self, budget: int, progress: Progress | None) -> None:
        while self._work < budget and not self.out_of_memory:
            if self._now is None:
                self.games += 1
                self._follow(None, (), 0)
            else:
                trace, menu, length = self._now
                self.steps += 1
                self._follow(trace, choose(menu, self._dice), length + 1)
                if progress and self.steps % 5000 == 0:
                    progress(f"random game {self.games:,}, {self.steps:,} steps in all")

    def _follow(self, parent: Trace | None, choice: Choice, length: int) -> None:
        machine, self._now = self.machine, None
        self._work += 1
        try:
            after = machine.apply(parent.moment, choice) if parent and parent.moment else machine.start()
        except Fault as fault:
            self.monitor.failed(parent, choice, fault)
            return
        settled = settle(machine, after)
        self._work += len(settled.passed)
        self.monitor.between(parent, choice, settled)
        if not settled.positions:
            return
        moment, menu = settled.positions[0] if len(settled.positions) == 1 else self._dice.choice(settled.positions)
        trace = Trace(parent, choice, moment)
        if self._last_game.get(moment) != self.games:
            if moment not in self._last_game:
                self.monitor.position(trace, menu)
            self._last_game[moment] = self.games
            self._games_with[moment] += 1
        if not menu.phase:
            self.finished += 1
        elif menu.moves and length < LONGEST_GAME:
            self._now = (trace, menu, length)

    @property
    def positions(self) -> int:
        return len(self._games_with)

    def estimate(self) -> int:
        times = Counter(self._games_with.values())
        return estimate(self.positions, times[1], times[2])


def estimate(met: int, once: int, twice: int) -> int:
    """Roughly how many positions there are at least, from how many were met by one game or two (Chao's estimator)."""
    return met + once * (once - 1) // (2 * (twice + 1))


def shortened(machine: Machine, trace: Trace) -> Trace:
    """A way to the same moment that skips ahead wherever one choice leads to a later position of the play."""
    chain: list[Trace] = []
    link: Trace | None = trace
    while link:
        chain.append(link)
        link = link.parent
    chain.reverse()
    # The last links may be moments between rules, which only their own parents lead to.
    whole = [link for link in chain if link.moment and machine.menu(link.moment).is_position]
    latest = {link.moment: at for at, link in enumerate(whole)}
    if not whole:
        return trace
    short, at = chain[0], latest[chain[0].moment]
    while at < len(whole) - 1:
        assert short.moment
        best = (latest[whole[at + 1].moment], whole[at + 1].choice)
        menu = machine.menu(short.moment)
        for choice in () if menu.simultaneous else menu.choices():
            try:
                positions = settle(machine, machine.apply(short.moment, choice)).positions
            except Fault:
                continue
            best = max([best, *((latest.get(moment, -1), choice) for moment, _ in positions)], key=lambda pair: pair[0])
        at = best[0]
        short = Trace(short, best[1], whole[at].moment)
    for link in chain[len(whole) :]:
        short = Trace(short, link.choice, link.moment)
    return short
