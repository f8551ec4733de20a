"""Whether a game may have a book: the verdicts of a whole `check`, remembered for as long as its logic stays the same.

An editor rewords a book many times for each change to a rule. The verdicts are kept in the user's cache under a digest
of all that can bear on them, so only the first book after such a change waits for the check.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

import platformdirs

from verifier.checks.loading import Request, Rules
from verifier.checks.results import Report, Result
from verifier.errors import RulesError, Span
from verifier.model.game import Game
from verifier.syntax import tree as t
from verifier.syntax.writing import write_atomically
from verifier.version import __version__


@dataclass(frozen=True)
class Verdict:
    """What a book needs of a `Result`. `sites` are the labels of steps and the names of phases that it is about."""

    size: str
    settings: str
    check: str
    name: str
    verdict: str
    by: str
    covered: str
    message: str
    sites: tuple[str, ...]


def cache_folder() -> Path:
    return platformdirs.user_cache_path("ruleproof") / "verdicts"


def verdicts(rules: Rules, request: Request, game: Game, check: Callable[[], Report]) -> list[Verdict]:
    cached = cache_folder() / f"{digest(rules, request)}.json"
    # A missing or damaged file only costs time.
    with contextlib.suppress(OSError, ValueError, TypeError):
        rows = json.loads(cached.read_text(encoding="utf-8"))
        if found := [Verdict(*row[:-1], tuple(row[-1])) for row in rows]:  # type: ignore[call-arg]
            return found
    found = [_verdict(result, game) for result in check().results]
    with contextlib.suppress(RulesError):
        write_atomically(cached, json.dumps([astuple(verdict) for verdict in found]))
    return found


def digest(rules: Rules, request: Request) -> str:
    asked = (request.size, dict(request.settings), dict(request.choices.readings), tuple(request.choices.without))
    logic = [node for node in rules.parsed.declarations if not isinstance(node, t.Section | t.View | t.Book)]
    parts = (__version__, repr(asked), str(request.choices.as_written), *_logic(tuple(logic)))
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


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


def _verdict(result: Result, game: Game) -> Verdict:
    lines = {(place.file, place.line) for place in result.where}
    heads = [(phase.head.name, phase.head.span) for phase in game.phases]
    heads += [(step.label, step.span) for phase in game.phases for step in phase.steps]
    sites = result.steps or tuple(dict.fromkeys(name for name, span in heads if (span.file, span.line) in lines))
    pins = [value for flag, value in zip(result.flags, result.flags[1:], strict=False) if flag == "--set"]
    return Verdict(
        size=f"{result.size} ({', '.join(pins)})" if pins and result.size != "all" else result.size,
        settings=", ".join(f"{name.replace('_', ' ')} {value}" for name, value in result.settings.items()),
        check=str(result.check),
        name=result.name or "",
        verdict=result.verdict.value,
        by=result.by.value,
        covered=result.covered,
        message=result.message,
        sites=sites,
    )
