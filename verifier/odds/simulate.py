"""Playing games out. Each has dice of its own, so the totals do not depend on who plays which."""

from __future__ import annotations

import random
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from verifier.engines.engine import Interpreter, Task
from verifier.explore.monitor import Trace
from verifier.explore.sample import pick
from verifier.explore.search import Progress
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Menu
from verifier.loading.rules import Request, Rules, Variant
from verifier.odds import compiled
from verifier.odds.graph import FIRST_POSITION, NOBODY, Graph, interpreted
from verifier.odds.intervals import Totals
from verifier.odds.obstacles import refusal
from verifier.odds.steps import Obstacle, Stepper
from verifier.odds.tallies import Sheet, Tallies
from verifier.results.verdicts import Engine
from verifier.system.programs import cores

if TYPE_CHECKING:
    from verifier.odds.player import SearchPlayer

_FIRST_LOOK = 256
"""After this many steps, and each time that they have doubled, a game is asked whether it can still end."""


@dataclass(frozen=True)
class Plan:
    """How games are to be played. `searching` are the seats of the search player."""

    seed: int
    max_steps: int
    searching: frozenset[int]
    think: int


class Simulator:
    """Plays the games with given numbers. It can be sent to another process, where it builds its game anew."""

    def __init__(self, rules: Rules, request: Request, only: tuple[str, ...], plan: Plan) -> None:
        self._recipe = (rules, request, only, plan)
        self._plan = plan
        self.in_c = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Simulator, self._recipe, {"in_c": self.in_c}

    @cached_property
    def variant(self) -> Variant:
        rules, request, _, _ = self._recipe
        return rules.load_one(request).variants[0]

    @cached_property
    def stepper(self) -> Stepper:
        machine = Machine(self.variant.game)
        return Stepper(machine, Sheet(machine, self._recipe[2]))

    @cached_property
    def interpreter(self) -> Interpreter:
        return Interpreter(self.stepper.machine, Task(quantities=self.stepper.sheet.quantities, threads=cores()))

    @cached_property
    def in_compiled_code(self) -> compiled.CompiledOdds:
        """Raises `Unavailable` in a process that cannot compile the game."""
        from verifier.engines.compiled import Compiled  # Slow to import, and a tiny game needs none.

        return compiled.CompiledOdds(Compiled(self.stepper.machine, self.interpreter.task), self.stepper.sheet)

    @cached_property
    def player(self) -> SearchPlayer:
        from verifier.odds.player import SearchPlayer

        return SearchPlayer(self.stepper.machine, self._plan.think)

    def __call__(self, games: range, progress: Progress | None = None) -> Totals:
        totals = Totals(len(games))
        try:
            if self.in_c:
                self._count(totals, self.in_compiled_code.play(self._plan.seed % 2**64, games, self._plan.max_steps))
            for game in () if self.in_c else games:
                self._play(totals, random.Random(f"{self._plan.seed} {game}"))
        except Obstacle as obstacle:
            raise refusal(self.variant, self.stepper.machine, obstacle, Engine.RANDOM_PLAY) from None
        return totals

    # ---- In compiled code

    def _count(self, totals: Totals, played: compiled.Played) -> None:
        sheet, results = self.stepper.sheet, played.results
        outcomes, winners, steps = (results[:, at] for at in (compiled.OUTCOME, compiled.WON_BY, compiled.STEPS))
        ended, cut_off = outcomes == compiled.ENDED, outcomes == compiled.CUT_OFF
        wins = [winners >> seat & 1 for seat in range(sheet.players)]
        for number, values in enumerate([*wins, ended & (winners == 0), steps, *results[:, compiled.COUNTED :].T]):
            totals.count(number, _counted(values).items())
            totals.unsettled[number] = int((values[cut_off] == 0).sum())
        totals.cut_off, totals.stuck = int(cut_off.sum()), int((outcomes == compiled.STUCK).sum())
        totals.lengths = _counted(steps[ended])
        length_changes = compiled.GROWS if totals.stuck else 0
        for number, ways in enumerate([length_changes, *played.endless.tolist()], sheet.length):
            totals.endless |= {
                (number, sign) for way, sign in ((compiled.GROWS, 1), (compiled.SHRINKS, -1)) if ways & way
            }

    # ---- In the interpreter

    def _play(self, totals: Totals, dice: random.Random) -> None:
        stepper, sheet, look = self.stepper, self.stepper.sheet, _FIRST_LOOK
        trace, tallies = stepper.take(None)
        while trace:
            menu, steps = stepper.menu(trace), tallies[sheet.length]
            if not menu.phase:
                totals.lengths[steps] += 1
                break
            if steps == look:
                look *= 2
                if loop := self._closed_loop(trace, steps // 16):
                    tallies = self._for_ever(totals, tallies, loop)
                    break
            trace, more = (
                stepper.take(trace, self._choose(trace, menu, dice)) if steps < self._plan.max_steps else (None, ())
            )
            tallies = sheet.joined(tallies, more) if more else tallies
        else:
            totals.cut_off += 1
            totals.unsettled.update(number for number, tally in enumerate(tallies) if not tally)
        for number, tally in enumerate(tallies):
            totals.count(number, [(tally, 1)])

    def _choose(self, trace: Trace, menu: Menu, dice: random.Random) -> Choice:
        assert trace.moment
        return tuple(
            self.player.choose(trace.moment, seat, dice.getrandbits(64))
            if seat in self._plan.searching
            else pick(options, dice)
            for seat, options in menu.by_player.items()
        )

    def _closed_loop(self, trace: Trace, positions: int) -> Graph | None:
        """All that can follow, if that is little, leads back here and never to an end."""
        try:
            graph = interpreted(self.stepper, positions, start=trace)
        except Obstacle:
            return None
        if graph is None or graph.goes_beyond or (graph.mover[FIRST_POSITION:] == NOBODY).any():
            return None
        sheet, counts = self.stepper.sheet, np.diff(graph.first)
        # A search player need not take every edge again and again, so what those would count is not known.
        chooses = self._plan.searching and (counts[graph.mover != 0] > 1).any()
        if chooses and any(any(label.tallies[sheet.built_in :]) for label in graph.labels):
            return None
        sources, returns = np.repeat(np.arange(len(counts)), counts), np.arange(len(counts)) <= FIRST_POSITION
        while not returns[found := sources[returns[graph.to]]].all():
            returns[found] = True
        return graph if returns.all() else None

    def _for_ever(self, totals: Totals, tallies: Tallies, loop: Graph) -> Tallies:
        adds = self.stepper.sheet.adds
        totals.stuck += 1
        met = {(number, tally) for label in loop.labels for number, tally in enumerate(label.tallies) if tally}
        totals.endless |= {(number, 1 if tally > 0 else -1) for number, tally in met if adds[number]}
        return tuple(1 if not adds[number] and (number, 1) in met else tally for number, tally in enumerate(tallies))


def _counted(values: NDArray[Any]) -> Counter[int]:
    different, times = np.unique(values.astype(np.int64), return_counts=True)
    return Counter(dict(zip(different.tolist(), times.tolist(), strict=True)))
