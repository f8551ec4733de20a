"""`replay`."""

from __future__ import annotations

from collections.abc import Iterable

from verifier.api.loading import PathName, load
from verifier.interpreter.machine import Machine
from verifier.interpreter.plays import Playthrough
from verifier.model.game import Game
from verifier.results.positions import Position, position_of


def replay(game: Game | PathName, play: str | Iterable[str] = ()) -> Position:
    """Where a play leads. Raises `RulesError` at a step that is not allowed."""
    game = game if isinstance(game, Game) else load(game)
    playthrough = Playthrough(Machine(game))
    playthrough.follow_written([play] if isinstance(play, str) else play)
    return position_of(playthrough)
