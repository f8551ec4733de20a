"""A worker process, and both ends of the pipes to it.

It is started as a plain command, so it never runs the caller's own script again, and it ends when its pipe is
closed, so it cannot outlive its parent.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from typing import IO, Any, Literal, NamedTuple, NoReturn

from verifier.errors import InternalError
from verifier.explore.search import Progress

_START = (
    "import pickle, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    f"sys.path[:] = pickle.load(sys.stdin.buffer); from {__name__} import serve; serve()"
)


class Answer(NamedTuple):
    """`content` is the result or the exception. A job is `lost` if its process ended under it."""

    kind: Literal["done", "raised", "interrupted", "lost"]
    content: Any = None


def pack(work: object) -> bytes:
    return pickle.dumps((sys.getrecursionlimit(), pickle.dumps(work)))


class Worker:
    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        command = [sys.executable, "-P", "-c", _START]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._sending = threading.Lock()

    def get_ready(self) -> bool:
        self._send([os.path.abspath(entry) for entry in sys.path])
        self._send(("work", self.packed))
        return self._receive(None).kind == "done"

    def do(self, job: object, progress: Progress | None) -> Answer:
        self._send(("job", pickle.dumps(job)))
        return self._receive(progress)

    def interrupt(self) -> None:
        self._send(("interrupt", None))

    def kill(self) -> None:
        """Another thread may be waiting for its answer, which is then `lost`."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with self._sending, contextlib.suppress(OSError):
            self._process.__exit__(None, None, None)
        self._process.wait()

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with self._sending, contextlib.suppress(OSError, ValueError):  # That it has ended shows in the answer.
            _write(self._process.stdin, message)

    def _receive(self, progress: Progress | None) -> Answer:
        assert self._process.stdout
        while True:
            try:
                message: Answer | str = pickle.load(self._process.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                return Answer("lost")
            if isinstance(message, Answer):
                return message
            if progress:
                progress(message)


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve() -> NoReturn:
    """The worker's side."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever a library prints must stay out of the pipe.
    orders: queue.SimpleQueue[tuple[str, bytes]] = queue.SimpleQueue()
    busy = interrupted = False

    def on_interrupt(*_: object) -> None:
        # Ctrl-C comes from the terminal and again from the parent. Only the first counts.
        nonlocal interrupted
        first, interrupted = not interrupted, True
        if first and busy:
            raise KeyboardInterrupt

    def send(message: Answer | str) -> None:
        try:
            _write(answers, message)
        except OSError:
            os._exit(0)

    signal.signal(signal.SIGINT, on_interrupt)
    threading.Thread(target=_listen, args=(orders,), daemon=True).start()
    limit, packed = pickle.loads(orders.get()[1])
    sys.setrecursionlimit(max(limit, sys.getrecursionlimit()))
    work = pickle.loads(packed)
    send(Answer("done"))
    while True:
        job = orders.get()[1]
        try:
            try:
                busy = True
                answer = Answer("interrupted") if interrupted else Answer("done", work(pickle.loads(job), send))
            finally:
                busy = False
        except KeyboardInterrupt:
            answer = Answer("interrupted")
        except Exception as error:
            answer = Answer("raised", _portable(error))
        send(answer)


def _listen(orders: queue.SimpleQueue[tuple[str, bytes]]) -> NoReturn:
    try:
        while True:
            order = pickle.load(sys.stdin.buffer)
            if order[0] != "interrupt":
                orders.put(order)
            elif os.name == "posix":
                os.kill(os.getpid(), signal.SIGINT)
            else:
                signal.raise_signal(signal.SIGINT)
    finally:
        os._exit(0)


def _portable(error: Exception) -> Exception:
    trace = "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = InternalError(f"{type(error).__name__}: {error}")
    copy.add_note(f"In a worker process:\n{trace}")
    return copy
