"""What both back ends, C and Z3, need to know about a game beyond its typed code.

The code itself is `model.ir`: arrays, bounded loops, functions and `repeat`, with nothing written out.

    bounds      the range of every number, and the most items in every collection
    constants   what can be worked out before play, and tables for the functions that read no state
    control     where play can stand: the phases that `then` can remember
    selection   which steps apply, as a list of exclusions
"""

from __future__ import annotations

from verifier.errors import Span

LARGEST = 2**62
"""The back ends handle the numbers from minus this to this."""


class Unsupported(Exception):
    """A back end cannot handle this game. The interpreter can still run it. `span` is the line that is the cause."""

    def __init__(self, reason: str, span: Span | None = None) -> None:
        super().__init__(f"{reason} ({span.file}:{span.line})" if span else reason)
        self.span = span
