"""What all the functions of one generated file share."""

from __future__ import annotations

from typing import NamedTuple

from verifier.codegen.layout import Layout
from verifier.codegen.source import Source
from verifier.kernel.bounds import Bounds
from verifier.kernel.constants import Constants
from verifier.kernel.control import Control
from verifier.kernel.sizes import Sizes
from verifier.model import ir
from verifier.model.game import Game

_MOST_REPEATED = 160
"""A loop is replaced by its rounds if these have at most so many nodes together."""


class Callee(NamedTuple):
    """A `def` or an action that has been written as a C function."""

    name: str
    can_fail: bool
    inlined_lines: int
    """0 if it is too long to be copied into its callers."""
    cheap: bool
    allocates: bool


class Unit:
    def __init__(self, game: Game, metered: bool) -> None:
        self.game = game
        self.constants = Constants()
        self.bounds = Bounds(self.constants)
        self.control = Control(game)
        self.layout = Layout(game, self.control, self.bounds)
        self.source = Source(metered)
        self.callees: dict[ir.Function | ir.Action, Callee] = {}
        self.sizes = Sizes(self.constants)

    def is_short(self, sources: list[ir.Expr], *inside: ir.Node | None) -> bool:
        """Whether loops over these are so short that a copy of what is inside for each round is quicker."""
        size = 1 + sum(self.sizes.of(node) for node in inside if node)
        for source in sources:
            size *= self.sizes.rounds(source) or _MOST_REPEATED + 1
        return size <= _MOST_REPEATED
