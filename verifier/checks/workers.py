"""Checking several sizes at once, each in a process of its own. The results are those of one process."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from verifier.checks.effort import Effort
from verifier.checks.loading import Loaded, Request, Rules
from verifier.checks.size import Checked, check_size
from verifier.errors import InternalError, Source
from verifier.explore.search import Progress


def side_by_side(
    games: Sequence[tuple[Loaded, Request]], effort: Effort, jobs: int, progress: Progress | None
) -> Iterator[Checked]:
    """The outcome of each size, in order. At Ctrl-C, those that have begun hand in what they have."""
    context = multiprocessing.get_context("spawn")
    tasks = [(loaded.source, request, at) for loaded, request in games for at in range(len(loaded.variants))]
    running: dict[Any, tuple[int, BaseProcess]] = {}
    done: dict[int, Checked] = {}
    begun, interrupted = 0, False
    try:
        while running or (begun < len(tasks) and not interrupted):
            try:
                while begun < len(tasks) and len(running) < jobs and not interrupted:
                    ours, theirs = context.Pipe(duplex=False)
                    arguments = (theirs, *tasks[begun], effort, sys.getrecursionlimit())
                    process = context.Process(target=_work, args=arguments, daemon=True)
                    process.start()
                    theirs.close()
                    running[ours] = (begun, process)
                    begun += 1
                for connection in wait(list(running)):
                    message = _receive(connection, interrupted)
                    if isinstance(message, str):
                        if progress:
                            progress(message)
                        continue
                    number, finished = running.pop(connection)
                    finished.join()
                    done |= {number: message} if message else {}
                    interrupted |= message is None or message.interrupted
            except KeyboardInterrupt:
                if interrupted:
                    raise
                interrupted = True
                for _, worker in running.values() if os.name == "posix" else ():
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(worker.pid or os.getpid(), signal.SIGINT)
    finally:
        for _, worker in running.values():
            worker.terminate()
    for number in range(len(tasks)):
        if number not in done:
            break
        yield done[number]
    if interrupted:
        raise KeyboardInterrupt


def _receive(connection: Any, interrupted: bool) -> Checked | str | None:
    try:
        message: Checked | str | Exception | None = connection.recv()
    except EOFError:
        if interrupted:
            return None
        raise InternalError("a worker process ended without a result; it may have run out of memory") from None
    if isinstance(message, Exception):
        raise message
    return message


def _work(
    connection: Connection, source: Source, request: Request, at: int, effort: Effort, recursion_limit: int
) -> None:
    def first_only(*_: object) -> None:
        # Ctrl-C comes from the terminal and again from the parent.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, first_only)
    sys.setrecursionlimit(recursion_limit)
    outcome: Checked | Exception | None
    try:
        outcome = check_size(Rules(source).load(request).variants[at], effort, connection.send)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    except KeyboardInterrupt:
        outcome = None
    except Exception as error:
        outcome = error
    connection.send(outcome)
