"""One worker process. loky starts it, carries jobs and results, and notices if it dies.

Beside that, a pipe carries news of progress to the parent. When the parent sends on it, or ends, the worker's job is
interrupted as by Ctrl-C, so that it can give what it has so far.
"""

from __future__ import annotations

import _thread
import contextlib
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any

import loky
import psutil
from loky.process_executor import ShutdownExecutorError

from verifier.jobs.outcomes import Outcome, Progress
from verifier.system import memory, programs

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_ENVIRONMENT = {
    # loky takes growth for a leak, and would restart a worker that keeps the games that it has built.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",
    # The job of a worker that crashes is done again, so a dump of its stack would only alarm the user.
    "PYTHONFAULTHANDLER": "",
}
_SECONDS_TO_TIDY_UP = 2
_starting = threading.Lock()


class Worker:
    """Its methods are for one thread, but any thread may `interrupt` or `close` it."""

    def __init__(self, packed: bytes, progress: Progress | None = None) -> None:
        self.packed = packed
        self._closing = threading.Lock()
        self._pipe, their_end = multiprocessing.Pipe()
        self._folder = tempfile.TemporaryDirectory(prefix="ruleproof-", ignore_cleanup_errors=True)
        with _as_the_worker_should_start(), their_end:
            self._executor = loky.ProcessPoolExecutor(
                max_workers=1,
                initializer=_start,
                initargs=(their_end, os.getpid(), self._folder.name, sys.getrecursionlimit()),
                env=_ENVIRONMENT | programs.temporary_files_in(self._folder.name),
            )
            self._loaded = self._executor.submit(_load, packed, progress is not None)
        if progress:
            threading.Thread(target=self._relay_progress, args=(progress,), daemon=True).start()

    def is_ready(self) -> bool:
        """Waits until it has loaded the work, or has failed to."""
        return self._loaded.exception() is None

    def do(self, job: object) -> Outcome:
        try:
            return Outcome("done", self._executor.submit(_do, job).result())
        except KeyboardInterrupt:
            return Outcome("interrupted")
        except (loky.BrokenProcessPool, ShutdownExecutorError):
            return Outcome("lost")
        except Exception as error:
            return Outcome("raised", error)

    def interrupt(self) -> None:
        with contextlib.suppress(OSError):
            self._pipe.send(None)

    def close(self) -> None:
        """Kills it with all that it has started, and removes its temporary files."""
        with self._closing:
            self._executor.shutdown(kill_workers=True)
            self._folder.cleanup()

    def _relay_progress(self, progress: Progress) -> None:
        """If `progress` raises, which is how a caller stops a run, the worker is interrupted."""
        with contextlib.suppress(EOFError, OSError):
            while True:
                message = self._pipe.recv()
                try:
                    progress(message)
                except BaseException:
                    self.interrupt()


@contextlib.contextmanager
def _as_the_worker_should_start() -> Iterator[None]:
    """Sets what loky's processes inherit from this one, for as long as it takes to start them."""
    with _starting, contextlib.ExitStack() as undo:
        for name, value in programs.python_path().items():
            if name in os.environ:
                undo.callback(os.environ.update, {name: os.environ[name]})
            else:
                undo.callback(os.environ.pop, name)
            os.environ[name] = value
        # A daemon, as Dask's workers are, may have no children, lest they outlive it. Ours end by themselves.
        process = multiprocessing.current_process()
        undo.callback(setattr, process, "daemon", process.daemon)
        process.daemon = False
        if sys.platform != "win32":
            # Ctrl-C must wait until the worker can handle it. Starting the resource tracker would unblock it.
            resource_tracker.ensure_running()
            blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked_before)
        yield


# ---- In the worker process


class _Service:
    """The work, and whether it has been interrupted. A worker process has one."""

    def __init__(self, pipe: Connection) -> None:
        self.pipe = pipe
        self.work: Any = None
        self.progress: Progress | None = None
        self.is_busy = self.is_interrupted = False

    def on_signal(self, *_: object) -> None:
        """Ctrl-C comes from the terminal and again from the parent. Only the first counts."""
        is_first, self.is_interrupted = not self.is_interrupted, True
        if is_first and self.is_busy:
            raise KeyboardInterrupt

    def report(self, message: object) -> None:
        with contextlib.suppress(OSError):
            self.pipe.send(message)

    def watch_parent(self, parent: psutil.Process, folder: str) -> None:
        with contextlib.suppress(OSError):
            self.pipe.poll(None)
        _thread.interrupt_main()
        with contextlib.suppress(psutil.Error):
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        # The parent was killed, and can no longer tidy up after this process.
        programs.cancel_all()
        time.sleep(_SECONDS_TO_TIDY_UP)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)


_service: _Service


def _start(pipe: Connection, parent: int, folder: str, recursion_limit: int) -> None:
    global _service
    _service = _Service(pipe)
    for number in _SIGNALS:
        signal.signal(number, _service.on_signal)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
        os.dup2(2, 1)  # What a library prints must stay out of the results on standard output.
    sys.setrecursionlimit(max(recursion_limit, sys.getrecursionlimit()))
    memory.save_address_space()
    threading.Thread(target=_service.watch_parent, args=(psutil.Process(parent), folder), daemon=True).start()


def _load(packed: bytes, reports_progress: bool) -> None:
    _service.work = pickle.loads(packed)
    _service.progress = _service.report if reports_progress else None


def _do(job: object) -> object:
    _service.is_busy = True
    try:
        if _service.is_interrupted:
            raise KeyboardInterrupt
        with memory.shortage_as_memory_error():
            return _service.work(job, _service.progress)
    finally:
        _service.is_busy = False
