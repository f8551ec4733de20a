"""Messages about the rulebook, its stale sentences, and the kit."""

from __future__ import annotations

from typing import Literal

from verifier.studio.messages.analyses import Line
from verifier.studio.messages.base import Call, Data, Place
from verifier.studio.messages.games import Rewrite


class ShowBook(Call[str, None]):
    """As HTML. The sentences that are written as in `stale` are marked."""

    game: str
    literal: bool
    stale: list[str]


class Remark(Data):
    text: str
    place: Place | None


class StaleSentence(Data):
    written: str
    text: str
    """Without its markup."""
    place: Place | None


class Drift(Data):
    """A change to the logic, and the sentences that have not been confirmed since."""

    change: str
    lines: list[Line]
    sentences: list[StaleSentence]


class Sentences(Data):
    is_tracked: bool
    """Whether they have ever been confirmed. Until then none is stale."""
    drifts: list[Drift]
    doubts: list[Remark]
    """Where a sentence plainly says something other than its logic."""


class ReviewSentences(Call[Sentences, None]):
    game: str


class ConfirmSentences(Call[Rewrite, None]):
    """Those that are stale and stand at these places, or with None all."""

    game: str
    places: list[Place] | None


class Printed(Data):
    name: str
    base64: str
    warnings: list[str]


class Print(Call[Printed, None]):
    game: str
    what: Literal["book", "kit"]
    paper: str
    """As `--paper` takes it, or empty for that of the game's theme."""
