"""Remembering what takes long to find out about a game, for as long as its logic stays the same.

An editor rewords a book many times for each change to a rule. Results are kept in the user's cache under a digest of
all that can bear on them, the engines at hand included, so only the first book after such a change has to wait.
"""

from __future__ import annotations

import functools
import hashlib
import importlib.metadata
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from verifier.errors import Span
from verifier.loading.rules import Request, Rules
from verifier.native.compiler import has_compiler
from verifier.syntax import tree as t
from verifier.system import cache


def recalled(what: str, rules: Rules, request: Request, work: Callable[[], tuple[Any, bool]]) -> Any:
    """The result of `work`, as JSON holds it. `work` also says whether it was done in full, and so may be kept."""
    choices = request.choices
    asked = [request.size, dict(request.settings), dict(choices.readings), list(choices.without), choices.as_written]
    logic = tuple(node for node in rules.parsed.declarations if not isinstance(node, t.Section | t.View | t.Book))
    engines = [_program(), has_compiler(), _z3_version()]
    key = json.dumps([what, engines, asked, *_logic(logic)])
    if (saved := cache.read(key, ".json")) is None:
        result, is_whole = work()
        saved = json.dumps(result).encode()
        if is_whole:
            cache.keep(key, ".json", saved)
    return json.loads(saved)


def _z3_version() -> list[str]:
    """Read from its package's metadata, as importing Z3 takes time and memory."""
    return [each.version for each in importlib.metadata.distributions(name="z3-solver")]


@functools.cache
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
