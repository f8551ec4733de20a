"""Messages about the rulebook."""

from __future__ import annotations

from verifier.studio.messages.base import Call, Data


class Book(Data):
    html: str
    warnings: list[str]


class ShowBook(Call[Book, None]):
    game: str
    literal: bool


class Printed(Data):
    name: str
    base64: str
    warnings: list[str]


class Print(Call[Printed, None]):
    game: str
