"""The long stage of guided play in compiled code, which can go on in another thread while Z3 works."""

from __future__ import annotations

import contextlib
import math
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING

from verifier.explore.search import Progress
from verifier.system import priority

if TYPE_CHECKING:
    from verifier.native.playout import CompiledPlay

_STRETCH = 20_000_000
"""Work after which what has been found is shortened, and can be shown."""


class LongPlay:
    """With a deadline, it goes on until then. What it finds does not depend on when it is started."""

    def __init__(self, play: CompiledPlay, work: int, deadline: float) -> None:
        self._play, self._work, self._deadline, self._threads = play, work, deadline, play.threads
        self._pool = ThreadPoolExecutor(1)
        self._running: Future[None] | None = None
        self._is_called_back = False
        self._done = 0

    def start(self) -> None:
        """If there is a thread to spare."""
        if self._threads > 1:
            self._play.threads = self._threads - 1
            with contextlib.suppress(RuntimeError):  # The system may have no room for one.
                self._running = self._pool.submit(self._go_on_beside_z3)

    def finish(self, progress: Progress) -> None:
        """Plays the rest from this thread. The other keeps its low priority, and would crawl on a busy machine."""
        if self._running:
            self._is_called_back = True
            while not wait([self._running], timeout=0.2).done:
                progress(self._play.counts.progress())
            self._running.result()
        self._play.threads, self._is_called_back = self._threads, False
        self._go_on(progress)

    def stop(self) -> None:
        if self._running and not self._running.done():
            self._is_called_back = True
            self._play.halt()
        self._pool.shutdown()

    def _go_on_beside_z3(self) -> None:
        """Where several sizes share the cores, Z3 comes first: if it proves everything, this play is not needed."""
        if self._deadline == math.inf:
            priority.lower_this_thread(priority.IN_THE_BACKGROUND)
        self._go_on(None)

    def _go_on(self, progress: Progress | None) -> None:
        while not (self._is_called_back or self._play.out_of_memory or self._is_enough()):
            stretch = _STRETCH // 4 if self._deadline < time.monotonic() + 5 else min(_STRETCH, self._work)
            self._play.guide(stretch, progress)
            self._done += stretch

    def _is_enough(self) -> bool:
        if self._deadline < math.inf:
            return time.monotonic() > self._deadline
        return self._done >= self._work or self._play.work_since_news > max(self._done // 2, _STRETCH)
