"""What both back ends, C and Z3, need to know about a game beyond its typed code.

The code itself is `model.ir`: arrays, bounded loops, functions and `repeat`, with nothing written out.

    bounds      the range of every number, and the most items in every collection
    by_form     the findings that the form of the rules alone rules out
    constants   what can be worked out before play, and tables for the functions that read no state
    control     where play can stand: the phases that `then` can remember
    overflow    whether play might pass an `open` bound or a limit
    selection   which steps apply, as a list of exclusions
"""

from __future__ import annotations

from verifier.errors import Span
from verifier.model import types as ty
from verifier.model.game import Game

LARGEST = 2**62
"""The back ends handle the numbers from minus this to this."""


class Unsupported(Exception):
    """A back end cannot handle this game. The interpreter can still run it. `span` is the line that is the cause."""

    def __init__(self, reason: str, span: Span | None = None) -> None:
        super().__init__(f"{reason} ({span.file}:{span.line})" if span else reason)
        self.span = span


def check_declared_numbers(game: Game) -> None:
    """Refuses a state or an argument of a phase whose range is too wide, by the line that declares it."""
    declared = [(variable.name, variable.type, variable.span) for variable in game.variables]
    declared += [(own.name, own.type, phase.head.span) for phase in game.phases for own in phase.head.parameters]
    for name, type_, span in declared:
        for part in ty.parts(type_):
            if isinstance(part, ty.IntType) and part.bounds and max(map(abs, part.bounds)) > LARGEST:
                raise Unsupported(f"the numbers in `{name}` can grow too large", span)
