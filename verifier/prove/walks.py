"""Plays in the interpreter that seek variety. A monitor sees them, and their moments serve as samples.

Short walks start from positions that showed something new, and prefer steps that have seldom been taken.
"""

from __future__ import annotations

import contextlib
import random
from collections import Counter, defaultdict
from collections.abc import Hashable

from verifier.explore.monitor import Monitor, Trace
from verifier.explore.sample import choose
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Instance, Menu
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import settle
from verifier.model.game import Step
from verifier.prove.slots import Slots
from verifier.prove.system import System
from verifier.smt.state import PHASE

_WALK = 60
_TRIED = 8
_STALE = 12
"""Walks in a row that meet no new moment, after which the game is taken to be small."""


class Walks:
    def __init__(self, system: System, machine: Machine, monitor: Monitor, seed: int) -> None:
        self.machine, self.monitor = machine, monitor
        self.slots = Slots(machine, system.program.layout)
        self.novel: list[Trace] = []
        """Positions that showed something new, in the order of their finding."""
        self._system = system
        self._dice = random.Random(seed)
        self._seen: set[Moment] = set()
        self._shown: set[Hashable] = set()
        self.rows: list[list[int]] = []
        self._ways: defaultdict[Step, Counter[Hashable]] = defaultdict(Counter)
        """For each step, how often it has led to each set of steps."""
        layout = system.program.layout
        runs = ([place.slots for place in places.values()] for places in layout.places.values())
        self._variables = [slice(own[0].start, own[-1].stop) for own in runs if own]
        self.moves_offered = 0
        self.steps = self._most_steps = 0
        self.work_for_a_step = 10 + len(system.start) // 12
        """Beside that of its expressions, which the machine counts."""

    def gather(self, steps: int) -> bool:
        """Plays until so many steps are taken in all. Says whether the game seems to have no other moments."""
        stale, long_game, self._most_steps = 0, None, steps
        while self.steps < steps and stale < _STALE:
            known, kind = len(self._seen), self._dice.random()
            if kind < 0.3 or not self.novel:
                long_game = self._walk(long_game, _WALK, True)
            elif kind < 0.65:
                self._walk(None, self._dice.randint(4, _WALK // 2), False)
            else:
                recent = self.novel[-1 - int(len(self.novel) * self._dice.random() ** 4)]
                self._walk(recent, _WALK, kind < 0.8)
            stale = stale + 1 if len(self._seen) == known else 0
        return stale >= _STALE

    def _walk(self, trace: Trace | None, length: int, eager: bool) -> Trace | None:
        """Where it ends, unless play stops."""
        trace = trace or self.follow(None, ())
        for _ in range(length):
            if self.steps >= self._most_steps or not (
                trace and trace.moment and (menu := self.machine.menu(trace.moment)).moves
            ):
                return None
            trace = self.follow(trace, self._rare(trace.moment, menu) if eager else choose(menu, self._dice))
        return trace

    def _rare(self, moment: Moment, menu: Menu) -> Choice:
        """A step that has seldom been taken, with arguments that lead to steps that it has seldom led to."""
        dice, choice = self._dice, choose(menu, self._dice)
        if menu.simultaneous:
            return choice
        step = choice[0].step
        if choice[0].player or dice.random() < 0.1:
            steps = list({move.step: None for move in menu.moves})
            (step,) = dice.choices(steps, [1 / (1 + self._ways[step].total()) for step in steps])
        own, known = [move for move in menu.moves if move.step is step], self._ways[step]
        ways: dict[Hashable, Instance] = {}
        for move in dice.sample(own, min(len(own), _TRIED if len(known) > 1 or known.total() < 30 else 1)):
            self._system.budget.spend(self.work_for_a_step // 2)
            with contextlib.suppress(Fault):
                after = self.machine.menu(self.machine.apply(moment, (move,)))
                ways[frozenset(onward.step for onward in after.rules + after.moves)] = move
        if not ways:
            return (own[0],)
        way = min(ways, key=known.__getitem__)
        known[way] += 1
        return (ways[way],)

    def follow(self, parent: Trace | None, choice: Choice, toward: Moment | None = None) -> Trace | None:
        """Shows the monitor all that a choice leads to, and gives one position: `toward`, if that is among them."""
        machine = self.machine
        self.steps += 1
        self._system.budget.spend(self.work_for_a_step)
        try:
            after = machine.apply(parent.moment, choice) if parent and parent.moment else machine.start()
        except Fault as fault:
            self.monitor.failed(parent, choice, fault)
            return None
        settled = settle(machine, after)
        self.steps += len(settled.passed)
        self._system.budget.spent += self.work_for_a_step * len(settled.passed)
        self.moves_offered += sum(len(menu.moves) for _, menu in settled.positions)
        self.monitor.between(parent, choice, settled)
        news = [self._note(moment) for moment, menu in settled.passed if not menu.is_position]
        traces = [Trace(parent, choice, moment) for moment, _ in settled.positions]
        for trace, (moment, menu) in zip(traces, settled.positions, strict=True):
            if moment not in self._seen:
                self.monitor.position(trace, menu)
                if (self._note(moment) or any(news)) and menu.moves:
                    self.novel.append(trace)
        meant = [trace for trace in traces if trace.moment == toward]
        return self._dice.choice(meant or traces) if traces else None

    def _note(self, moment: Moment) -> bool:
        if moment in self._seen:
            return False
        self._seen.add(moment)
        row, known = self.slots.of(moment), len(self._shown)
        self._shown.update(enumerate(row))
        self._shown.update([("total", run.start, sum(row[run])) for run in self._variables], [("in", row[PHASE])])
        is_new = len(self._shown) > known
        self.rows.append(row)
        return is_new
