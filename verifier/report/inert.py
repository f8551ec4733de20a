"""Text that neither a terminal nor a CI runner obeys."""

from __future__ import annotations

import re

from verifier.report.pieces import harmless

_AT_LINE_START = re.compile(r"^((?:[^\S\n]|[\u200b-\u200f\u2060\ufeff])*+:)(?=:)", re.MULTILINE)
"""GitHub's `::command::`."""
_ANYWHERE = re.compile(r"##(?=(?:vso|teamcity)?\[)", re.IGNORECASE)
"""GitHub's older `##[command]`, and those of Azure Pipelines and TeamCity."""


def inert(text: str) -> str:
    """A space breaks up each command, and each control character gives way to one that shows."""
    return _ANYWHERE.sub("## ", _AT_LINE_START.sub(r"\1 ", harmless(text)))
