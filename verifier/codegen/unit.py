"""What all the functions of one generated file share."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from verifier.codegen.layout import Layout
from verifier.codegen.source import Source
from verifier.kernel.bounds import Bounds
from verifier.kernel.constants import Constants
from verifier.kernel.control import Control
from verifier.model import ir
from verifier.model.game import Game

_UNKNOWN_ROUNDS = 1_000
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
    def __init__(self, game: Game) -> None:
        self.game = game
        self.constants = Constants()
        self.bounds = Bounds(self.constants)
        self.control = Control(game)
        self.layout = Layout(game, self.control, self.bounds)
        self.source = Source()
        self.callees: dict[ir.Function | ir.Action, Callee] = {}
        self.size = cache(self._size)

    def is_short(self, sources: list[ir.Expr], *inside: ir.Node | None) -> bool:
        """Whether loops over these are so short that a copy of what is inside for each round is quicker."""
        size = 1 + sum(self.size(node) for node in inside if node)
        for source in sources:
            size *= self._rounds(source)
        return size <= _MOST_REPEATED

    def _rounds(self, source: ir.Expr) -> int:
        items = self.constants.value(source, {})
        return _UNKNOWN_ROUNDS if items is None else len(items)

    def _size(self, node: ir.Node) -> int:
        """Roughly how many nodes are worked out for one, with its loops and calls."""
        size = 1 + sum(map(self.size, ir.children(node)))
        match node:
            case ir.Const() | ir.Get():
                return 0
            case ir.Call() if self.constants.of_function(node.function) is None:
                return size + self.size(node.function.body)
            case ir.Do():
                return size + sum(map(self.size, node.action.body))
            case ir.Loop():
                return size * self._rounds(node.source)
            case ir.Fold():
                for clause in node.clauses:
                    size *= self._rounds(clause.source) if isinstance(clause, ir.Over) else 1
            case ir.Next() | ir.Repeat():
                return size * _UNKNOWN_ROUNDS
        return size
