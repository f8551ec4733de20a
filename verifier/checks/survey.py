"""Which engine looks at a game, and for how long. Budgets count work, never time, so every run is alike."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verifier.checks.effort import Effort
from verifier.errors import counted
from verifier.explore.lookout import Lookout
from verifier.explore.sample import Sampler
from verifier.explore.search import Progress, Search
from verifier.interpreter.machine import Machine
from verifier.model.game import Game

if TYPE_CHECKING:
    from verifier.explore.reach import Reach

POSITIONS = 300_000
"""How far search goes if `--max-positions` does not say."""
FIRST_LOOK = 20_000
"""Positions searched before asking whether the rest is within reach."""
TRIAL_STEPS = 30_000
"""Steps of random play from which the number of positions is estimated."""
RANDOM_STEPS = 300_000


class Survey:
    """Search and random play each keep their own lookout, since only search finds shortest plays."""

    def __init__(self, game: Game, effort: Effort) -> None:
        self.machine = Machine(game)
        self.searched = Lookout(self.machine)
        self.search = Search(self.machine, self.searched)
        self.sampled = Lookout(self.machine)
        self.sampler = Sampler(self.machine, self.sampled, effort.seed)
        self.interrupted = False
        self._effort = effort

    def run(self, progress: Progress | None) -> None:
        effort, search, sampler = self._effort, self.search, self.sampler
        budget = effort.max_positions or POSITIONS
        if effort.engine == "z3":
            return
        if effort.engine == "auto" and effort.max_positions is None:
            search.run(FIRST_LOOK, progress)
            if search.exhausted:
                return
            sampler.run(TRIAL_STEPS, progress)
            if sampler.estimate() <= 4 * budget:
                search.run(budget, progress)
        else:
            search.run(budget, progress)
        if effort.engine == "auto" and not search.exhausted:
            sampler.run(RANDOM_STEPS, progress)

    @property
    def complete(self) -> bool:
        """Whether search has followed every play as far as it goes."""
        return self.search.complete

    @property
    def positions(self) -> int:
        """How many search has found."""
        return len(self.search.menus)

    @property
    def stopped(self) -> bool:
        """Whether search met a play that stops before the game is over."""
        return bool(self.search.stopped)

    @property
    def at_random(self) -> bool:
        """Whether random play had to stand in for the rest of the search."""
        return bool(self.sampler.games) and not self.search.exhausted

    def reach(self) -> Reach:
        from verifier.explore.reach import Reach  # It brings in networkx, which is slow to import.

        return Reach(self.search)

    @property
    def covered(self) -> str:
        search, sampler = self.search, self.sampler
        positions = counted(len(search.menus), "position")
        if search.complete:
            return f"all {positions}" if len(search.menus) > 1 else positions
        if search.exhausted:
            text = f"{positions}, up to a limit"
        else:
            depth = search.depths[search.expanded] if search.menus else 0
            text = f"the nearest {positions} (every play of {counted(depth, 'step')})"
            if sampler.games:
                text += f" and {counted(sampler.games, 'random game')} ({counted(sampler.steps, 'step')})"
        return f"{text}, then interrupted" if self.interrupted else text
