"""What a message is, and how it is turned into JSON and back."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, dataclass_transform

import cattrs

Result = TypeVar("Result")
News = TypeVar("News")

CALLS: dict[str, type[Call[Any, Any]]] = {}
"""Every kind of call, by its name."""


@dataclass_transform(frozen_default=True)
class Data:
    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        dataclass(frozen=True)(cls)


class Call(Data, Generic[Result, News]):
    """What the page asks for. It may get `News` while it waits, and then gets a `Result` or a `Failure`."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        CALLS[cls.__name__] = cls


class Place(Data):
    """A place in a file. Lines and columns count from 1."""

    path: str
    line: int
    column: int


class Mistake(Data):
    code: str
    message: str
    hint: str
    place: Place | None


class Failure(Data):
    mistakes: list[Mistake]


class Failed(Exception):
    """A call cannot be answered."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


def failed(code: str, message: str, hint: str = "") -> Failed:
    return Failed(Failure([Mistake(code, message, hint, None)]))


def call_from(name: str, fields: object) -> Call[Any, Any]:
    try:
        return cattrs.structure(fields, CALLS[name])
    except (KeyError, TypeError, cattrs.BaseValidationError):
        raise failed("usage", "The studio does not know what the page has asked for.", "Reload the page.") from None


def to_json(message: object) -> str:
    """On one line, and in ASCII."""
    return json.dumps(message, default=vars, allow_nan=False, separators=(",", ":"))
