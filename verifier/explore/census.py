"""Counting a game's positions with whichever search suits it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verifier.explore.search import Progress, Search
from verifier.interpreter.machine import Machine
from verifier.model.game import Game
from verifier.system import memory
from verifier.system.programs import cores

if TYPE_CHECKING:
    from verifier.explore.compiled.search import CompiledSearch

SMALL_POSITIONS = 6_000
SMALL_STEPS = 50_000
"""A game within both is searched by the interpreter in less time than a compiler would need."""
COMPILED_POSITIONS = 100_000_000
INTERPRETED_POSITIONS = 5_000_000
ROOM_TO_COMPILE = 64 * memory.MB
"""Address space for the threads that wait for the compiler."""


def first_look(search: Search, max_positions: int | None, progress: Progress | None) -> bool:
    """Searches as far as a small game goes. Says whether that was all that is wanted."""
    search.run(min(max_positions or SMALL_POSITIONS, SMALL_POSITIONS), progress, SMALL_STEPS)
    return search.exhausted or search.found == max_positions


def slow_note(reason: object) -> str:
    return f"Searched by the interpreter, which is far slower, as {reason}."


class Census:
    """After Ctrl-C too, `search` holds what was counted."""

    def __init__(self, game: Game, max_memory: int | None = None, threads: int | None = None) -> None:
        self.reference = Search(Machine(game), max_memory=max_memory)
        self.search: Search | CompiledSearch = self.reference
        self.advice = ""
        """Why it was not compiled, if it should have been."""
        self._max_memory = max_memory
        self._threads = threads

    def run(self, max_positions: int | None, progress: Progress | None = None, compiling: bool = True) -> None:
        with memory.monitored(self._max_memory):
            self._run(max_positions, progress, compiling)

    def _run(self, max_positions: int | None, progress: Progress | None, compiling: bool) -> None:
        if first_look(self.reference, max_positions, progress):
            return
        if compiling:
            self._compile()
        default = INTERPRETED_POSITIONS if self.search is self.reference else COMPILED_POSITIONS
        self.search.run(max_positions or default, progress)

    def _compile(self) -> None:
        from verifier.explore.compiled.compiler import SOURCES, Unavailable, begin

        try:
            memory.require(ROOM_TO_COMPILE)
            begin(SOURCES / "search.c")
            from verifier.explore.compiled.model import build
            from verifier.explore.compiled.search import CompiledSearch

            model = build(self.reference.machine)
            self.search = CompiledSearch(model, threads=self._threads or cores(), max_memory=self._max_memory)
        except Unavailable as reason:
            self.advice = slow_note(reason)
        except MemoryError:
            self.advice = slow_note("there is too little memory for the compiled search")
