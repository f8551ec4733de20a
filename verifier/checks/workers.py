"""Doing many jobs at once, on this machine's cores or on a cluster. The results are those of doing them in turn."""

from __future__ import annotations

import contextlib
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from verifier.checks.process import Answer, Worker, pack
from verifier.explore.search import Progress

J = TypeVar("J")
R = TypeVar("R")

HEAD_START = 0.7
"""Seconds for which this process works alone, so that a small game starts no other."""


@dataclass(frozen=True)
class Crew:
    """Who does the jobs: this many processes, or the Dask cluster at an address."""

    jobs: int = 1
    cluster: str | None = None

    def threads_each(self, jobs: int) -> int:
        """How many threads each of that many jobs may use. Of a few, one is often left to run alone."""
        return 1 if self.cluster or jobs > 4 * self.jobs else self.jobs


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(
    work: Callable[[J, Progress | None], R],
    jobs: Sequence[J],
    crew: Crew,
    progress: Progress | None = None,
    cut_short: Callable[[R], bool] = lambda _: False,
) -> Generator[R, None, None]:
    """`work(job, progress)` for each job, in order. An exception is raised in the place of its result.

    `work`, the jobs and the results must pickle. `work` is sent once to each process, and may keep there what it has
    built. If it catches Ctrl-C and returns what it has, `cut_short` must say so. After Ctrl-C the results up to the
    first that is missing are yielded, and `KeyboardInterrupt` is raised.
    """
    if crew.cluster:
        from verifier.checks.cluster import on_cluster

        yield from on_cluster(pack(work), jobs, crew.cluster, progress)
        return
    board = _Board(jobs, progress)
    try:
        if crew.jobs > 1 and len(jobs) > 1:
            with contextlib.suppress(RecursionError):  # What is too deep to be sent is done here.
                board.call_in(pack(work), min(crew.jobs, len(jobs)) - 1)
        for number in range(len(jobs)):
            while (answer := board.answer(number)) is None:
                try:
                    if (own := board.take(or_wait_for=number)) is not None:
                        board.hand_in(own, _attempt(work, jobs[own], board.progress))
                except KeyboardInterrupt:
                    if board.interrupted:
                        raise
                    board.interrupt()
                if any(each.kind == "interrupted" or cut_short(each.content) for each in board.news()):
                    board.interrupt()
            if answer.kind == "raised":
                raise answer.content
            if answer.kind != "done":
                break
            yield answer.content
        if board.interrupted:
            raise KeyboardInterrupt
    finally:
        board.close()


def _attempt(work: Callable[[J, Progress | None], R], job: J, progress: Progress | None) -> Answer:
    try:
        return Answer("done", work(job, progress))
    except Exception as error:
        return Answer("raised", error)


class _Board(Generic[J]):
    """The jobs that wait and the answers so far. The caller's thread works on them, and one thread for each worker."""

    def __init__(self, jobs: Sequence[J], progress: Progress | None) -> None:
        self.interrupted = False
        self.progress: Progress | None = self._report if progress else None
        self._show = progress
        self._jobs = jobs
        self._waiting = deque(range(len(jobs)))
        self._away: dict[int, Worker] = {}
        self._answers: dict[int, Answer] = {}
        self._news: list[Answer] = []
        self._workers: list[Worker] = []
        self._changed = threading.Condition()
        self._closed = threading.Event()

    def call_in(self, packed: bytes, count: int) -> None:
        for rank in range(count):
            threading.Thread(target=self._keep_busy, args=(packed, rank), daemon=True).start()

    def answer(self, number: int) -> Answer | None:
        with self._changed:
            if number not in self._answers and self.interrupted and number not in self._away:
                return Answer("interrupted")
            return self._answers.pop(number, None)

    def take(self, or_wait_for: int) -> int | None:
        with self._changed:
            if or_wait_for in self._answers:
                return None
            if self._waiting and not self.interrupted:
                return self._waiting.popleft()
            self._changed.wait(0.2)  # A wait with no end cannot be interrupted on every system.
            return None

    def hand_in(self, number: int, answer: Answer) -> None:
        with self._changed:
            self._away.pop(number, None)
            if answer.kind == "lost":
                self._waiting.appendleft(number)
            else:
                self._answers[number] = answer
                self._news += [answer] * (answer.kind != "raised")
            self._changed.notify_all()

    def news(self) -> list[Answer]:
        with self._changed:
            news, self._news = self._news, []
            return news

    def interrupt(self) -> None:
        with self._changed:
            self.interrupted = True
            for worker in self._away.values():
                worker.interrupt()

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            for worker in self._workers:
                worker.kill()

    def _report(self, message: str) -> None:
        with self._changed:
            if self._show and not self._closed.is_set():
                self._show(message)

    def _keep_busy(self, packed: bytes, rank: int) -> None:
        """A worker that cannot start, or that dies, leaves its work to the others and to the caller's thread."""
        self._closed.wait(HEAD_START)
        with self._changed:
            if self._closed.is_set() or self.interrupted or len(self._waiting) <= rank:
                return
            try:
                worker = Worker(packed)
            except OSError:
                return
            self._workers.append(worker)
        with contextlib.closing(worker):
            alive = worker.get_ready()
            while alive and (number := self._take_away(worker)) is not None:
                answer = Answer("lost")
                try:
                    answer = worker.do(self._jobs[number], self.progress)
                finally:
                    self.hand_in(number, answer)
                alive = answer.kind != "lost"

    def _take_away(self, worker: Worker) -> int | None:
        with self._changed:
            if not self._waiting or self.interrupted or self._closed.is_set():
                return None
            self._away[number := self._waiting.popleft()] = worker
            return number
