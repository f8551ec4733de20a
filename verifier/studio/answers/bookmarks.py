"""A game in progress, as text that the page keeps. So it outlives a reload, the worker, the server and an edit."""

from __future__ import annotations

import base64
import contextlib
import json
import secrets
import zlib
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import lru_cache

from verifier.errors import Code, RulesError, mistake
from verifier.interpreter.plays import Playthrough
from verifier.model.game import Game, Named
from verifier.studio.answers.table import Table
from verifier.syntax.text import normal

_MOST_BYTES = 10_000_000


@dataclass(frozen=True)
class Bookmark:
    play: tuple[str, ...] = ()
    decisions: tuple[int, ...] = ()
    """The length of the play before each choice of a person. `undo` goes back to the last."""
    seed: int = field(default_factory=lambda: secrets.randbits(48))

    def packed(self) -> str:
        """Not readable at a glance, as it holds every secret."""
        return base64.b64encode(zlib.compress(json.dumps(astuple(self)).encode())).decode()

    @staticmethod
    def unpacked(packed: str) -> Bookmark:
        try:
            play, decisions, seed = json.loads(zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES))
            return Bookmark(tuple(map(str, play)), tuple(map(int, decisions)), int(seed))
        except (ValueError, TypeError, zlib.error):
            raise mistake(Code.PLAY, "this game cannot be taken up again", None, "Start a new game.") from None

    def cut_to(self, length: int) -> Bookmark:
        return replace(self, play=self.play[:length], decisions=tuple(at for at in self.decisions if at < length))


def replayed(table: Table, play: Sequence[str]) -> tuple[Playthrough, int, str]:
    """As much of a play as the rules allow now, how many of its steps that is, and why the next is not allowed."""
    steps: list[Named] = []
    with contextlib.suppress(RulesError):
        steps.extend(_named(table.game, call) for call in play)
    game = Playthrough(table.machine)
    try:
        game.follow(steps)
    except RulesError:
        done = sum(len(event.choice) for event in game.events if event.named) + len(game.picks)
        return game, done, game.why_not(steps[done], discreet=table.has_secrets)
    return game, len(steps), "" if len(steps) == len(play) else "the rules no longer have such a step"


@lru_cache(maxsize=20_000)
def _named(game: Game, call: str) -> Named:
    steps = game.read_play(normal("play", call))
    if len(steps) != 1:
        raise mistake(Code.PLAY, f"`{call}` is not one step", None, "Start a new game.")
    return steps[0]
