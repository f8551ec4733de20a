"""Compiled code as an engine. What it has covered counts only once the interpreter has seen all that it noted."""

from __future__ import annotations

import importlib
from functools import cached_property
from typing import TYPE_CHECKING

from verifier.engines.engine import Task
from verifier.explore.monitor import Monitor
from verifier.interpreter.machine import Machine
from verifier.native.model import build
from verifier.native.playout import CompiledPlay
from verifier.native.search import CompiledSearch
from verifier.native.steps import CompiledSteps

if TYPE_CHECKING:
    from verifier.native.graph import Graph


class Compiled:
    """Raises `Unavailable` or `MemoryError` if the game cannot be compiled here."""

    def __init__(self, machine: Machine, task: Task) -> None:
        self.machine, self._task = machine, task
        self.model = build(
            machine, machine.game.properties if task.checking else task.quantities or (), checking=task.checking
        )
        if task.checking:
            importlib.import_module("numpy")  # The graph needs it. Should there be no room, now is the time to know.

    @cached_property
    def steps(self) -> CompiledSteps:
        return CompiledSteps(self.model)

    @cached_property
    def search(self) -> CompiledSearch:
        task = self._task
        return CompiledSearch(
            self.model,
            keeps_graph=task.checking or task.quantities is not None,
            takes_notes=task.checking,
            threads=task.threads,
            max_memory=task.max_memory,
        )

    @cached_property
    def random_play(self) -> CompiledPlay:
        task = self._task
        return CompiledPlay(self.model, task.seed, task.islands, task.threads, task.max_memory)

    @cached_property
    def reachability(self) -> Graph:
        from verifier.native.graph import Graph  # It imports numpy, which counting does without.

        return Graph(self.search)

    def seen_by_search(self, with_leaks: bool = True) -> Monitor:
        monitor = Monitor(self.machine)
        self.reachability.fill(monitor, with_leaks)
        return monitor

    def seen_by_random_play(self, known: Monitor) -> Monitor:
        self.random_play.fill(self._played, known)
        return self._played

    @cached_property
    def _played(self) -> Monitor:
        return Monitor(self.machine)
