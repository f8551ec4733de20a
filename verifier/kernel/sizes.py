"""Roughly how much work an expression or a statement is, in nodes, with its loops and calls."""

from __future__ import annotations

from functools import cache

from verifier.kernel.constants import Constants
from verifier.model import ir

_UNKNOWN_ROUNDS = 20
"""Of a loop whose items are not known before play."""


class Sizes:
    def __init__(self, constants: Constants) -> None:
        self._constants = constants
        self.of = cache(self._size)

    def rounds(self, source: ir.Expr) -> int | None:
        items = self._constants.value(source, {})
        return None if items is None else len(items)

    def _size(self, node: ir.Node) -> int:
        size = 1 + sum(map(self.of, ir.children(node)))
        match node:
            case ir.Const() | ir.Get():
                return 0
            case ir.Call() if self._constants.of_function(node.function) is None:
                return size + self.of(node.function.body)
            case ir.Do():
                return size + sum(map(self.of, node.action.body))
            case ir.Loop():
                return size * (self.rounds(node.source) or _UNKNOWN_ROUNDS)
            case ir.Fold():
                for clause in node.clauses:
                    size *= (self.rounds(clause.source) or _UNKNOWN_ROUNDS) if isinstance(clause, ir.Over) else 1
            case ir.Next() | ir.Repeat():
                return size * _UNKNOWN_ROUNDS
        return size
