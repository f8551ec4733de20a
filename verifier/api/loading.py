"""Reading a game, and the arguments that the other functions share."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from verifier.errors import Code, mistake
from verifier.loading.rules import Request, Rules
from verifier.model.game import Game
from verifier.model.readings import Choices
from verifier.syntax import text

PathName = str | os.PathLike[str]
Settings = Mapping[str, int | bool | str]


def request(
    size: str | None,
    settings: Settings | None,
    readings: Mapping[str, str] | None,
    without: Iterable[str],
    as_written: bool,
) -> Request:
    written = {
        name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in (settings or {}).items()
    }
    lifted = (without,) if isinstance(without, str) else tuple(without)
    return Request(size, written, Choices(dict(readings or {}), lifted, as_written))


def read_rules(path: PathName) -> Rules:
    if Path(path).is_dir():
        raise mistake(Code.USAGE, f"`{path}` is a folder", None, "Name the one rules file that has the `game` line.")
    return Rules(text.read(Path(path)))


def load(
    path: PathName,
    *,
    size: str | None = None,
    settings: Settings | None = None,
    readings: Mapping[str, str] | None = None,
    without: Iterable[str] = (),
    as_written: bool = False,
) -> Game:
    """Reads one game at one size. Raises `RulesError` with every mistake that it finds."""
    rules = Rules(text.read(Path(path)))
    return rules.load_one(request(size, settings, readings, without, as_written)).variants[0].game


def positive(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 1:
            raise mistake(Code.USAGE, f"`{name}` cannot be {number}", None, "Make it 1 or more.")
