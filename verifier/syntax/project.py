"""The project's folder, which no name in a rules file can leave.

An error quotes the line that it cannot read. If a stranger's game could name any file, it could print secrets in a log.
"""

from __future__ import annotations

import os
import unicodedata
from pathlib import Path, PureWindowsPath

from verifier.errors import Code, Span, mistake

MARKER = "ruleproof.toml"
ONLY_FOLDER = "RULEPROOF_ONLY_FOLDER"
"""An environment variable that names a folder outside of which nothing is read but the `LIBRARY`.

The studio sets it for its workers.
"""
LIBRARY = Path(__file__).resolve().parent.parent / "library"
_MARKERS = (MARKER, ".git", ".hg")


def real(path: Path) -> Path:
    """The path with every link followed. It never raises: a bad path gets its error when the file is read."""
    try:
        return Path(os.path.realpath(path))
    except (OSError, ValueError):
        return Path(os.path.abspath(path))


class Project:
    """The nearest folder above a root file that is a repository or has a `MARKER`, or else the file's own folder."""

    def __init__(self, root: Path) -> None:
        self._root = Path(os.path.abspath(root))
        marked: Path | None = None
        for folder in reversed(self._root.parents):
            # A link to another repository does not make that one the project.
            inside = marked is None or real(folder).is_relative_to(marked)
            if inside and any(os.path.lexists(folder / marker) for marker in _MARKERS):
                marked = real(folder)
        self.folder = marked or real(self._root.parent)

    def admit(self, path: Path, name: str, asked_at: Span | None) -> None:
        """Raises unless `path` is really in the project. The error is the same whether or not the file exists."""
        target = real(path)
        if (only := os.environ.get(ONLY_FOLDER)) and not (
            target.is_relative_to(only) or target.is_relative_to(LIBRARY)
        ):
            hint = "Copy the file into that folder, or open the studio in a folder that holds both."
            raise mistake(Code.FILE, f"`{name}` is outside the studio's folder", asked_at, hint)
        if not target.is_relative_to(self.folder):
            hint = (
                "A game reads only files in its repository, or else in its own folder. Copy the file there, "
                f"or put an empty `{MARKER}` in a folder that holds both."
            )
            how = "is a link that leads" if os.path.islink(path) else "leads"
            raise mistake(Code.FILE, f"`{name}` {how} out of the project's folder", asked_at, hint)
        # `.git/moment` and `.env` are in the project, and hold passwords.
        if any(part.startswith(".") and part not in self._root.parts for part in target.relative_to(self.folder).parts):
            hint = "Give the file and its folders names that do not start with a dot."
            raise mistake(Code.FILE, f"`{name}` leads to a hidden file", asked_at, hint)

    def find(self, name: str, asked_at: Span) -> Path:
        """The file that a rules file means by `name`."""
        if PureWindowsPath(name).anchor:
            hint = 'A game reads only files in its project\'s folder. Name it from this file, as in "data/cards.csv".'
            raise mistake(Code.FILE, f"`{name}` is an absolute path", asked_at, hint)
        path = beside(name, asked_at)
        self.admit(path, name, asked_at)
        return path


def beside(name: str, asked_at: Span) -> Path:
    """The path for a file name in a rules file: relative to that file, with `/` or `\\`, and in any case."""
    path = Path(asked_at.file).parent
    for part in Path(os.path.normpath(name.replace("\\", "/"))).parts:
        path = Path(os.path.normpath(path / _as_stored(path, part)))
    return path


def _as_stored(folder: Path, name: str) -> str:
    """The name as the folder has it. Windows and macOS ignore case, and a game written there must load on Linux."""
    if os.path.lexists(folder / name):
        return name
    alike = [other for other in listing(folder) if _folded(other) == _folded(name)]
    return alike[0] if len(alike) == 1 else name


def listing(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
