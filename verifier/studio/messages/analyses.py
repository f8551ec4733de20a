"""Messages about questions, changes and odds."""

from __future__ import annotations

from typing import Literal

from verifier.studio.messages.base import Call, Data, Place
from verifier.studio.messages.games import Rewrite, Setup


class Side(Data):
    """How one reading or version goes on where the two part. It has no `play` if it rules the settings out."""

    name: str
    setup: Setup
    play: list[str] | None
    facts: list[str]
    moves: list[str]
    """Those that the facts speak of, as a play writes them."""


class Comparison(Data):
    verdict: Literal["differ", "same", "undecided"]
    message: str
    details: list[str]
    sides: list[Side]


class Often(Data):
    """The share of random games in which the readings part."""

    share: float
    text: str


class Answer(Data):
    question: str
    comparison: Comparison
    often: Often | None


class CompareReadings(Call[None, Answer]):
    game: str
    questions: list[str]


class Rule(Call[Rewrite, None]):
    """Gives a question of the file this ruling."""

    game: str
    question: str
    reading: str
    because: str


class Line(Data):
    kind: Literal["same", "gone", "new"]
    text: str


class Passage(Data):
    """Some lines that were edited, with their neighbours."""

    place: Place
    lines: list[Line]


class CompareVersions(Call[Comparison | None, list[Passage]]):
    """The news is the edits. With none, there is no result."""

    game: str
    since: Literal["saved", "commit"]


class OddsPage(Data):
    html: str
    csv: str
    progress: str


class WorkOutOdds(Call[OddsPage, OddsPage]):
    """`sweep` is as `--sweep` takes it, or empty. The news has the values that are done so far."""

    setup: Setup
    play: str
    sweep: str
