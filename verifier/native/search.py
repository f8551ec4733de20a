"""The compiled search, as Python sees it. The loop itself is in c/search.c."""

from __future__ import annotations

import contextlib
import ctypes
import enum
import itertools
import time
import weakref
from bisect import bisect_right
from collections.abc import Iterator
from threading import Semaphore, Thread

from verifier.explore.search import Counts, Limit, Progress, progress_report, step_budget
from verifier.native.library import (
    NO_POSITION,
    Array,
    Constants,
    Library,
    Mirror,
    Note,
    Positions,
    earliest,
    numbers,
    pointers,
)
from verifier.native.model import Model
from verifier.system.memory import allowance

_MOST_THREADS = 64
_STRETCH = 200_000
"""Positions looked at between two chances for Ctrl-C."""


class _Status(Constants):
    c_file = enum.nonmember("search.c")
    GOING = 0
    EXHAUSTED = 1
    AT_POSITIONS = 2
    AT_WORK = 3
    AT_MEMORY = 4
    HALTED = 5


_LIMITS = {_Status.AT_POSITIONS: Limit.POSITIONS, _Status.AT_WORK: Limit.STEPS, _Status.AT_MEMORY: Limit.MEMORY}
_GOES_BEYOND = 2


class _Search(Mirror):
    c_type = "search.c", "Search"
    _fields_ = (
        ("table", Positions),
        *pointers("model"),
        *numbers("keeps_graph takes_notes is_metered max_positions max_work max_bytes threads"),
        *numbers("room edge_room status started stops work looked_at"),
        ("depths", Array),
    )


def stretches(start: int, stop: int) -> Iterator[tuple[int, int]]:
    return ((at, min(at + _STRETCH, stop)) for at in range(start, stop, _STRETCH))


