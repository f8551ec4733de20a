"""Notices as SARIF 2.1.0, for code scanning and for editors' viewers."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from verifier.errors import Problem
from verifier.report import notices
from verifier.report.inert import inert
from verifier.report.line_hashes import LineHashes
from verifier.report.notices import Notice, in_repository
from verifier.results.places import Location
from verifier.results.verdicts import Report, Verdict
from verifier.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_STEPS = 200
"""The last so many of a play. Viewers refuse very long flows."""

_MEANINGS = {
    "gap": "The game is not over, and nothing applies",
    "conflict": "Two rules apply, and their order matters",
    "open-choice": "A rule applies in two ways, and nobody is named to choose",
    "contested": "Several could act, and nothing says who does",
    "endless": "Rules can trigger each other for ever",
    "impossible": "A step demands what cannot be done",
    "trap": "Play can reach a position from which the game cannot end",
    "stall": "Players can keep the game going for ever, though it is claimed always to end",
    "unused": "No play reaches this",
    "leak": "A move or a step gives a secret away",
    "unclear": "A question has no ruling, and its readings differ",
    "always": "A claim that must hold in every position",
    "never": "A claim that must hold in no position",
    "possible": "A claim that some play must reach",
    "always possible": "A claim that must stay within reach",
    "example": "An example must play out as it says",
}

_Json = dict[str, Any]

_WHOLE_PROJECT: _Json = {
    "physicalLocation": {
        "artifactLocation": {"uri": "."},
        "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1},
    }
}
"""For a mistake that has no place. GitHub refuses a whole file if one result in it has no location."""


def check(report: Report, strict: bool) -> str:
    remarks = [] if strict else notices.undecided(report)
    return _log(notices.of_report(report, strict), remarks, complete=not report.interrupted)


def errors(problems: Sequence[Problem]) -> str:
    """The run counts as unsuccessful, so that no service takes its lack of findings for their being mended."""
    return _log(notices.of_problems(problems), [], complete=False)


def _log(found: Sequence[Notice], remarks: Sequence[Notice], complete: bool) -> str:
    kinds = list(dict.fromkeys(notice.kind for notice in found))
    seen: Counter[str] = Counter()
    hashes = LineHashes()
    results = []
    for notice in found:
        identity = _identity(notice)
        seen[identity] += 1
        own = f"{identity}:{seen[identity]}"
        of_line = hashes.of(notice.places[0].file, notice.places[0].line) if notice.places else None
        fingerprints = {"ruleproof/v1": own, "primaryLocationLineHash": of_line or own}
        results.append(_result(notice, kinds.index(notice.kind), fingerprints))
    notifications = [
        {"level": "note", "message": _message(remark.message), "locations": [_location(remark.places[0])]}
        for remark in remarks
    ]
    run = {
        "tool": {"driver": {"name": "ruleproof", "version": __version__, "rules": list(map(_rule, kinds))}},
        "invocations": [{"executionSuccessful": complete, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _id(kind: str) -> str:
    return kind.replace(" ", "-")


def _rule(kind: str) -> _Json:
    meaning = _MEANINGS.get(kind, f"A mistake in the input ({kind})")
    return {
        "id": _id(kind),
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": f"{meaning}."},
        "help": {"text": f"`ruleproof explain {_id(kind)}` gives an example, and ways to mend it."},
        "defaultConfiguration": {"level": "error"},
    }


def _identity(notice: Notice) -> str:
    """The same from run to run, though lines move and another play is found."""
    result = notice.result
    parts = [notice.kind, *(in_repository(place.file) for place in notice.places[:1])]
    if result:
        parts += [in_repository(result.game), (result.name or "").partition("(")[0], *sorted(result.steps)]
    else:
        parts.append(notice.message)
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _result(notice: Notice, rule: int, fingerprints: dict[str, str]) -> _Json:
    entry: _Json = {
        "ruleId": _id(notice.kind),
        "ruleIndex": rule,
        "level": "error",
        "message": _message(f"{notice.message}.\n\n{notice.details}"),
        "locations": [_location(notice.places[0]) if notice.places else _WHOLE_PROJECT],
        "partialFingerprints": fingerprints,
    }
    if others := notice.places[1:]:
        entry["relatedLocations"] = [
            {"id": number, **_location(place), "message": _message(" ".join(place.excerpt[:1]).strip() or "See also")}
            for number, place in enumerate(others, 1)
        ]
    if result := notice.result:
        entry["properties"] = {"verdict": result.verdict, "size": result.size, "by": result.by, "play": result.play}
        if result.verdict is Verdict.FAILED and (steps := result.story.steps[-_STEPS:]):
            # A step that is told has no place of its own, so each points at the fault that it leads to.
            told = [f"{step.text}: {', '.join(step.changes)}" if step.changes else step.text for step in steps]
            flow = [{"location": {**_location(notice.places[0]), "message": _message(step)}} for step in told]
            entry["codeFlows"] = [{"threadFlows": [{"locations": flow}]}]
    return entry


def _location(place: Location) -> _Json:
    path = in_repository(place.file)
    uri = Path(path).as_uri() if Path(path).is_absolute() else quote(path, errors="surrogateescape")
    end_line, end_column = place.end or (place.line, place.column)
    region = {"startLine": place.line, "startColumn": place.column, "endLine": end_line, "endColumn": end_column}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _message(text: str) -> _Json:
    """In SARIF, `{0}` is a placeholder and `[words](target)` a link."""
    return {"text": inert(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}
