"""Which engine looks at a game, and for how long. Budgets count work, never time, so every run is alike."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from verifier.checks.effort import Effort
from verifier.engines.choice import with_best_engine
from verifier.engines.engine import BreadthFirstSearch, Engine, Interpreter, RandomPlay, Reachability, Task
from verifier.explore.monitor import Monitor
from verifier.explore.search import Limit, Progress
from verifier.interpreter.machine import Machine
from verifier.model.game import Game
from verifier.native.compiler import CompilerFailed, OutOfMemory
from verifier.results import verdicts
from verifier.results.extents import Explored
from verifier.results.facts import Shortage
from verifier.system import memory


class _Budget(NamedTuple):
    positions: int
    """How far search goes if `--max-positions` does not say."""
    nearest: int
    """Positions searched before asking whether the rest is within reach."""
    trial: int
    """Steps of random play from which the number of positions is estimated."""
    doubt: float
    """The estimate is a rough lower bound. Search goes on if it is at most this times `positions`."""
    steps: int
    """Of random play in all."""


_INTERPRETED = _Budget(300_000, 20_000, 30_000, 4, 300_000)
_COMPILED = _Budget(30_000_000, 500_000, 1_000_000, 0.2, 5_000_000)
POSITIONS = _COMPILED.positions

OnStage = Callable[[Monitor, verdicts.Engine], None]
"""Is told what search or random play has seen so far, before a further stage of work begins."""


class Exploration:
    """Search and random play each keep their own monitor, since only search finds shortest plays.

    The interpreter begins. If the game proves not to be small, compiled code takes over where it can.
    """

    def __init__(self, game: Game, effort: Effort, on_stage: OnStage | None = None) -> None:
        self.machine = Machine(game)
        self.interrupted = False
        self.shortages: set[Shortage] = set()
        self._effort, self._on_stage = effort, on_stage
        task = Task(checking=True, threads=effort.threads, max_memory=effort.max_memory, seed=effort.seed)
        self._interpreter = Interpreter(self.machine, task)
        self._searcher: Engine = self._interpreter
        self._sampler: RandomPlay = self._interpreter.random_play
        self.searched = self._interpreter.seen_by_search()
        self.sampled = self._interpreter.seen_by_random_play(self.searched)

    @property
    def advice(self) -> str:
        return self._interpreter.advice

    @property
    def _search(self) -> BreadthFirstSearch:
        return self._searcher.search

    def run(self, progress: Progress | None) -> None:
        try:
            self._run(progress)
        except MemoryError:
            self.shortages.add(Shortage.MEMORY)
        finally:
            self._interpreter.random_play.forget()
            reason = self._interpreter.stands_in
            if self._search.limit is Limit.MEMORY or self._sampler.out_of_memory or isinstance(reason, OutOfMemory):
                self.shortages.add(Shortage.MEMORY)
            if isinstance(reason, CompilerFailed):
                self.shortages.add(Shortage.COMPILER)

    def _run(self, progress: Progress | None) -> None:
        effort, interpreter = self._effort, self._interpreter
        if effort.engine == "z3":
            return
        if interpreter.search_if_small(effort.max_positions, progress) and (
            interpreter.search.exhausted or effort.engine == "search"
        ):
            return
        self._show_search(interpreter)
        with_best_engine(interpreter, ["search.c", "playout.c", "graph.c"], partial(self._run_on, progress=progress))

    def _run_on(self, engine: Engine, progress: Progress | None) -> None:
        search, sampler = engine.search, engine.random_play
        try:
            self._spend(engine, _COMPILED if engine.model else _INTERPRETED, progress)
        except KeyboardInterrupt:
            self.interrupted = True
        if progress:
            progress("retracing what was found")
        with memory.monitored(self._effort.max_memory):  # What was found is not to be lost to a full table.
            if search.found >= self._search.found:
                self.searched, self._searcher = engine.seen_by_search(with_leaks=not self.interrupted), engine
            if not search.exhausted:
                self.sampled, self._sampler = engine.seen_by_random_play(self.searched), sampler
        if self.interrupted:
            raise KeyboardInterrupt

    def _show_search(self, engine: Engine) -> None:
        if self._on_stage:
            self._on_stage(engine.seen_by_search(), verdicts.Engine.SEARCH)

    def _show_random_play(self, engine: Engine) -> None:
        if self._on_stage:
            self._on_stage(engine.seen_by_random_play(self.searched), verdicts.Engine.RANDOM_PLAY)

    def _spend(self, engine: Engine, budget: _Budget, progress: Progress | None) -> None:
        effort, search, sampler = self._effort, engine.search, engine.random_play
        if effort.engine == "search" or effort.max_positions:
            search.run(effort.max_positions or budget.positions, progress)
        elif not effort.only_possible:
            search.run(budget.nearest, progress)
            if not search.exhausted and search.limit is not Limit.MEMORY:
                self._show_search(engine)
                sampler.run(budget.trial, progress)
                self._show_random_play(engine)
                if sampler.estimate() <= budget.doubt * budget.positions:
                    search.run(budget.positions, progress)
        if effort.engine == "auto" and not search.exhausted:
            sampler.run(budget.trial if effort.only_possible else budget.steps, progress)

    @property
    def complete(self) -> bool:
        """Whether search has followed every play as far as it goes."""
        return self._search.complete

    @property
    def positions(self) -> int:
        """How many search has found."""
        return self._search.found

    @property
    def stopped(self) -> bool:
        """Whether search met a play that stops before the game is over."""
        return self._search.stopped

    @property
    def at_random(self) -> bool:
        """Whether random play had to stand in for the rest of the search."""
        return bool(self._sampler.games) and not self._search.exhausted

    def reach(self) -> Reachability:
        return self._searcher.reachability

    @property
    def extent(self) -> Explored:
        search, sampler = self._search, self._sampler
        return Explored(
            positions=search.found,
            depth=search.depth,
            complete=search.complete,
            exhausted=search.exhausted,
            search_out_of_memory=search.limit is Limit.MEMORY,
            games=sampler.games,
            steps=sampler.steps,
            play_out_of_memory=sampler.out_of_memory,
            interrupted=self.interrupted,
        )
