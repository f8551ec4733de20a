"""Seeded random play, for games that are too large to search. It can show a fault, and never rule one out."""

from __future__ import annotations

import contextlib
import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from verifier.errors import Span
from verifier.explore.monitor import Monitor, Trace
from verifier.explore.search import Progress
from verifier.interpreter.frame import Moment, OutOfWork
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Instance, Menu
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import MomentWithMenu, settle
from verifier.model.game import Game

LONGEST_GAME = 100_000
_WORK_FOR_A_CHOICE, _WORK_FOR_SHORTENING = 200, 8_000_000
_MOST_KEPT = 6


class PlayCounts(NamedTuple):
    games: int = 0
    """Random ones, of which some have `finished` and some were `cut_off`."""
    finished: int = 0
    cut_off: int = 0
    guided: int = 0
    steps: int = 0
    """Moves and outcomes, in all of them."""

    def progress(self) -> str:
        return f"{self.games:,} random games, {self.guided:,} guided plays, {self.steps:,} steps in all"


class Target(NamedTuple):
    """A moment for guided play to head for. Only its phase matters, and the places at these of its slots."""

    moment: Moment
    slots: Sequence[int]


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


def follow(
    machine: Machine, parent: Trace | None, choice: Choice, monitor: Monitor | None = None
) -> Sequence[MomentWithMenu]:
    """The positions after a choice, or after the start."""
    try:
        after = machine.apply(parent.moment, choice) if parent and parent.moment else machine.start()
    except Fault as fault:
        if monitor:
            monitor.failed(parent, choice, fault)
        return ()
    settled = settle(machine, after)
    if monitor:
        monitor.between(parent, choice, settled)
    return settled.positions


def play_on(machine: Machine, trace: Trace, steps: int, dice: random.Random) -> Trace:
    """At random, for that many steps or until play ends or stops."""
    for _ in range(steps):
        assert trace.moment
        menu = machine.menu(trace.moment)
        if not menu.moves or not (positions := follow(machine, trace, choice := choose(menu, dice))):
            break
        trace = Trace(trace, choice, dice.choice(positions)[0])
    return trace


class Sampler:
    """Random games in the interpreter. Work is that of the machine's meter."""

    def __init__(self, machine: Machine, monitor: Monitor, seed: int) -> None:
        self.machine = machine
        self.monitor = monitor
        self.games = self.finished = self.cut_off = self.steps = 0
        self.out_of_memory = False
        self._work = self._longest_finished = 0
        self._dice = random.Random(seed)
        self._now: tuple[Trace, Menu, int] | None = None
        self._last_game: dict[Moment, int] = {}
        self._games_with: Counter[Moment] = Counter()

    @property
    def counts(self) -> PlayCounts:
        return PlayCounts(self.games, self.finished, self.cut_off, 0, self.steps)

    def run(self, work: int, progress: Progress | None = None) -> None:
        """Plays until that much work is done in all. A later call goes on with the same game."""
        meter = self.machine.meter
        began = meter.work
        try:
            with meter.at_most(work - self._work):
                self._play(progress)
        except OutOfWork:
            self._work += meter.work - began
        except MemoryError:
            self.out_of_memory = True

    def profile(self) -> Counter[Span | None]:
        """How the work was shared out among the loops and steps of the rules."""
        return self.machine.meter.profile

    def forget(self) -> None:
        """Frees the positions that it has met. The counts stay, but it cannot go on or `estimate`."""
        self._now, self._last_game, self._games_with = None, {}, Counter()

    def _play(self, progress: Progress | None) -> None:
        while not self.out_of_memory:
            self.machine.meter.spend(_WORK_FOR_A_CHOICE, None)
            if self._now is None:
                self._follow(None, (), 0)
                self.games += 1
            else:
                trace, menu, length = self._now
                self._follow(trace, choose(menu, self._dice), length + 1)
                self.steps += 1
                if progress and self.steps % 5000 == 0:
                    progress(self.counts.progress())

    def _follow(self, parent: Trace | None, choice: Choice, length: int) -> None:
        positions, game = follow(self.machine, parent, choice, self.monitor), self.games + (not parent)
        if not positions:
            self._now = None
            return
        moment, menu = positions[0] if len(positions) == 1 else self._dice.choice(positions)
        trace = Trace(parent, choice, moment)
        if self._last_game.get(moment) != game:
            if moment not in self._last_game:
                self.monitor.position(trace, menu)
            self._last_game[moment] = game
            self._games_with[moment] += 1
        else:
            self.monitor.came_back(trace)
        self._now = (trace, menu, length) if menu.moves and length < self._longest_game() else None
        if not menu.phase:
            self.finished += 1
            self._longest_finished = max(self._longest_finished, length)
        elif menu.moves and not self._now:
            self.cut_off += bool(self.finished)
            if len(self.monitor.cut_off) < _MOST_KEPT:
                self.monitor.cut_off.append(trace.chain()[min(200 + 2 * self._longest_finished, length)])

    def _longest_game(self) -> int:
        """Many times the steps of the longest that has ended, as in c/playout.c."""
        if self.finished:
            return min(1000 + (5 + 20 // self.finished) * self._longest_finished, LONGEST_GAME)
        return min(3000 << min(self.games, 10), LONGEST_GAME)

    @property
    def positions(self) -> int:
        return len(self._games_with)

    def estimate(self) -> int:
        times = Counter(self._games_with.values())
        return estimate(self.positions, times[1], times[2])


def estimate(met: int, once: int, twice: int) -> int:
    """Roughly how many positions there are at least, from how many were met by one game or two (Chao's estimator)."""
    return met + once * (once - 1) // (2 * (twice + 1))


def shortened(game: Game, trace: Trace) -> Trace:
    """A way to the same moment that skips ahead wherever one choice leads to a later position of the play."""
    # A machine that remembered earlier work would get further on its budget, so runs could differ.
    machine, chain = Machine(game), trace.chain()
    # The last links may be moments between rules, which only their own parents lead to.
    whole = [link for link in chain if link.moment and machine.menu(link.moment).is_position]
    latest = {link.moment: at for at, link in enumerate(whole)}
    if not whole:
        return trace
    short, at = chain[0], latest[chain[0].moment]
    with contextlib.suppress(OutOfWork), machine.meter.at_most(_WORK_FOR_SHORTENING):
        while at < len(whole) - 1:
            assert short.moment
            best = (latest[whole[at + 1].moment], whole[at + 1].choice)
            menu = machine.menu(short.moment)
            for choice in () if menu.simultaneous else menu.choices():
                later = ((latest.get(moment, -1), choice) for moment, _ in follow(machine, short, choice))
                best = max([best, *later], key=lambda pair: pair[0])
            at = best[0]
            short = Trace(short, best[1], whole[at].moment)
    for link in (*whole[at + 1 :], *chain[len(whole) :]):
        short = Trace(short, link.choice, link.moment)
    return short
