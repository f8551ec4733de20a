"""Doing many jobs at once, on this machine's cores or on a cluster. The results are those of doing them in turn."""

from __future__ import annotations

import contextlib
import pickle
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from verifier.jobs.outcomes import Outcome, Progress
from verifier.system import memory

if TYPE_CHECKING:
    from verifier.jobs.worker import Worker

J = TypeVar("J")
R = TypeVar("R")

HEAD_START = 0.7
"""Seconds for which this process works alone, so that a small game starts no other."""
_ADDRESS_SPACE_FOR_WORKERS = 400 * memory.MB
"""With less than this, the threads that attend to workers would take too much of it."""


@dataclass(frozen=True)
class WorkerPool:
    """Who does the jobs: this many processes, the caller's among them, or the Dask cluster at an address."""

    size: int = 1
    cluster: str | None = None

    def capacity(self) -> int:
        """How many jobs can run at once."""
        if self.cluster:
            from verifier.jobs.cluster import threads_of

            return threads_of(self.cluster)
        return self.size

    def threads_each(self, jobs: int) -> int:
        """How many threads each of that many jobs may use. Of a few, one is often left to run alone."""
        return 1 if self.cluster or jobs > 4 * self.size else self.size

    def run(
        self,
        work: Callable[[J, Progress | None], R],
        jobs: Sequence[J],
        progress: Progress | None = None,
        cut_short: Callable[[R], bool] = lambda _: False,
    ) -> Generator[R, None, None]:
        """`work(job, progress)` for each job, in order. An exception is raised in the place of its result.

        `work`, the jobs and the results must pickle. `work` is sent once to each process, and may keep there what it
        has built. If it catches Ctrl-C and returns what it has, `cut_short` must say so. After Ctrl-C the results up
        to the first that is missing are yielded, and `KeyboardInterrupt` is raised.
        """
        if self.cluster:
            from verifier.jobs.cluster import on_cluster

            yield from on_cluster(pickle.dumps(work), jobs, self.cluster, progress)
            return
        with contextlib.closing(_Scheduler(work, jobs, progress, cut_short)) as scheduler:
            scheduler.start_workers(min(self.size, len(jobs)) - 1)
            for number in range(len(jobs)):
                outcome = scheduler.outcome_of(number)
                if outcome.kind == "raised":
                    raise outcome.content
                if outcome.kind != "done":
                    break
                yield outcome.content
            if scheduler.interrupted:
                raise KeyboardInterrupt


class _Scheduler(Generic[J, R]):
    """The jobs that wait and the outcomes so far. The caller's thread takes jobs, as does a thread for each worker."""

    def __init__(
        self,
        work: Callable[[J, Progress | None], R],
        jobs: Sequence[J],
        progress: Progress | None,
        cut_short: Callable[[R], bool],
    ) -> None:
        self.interrupted = False
        self._work, self._jobs, self._cut_short = work, jobs, cut_short
        self._show = progress
        self._progress: Progress | None = self._report if progress else None
        self._waiting = deque(range(len(jobs)))
        self._with_workers: set[int] = set()
        self._outcomes: dict[int, Outcome] = {}
        self._workers: list[Worker] = []
        self._threads: list[threading.Thread] = []
        self._changed = threading.Condition()
        self._closed = threading.Event()

    def start_workers(self, count: int) -> None:
        """Work that is too deep to be sent, or for whose workers there is no room, is all done by the caller."""
        with contextlib.suppress(RuntimeError, MemoryError):
            packed = pickle.dumps(self._work) if count > 0 else b""
            for rank in range(count):
                memory.require(_ADDRESS_SPACE_FOR_WORKERS)
                thread = threading.Thread(target=self._attend_to_worker, args=(packed, rank), daemon=True)
                thread.start()
                self._threads.append(thread)

    def outcome_of(self, number: int) -> Outcome:
        """Does waiting jobs until this one has an outcome. A second Ctrl-C is raised at once."""
        while True:
            try:
                with self._changed:
                    if number in self._outcomes:
                        return self._outcomes.pop(number)
                    if self.interrupted and number not in self._with_workers:
                        return Outcome("interrupted")
                    if (own := self._take_for_caller()) is None:
                        self._changed.wait(0.2)  # A wait with no end cannot be interrupted on every system.
                        continue
                self._hand_in(own, self._do_here(own))
            except KeyboardInterrupt:
                if self.interrupted:
                    raise
                self._interrupt()

    def close(self) -> None:
        with self._changed:
            self._closed.set()
        for worker in self._workers:
            worker.close()
        for thread in self._threads:
            thread.join()

    def _take_for_caller(self) -> int | None:
        return self._waiting.popleft() if self._waiting and not self.interrupted else None

    def _take_for_worker(self) -> int | None:
        with self._changed:
            if not self._waiting or self.interrupted or self._closed.is_set():
                return None
            self._with_workers.add(number := self._waiting.popleft())
            return number

    def _do_here(self, number: int) -> Outcome:
        try:
            return Outcome("done", self._work(self._jobs[number], self._progress))
        except Exception as error:
            return Outcome("raised", error)

    def _hand_in(self, number: int, outcome: Outcome) -> None:
        with self._changed:
            self._with_workers.discard(number)
            if outcome.kind == "lost":
                self._waiting.appendleft(number)
            else:
                self._outcomes[number] = outcome
            if outcome.kind == "interrupted" or (outcome.kind == "done" and self._cut_short(outcome.content)):
                self._interrupt()
            self._changed.notify_all()

    def _interrupt(self) -> None:
        with self._changed:
            self.interrupted = True
            for worker in self._workers:
                worker.interrupt()

    def _report(self, message: object) -> None:
        with self._changed:
            if self._show and not self._closed.is_set():
                self._show(message)

    def _attend_to_worker(self, packed: bytes, rank: int) -> None:
        """A worker that cannot start, or that dies, leaves its jobs to the others and to the caller."""
        if self._closed.wait(HEAD_START) or self.interrupted or len(self._waiting) <= rank:
            return
        try:
            from verifier.jobs.worker import Worker

            worker = Worker(packed, self._progress)
        except (OSError, RuntimeError, MemoryError):
            return
        with contextlib.closing(worker):
            with self._changed:
                if self._closed.is_set():
                    return
                self._workers.append(worker)
            is_alive = worker.is_ready()
            while is_alive and (number := self._take_for_worker()) is not None:
                self._hand_in(number, outcome := worker.do(self._jobs[number]))
                is_alive = outcome.kind != "lost"