class CompiledSearch:
    """Positions are numbered as they are found, alike for any number of threads.

    With `keeps_graph` it also keeps transitions and parents, and leaves part of the memory for the questions that are
    put to that graph. With `takes_notes` it notes all that a `Monitor` would. Raises `OutOfMemory` if it cannot begin.
    """

    def __init__(
        self,
        model: Model,
        *,
        keeps_graph: bool = False,
        takes_notes: bool = False,
        threads: int = 1,
        max_memory: int | None = None,
    ) -> None:
        self.model = model
        self.memory = allowance(max_memory)
        self.notes: list[Note] = []
        """The time of each is 0 for the start, 2n + 1 in position n, and 2n + 2 on the ways out of it."""
        self.limit: Limit | None = None
        self._has_all_notes = True
        self._library = Library("search.c")
        self.address = self._library.begun(
            "search_open", model.address, keeps_graph, self.memory * (5 if keeps_graph else 9) // 10
        )
        """Of the search, and so of its `Positions`."""
        weakref.finalize(self, self._library.call, "search_close", self.address).atexit = False
        self._c = _Search.from_address(self.address)
        self._c.threads, self._c.takes_notes = min(threads, _MOST_THREADS), takes_notes
        self.table: Positions = self._c.table

    @property
    def found(self) -> int:
        return int(self.table.count)

    @property
    def expanded(self) -> int:
        return int(self.table.expanded)

    @property
    def exhausted(self) -> bool:
        return self._has_all_notes and bool(self._c.started) and self.expanded == self.found

    @property
    def went_beyond(self) -> bool:
        return bool(self._c.stops & _GOES_BEYOND)

    @property
    def complete(self) -> bool:
        return self.exhausted and not self.went_beyond

    @property
    def stopped(self) -> bool:
        return bool(self._c.stops)

    @property
    def within(self) -> list[int]:
        """How many of the positions lie within 0, 1, ... steps of the start."""
        ends = memoryview(self._c.depths.read(8)).cast("Q").tolist()
        return [end for end in dict.fromkeys([*ends, self.found]) if end]

    @property
    def depth(self) -> int:
        """Every play of this many steps has been followed."""
        depth = bisect_right(self.within, self.expanded)
        return depth if self.looked_at == self.found else max(depth - 1, 0)

    @property
    def looked_at(self) -> int:
        return max(int(self._c.looked_at), self.expanded) if self._c.takes_notes else self.found

    def run(self, max_positions: int, progress: Progress | None = None, max_work: int | None = None) -> None:
        """Goes on until nothing is left or a limit is met. It can be called again with a larger budget."""
        self._c.max_positions = min(max_positions, NO_POSITION)
        self._c.is_metered, self._c.work = max_work is not None, 0 if max_work else self._c.work
        self._c.max_work = min(max_work or step_budget(max_positions), 2**55)
        self._library.call("search_prepare", self.address)
        try:
            self._expand(progress)
            if self._c.takes_notes:
                self._look_at_the_rest()
        except MemoryError:
            self.limit = Limit.MEMORY

    def _expand(self, progress: Progress | None) -> None:
        with contextlib.ExitStack() as stack:
            workers = []
            for _ in range(self._c.threads):
                workers.append(self._library.opened("worker_open", self.address, max(self.memory // 10, 2**26)))
                stack.callback(self._library.call, "worker_close", workers[-1])
            # Ctrl-C can come at any line, and a search that has lost notes must not pass for a whole one.
            had_all_notes, self._has_all_notes = self._has_all_notes, False
            try:
                self._work(workers, progress)
            finally:
                self.limit = _LIMITS.get(self._c.status)
                # Threads run ahead of the table, each by another amount.
                last = 2 * self.expanded if self._c.started else -1
                notes = (note for worker in workers for note in self._library.notes("worker_notes", worker))
                self.notes = earliest([*self.notes, *(note for note in notes if note.time <= last)])
                self._has_all_notes = had_all_notes

    def _work(self, workers: list[int], progress: Progress | None) -> None:
        finished, running = Semaphore(0), 0

        def work(worker: int) -> None:
            self._library.call("search_work", self.address, worker)
            finished.release()

        threads = [Thread(target=work, args=(worker,)) for worker in workers]
        began, before, figures = time.monotonic(), self.found, (ctypes.c_uint64 * 3)()
        try:
            for thread in threads:
                try:
                    thread.start()
                except RuntimeError:  # The system has no room for another, and fewer give the same result.
                    break
                running += 1
            if not running:
                work(workers[0])
            while not finished.acquire(timeout=0.2):
                if progress:
                    self._library.call("search_progress", self.address, ctypes.addressof(figures))
                    found, depths, used = figures
                    rate = max(found - before, 0) / (time.monotonic() - began)
                    progress(progress_report(found, rate, max(depths - 1, 0), used))
        finally:
            self._library.call("search_halt", self.address)
            # The workers are freed next, so not even a second Ctrl-C may cut this short.
            while any(thread.is_alive() for thread in threads):
                with contextlib.suppress(KeyboardInterrupt):
                    time.sleep(0.0002)

    def _look_at_the_rest(self) -> None:
        worker = self._library.opened("worker_open", self.address, max(self.memory // 10, 2**26))
        try:
            for start, stop in stretches(self.expanded, self.found):
                if not self._library.managed("search_look", self.address, worker, start, stop):
                    break
            self.notes = earliest([*self.notes, *self._library.notes("worker_notes", worker)])
        finally:
            self._library.call("worker_close", worker)

    def position(self, number: int, count: int = 1) -> bytes:
        size = 8 * self.model.words
        return ctypes.string_at(self.table.positions + number * size, count * size)

    def parent(self, number: int) -> int:
        """-1 for a position at which the game begins."""
        parent = ctypes.c_uint32.from_address(self.table.parents + 4 * number).value
        return -1 if parent == NO_POSITION else parent

    def counts(self) -> Counts:
        phases = self.model.machine.game.phases
        by_phase = (ctypes.c_uint64 * (len(phases) + 1))()
        self._library.call("count_phases", self.address, ctypes.addressof(by_phase))
        return Counts(
            positions=self.found,
            finished=by_phase[0],
            transitions=self.table.transitions,
            by_phase=self.model.machine.game.by_name_of_phase(by_phase[1:]),
            by_depth=[end - start for start, end in itertools.pairwise([0, *self.within])],
            complete=self.complete,
        )
