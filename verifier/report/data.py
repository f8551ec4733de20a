"""Results as JSON. Keys may be added in later releases, and none will change its meaning."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verifier.errors import Problem, Span
    from verifier.results.places import Location
    from verifier.results.verdicts import Report, Result, Tracing

FORMAT = 1


def document(content: dict[str, Any]) -> str:
    # Some CI runners obey `##[command]` anywhere in a line.
    return json.dumps({"format": FORMAT, **content}, indent=2).replace("##", "#\\u0023")


def place(at: Location | Span) -> dict[str, Any]:
    return {"file": at.file, "line": at.line, "column": at.column}


def check(report: Report, strict: bool = False) -> str:
    tracing = [_tracing(game.path, game.tracing) for game in report.games if game.tracing]
    return document(
        {"results": list(map(of_result, report.results)), "tracing": tracing, "interrupted": report.interrupted}
    )


def _tracing(game: str, tracing: Tracing) -> dict[str, Any]:
    return {
        "game": game,
        "sentences": tracing.sentences,
        "unformalised": [{"text": text, "file": at.file, "line": at.line} for text, at in tracing.unformalised],
        "unfounded": [{"step": step, "file": at.file, "line": at.line} for step, at in tracing.unfounded],
    }


def of_result(result: Result) -> dict[str, Any]:
    return {
        "game": result.game,
        "size": result.size,
        "settings": dict(result.settings),
        "check": result.check,
        "name": result.name,
        "verdict": result.verdict,
        "by": result.by,
        "covered": result.covered,
        "message": result.message,
        "where": list(map(place, result.where)),
        "play": result.play,
        "shortest": result.shortest,
        "steps": result.steps,
        "other_play": result.other_play,
        "loop": result.loop,
        "within_bounds": result.within_bounds,
        "flags": result.flags,
        "readings": dict(result.readings),
        "invariants": result.invariants,
        "reasons": result.reasons,
        "question": result.story.question or None,
    }


def errors(problems: Iterable[Problem]) -> str:
    def one(problem: Problem) -> dict[str, Any]:
        spans = (problem.span, *problem.related) if problem.span else ()
        where = list(map(place, spans))
        return {"code": problem.code, "message": problem.message, "hint": problem.hint, "where": where}

    return document({"errors": list(map(one, problems))})
