"""The one folder in which results are kept from run to run: the parser, compiled games, and the checks for books.

A file is named by a digest of all that went into it, and by a digest of its own bytes. It is written under another
name and then renamed, so concurrent runs never see half a file, and a damaged one is never used. A cache that cannot
be read or written only costs time.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
from pathlib import Path

MOST_BYTES = 200_000_000


def folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("ruleproof", appauthor=False)


def find(key: str, suffix: str) -> Path | None:
    """The file that was kept under this key, if it is whole. The key is any text that holds all that bears on it."""
    name = _digest(key.encode(errors="replace"))
    with contextlib.suppress(OSError):
        for path in folder().glob(f"{name}-*{suffix}"):
            with contextlib.suppress(OSError):
                if path.stem != f"{name}-{_digest(path.read_bytes())}":
                    path.unlink()
                    continue
                with contextlib.suppress(OSError):
                    os.utime(path)
                return path
    return None


def read(key: str, suffix: str) -> bytes | None:
    with contextlib.suppress(OSError):
        if path := find(key, suffix):
            return path.read_bytes()
    return None


def keep(key: str, suffix: str, data: bytes, makes_room: bool = True) -> None:
    """In place of what was kept under this key. Making room looks at every file, which a small one is not worth."""
    with contextlib.suppress(OSError):
        home = folder()
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = home / f"{os.urandom(8).hex()}.tmp"
        try:
            partial.write_bytes(data)
            name = _digest(key.encode(errors="replace"))
            kept = partial.replace(home / f"{name}-{_digest(data)}{suffix}")
        finally:
            partial.unlink(missing_ok=True)
        for earlier in set(home.glob(f"{name}-*{suffix}")) - {kept}:
            earlier.unlink(missing_ok=True)
        if makes_room:
            _drop_oldest(home)


def _drop_oldest(home: Path) -> None:
    files = [(path.stat(), path) for path in home.rglob("*") if path.is_file()]
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        if (total := total + status.st_size) > MOST_BYTES:
            path.unlink()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
