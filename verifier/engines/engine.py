"""What an engine does for an analysis: it takes steps, searches a game, plays it at random, and tells what it saw."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from verifier.errors import Span
from verifier.explore.monitor import ClaimMonitor, Finding, Monitor, Trace
from verifier.explore.reach import Reach
from verifier.explore.sample import PlayCounts, Target
from verifier.explore.search import Counts, Limit, Progress, Search
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Menu
from verifier.model.game import Property

if TYPE_CHECKING:
    from verifier.explore.guided import GuidedSampler
    from verifier.native.model import Model

SMALL_POSITIONS = 6_000
SMALL_STEPS = 50_000
SMALL_WORK = 15_000_000
"""A game within all three is searched by the interpreter in less time than a compiler would need."""


@dataclass(frozen=True)
class Task:
    """What an engine is wanted for."""

    checking: bool = False
    """Whether it looks out for findings and judges the game's properties."""
    quantities: Sequence[Property] | None = None
    """What it counts, if it is wanted for the odds."""
    threads: int = 1
    max_memory: int | None = None
    seed: int = 0
    islands: int = 2
    """How many guided plays go their own ways."""


class Steps(Protocol):
    """The steps from one moment. `interpreter.machine.Machine` says what each part means."""

    def menu(self, moment: Moment) -> Menu: ...
    def apply(self, moment: Moment, choice: Choice) -> Moment: ...


class BreadthFirstSearch(Protocol):
    """It visits positions, nearest first. `explore.search.Search` says what each part means."""

    limit: Limit | None

    def run(self, max_positions: int, progress: Progress | None = None, max_work: int | None = None) -> None: ...
    def counts(self) -> Counts: ...
    @property
    def looked_at(self) -> int: ...
    @property
    def expanded(self) -> int: ...
    @property
    def found(self) -> int: ...
    @property
    def depth(self) -> int: ...
    @property
    def exhausted(self) -> bool: ...
    @property
    def complete(self) -> bool: ...
    @property
    def went_beyond(self) -> bool: ...
    @property
    def stopped(self) -> bool: ...


class RandomPlay(Protocol):
    """Random games, and guided play. `explore.guided.GuidedSampler` says what each part means."""

    out_of_memory: bool

    def run(self, work: int, progress: Progress | None = None) -> None: ...
    def guide(self, work: int, progress: Progress | None = None) -> None: ...
    def aim_at(self, targets: Sequence[Target]) -> None: ...
    def nearest(self) -> list[Trace]: ...
    def estimate(self) -> int: ...
    def profile(self) -> Counter[Span | None]: ...
    @property
    def counts(self) -> PlayCounts: ...


class Reachability(Protocol):
    """What can still be reached from where, among the positions that a search has found."""

    def traps(self) -> tuple[list[Finding], bool]: ...
    def stall(self) -> Finding | None: ...
    def always_possible(self, watch: ClaimMonitor) -> set[int]: ...


class Engine(Protocol):
    machine: Machine

    @property
    def model(self) -> Model | None:
        """The compiled game, for analyses that have loops of their own in C. None for the interpreter."""

    @property
    def steps(self) -> Steps: ...
    @property
    def search(self) -> BreadthFirstSearch: ...
    @property
    def random_play(self) -> RandomPlay: ...
    @property
    def reachability(self) -> Reachability: ...

    def seen_by_search(self, with_leaks: bool = True) -> Monitor:
        """All that the search has met so far, as the interpreter sees it."""

    def seen_by_random_play(self, known: Monitor) -> Monitor:
        """The same for random and guided play, always in one monitor. It may leave out what is `known` already."""


class Interpreter:
    """The engine that needs no compiler."""

    model = None

    def __init__(self, machine: Machine, task: Task) -> None:
        self.machine = self.steps = machine
        self.task = task
        self.stands_in: Exception | None = None
        """Why it had to do work that was meant for compiled code."""

    @cached_property
    def search(self) -> Search:
        return Search(self.machine, Monitor(self.machine) if self.task.checking else None, self.task.max_memory)

    @cached_property
    def random_play(self) -> GuidedSampler:
        from verifier.explore.guided import GuidedSampler  # A small game does without.

        return GuidedSampler(self.machine, Monitor(self.machine), self.task.seed)

    @cached_property
    def reachability(self) -> Reach:
        return Reach(self.search)

    def seen_by_search(self, with_leaks: bool = True) -> Monitor:
        assert self.search.monitor
        return self.search.monitor

    def seen_by_random_play(self, known: Monitor) -> Monitor:
        return self.random_play.monitor

    def search_if_small(self, max_positions: int | None, progress: Progress | None) -> bool:
        """Searches as far as a small game goes. Says whether that was all that is wanted."""
        # Its positions stay in memory while compiled code searches.
        positions = min(max_positions or SMALL_POSITIONS, SMALL_POSITIONS)
        self.search.run(positions, progress, SMALL_WORK, SMALL_STEPS, memory_share=0.2)
        return self.search.exhausted or self.search.found == max_positions

    @property
    def advice(self) -> str:
        """One line for the user, if the game should have been compiled."""
        return f"Searched by the interpreter, which is far slower, as {self.stands_in}." if self.stands_in else ""
