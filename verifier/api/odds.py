"""`odds`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from verifier.api.loading import PathName, Settings, positive, request
from verifier.errors import Code, mistake
from verifier.jobs.pool import WorkerPool
from verifier.loading.rules import Loaded, Rules
from verifier.odds.effort import MAX_STEPS, MOST_THINK, THINK, Effort
from verifier.odds.results import NoOdds, Odds
from verifier.report.odds import worded as worded_odds
from verifier.report.wording import worded
from verifier.syntax import text


def odds(
    path: PathName,
    *,
    play: str = "random",
    simulate: int | None = None,
    only: Iterable[str] = (),
    size: str | None = None,
    settings: Settings | None = None,
    readings: Mapping[str, str] | None = None,
    without: Iterable[str] = (),
    as_written: bool = False,
    max_positions: int | None = None,
    max_steps: int = MAX_STEPS,
    think: int = THINK,
    seed: int = 0,
    jobs: int = 1,
    cluster: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Odds:
    """Who wins how often, how long it takes, and the file's own quantities. Raises `RulesError` or `NoOdds`."""
    names = (only,) if isinstance(only, str) else tuple(only)
    effort = Effort(play, simulate, names, max_positions, max_steps, think, seed, pool=WorkerPool(jobs, cluster))
    loaded = Rules(text.read(Path(path))).load_one(request(size, settings, readings, without, as_written))
    return odds_of(loaded, effort, progress)


def odds_of(loaded: Loaded, effort: Effort, progress: Callable[[str], None] | None) -> Odds:
    from verifier.odds.run import find  # It imports numpy.

    positive(simulate=effort.simulate, max_positions=effort.max_positions, max_steps=effort.max_steps)
    positive(think=effort.think, jobs=effort.pool.size)
    if effort.think > MOST_THINK:
        raise mistake(Code.USAGE, f"`think` cannot be {effort.think:,}", None, f"Make it at most {MOST_THINK:,}.")
    try:
        return worded_odds(find(loaded, effort, progress))
    except NoOdds as refusal:
        raise NoOdds(worded(refusal.result)) from None
