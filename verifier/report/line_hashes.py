"""The hash of a line by which GitHub's code scanning knows an alert again, its `primaryLocationLineHash`.

The method is that of GitHub's `upload-sarif` action, which warns of any other value. It hashes the first 100 UTF-16
units from the start of the line on, without spaces and tabs, and numbers the lines that begin alike.
"""

from __future__ import annotations

import re
import struct
from collections import Counter
from pathlib import Path

from verifier import limits

_UNITS = 100
_BASE = 37
_END_OF_FILE = "\uffff"


class LineHashes:
    """Each file is read once."""

    def __init__(self) -> None:
        self._files: dict[str, list[tuple[bytes, int]]] = {}

    def of(self, file: str, line: int) -> str | None:
        """None if there is no such file or line."""
        if file not in self._files:
            self._files[file] = _openings(Path(file))
        if line > len(self._files[file]):
            return None
        opening, occurrence = self._files[file][line - 1]
        value = 0
        for unit in struct.unpack(f"<{_UNITS}H", opening):
            value = (value * _BASE + unit) % 2**64
        return f"{value:x}:{occurrence}"


def _openings(path: Path) -> list[tuple[bytes, int]]:
    """For each line, the units that are hashed, and how many lines up to this one have the same."""
    try:
        if not path.is_file():
            return []
        with path.open("rb") as file:
            written = file.read(limits.FILE_BYTES).decode("utf-8", "replace")
    except (OSError, ValueError):
        return []
    text = re.sub(r"[ \t]", "", re.sub(r"\r\n?", "\n", written)) + _END_OF_FILE
    seen: Counter[bytes] = Counter()
    found = []
    start = 0
    for line in text.split("\n", limits.LINES):
        opening = text[start : start + _UNITS].encode("utf-16-le")[: 2 * _UNITS].ljust(2 * _UNITS, b"\0")
        seen[opening] += 1
        found.append((opening, seen[opening]))
        start += len(line) + 1
    return found
