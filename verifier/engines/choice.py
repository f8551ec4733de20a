"""Which engine does a piece of work: compiled code wherever it can, and else the interpreter."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar, cast

from verifier.engines.engine import Engine, Interpreter, Steps, Task
from verifier.interpreter.frame import Moment
from verifier.interpreter.machine import Machine
from verifier.interpreter.menu import Choice, Menu
from verifier.model.game import Game
from verifier.system import memory

R = TypeVar("R")

_ROOM_TO_COMPILE = 64 * memory.MB
"""Address space for the threads that wait for the compiler."""
_PATIENCE = 1.0
_SLOW_STEP = 0.000_5
"""Once the interpreter has spent `_PATIENCE` seconds on steps, compiled code takes over if each took this long."""


def with_best_engine(interpreter: Interpreter, c_files: Sequence[str | Path], work: Callable[[Engine], R]) -> R:
    """Does the work with compiled code, which needs these of our C files. If that fails, the interpreter does it."""
    from verifier.native.compiler import SOURCES, OutOfMemory, Unavailable, begin

    try:
        try:
            memory.require(_ROOM_TO_COMPILE)
            libraries = [begin(SOURCES / name) for name in c_files]
            from verifier.engines.compiled import Compiled  # Slow to import, so the compiler has been started first.

            engine = Compiled(interpreter.machine, interpreter.task)
            for library in libraries:
                library.result()
        except MemoryError:
            raise OutOfMemory from None
        return work(engine)
    except Unavailable as reason:
        interpreter.stands_in = reason
    return work(interpreter)


class QuickestMachine(Machine):
    """For analyses that take one step at a time. Both engines give the same steps, so a clock may pick one."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.steps = cast(Steps, super())
        self._seconds, self._applied = 0.0, 0

    def menu(self, moment: Moment) -> Menu:
        began = time.perf_counter()
        menu = self.steps.menu(moment)
        self._seconds += time.perf_counter() - began
        return menu

    def apply(self, moment: Moment, choice: Choice) -> Moment:
        self._applied += 1
        if self._seconds > _PATIENCE and self._seconds > _SLOW_STEP * self._applied:
            self._seconds = -math.inf
            self.steps = with_best_engine(Interpreter(Machine(self.game), Task()), ["steps.c"], lambda each: each.steps)
        began = time.perf_counter()
        after = self.steps.apply(moment, choice)
        self._seconds += time.perf_counter() - began
        return after
