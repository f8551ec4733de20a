"""Remembering what takes long to find out about a game, for as long as its logic stays the same.

An editor rewords a book many times for each change to a rule. Results are kept in the user's cache under a digest of
all that can bear on them, so only the first book after such a change has to wait.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from verifier.checks.loading import Request, Rules
from verifier.errors import RulesError, Span
from verifier.syntax import tree as t
from verifier.syntax.writing import write_atomically


def cache_folder() -> Path:
    return platformdirs.user_cache_path("ruleproof") / "books"


def recalled(what: str, rules: Rules, request: Request, work: Callable[[], Any]) -> Any:
    """What `work` gives, as JSON holds it. A file that is missing or damaged only costs time."""
    choices = request.choices
    asked = [request.size, dict(request.settings), dict(choices.readings), list(choices.without), choices.as_written]
    logic = tuple(node for node in rules.parsed.declarations if not isinstance(node, t.Section | t.View | t.Book))
    path = cache_folder() / f"{what}-{_digest(json.dumps([_program(), asked, *_logic(logic)]))}"
    with contextlib.suppress(OSError, ValueError):
        seal, _, text = path.read_text(encoding="utf-8").partition("\n")
        if seal == _digest(text):
            return json.loads(text)
    text = json.dumps(work())
    with contextlib.suppress(RulesError):
        write_atomically(path, f"{_digest(text)}\n{text}")
    return json.loads(text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def _program() -> str:
    """The code of ruleproof itself, which in a checkout changes more often than its version."""
    files = sorted(path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".c", ".h"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _logic(root: object) -> Iterator[str]:
    """A tree without its words for people, and without where it stands in a file."""
    waiting = [root]
    while waiting:
        match item := waiting.pop():
            case Span() | t.Notes():
                pass
            case t.Question():
                yield "question"
                waiting += [item.name, item.readings, item.ruling and item.ruling.reading]
            case t.Frozen():
                yield type(item).__name__
                waiting += vars(item).values()
            case tuple():
                yield f"{len(item)} items"
                waiting += item
            case _:
                yield repr(item)
