"""`check`."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from verifier.api.loading import PathName, Settings, positive, request
from verifier.checks import run
from verifier.checks.combinations import check_all_readings
from verifier.checks.effort import ENGINES, Effort, EngineChoice
from verifier.errors import Code, mistake
from verifier.jobs.pool import WorkerPool
from verifier.loading.rules import Loaded
from verifier.loading.several import load_all
from verifier.report.wording import worded, worded_report
from verifier.results.verdicts import GameReport, Interrupted, Report, Result
from verifier.syntax import overwriting


def check(
    *paths: PathName,
    size: str | None = None,
    settings: Settings | None = None,
    readings: Mapping[str, str] | None = None,
    without: Iterable[str] = (),
    as_written: bool = False,
    all_readings: bool = False,
    engine: EngineChoice = "auto",
    max_positions: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    cluster: str | None = None,
    max_memory: int | None = None,
    smt: PathName | None = None,
    time: float | None = None,
    progress: Callable[[str], None] | None = None,
    so_far: Callable[[Report], None] | None = None,
) -> Report:
    """Checks files, or every game under a folder. Raises `RulesError`, or `Interrupted` at Ctrl-C."""
    if not paths:
        raise mistake(Code.USAGE, "there is nothing to check", None, "Name a rules file or a folder.")
    if engine not in ENGINES:
        raise mistake(Code.USAGE, f"there is no engine `{engine}`", None, "Use `auto`, `search` or `z3`.")
    if smt and cluster:
        raise mistake(Code.USAGE, "a cluster cannot write files to this machine", None, "Use `--smt` without it.")
    positive(max_positions=max_positions, jobs=jobs)
    if time is not None and not 0 < time < math.inf:
        raise mistake(Code.USAGE, f"`time` is {time}", None, "Give it in seconds, above 0.")
    with overwriting.guarded() as files:
        games = load_all([Path(path) for path in paths], request(size, settings, readings, without, as_written))
    effort = Effort(engine, max_positions, seed, max_memory, smt=Path(smt) if smt else None, files=files, seconds=time)
    return check_loaded(games, effort, WorkerPool(jobs, cluster), progress, so_far, all_readings)


def check_loaded(
    games: Sequence[Loaded],
    effort: Effort,
    pool: WorkerPool,
    progress: Callable[[str], None] | None = None,
    so_far: Callable[[Report], None] | None = None,
    all_readings: bool = False,
) -> Report:
    """The same for games that are in memory, such as those with edits that are not saved yet."""
    analysis = check_all_readings if all_readings else run.check_games
    told = _FaultsSoFar(games, so_far) if so_far else None
    report = worded_report(analysis(games, effort, pool, progress, told.add if told else None))
    if report.interrupted:
        raise Interrupted(told.added_to(report) if told else report)
    return report


class _FaultsSoFar:
    """Hands a report of the faults to a listener: an empty one at once, and another whenever a new fault is known."""

    def __init__(self, games: Sequence[Loaded], listener: Callable[[Report], None]) -> None:
        self._games = [GameReport(each.source.path, each.variants[0].game.title, (), ()) for each in games]
        self._listener = listener
        self._lock = threading.Lock()  # Each worker process is heard by a thread of its own.
        listener(Report(tuple(self._games)))

    def added_to(self, report: Report) -> Report:
        """Ctrl-C may lose the outcome of a job that has already told of a fault."""
        known, games = {result.identity for result in report.failed}, {game.path: game for game in report.games}
        for told in self._games:
            if lost := tuple(fault for fault in told.results if fault.identity not in known):
                game = games.get(told.path, replace(told, results=()))
                games[told.path] = replace(game, results=game.results + lost)
        return replace(report, games=tuple(games.values()))

    def add(self, faults: Sequence[Result]) -> None:
        with self._lock:
            known = {result.identity for game in self._games for result in game.results}
            if new := [worded(fault) for fault in faults if fault.identity not in known]:
                for at, game in enumerate(self._games):
                    own = (fault for fault in new if fault.game == game.path)
                    self._games[at] = replace(game, results=(*game.results, *own))
                self._listener(Report(tuple(self._games)))
