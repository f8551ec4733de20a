"""Which engines a check may use, and how far they may go."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from verifier.syntax.overwriting import FilesOfRun

EngineChoice = Literal["auto", "search", "z3"]
ENGINES: tuple[str, ...] = get_args(EngineChoice)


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
    """Multiplies the work that proving one size may take, which is about 45 seconds on one core."""
