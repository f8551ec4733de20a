"""Notices as workflow commands, which GitHub Actions shows on the lines of a pull request."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.errors import Problem
from verifier.report.inert import inert
from verifier.report.notices import Notice, in_repository, of_problems, of_report
from verifier.report.problems import MOST
from verifier.results.verdicts import Report

_LONGEST = 4_000
"""The runner cuts a message off soon after."""
_SHOWN = 10
"""Errors that GitHub shows for one step. It counts warnings apart."""


def check(report: Report, strict: bool) -> list[str]:
    return _commands(of_report(report, strict))


def errors(problems: Sequence[Problem]) -> list[str]:
    return _commands(of_problems(problems), MOST)


def _commands(notices: Sequence[Notice], most: int | None = None) -> list[str]:
    """One for each of the first `most` notices, and a warning if there are more than GitHub shows."""
    found = [_annotation(notice) for notice in notices[:most]]
    if (more := len(notices) - _SHOWN) > 0:
        message = f"GitHub shows only {_SHOWN} errors of a step. ruleproof found {more:,} more: see the log."
        found.append(f"::warning title=ruleproof::{message}")
    return found


def _annotation(notice: Notice) -> str:
    properties: dict[str, object] = {}
    if notice.places:
        place = notice.places[0]
        properties = {"file": in_repository(place.file), "line": place.line, "col": place.column}
    properties["title"] = f"ruleproof {notice.kind}"
    message = f"{notice.message}\n\n{notice.details}"
    if len(message) > _LONGEST:
        message = f"{message[:_LONGEST]}\n... The log has the rest."
    written = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    return f"::error {written}::{_data(message)}"


def _data(text: str) -> str:
    return inert(text).replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
