"""`questions` and `diff`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from verifier.api.loading import PathName, Settings, positive, read_rules, request
from verifier.compare import diff as diffing
from verifier.compare.likeness import Budget
from verifier.compare.questions import answer_questions
from verifier.errors import Code, mistake
from verifier.jobs.pool import WorkerPool
from verifier.loading import history
from verifier.loading.rules import Rules
from verifier.report.comparisons import worded, worded_answers
from verifier.results.comparisons import Answers, Compared, PartlyAnswered
from verifier.syntax import text


def questions(
    path: PathName,
    *,
    only: Iterable[str] = (),
    size: str | None = None,
    settings: Settings | None = None,
    readings: Mapping[str, str] | None = None,
    without: Iterable[str] = (),
    as_written: bool = False,
    max_positions: int | None = None,
    seed: int = 0,
    games: int | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    progress: Callable[[str], None] | None = None,
    so_far: Callable[[Answers], None] | None = None,
) -> Answers:
    """Compares the readings of each question, or `only` of some."""
    positive(max_positions=max_positions, games=games, jobs=jobs)
    asked = request(size, settings, readings, without, as_written)
    names = [only] if isinstance(only, str) else list(only)
    budget, pool = Budget(max_positions, seed, games), WorkerPool(jobs, cluster)
    listener = (lambda answers: so_far(worded_answers(answers))) if so_far else None
    try:
        return worded_answers(answer_questions(read_rules(path), asked, names, budget, pool, progress, listener))
    except PartlyAnswered as interruption:
        raise PartlyAnswered(worded_answers(interruption.answers)) from None


def diff(
    old: PathName,
    new: PathName | None = None,
    *,
    against: str | None = None,
    size: str | None = None,
    settings: Settings | None = None,
    readings: Mapping[str, str] | None = None,
    without: Iterable[str] = (),
    as_written: bool = False,
    max_positions: int | None = None,
    seed: int = 0,
    progress: Callable[[str], None] | None = None,
) -> Compared:
    """Compares two files, or one with what it was in the git revision `against`."""
    positive(max_positions=max_positions)
    if new is not None and against is None:
        names, before, after = ("old", "new"), read_rules(old), read_rules(new)
    elif new is None and against is not None:
        names, after = (against, "now"), read_rules(old)
        overlay = history.at_revision(Path(old), against)
        with diffing.mistakes_of(against):
            before = Rules(text.read(Path(old), None, overlay), overlay)
    else:
        hint = "Name the old file and the new one, or one file and `--against` a git revision."
        raise mistake(Code.USAGE, "two versions are needed", None, hint)
    asked = request(size, settings, readings, without, as_written)
    return worded(diffing.diff(before, after, names, asked, Budget(max_positions, seed), progress))
