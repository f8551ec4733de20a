"""Colour for finished text. It only repeats what the words say, and is added after the text was made inert."""

from __future__ import annotations

import os
import re
import sys
from typing import TextIO

_BOLD, _RED, _GREEN, _YELLOW, _CYAN = "1", "1;31", "32", "33", "36"
_STYLES = {
    _BOLD: r"^\S.*?(?=: error: )",
    _RED: r"(?<=: )error(?=: )|^[a-z][a-z -]*(?=: )|^example(?= \")|(?<=\| ) *\^+$"
    r"|^ +failed\b|^[\d,]+ faults? to mend\.",
    _GREEN: r"^ +proved\b|^No fault found\.",
    _YELLOW: r"^ +(?:undecided|accepted)\b|^Interrupted\.",
    _CYAN: r"^ +\d+ \||^  (?:Replay|The other play):",
}
_ANY = re.compile("|".join(f"({pattern})" for pattern in _STYLES.values()), re.MULTILINE)


def wanted(stream: TextIO | None) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "0") not in ("", "0"):
        return True
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb" and _understood(stream)


def painted(text: str) -> str:
    styles = list(_STYLES)
    return _ANY.sub(lambda found: f"\x1b[{styles[(found.lastindex or 1) - 1]}m{found[0]}\x1b[0m", text)


def _understood(stream: TextIO) -> bool:
    """A Windows console shows escapes as text until it is told otherwise, and an old one refuses."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        console, mode = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno())), ctypes.c_ulong()
        kernel, virtual_terminal = ctypes.windll.kernel32, 4
        known = kernel.GetConsoleMode(console, ctypes.byref(mode))
        return bool(known and kernel.SetConsoleMode(console, mode.value | virtual_terminal))
    return True
