"""Which engine looks at a game, and for how long. Budgets count work, never time, so every run is alike."""

from __future__ import annotations

import contextlib
import importlib
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from verifier.checks.effort import Effort
from verifier.checks.results import Shortage
from verifier.errors import counted
from verifier.explore.census import ROOM_TO_COMPILE, first_look, slow_note
from verifier.explore.lookout import Lookout
from verifier.explore.reach import Reach
from verifier.explore.sample import Sampler
from verifier.explore.search import AS_MEMORY_ALLOWS, Limit, Progress, Search
from verifier.interpreter.machine import Machine
from verifier.model.game import Game
from verifier.system import memory

if TYPE_CHECKING:
    from verifier.core.lower import Program
    from verifier.explore.compiled.graph import Graph
    from verifier.explore.compiled.sample import CompiledSampler
    from verifier.explore.compiled.search import CompiledSearch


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


class Survey:
    """Search and random play each keep their own lookout, since only search finds shortest plays.

    The interpreter begins. If the game proves not to be small, compiled code takes over where it can.
    """

    def __init__(self, game: Game, effort: Effort) -> None:
        self.machine = Machine(game)
        self.searched = Lookout(self.machine)
        self.sampled = Lookout(self.machine)
        self.interrupted = False
        self.advice = ""
        """One line on why the game was not compiled, if it should have been."""
        self.shortages: set[Shortage] = set()
        self._effort = effort
        self._reference = Search(self.machine, self.searched, effort.max_memory)
        self._search: Search | CompiledSearch = self._reference
        self._reference_sampler = Sampler(self.machine, self.sampled, effort.seed)
        self._sampler: Sampler | CompiledSampler = self._reference_sampler
        self._graph: Graph | None = None

    @cached_property
    def program(self) -> Program | None:
        """The game in `core`, unless it is too large for that."""
        from verifier.core.lower import Program
        from verifier.core.terms import Unsupported

        with contextlib.suppress(Unsupported):
            return Program(self.machine.game)
        return None

    def run(self, progress: Progress | None) -> None:
        try:
            self._run(progress)
        except MemoryError:
            self.shortages.add(Shortage.MEMORY)
        finally:
            self._reference_sampler.forget()
            if self._search.limit is Limit.MEMORY or self._sampler.out_of_memory:
                self.shortages.add(Shortage.MEMORY)

    def _run(self, progress: Progress | None) -> None:
        effort = self._effort
        if effort.engine == "z3":
            return
        if first_look(self._reference, effort.max_positions, progress) and (
            self._reference.exhausted or effort.engine == "search"
        ):
            return
        if compiled := self._compiled():
            self._run_compiled(*compiled, progress)
        else:
            self._spend(self._search, self._sampler, _INTERPRETED, progress)

    def _compiled(self) -> tuple[CompiledSearch, CompiledSampler] | None:
        from verifier.explore.compiled.compiler import SOURCES, CompilerFailed, Unavailable, begin, library

        effort = self._effort
        try:
            memory.require(ROOM_TO_COMPILE)
            for name in ("search.c", "sample.c", "reach.c"):
                begin(SOURCES / name)
            from verifier.explore.compiled.model import build
            from verifier.explore.compiled.sample import CompiledSampler
            from verifier.explore.compiled.search import CompiledSearch

            model = build(self.machine, self.machine.game.properties, leaks=True)
            importlib.import_module("numpy")  # The graph needs it. Should there be no room, now is the time to know.
            search = CompiledSearch(model, keeps_graph=True, threads=effort.threads, max_memory=effort.max_memory)
            library(SOURCES / "reach.c")  # Should it fail, now is the time to know.
            return search, CompiledSampler(model, effort.seed, effort.max_memory)
        except Unavailable as reason:
            self.advice = slow_note(reason)
            if isinstance(reason, CompilerFailed):
                self.shortages.add(Shortage.COMPILER)
        except MemoryError:
            self.advice = slow_note("there is too little memory for the compiled search")
            self.shortages.add(Shortage.MEMORY)
        return None

    def _run_compiled(self, search: CompiledSearch, sampler: CompiledSampler, progress: Progress | None) -> None:
        """What compiled code has covered counts only once the interpreter has seen all that it noted."""
        from verifier.explore.compiled.graph import Graph

        try:
            self._spend(search, sampler, _COMPILED, progress)
        except KeyboardInterrupt:
            self.interrupted = True
        if progress:
            progress("retracing what was found")
        with memory.monitored(self._effort.max_memory):  # What was found is not to be lost to a full table.
            if search.found >= self._reference.found:
                searched, graph = Lookout(self.machine), Graph(search)
                graph.fill(searched, with_leaks=not self.interrupted)
                self.searched, self._search, self._graph = searched, search, graph
            if not search.exhausted:
                sampler.fill(self.sampled, self.searched)
                self._sampler = sampler
        if self.interrupted:
            raise KeyboardInterrupt

    def _spend(
        self,
        search: Search | CompiledSearch,
        sampler: Sampler | CompiledSampler,
        budget: _Budget,
        progress: Progress | None,
    ) -> None:
        effort = self._effort
        if effort.engine == "search" or effort.max_positions:
            search.run(effort.max_positions or budget.positions, progress)
        elif not effort.only_possible:
            search.run(budget.nearest, progress)
            if not search.exhausted and search.limit is not Limit.MEMORY:
                sampler.run(budget.trial, progress)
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

    def reach(self) -> Reach | Graph:
        if self._graph:
            return self._graph
        return Reach(self._reference)

    @property
    def covered(self) -> str:
        search, sampler = self._search, self._sampler
        positions = counted(search.found, "position")
        if search.complete:
            return f"all {positions}" if search.found > 1 else positions
        if search.exhausted:
            text = f"{positions}, up to a limit"
        else:
            why = AS_MEMORY_ALLOWS if search.limit is Limit.MEMORY else ""
            text = f"the nearest {positions} (every play of {counted(search.depth, 'step')}{why})"
            if sampler.games:
                why = AS_MEMORY_ALLOWS if sampler.out_of_memory else ""
                text += f" and {counted(sampler.games, 'random game')} ({counted(sampler.steps, 'step')}{why})"
        return f"{text}, then interrupted" if self.interrupted else text
