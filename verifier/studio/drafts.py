"""Edits that are not saved yet. They are kept in a hidden folder beside their file, so that they outlive the server."""

from __future__ import annotations

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from verifier.errors import Code, mistake
from verifier.syntax.project import real
from verifier.syntax.writing import write_atomically

HIDDEN_FOLDER = ".ruleproof-studio"


@dataclass(frozen=True)
class Draft:
    text: str
    edited_from: str | None
    """What the file held when it was first edited, or None if it was not there."""
    author: str
    number: int


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def file_of(path: Path) -> Path:
    return _home(path.parent) / "unsaved" / f"{path.name}.json"


def edited_in(folder: Path) -> list[Path]:
    """The files of one folder that have a draft."""
    return [folder / file.stem for file in (_home(folder) / "unsaved").glob("*.json") if get(folder / file.stem)]


def get(path: Path) -> Draft | None:
    """A folder from a stranger may come with anything in the draft's place. What is no draft is passed over."""
    file = file_of(path)
    try:
        if not file.is_file() or real(file) != file:
            return None
        fields = json.loads(file.read_bytes())
        before = None if fields["edited_from"] is None else str(fields["edited_from"])
        return Draft(str(fields["text"]), before, str(fields["author"]), int(fields["number"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def put(path: Path, draft: Draft) -> None:
    _write(file_of(path), json.dumps(asdict(draft)))


def drop(path: Path) -> None:
    if get(path):
        file_of(path).unlink(missing_ok=True)


def set_aside(path: Path, text: str) -> None:
    """Keeps a text that has lost a clash. Its name ends in `.txt`, so that no command takes it for a game."""
    _write(_home(path.parent) / "set-aside" / f"{time.strftime('%Y-%m-%d')}-{digest(text)[:8]}-{path.name}.txt", text)


def _home(folder: Path) -> Path:
    return real(folder) / HIDDEN_FOLDER


def _write(file: Path, content: str) -> None:
    if real(file) != file:
        hint = f"Remove `{HIDDEN_FOLDER}` from the folder. The studio makes it again."
        raise mistake(Code.FILE, f"`{HIDDEN_FOLDER}` leads elsewhere through a link", None, hint)
    write_atomically(file, content, is_source=True)
    if not (ignore := file.parents[1] / ".gitignore").exists() and not ignore.is_symlink():
        write_atomically(ignore, "*\n", is_source=True)
