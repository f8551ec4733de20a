"""`explore`."""

from __future__ import annotations

from collections.abc import Callable

from verifier.api.loading import PathName, load, positive
from verifier.checks.size import collector_paused
from verifier.explore.search import Counts, Search
from verifier.interpreter.machine import Machine
from verifier.model.game import Game

EXPLORE_POSITIONS = 5_000_000


def explore(
    game: Game | PathName, *, max_positions: int = EXPLORE_POSITIONS, progress: Callable[[str], None] | None = None
) -> Counts:
    """Counts the positions and transitions of a game."""
    positive(max_positions=max_positions)
    search = Search(Machine(game if isinstance(game, Game) else load(game)))
    with collector_paused():
        search.run(max_positions, progress)
    return search.counts()
