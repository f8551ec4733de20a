"""Keeping a run from writing over a file that it reads, by any path or link, or over any rules file.

Reading and writing each happen in one place, and both report here. A command names its outputs before it reads
anything, so a clash is refused before any work is done.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from verifier.errors import Code, RulesError, mistake
from verifier.syntax.project import real


@dataclass
class FilesOfRun:
    """Files by all that identifies them. It can be pickled, for a worker process that writes."""

    inputs: set[Hashable] = field(default_factory=set)
    outputs: dict[Hashable, Path] = field(default_factory=dict)


_FILES: ContextVar[FilesOfRun | None] = ContextVar("files", default=None)


@contextlib.contextmanager
def guarded(files: FilesOfRun | None = None) -> Iterator[FilesOfRun]:
    """All reading and writing inside this block is one run. Inside another such block, it is part of that run."""
    files = files or _FILES.get() or FilesOfRun()
    token = _FILES.set(files)
    try:
        yield files
    finally:
        _FILES.reset(token)


def note_input(path: Path) -> None:
    """Raises `RulesError` if the run is to write this file."""
    if files := _FILES.get():
        identities = _identities(path)
        files.inputs |= identities
        for identity in identities & files.outputs.keys():
            raise _is_an_input(files.outputs[identity])


def note_output(path: Path) -> None:
    """Raises `RulesError` if this is a rules file, or one that the run has read."""
    if any(each.suffix.lower() == ".rules" for each in (path, real(path))):
        hint = (
            "Name another file for the output. If you wrote a pattern such as `*.rules`, the name is missing before it."
        )
        raise mistake(Code.USAGE, f"`{path}` is a rules file, and will not be written over", None, hint)
    if is_input(path):
        raise _is_an_input(path)
    if files := _FILES.get():
        files.outputs |= dict.fromkeys(_identities(path), path)


def is_input(path: Path) -> bool:
    files = _FILES.get()
    return files is not None and not files.inputs.isdisjoint(_identities(path))


def _identities(path: Path) -> set[Hashable]:
    """Where its links lead, and its number on the disk, which is the same for hard links and for any spelling."""
    found: set[Hashable] = {os.path.normcase(real(path))}
    with contextlib.suppress(OSError, ValueError):
        if (status := path.stat()).st_ino:  # Some network drives have no numbers.
            found.add((status.st_dev, status.st_ino))
    return found


def _is_an_input(path: Path) -> RulesError:
    message = f"`{path}` is a file that this command reads, and will not be written over"
    return mistake(Code.USAGE, message, None, "Name another file for the output.")
