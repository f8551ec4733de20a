"""Which engines a check may use, and how far they may go."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from verifier.syntax.overwriting import FilesOfRun

EngineChoice = Literal["auto", "search", "z3"]
ENGINES: tuple[str, ...] = get_args(EngineChoice)
_MINUTE = 60


@dataclass(frozen=True)
class Effort:
    engine: EngineChoice = "auto"
    max_positions: int | None = None
    seed: int = 0
    max_memory: int | None = None
    """In bytes."""
    threads: int = 1
    """For the search of one size."""
    smt: Path | None = None
    """A folder for the obligations of Z3's proofs."""
    files: FilesOfRun | None = None
    """What those must not be written over."""
    only_possible: bool = False
    """Whether Z3 is to leave all but the `possible` properties alone."""
    proving_scale: float = 1
    """Multiplies the work that proving one size may take, which is about 35 seconds on one core."""
    playing_scale: float = 1
    """Multiplies the work of the long stages of search and guided play."""
    seconds: float | None = None
    """With `--time`, how long each size may take."""
    deadline: float = math.inf
    """When that time is up for the size that is being checked, by `time.monotonic`."""
    only_play: bool = False
    """Whether another job searches this size and puts it to Z3."""
    only_nearest: bool = False
    """Whether search is to stop after its first, short stage."""

    def for_one_of(self, sizes: int) -> Effort:
        """For one of that many sizes of a game. Together they should take a minute on two cores, or the time given."""
        if self.seconds:
            scale = self.seconds / _MINUTE
            return replace(self, proving_scale=scale, playing_scale=scale * self.threads / 2)
        return replace(self, playing_scale=min(max(1.2 / sizes, 0.1), 1) * self.playing_scale)

    @property
    def share_of_time_left(self) -> float:
        """All of it without `--time`. Some is always left, so that a late start does not mean no play at all."""
        return max((self.deadline - time.monotonic()) / self.seconds, 0.2) if self.seconds else 1

    @property
    def proving_deadline(self) -> float:
        return self.deadline - (self.seconds or 0) / 5
