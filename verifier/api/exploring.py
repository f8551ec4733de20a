"""`explore`."""

from __future__ import annotations

import warnings
from collections.abc import Callable

from verifier.api.loading import PathName, load, positive
from verifier.engines.counting import Census
from verifier.explore.search import Counts
from verifier.model.game import Game
from verifier.system.memory import collector_paused


def explore(
    game: Game | PathName,
    *,
    max_positions: int | None = None,
    max_memory: int | None = None,
    jobs: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Counts:
    """Counts the positions and transitions of a game. `max_memory` is in bytes; `jobs` is every core by default."""
    positive(max_positions=max_positions, max_memory=max_memory, jobs=jobs)
    census = Census(game if isinstance(game, Game) else load(game), max_memory, jobs)
    with collector_paused():
        census.run(max_positions, progress)
    if census.interpreter.advice:
        warnings.warn(census.interpreter.advice, RuntimeWarning, stacklevel=2)
    return census.search.counts()
