"""How much memory a job may use, and the monitor that holds it to that.

A search knows what each position costs, and stops by itself at its `allowance`. All other work is measured: it runs
inside `monitored`, and calls `check` as it goes. That raises `MemoryError`, just as the system does when it has no
more to give, so whoever catches it and reports what was covered has dealt with both.
"""

from __future__ import annotations

import contextlib
import errno
import gc
import os
import sys
import time
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

MB = 2**20

_SHARE_OF_FREE = 0.4
_LEAST_BUDGET = 100 * MB
"""The monitor allows this much in any case, as the engines and their libraries take most of it to load."""
_RESERVE = 24 * MB
"""Address space that the monitor keeps free for reporting the results."""
_SECONDS_BETWEEN_LOOKS = 0.005
_CONTAINERS = (
    ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.current"),
    ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "/sys/fs/cgroup/memory/memory.usage_in_bytes"),
)


def allowance(max_memory: int | None) -> int:
    """In bytes: what was asked for, or else a safe share of what is free."""
    return min(max_memory, 2**46) if max_memory else int(min(_free()) * _SHARE_OF_FREE)


def _free() -> Iterator[int]:
    import psutil

    yield psutil.virtual_memory().available
    if (room := address_space_left()) is not None:
        yield room
    for limit_file, usage_file in _CONTAINERS:
        with contextlib.suppress(OSError, ValueError):
            limit = int(Path(limit_file).read_text())
            # Usage includes cached files, which give way.
            yield max(limit - int(Path(usage_file).read_text()), limit // 2)


def _usage() -> Any:
    import psutil

    return psutil.Process().memory_info()


def address_space_left() -> int | None:
    """What this process can still allocate under `ulimit -v` and `ulimit -d`, or None if neither is set."""
    if sys.platform != "linux":
        return None
    import resource

    limits = {"vms": resource.getrlimit(resource.RLIMIT_AS)[0], "data": resource.getrlimit(resource.RLIMIT_DATA)[0]}
    rooms = [most - getattr(_usage(), kind) for kind, most in limits.items() if most != resource.RLIM_INFINITY]
    return max(min(rooms), 0) if rooms else None


def require(size: int) -> None:
    """For work that would end the process if it ran out of address space. Raises `MemoryError` in its place."""
    if (room := address_space_left()) is not None and room < size:
        raise MemoryError


def in_units(size: int) -> str:
    return f"{size / 2**30:.1f} GB" if size >= 2**30 else f"{size / MB:,.0f} MB"


# ---- The monitor


class _Monitor:
    def __init__(self, budget: int) -> None:
        self._most = _usage().rss + max(budget, _LEAST_BUDGET)
        self._reserve = min(_RESERVE, (address_space_left() or 0) // 4)
        self._next_look = 0.0

    def left(self) -> int:
        return int(self._most - _usage().rss)

    def check(self) -> None:
        if (now := time.monotonic()) >= self._next_look:
            require(self._reserve)
            if self.left() < 0:
                raise MemoryError
            self._next_look = now + _SECONDS_BETWEEN_LOOKS


_MONITOR: ContextVar[_Monitor | None] = ContextVar("monitor", default=None)


@contextlib.contextmanager
def monitored(max_memory: int | None) -> Iterator[None]:
    """Inside this block, `check` fails once the process has grown by the allowance. An inner block starts afresh."""
    token = _MONITOR.set(_Monitor(allowance(max_memory)))
    try:
        with shortage_as_memory_error():
            yield
    finally:
        _MONITOR.reset(token)


def check() -> None:
    """Raises `MemoryError` if the monitored work is over its budget. It is cheap enough to call at every step."""
    if monitor := _MONITOR.get():
        monitor.check()


def left() -> int:
    """How many bytes of its budget the monitored work has not used."""
    monitor = _MONITOR.get()
    return max(monitor.left(), 0) if monitor else allowance(None)


# ---- Under `ulimit -v`


@contextlib.contextmanager
def shortage_as_memory_error() -> Iterator[None]:
    """Out of address space, a library fails to load, a thread fails to start, or OpenBLAS ends the process."""
    is_limited, guard = address_space_left() is not None, _ImportGuard()
    if is_limited:
        sys.meta_path.insert(0, guard)
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOMEM:
            raise MemoryError from error
        raise
    except (ImportError, RuntimeError, SystemError):
        require(_RESERVE)
        raise
    finally:
        if is_limited:
            sys.meta_path.remove(guard)


class _ImportGuard:
    """Refuses to import a large library for which there is no room. It finds no module itself."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        # numpy and scipy each bring an OpenBLAS, which takes a buffer and a stack for each of its threads.
        threads = os.environ.get("OPENBLAS_NUM_THREADS", "")
        blas = 40 * (int(threads) if threads.isdecimal() else os.cpu_count() or 1)
        if needed := {"numpy": 60 + blas, "scipy": 110 + blas, "z3": 60}.get(name):
            require(needed * MB)


def save_address_space() -> None:
    """For a process of ruleproof's own, as it starts. Libraries would set much aside for threads, and not use it."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if address_space_left() is not None:
        import ctypes

        m_arena_max = -8  # glibc reserves 64 MB for each arena, and would make one for each thread.
        with contextlib.suppress(AttributeError):
            ctypes.CDLL(None).mallopt(m_arena_max, 1)


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """A search makes millions of tuples and no cycles. Looking for cycles among them would take a third of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
