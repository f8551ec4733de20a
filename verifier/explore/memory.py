"""How much memory a search may take."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

_SHARE = 0.4
_IF_UNKNOWN = 4 * 2**30
_CONTAINERS = (
    ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.current"),
    ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "/sys/fs/cgroup/memory/memory.usage_in_bytes"),
)


def allowance(max_memory: int | None) -> int:
    """In bytes: what was asked for, or else a safe share of what is free."""
    return min(max_memory, 2**46) if max_memory else int(min(_bounds(), default=_IF_UNKNOWN) * _SHARE)


def _bounds() -> Iterator[int]:
    with contextlib.suppress(OSError):
        if free := re.search(r"MemAvailable:\s+(\d+) kB", Path("/proc/meminfo").read_text()):
            yield int(free[1]) * 1024
    with contextlib.suppress(AttributeError, OSError, ValueError):
        yield os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for limit_file, usage_file in _CONTAINERS:
        with contextlib.suppress(OSError, ValueError):
            limit = int(Path(limit_file).read_text())
            # Usage includes cached files, which give way.
            yield max(limit - int(Path(usage_file).read_text()), limit // 2)


def in_units(size: int) -> str:
    return f"{size / 2**30:.1f} GB" if size >= 2**30 else f"{size / 2**20:,.0f} MB"
