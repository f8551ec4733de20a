"""The functions that `verifier` offers to other programs. docs/api.md is their manual."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal

from verifier.checks import run
from verifier.checks.loading import Request, Rules
from verifier.checks.positions import Position, position_of
from verifier.checks.results import Report
from verifier.checks.survey import Effort
from verifier.errors import Code, mistake
from verifier.explore.search import Counts, Search
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.model.game import Game
from verifier.model.readings import Choices
from verifier.syntax import text

EXPLORE_POSITIONS = 5_000_000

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


def check(
    *paths: PathName,
    size: str | None = None,
    settings: Settings | None = None,
    readings: Mapping[str, str] | None = None,
    without: Iterable[str] = (),
    as_written: bool = False,
    engine: Literal["auto", "search"] = "auto",
    max_positions: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    progress: Callable[[str], None] | None = None,
) -> Report:
    """Checks files, or every game under a folder. Raises `RulesError`, or `Interrupted` at Ctrl-C."""
    if not paths:
        raise mistake(Code.USAGE, "there is nothing to check", None, "Name a rules file or a folder.")
    if engine not in ("auto", "search"):
        raise mistake(Code.USAGE, f"there is no engine `{engine}` in this version", None, "Use `auto` or `search`.")
    _positive(max_positions=max_positions, jobs=jobs)
    games = run.load_all([Path(path) for path in paths], request(size, settings, readings, without, as_written))
    loaded, effort = [each for each, _ in games], Effort(engine, max_positions, seed)
    if jobs > 1 and sum(len(each.variants) for each in loaded) > 1:
        from verifier.checks.workers import side_by_side

        return run.assemble(loaded, side_by_side(games, effort, jobs, progress))
    return run.assemble(loaded, run.one_by_one(loaded, effort, progress))


def explore(
    game: Game | PathName, *, max_positions: int = EXPLORE_POSITIONS, progress: Callable[[str], None] | None = None
) -> Counts:
    """Counts the positions and transitions of a game."""
    _positive(max_positions=max_positions)
    search = Search(Machine(game if isinstance(game, Game) else load(game)))
    with run.collector_paused():
        search.run(max_positions, progress)
    return search.counts()


def replay(game: Game | PathName, play: str | Iterable[str] = ()) -> Position:
    """Where a play leads. Raises `RulesError` at a step that is not allowed."""
    game = game if isinstance(game, Game) else load(game)
    playthrough = Playthrough(Machine(game))
    playthrough.follow(game.read_play(text.normal("play", play if isinstance(play, str) else ", ".join(play))))
    return position_of(playthrough)


def _positive(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 1:
            raise mistake(Code.USAGE, f"`{name}` cannot be {number}", None, "Make it 1 or more.")
