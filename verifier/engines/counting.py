"""Counting a game's positions with whichever engine suits it."""

from __future__ import annotations

from verifier.engines.choice import with_best_engine
from verifier.engines.engine import BreadthFirstSearch, Engine, Interpreter, Task
from verifier.explore.search import Progress
from verifier.interpreter.machine import Machine
from verifier.model.game import Game
from verifier.system import memory
from verifier.system.programs import cores

COMPILED_POSITIONS = 100_000_000
INTERPRETED_POSITIONS = 5_000_000


class Census:
    """After Ctrl-C too, `search` holds what was counted."""

    def __init__(self, game: Game, max_memory: int | None = None, threads: int | None = None) -> None:
        self.interpreter = Interpreter(Machine(game), Task(threads=threads or cores(), max_memory=max_memory))
        self.search: BreadthFirstSearch = self.interpreter.search

    def run(self, max_positions: int | None, progress: Progress | None = None, compiling: bool = True) -> None:
        def count(engine: Engine) -> None:
            self.search = engine.search
            self.search.run(max_positions or (COMPILED_POSITIONS if engine.model else INTERPRETED_POSITIONS), progress)

        with memory.monitored(self.interpreter.task.max_memory):
            if self.interpreter.search_if_small(max_positions, progress):
                return
            if compiling:
                with_best_engine(self.interpreter, ["search.c"], count)
            else:
                count(self.interpreter)
