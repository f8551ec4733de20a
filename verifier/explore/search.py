"""The reference search: every position, nearest first, so that the first play to anything is a shortest one."""

from __future__ import annotations

import enum
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from verifier.explore.monitor import Monitor, Trace
from verifier.interpreter.frame import OVER, PHASE, Moment, OutOfWork
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Menu
from verifier.interpreter.operations import Fault
from verifier.interpreter.rules import settle
from verifier.system.memory import allowance, in_units

if TYPE_CHECKING:
    import networkx as nx

Progress = Callable[[str], None]

STEPS_PER_POSITION = 200
"""The budget for moves and rules, which a game with few positions and much between them would use up first."""
_LEAST_STEPS = 2_000_000
_REPORT_EVERY = 20_000


class Limit(enum.Enum):
    """What ended a search early."""

    POSITIONS = enum.auto()
    STEPS = enum.auto()
    MEMORY = enum.auto()


class _OutOfBudget(Exception):
    pass


def headed(progress: Progress | None, head: str) -> Progress:
    """Puts `head` before each message."""
    return lambda message: progress(f"{head}: {message}") if progress else None


def step_budget(max_positions: int) -> int:
    return max(STEPS_PER_POSITION * max_positions, _LEAST_STEPS)


def progress_report(positions: int, rate: float, depth: int, memory: int) -> str:
    return f"{positions:,} positions, {rate / 1000:,.0f}k/s, depth {depth:,}, {in_units(memory)}"


@dataclass(frozen=True)
class Counts:
    """The size of a state graph, or of the part of it that was seen if not `complete`."""

    positions: int
    finished: int
    transitions: int
    by_phase: dict[str, int]
    by_depth: list[int]
    complete: bool


