"""Text that neither a terminal nor a CI runner obeys."""

from __future__ import annotations

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_AT_LINE_START = re.compile(r"^((?:[^\S\n]|[\u200b-\u200f\u2060\ufeff])*+:)(?=:)", re.MULTILINE)
"""GitHub's `::command::`."""
_ANYWHERE = re.compile(r"##(?=(?:vso|teamcity)?\[)", re.IGNORECASE)
"""GitHub's older `##[command]`, and those of Azure Pipelines and TeamCity."""


def inert(text: str) -> str:
    """A space breaks up each command, and each control character gives way to one that shows."""
    return _ANYWHERE.sub("## ", _AT_LINE_START.sub(r"\1 ", _CONTROL.sub("\ufffd", text)))
