"""What a call asks for, and how much work goes into it if the call does not say."""

from __future__ import annotations

from dataclasses import dataclass, field

from verifier.jobs.pool import WorkerPool

POSITIONS = 10_000_000
INTERPRETED_POSITIONS = 200_000
"""The same where the game cannot be compiled."""
GAMES = 10_000
SLOW_GAMES = 100
"""The same with a search player, or where the game cannot be compiled."""
MAX_STEPS = 100_000
THINK = 20_000
MOST_THINK = 10_000_000


@dataclass(frozen=True)
class Effort:
    """The arguments of `odds` that do not pick the game."""

    play: str = "random"
    simulate: int | None = None
    only: tuple[str, ...] = ()
    max_positions: int | None = None
    max_steps: int = MAX_STEPS
    think: int = THINK
    seed: int = 0
    lengths: bool = False
    pool: WorkerPool = field(default_factory=WorkerPool)