class Search:
    """Positions are numbered as they are found. The first `expanded` of them have all their successors.

    With `starts`, it begins at those positions and not where the game does.
    """

    def __init__(
        self,
        machine: Machine,
        monitor: Monitor | None = None,
        max_memory: int | None = None,
        starts: Sequence[Trace] = (),
    ) -> None:
        self._starts = starts
        self.machine = machine
        self.monitor = monitor
        self.numbers: dict[Moment, int] = {}
        self.traces: list[Trace] = []
        self.menus: list[Menu] = []
        self.depths: list[int] = []
        self.successors: list[list[int]] = []
        self.stops: set[int] = set()
        """Positions at or right after which a play stops, or cannot be followed further. The start is -1."""
        self.went_beyond = False
        self.steps = 0
        self.limit: Limit | None = None
        self._max_memory = max_memory
        self._position_bytes = (1_500 if monitor else 600) + 16 * machine.frame.width
        """A generous guess. With a monitor it includes the graphs that are made to find traps."""
        self._started = False
        self._room = 0

    @property
    def found(self) -> int:
        return len(self.menus)

    @property
    def looked_at(self) -> int:
        """Of those found, how many the monitor has seen."""
        return self.found

    @property
    def stopped(self) -> bool:
        """Whether some play stops before the game is over."""
        return bool(self.stops)

    @property
    def depth(self) -> int:
        """Every play of this many steps has been followed."""
        return self.depths[min(self.expanded, self.found - 1)] if self.menus else 0

    @property
    def expanded(self) -> int:
        return len(self.successors)

    @property
    def exhausted(self) -> bool:
        """Whether there is nothing left to expand."""
        return self._started and self.expanded == len(self.menus)

    @property
    def complete(self) -> bool:
        """Whether every play has been followed as far as it goes."""
        return self.exhausted and not self.went_beyond

    def run(
        self,
        max_positions: int,
        progress: Progress | None = None,
        max_work: int | None = None,
        max_steps: int | None = None,
        memory_share: float = 1,
    ) -> None:
        """Goes on until nothing is left or the budget is used up. It can be called again with a larger one."""
        self._room = min(max_positions, int(allowance(self._max_memory) * memory_share) // self._position_bytes)
        try:
            with self.machine.meter.at_most(max_work or math.inf):
                self.limit = self._expand(max_steps or step_budget(max_positions), progress)
        except _OutOfBudget:
            self.limit = Limit.POSITIONS if self._room == max_positions else Limit.MEMORY
        except OutOfWork:
            self.limit = Limit.STEPS
        except MemoryError:
            self.limit = Limit.MEMORY

    def _expand(self, max_steps: int, progress: Progress | None) -> Limit | None:
        began, before = time.monotonic(), self.found
        next_report = self.steps + _REPORT_EVERY
        if not self._started:
            self._start()
        while (number := len(self.successors)) < len(self.menus):
            menu, trace = self.menus[number], self.traces[number]
            if menu.phase and not menu.moves:
                self.stops.add(number)
            successors: list[int] = []
            for choice in menu.choices():
                self._follow(trace, choice, number, successors)
                if self.steps > next_report:
                    next_report = self.steps + _REPORT_EVERY
                    if progress:
                        rate = (self.found - before) / max(time.monotonic() - began, 0.01)
                        progress(progress_report(self.found, rate, self.depth, self.found * self._position_bytes))
                if self.steps > max_steps:
                    return Limit.STEPS
            self.successors.append(successors)
        return None

    def _start(self) -> None:
        for trace in self._starts:
            if trace.moment and trace.moment not in self.numbers:
                self._add(trace, self.machine.menu(trace.moment), -1)
        if not self._starts:
            self._follow(None, (), -1, [])
        self._started = True

    def _follow(self, parent: Trace | None, choice: Choice, number: int, successors: list[int]) -> None:
        machine, monitor = self.machine, self.monitor
        self.steps += 1
        try:
            after = machine.apply(parent.moment, choice) if parent and parent.moment else machine.start()
        except Fault as fault:
            self._stop(number, fault.beyond)
            if monitor:
                monitor.failed(parent, choice, fault)
            return
        known = self.numbers.get(after)
        if known is not None and not self.menus[known].rules:
            successors.append(known)
            return
        settled = settle(machine, after)
        if settled.passed:
            self.steps += len(settled.passed)
            for violation in settled.violations:
                if violation.stops:
                    self._stop(number, violation.kind is None)
            if monitor:
                monitor.between(parent, choice, settled)
        for moment, menu in settled.positions:
            known = self.numbers.get(moment)
            successors.append(self._add(Trace(parent, choice, moment), menu, number) if known is None else known)

    def _stop(self, number: int, beyond: bool) -> None:
        self.went_beyond |= beyond
        self.stops.add(number)

    def _add(self, trace: Trace, menu: Menu, parent: int) -> int:
        number = len(self.menus)
        if number >= self._room:
            raise _OutOfBudget
        assert trace.moment
        if self.monitor:
            self.monitor.position(trace, menu)
        # A position counts once it has its menu. Should memory run out before, the next one takes its place.
        self.traces[number:] = [trace]
        self.depths[number:] = [self.depths[parent] + 1 if parent >= 0 else 0]
        self.menus.append(menu)
        self.numbers[trace.moment] = number
        return number

    def counts(self) -> Counts:
        phases = Counter(moment[PHASE] for moment in self.numbers)
        return Counts(
            positions=len(self.numbers),
            finished=phases[OVER],
            transitions=sum(map(len, self.successors)),
            by_phase=self.machine.game.by_name_of_phase([phases[at] for at in range(len(self.machine.game.phases))]),
            by_depth=list(Counter(self.depths).values()),
            complete=self.complete,
        )

    def graph(self) -> nx.DiGraph[int]:
        """The positions by their numbers, with an edge wherever one transition or more leads."""
        import networkx as nx  # Slow to import, and counting does not need it.

        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_nodes_from(range(len(self.menus)))
        graph.add_edges_from((number, to) for number, successors in enumerate(self.successors) for to in successors)
        return graph
