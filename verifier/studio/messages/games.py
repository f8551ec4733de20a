"""Messages about a game as it is written, and about the games and the manual that come with ruleproof."""

from __future__ import annotations

from typing import Literal

from verifier.studio.messages.base import Call, Data, Mistake, Place

Version = Literal["now", "saved", "commit"]
"""With the edits that are not saved yet, without them, or as in the last commit."""


class Setup(Data):
    """One of the games that a root file stands for, as `--size`, `--set`, `--reading` and `--without` pick it."""

    game: str
    version: Version
    size: str | None
    settings: dict[str, str]
    readings: dict[str, str]
    without: list[str]


class Setting(Data):
    name: str
    label: str
    value: str
    values: list[str]
    """All that it can be, or some from across its range if those are many."""


class Reading(Data):
    name: str
    text: str


class Question(Data):
    name: str
    text: str
    place: Place
    readings: list[Reading]
    ruling: str | None
    because: str


class Outline(Data):
    """If the game has `mistakes`, the rest is what could be read in spite of them."""

    title: str
    files: list[str]
    mistakes: list[Mistake]
    settings: list[Setting]
    questions: list[Question]


class OutlineGame(Call[Outline, None]):
    game: str


class Rewrite(Data):
    """A change to a file, for the page to make as if it had been typed."""

    path: str
    before: str
    after: str


class Sheet(Data):
    name: str
    rows: list[list[str]]


class ReadWorkbook(Call[list[Sheet], None]):
    path: str


class Sample(Data):
    """A game to start from."""

    name: str
    shelf: Literal["template", "lesson", "library"]
    title: str
    about: str
    players: str
    svg: str | None


class ListSamples(Call[list[Sample], Sample]):
    """The news is each game as soon as its title is known, and then again with its picture."""


class CopySample(Call[str, None]):
    """Into a new folder. The result is the path of its root file."""

    name: str
    title: str


class ManualPage(Data):
    name: str
    title: str
    html: str


class ReadManual(Call[list[ManualPage], None]):
    pass
